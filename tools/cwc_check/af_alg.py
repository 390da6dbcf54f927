# SPDX-License-Identifier: GPL-2.0-or-later
"""Whether user space can reach an algorithm."""

from __future__ import annotations

import socket

from . import modules
from .algorithms import Algorithm
from .system import read
from .verdict import OK, Verdict, combine, failed


def refusal(algorithm: Algorithm) -> str | None:
    """Binds a socket, which loads modules on demand, and returns any error."""
    try:
        with socket.socket(socket.AF_ALG, socket.SOCK_SEQPACKET) as probe:
            probe.bind((algorithm.type, algorithm.name))
    except OSError as error:
        return error.strerror
    return None


def restriction() -> Verdict:
    level = read("/proc/sys/crypto/af_alg_restrict")
    if level in ("", "0"):
        return OK
    return failed(
        "af-alg-restricted",
        f"crypto.af_alg_restrict is {level}, which closes AF_ALG to our algorithms. "
        "IPsec does not need AF_ALG.",
        "This opens every kernel algorithm to every local user, through an interface with a "
        "record of vulnerabilities. If you accept that, as root:\nsysctl crypto.af_alg_restrict=0",
    )


def diagnose(algorithm: Algorithm, error: str, available: Verdict) -> Verdict:
    verdict = modules.obstacle("af_alg")
    if verdict == OK:
        verdict = combine(modules.obstacle(f"algif_{algorithm.type}"), restriction())
    verdict = combine(available, verdict)
    if verdict != OK:
        return verdict
    return failed(
        "af-alg-denied",
        f"AF_ALG answers: {error}.",
        "Look for a seccomp filter, container or security module that forbids AF_ALG, or for "
        "initcall_blacklist on the kernel's command line.",
    )
