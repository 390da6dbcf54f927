# SPDX-License-Identifier: GPL-2.0-or-later
"""The kernels that guests run, by name."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tools.guest import custom, debian, host, stock
from tools.guest.cache import CHECKOUT

KERNELS = ("uml", "6.12", "7.3", "6.1", "bochs", "uml-bochs")


@dataclass(frozen=True)
class Kernel:
    name: str
    directory: Path  # holds vmlinux, lib/modules and headers/
    arch: str
    toolchain: tuple[str | Path, ...] = ()  # goes before a command that builds modules

    @property
    def modules(self) -> Path:
        (directory,) = self.directory.glob("lib/modules/*")
        return directory

    @property
    def headers(self) -> Path:
        return (self.directory / "headers").resolve()


def uml(patches: Sequence[str]) -> Kernel:
    config = custom.configuration("common", "uml")
    return Kernel("uml", custom.build("uml", "um", config, patches), "um")


@functools.cache
def get(name: str) -> Kernel:
    """Fetches or builds a kernel, unless the cache has it."""
    host.install("guests")
    if name == "bochs":
        host.install("bochs")
        return get("6.12")
    if name in ("uml", "uml-bochs"):
        return uml([(CHECKOUT / "ipsec/xfrm.patch").read_text()])
    root = stock.sysroot(name)
    return Kernel(name, stock.unpacked(root), "x86", tuple(debian.inside(root)))
