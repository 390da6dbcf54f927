# SPDX-License-Identifier: GPL-2.0-or-later
"""SAs whose IVs repeat, because esp6_xmit() offers seqiv the same sequence number twice."""

from __future__ import annotations

import contextlib
import functools
import glob
import os
import re

from . import algorithms, modules
from .system import ROOT, program, run
from .verdict import OK, Verdict, cannot_try, failed, needs_root

IPV6_SA = re.compile(r"^src \S+ dst (\S*:\S*)\s+proto esp spi (\S+).*\n((?:\t.*\n)*)", re.M)
REMEDY = (
    "Unless the kernel has a fix, move these SAs to AES-CWC, or keep the module out. "
    "For that, as root, and then reboot and use new keys:\n"
    "echo install esp6_offload /bin/false >>/etc/modprobe.d/cwc-local.conf"
)


def namespaces() -> list[str]:
    """Returns a path to each network namespace that has a name or a process."""
    paths = {}
    for path in glob.glob("/proc/[0-9]*/ns/net") + glob.glob("/run/netns/*"):
        with contextlib.suppress(OSError):  # the process has gone
            paths[os.stat(path).st_ino] = path
    return list(paths.values())


@functools.cache
def listings() -> list[str]:
    """Returns the SAs of each network namespace where they can be listed."""
    command = program("ip"), *"xfrm state list nokeys".split()
    results = (run("nsenter", f"-n{path}", *command) for path in namespaces())
    return [result.stdout for result in results if not result.returncode]


def in_use(*templates: str) -> list[str]:
    """Returns the names of these IV generators' instances that some SA holds."""
    names = (entry["name"] for entry in algorithms.registered() if entry["refcnt"] != "1")
    return [name for name in names if name.partition("(")[0] in templates]


def exposed(generators: list[str]) -> list[str]:
    """Describes each IPv6 SA whose cipher one of these IV generators wraps."""
    sas = (
        f"dst {dst} spi {spi} {cipher}"
        for dst, spi, lines in IPV6_SA.findall("".join(listings()))
        for cipher in re.findall(r"^\t(?:aead|enc) (\S+)", lines, re.M)
        if any(cipher in generator for generator in generators)
    )
    return list(dict.fromkeys(sas))


def check() -> Verdict:
    if not modules.present("esp6_offload"):
        return OK
    generators = in_use("seqiv")
    if not generators:
        return OK
    if not ROOT:
        return needs_root("Only root can see whether esp6_offload makes an SA repeat its IVs.")

    if sas := exposed(generators):
        cause = (
            "esp6_offload is loaded, and makes IPv6 SAs that use seqiv repeat their IVs. "
            "That exposes plaintext, and can let packets be forged:"
        )
        return failed("sa-nonce-repeats", "\n".join([cause, *sas]), REMEDY)
    if not listings():
        return cannot_try("cwc-check cannot list the SAs, to see whether esp6_offload harms one.")
    return OK
