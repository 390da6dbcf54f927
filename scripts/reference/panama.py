# SPDX-License-Identifier: GPL-2.0-or-later
"""PANAMA (Daemen and Clapp, FSE 1998, section 3), with little-endian words."""

import struct
from collections.abc import Sequence

BLOCK = struct.Struct("<8I")
MASK = 2**32 - 1


def rotate(word: int, k: int) -> int:
    return (word << k | word >> (32 - k)) & MASK


class Panama:
    """The state a and the buffer b, after a reset."""

    def __init__(self) -> None:
        self.a = [0] * 17
        self.b = [[0] * 8 for _ in range(32)]

    def iterate(self, q: Sequence[int], ell: Sequence[int]) -> None:
        a, b = self.a, self.b
        gamma = [a[i] ^ (a[(i + 1) % 17] | (a[(i + 2) % 17] ^ MASK)) for i in range(17)]
        pi = [rotate(gamma[7 * i % 17], i * (i + 1) // 2 % 32) for i in range(17)]
        theta = [pi[i] ^ pi[(i + 1) % 17] ^ pi[(i + 4) % 17] for i in range(17)]
        self.a = [x ^ y for x, y in zip(theta, [1, *ell, *b[16]], strict=True)]
        self.b = [[b[31][i] ^ q[i] for i in range(8)], *b[:31]]
        self.b[25] = [b[24][i] ^ b[31][(i + 2) % 8] for i in range(8)]

    def push(self, data: bytes) -> None:
        for p in BLOCK.iter_unpack(data):
            self.iterate(p, p)

    def pull(self) -> bytes:
        z = BLOCK.pack(*self.a[9:])
        self.iterate(self.a[1:9], self.b[4])
        return z


def squeeze(data: bytes, size: int) -> bytes:
    """Push data, make 32 blank pulls, and return size bytes of the pulls after them."""
    panama = Panama()
    panama.push(data)
    return b"".join([panama.pull() for _ in range(32 + (size + 31) // 32)][32:])[:size]


def panama_hash(message: bytes) -> bytes:
    return squeeze(message + b"\1" + bytes(31 - len(message) % 32), 32)


def panama_crypt(key: bytes, iv: bytes, data: bytes) -> bytes:
    if len(key) != 32 or len(iv) != 32:
        raise ValueError("PANAMA's key and IV are 32 bytes each")
    return bytes(x ^ z for x, z in zip(data, squeeze(key + iv, len(data)), strict=True))
