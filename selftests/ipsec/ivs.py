# SPDX-License-Identifier: GPL-2.0-or-later
"""The SPI and IV of every ESP packet that two hosts' kernels send, from a capture."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from scripts.hosts.network import Host, recording

RECORD_SIZE = 4 + 8


@contextmanager
def captured_ivs(one: Host, other: Host) -> Iterator[list[bytes]]:
    """Yield a list that, after the block, holds SPI ‖ IV for each packet. It is never empty."""
    ivs: list[bytes] = []
    with recording(one.guest, f"ivs {one.name} {other.name}") as output:
        yield ivs
    records = bytes(output)
    if not records:
        raise AssertionError("no IPsec seen")
    ivs += (records[at : at + RECORD_SIZE] for at in range(0, len(records), RECORD_SIZE))


def repeats(ivs: Sequence[bytes]) -> int:
    return len(ivs) - len(set(ivs))


@contextmanager
def unique_ivs(one: Host, other: Host) -> Iterator[list[bytes]]:
    """As captured_ivs(), and raise if an SA uses an IV twice within the block."""
    with captured_ivs(one, other) as ivs:
        yield ivs
    if count := repeats(ivs):
        raise AssertionError(f"{count} of {len(ivs)} packets reuse an IV")
