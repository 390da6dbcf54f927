# SPDX-License-Identifier: GPL-2.0-or-later
"""hash127 (Bernstein, 1999), and the shash's encoding of it as bytes."""

import struct
from collections.abc import Iterable, Sequence

P = 2**127 - 1


def words(data: bytes) -> list[int]:
    return [word for (word,) in struct.iter_unpack("<i", data)]


def hash127(r: Sequence[int], x: Sequence[int], message: Iterable[int]) -> bytes:
    """s = r^(n+1) + m0 r^n + ... + m(n-1) r + x, over signed words."""
    point, pad = (sum(word << 32 * i for i, word in enumerate(key)) for key in (r, x))
    s = point
    for word in message:
        s = (s + word) * point % P
    return ((s + pad) % P).to_bytes(16, "little")


def shash(data: bytes) -> bytes:
    """The input is r, x and the message, which gets 01 and then zeros."""
    padded = words(data + b"\x01" + bytes(3 - len(data) % 4))
    return hash127(padded[:4], padded[4:8], padded[8:])
