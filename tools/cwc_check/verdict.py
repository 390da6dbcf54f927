# SPDX-License-Identifier: GPL-2.0-or-later
"""What a check can find."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    id: str  # one of those that the manual page lists
    cause: str
    remedy: str  # a line of prose, and then only commands that can be pasted into a shell


@dataclass(frozen=True)
class Verdict:
    state: str  # "ok", "failed", "unknown" or "n/a"
    problems: tuple[Problem, ...] = ()


OK = Verdict("ok")
NOT_APPLICABLE = Verdict("n/a")


def failed(id: str, cause: str, remedy: str) -> Verdict:
    return Verdict("failed", (Problem(id, cause, remedy),))


def needs_root(cause: str) -> Verdict:
    return Verdict("unknown", (Problem("needs-root", cause, "Run cwc-check as root."),))


def cannot_try(cause: str, tools: str = "iproute2 and util-linux") -> Verdict:
    remedy = f"Install {tools}, and run cwc-check outside any container."
    return Verdict("unknown", (Problem("cannot-try", cause, remedy),))


def combine(*verdicts: Verdict) -> Verdict:
    """Returns the worst state, with every problem that is as bad."""
    for state in "failed", "unknown":
        problems = [p for verdict in verdicts if verdict.state == state for p in verdict.problems]
        if problems:
            return Verdict(state, tuple(dict.fromkeys(problems)))
    return OK
