# SPDX-License-Identifier: GPL-2.0-or-later
"""Which SAs take their IVs from ESP's sequence numbers.  No part of a key leaves this file.

xfrm does not show an SA's IV generator.  But /proc/crypto shows which generators are in use, around
which ciphers, and by how many SAs.
"""

from __future__ import annotations

import collections
import contextlib
import glob
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass

from . import algorithms
from .algorithms import ESP
from .system import program, run

REPEATING = "seqiv", "echainiv"
SA = re.compile(r"^src \S+ dst (\S+)\s+proto esp spi (\S+).*\n((?:\t.*\n)*)", re.M)


@dataclass(frozen=True)
class Sa:
    dst: str
    spi: str
    cipher: str
    generator: str

    def __str__(self) -> str:
        return f"dst {self.dst} spi {self.spi} {self.cipher}, IVs from {self.generator}"


def namespaces() -> list[str]:
    """Returns a path to each network namespace that has a name or a process."""
    paths = {}
    for path in glob.glob("/proc/[0-9]*/ns/net") + glob.glob("/run/netns/*"):
        with contextlib.suppress(OSError):  # the process has gone
            paths[os.stat(path).st_ino] = path
    return list(paths.values())


def listings() -> list[str]:
    """Returns the SAs of each network namespace where they can be listed."""
    command = program("ip"), *"xfrm state list nokeys".split()
    results = (run("nsenter", f"-n{path}", *command) for path in namespaces())
    return [result.stdout for result in results if not result.returncode]


def repeating_instances() -> collections.Counter[str]:
    """Counts the users of each instance of those generators that has any."""
    users: collections.Counter[str] = collections.Counter()
    for entry in algorithms.registered():
        if entry["name"].partition("(")[0] in REPEATING:
            users[entry["name"]] += int(entry["refcnt"]) - 1
    return +users


def with_repeating_generators(listing: str, instances: collections.Counter[str]) -> Iterator[Sa]:
    """Every cipher but CWC has one generator.  CWC's can change from seqiv to cwciv, never back.

    So if n SAs have CWC with seqiv, they are among the n oldest of their namespaces.  The kernel
    lists the oldest last.
    """
    left = instances.copy()
    for dst, spi, lines in reversed(SA.findall(listing)):
        for cipher in re.findall(r"^\t(?:aead|enc) (\S+)", lines, re.M):
            around = re.compile(rf"[(,]{re.escape(cipher)}\)+$")
            for name in [name for name in +left if around.search(name)][:1]:
                left[name] -= cipher == ESP
                yield Sa(dst, spi, cipher, name.partition("(")[0])


def at_risk() -> list[Sa] | None:
    """Returns the IPv6 SAs whose IVs esp6_offload would repeat, or None if we may not look."""
    if not (instances := repeating_instances()):
        return []
    if not (found := listings()):
        return None
    sas = (sa for listing in found for sa in with_repeating_generators(listing, instances))
    return list(dict.fromkeys(sa for sa in sas if ":" in sa.dst))
