# SPDX-License-Identifier: GPL-2.0-or-later
"""Tells the user what a long step is doing, and how far it is."""

import re
import sys
from collections.abc import Callable
from typing import TextIO

#: Turns what a command has printed so far into a line for the user.
Meter = Callable[[str], str]
#: The seconds between two such lines.
INTERVAL = 15

_stream: TextIO | None = None


def show_on(stream: TextIO) -> None:
    global _stream
    _stream = stream


def progress(message: str) -> None:
    print(f"  {message}", file=_stream or sys.stderr, flush=True)


def apt_meter(title: str) -> Meter:
    def meter(output: str) -> str:
        plan = re.search(r"(\d+) upgraded, (\d+) newly installed", output)
        if not plan:
            return f"{title}: reading the lists of packages"
        total, rest = int(plan[1]) + int(plan[2]), output[plan.end() :]
        if "\nFetched " in rest:
            return f"{title}: unpacking {total} packages"
        return f"{title}: downloading package {rest.count('Get:')} of {total}"

    return meter


def kbuild_meter(title: str, expected: int) -> Meter:
    """Kbuild does not know how many files it will compile, so expected is an estimate."""
    return lambda output: f"{title}: compiled {output.count('  CC ')} of about {expected} files"
