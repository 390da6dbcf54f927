# SPDX-License-Identifier: GPL-2.0-or-later
"""Whether esp6_offload is safe here.  It offers IV generators the same sequence number twice."""

from __future__ import annotations

import shlex

from . import modules, strongswan, xfrm
from .algorithms import ESP
from .sas import Sa
from .system import ROOT
from .verdict import OK, Problem, Verdict, cannot_try, combine, failed, needs_root

MODULE = "esp6_offload"
HARM = "That can expose plaintext, and let packets be forged:"
NEW_KEYS = "An SA keeps its IV generator until it is replaced, so rekey these afterwards."


def loads_at_boot() -> bool:
    return modules.present_at_boot(MODULE) and modules.blocked(MODULE) == OK


def is_on() -> bool:
    return modules.present(MODULE) or loads_at_boot()


def keep_out() -> str:
    if modules.filename(MODULE) == "(builtin)":
        return f"boot a kernel that has {MODULE} as a module, or has ipsec/esp-offload-iv.patch."
    # The service that loads modules at boot fails if one of them is blocked.
    lists = {str(file) for file, words in modules.rules("modules-load.d") if words == [MODULE]}
    unlist = (f"\nsed -i '/^ *esp6.offload/d' {shlex.quote(file)}" for file in sorted(lists))
    return (
        "keep the module out. For that, as root, and then reboot and use new keys:\n"
        "mkdir -p /etc/modprobe.d\n"
        f"echo install {MODULE} /bin/false >>/etc/modprobe.d/cwc-local.conf{''.join(unlist)}"
    )


def cwc_problem(sas: list[Sa]) -> Verdict:
    """A reboot ends these SAs, so only a module that is loaded now can harm them."""
    if not sas or not modules.present(MODULE):
        return OK
    cause = (
        f"{MODULE} is loaded, and repeats the IVs of these IPv6 SAs. They have AES-CWC, but with "
        f"the IV generator that linux-cwc 0.1.0 gave it. {HARM}"
    )
    remedy = "Rekey them, or add them again with new keys. New SAs get cwciv, which is safe."
    if xfrm.cwc_generator() != "cwciv":
        remedy = f"{NEW_KEYS} {xfrm.update_remedy()}"
    return failed("sa-nonce-repeats", "\n".join([cause, *map(str, sas)]), remedy)


def other_ciphers_problem(sas: list[Sa]) -> Verdict:
    if not sas:
        return OK
    now = modules.present(MODULE)
    state = "is loaded, and repeats" if now else "loads at boot, and will repeat"
    cause = f"{MODULE} {state} the IVs of these IPv6 SAs. {HARM}"
    move = "move these SAs to AES-CWC with no fallback, or " * (xfrm.cwc_generator() == "cwciv")
    remedy = f"Unless the kernel has a fix, {move}{keep_out()}"
    return failed("sa-nonce-repeats", "\n".join([cause, *map(str, sas)]), remedy)


def check(at_risk: list[Sa] | None) -> Verdict:
    if not is_on():
        return OK
    if at_risk is None and not ROOT:
        verdict = needs_root(f"Only root can see whether {MODULE} makes an SA repeat its IVs.")
    elif at_risk is None:
        verdict = cannot_try(f"cwc-check cannot list the SAs, to see whether {MODULE} harms one.")
    else:
        verdict = combine(
            cwc_problem([sa for sa in at_risk if sa.cipher == ESP]),
            other_ciphers_problem([sa for sa in at_risk if sa.cipher != ESP]),
        )
    if modules.present(MODULE) and (outdated := xfrm.outdated()):
        return combine(verdict, Verdict("failed", tuple(outdated)))
    return verdict


def hazards(at_risk: list[Sa] | None) -> list[str]:
    """Returns every reason not to load the module."""
    reasons = [f"This host has the SA {sa}." for sa in at_risk or []]
    if at_risk is None:
        reasons.append("Some SA has another IV generator than cwciv, and cwc-check cannot list it.")
    if not xfrm.cwc_generator():
        reasons.append("cwc-check cannot add an SA, to see which IV generator AES-CWC gets.")
    elif xfrm.outdated():
        reasons.append("AES-CWC still gets its IVs from seqiv, as in linux-cwc 0.1.0.")
    return reasons + strongswan.fallbacks()


def warnings() -> list[Problem]:
    """Returns what is harmless so far, but would not be with one more step."""
    found = [] if modules.present(MODULE) else xfrm.outdated()
    if is_on() and (reasons := strongswan.fallbacks()):
        cause = f"{MODULE} is turned on, and will repeat the IVs of any IPv6 SA without AES-CWC."
        remedy = f"If one of these tunnels can run between IPv6 addresses, {keep_out()}"
        found.append(Problem("esp6-offload-fallback", "\n".join([cause, *reasons]), remedy))
    return found
