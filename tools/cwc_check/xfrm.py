# SPDX-License-Identifier: GPL-2.0-or-later
"""Whether IPsec can use an algorithm."""

from __future__ import annotations

import functools
from dataclasses import dataclass

from . import modules
from .system import NOT_FOUND, ROOT, program, run
from .verdict import OK, Problem, Verdict, combine, failed, needs_root

STATE = "xfrm state add src 192.0.2.1 dst 192.0.2.2 proto esp spi 256".split()
# The namespace, and the SA in it, last only as long as the command.
UNSHARE = ["unshare", "--net"] if ROOT else ["unshare", "--net", "--map-root-user"]


@dataclass(frozen=True)
class Use:
    words: str  # for ip xfrm
    modules: tuple[str, ...]  # the kernel's own, that such an SA needs


USES = {
    **{
        name: Use(f"aead {name} 0x{'01' * 19} 128", ("esp4", "seqiv"))
        for name in ("cwc(aes)", "cwcesp(cwc(aes))")
    },
    "auth256": Use(
        f"enc cbc(aes) 0x{'01' * 16} auth-trunc auth256 0x{'01' * 32} 128",
        ("esp4", "authenc", "echainiv", "cbc"),
    ),
}


@functools.cache
def cannot_try() -> Verdict:
    result = run(*UNSHARE, program("ip"), "-Version")
    if not result.returncode:
        return OK
    cause = f"cwc-check cannot try an SA: {result.stderr.strip()}"
    if result.returncode != NOT_FOUND and not ROOT:
        return needs_root(cause)
    remedy = "Install iproute2 and util-linux, and run cwc-check outside any container."
    return Verdict("unknown", (Problem("cannot-try", cause, remedy),))


def refusal(name: str) -> str | None:
    """Adds an SA in an empty network namespace, and returns any error."""
    result = run(*UNSHARE, program("ip"), *STATE, *USES[name].words.split())
    return result.stderr.strip() if result.returncode else None


def redirect() -> Verdict:
    """Finds whether xfrm_cwc is at work.  It cannot be unloaded, so this never loads it."""
    verdict = modules.obstacle("xfrm_cwc")
    if verdict != OK or modules.loaded("xfrm_cwc"):
        return verdict
    complaints = [line for line in modules.log("xfrm_cwc") if "redirect" in line]
    return failed(
        "xfrm-not-loaded",
        "\n".join(["xfrm_cwc is not loaded, so xfrm does not know our names.", *complaints[-1:]]),
        f"As root:\nmodprobe xfrm_cwc\nIf it is missing again after a reboot:\n"
        f"{modules.load_at_boot('xfrm_cwc')}",
    )


def diagnose(name: str, error: str, available: Verdict) -> Verdict:
    needed = combine(*map(modules.obstacle, ("xfrm_user", *USES[name].modules)))
    verdict = combine(available, needed, cannot_try())
    # Without a trial, only a loaded xfrm_user shows that xfrm_cwc is due.
    unknown_name = "not found" in error if cannot_try() == OK else modules.loaded("xfrm_user")
    # xfrm also does not find an algorithm whose module fails to load.
    if unknown_name and available.state != "failed":
        verdict = combine(verdict, redirect())
    if verdict != OK:
        return verdict
    return failed("xfrm-refused", f"ip xfrm answers: {error}", "dmesg may say why.")
