# SPDX-License-Identifier: GPL-2.0-or-later
"""The kernels that guests run, by name."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tools.guest import custom, debian, host, stock
from tools.guest.cache import CHECKOUT

# The tests take them in this order, the slowest first.
KERNELS = ("debug", "bochs", "6.12", "7.3", "6.1", "uml-bochs", "uml")
IN_BOCHS = {"bochs": "6.12", "uml-bochs": "uml", "arrow-lake": "6.12"}
CUSTOM_ARCH = {"uml": "um", "debug": "x86"}


@dataclass(frozen=True)
class Kernel:
    name: str
    arch: str
    directory: Path  # holds lib/modules and headers/
    image: Path
    toolchain: tuple[str | Path, ...] = ()  # goes before a command that builds modules
    has_algorithms: bool = False  # in its own tree, so that it gets no modules of ours

    @property
    def modules(self) -> Path:
        (directory,) = self.directory.glob("lib/modules/*")
        return directory

    @property
    def headers(self) -> Path:
        return (self.directory / "headers").resolve()


def patched(name: str, patches: Sequence[str], algorithms: Sequence[str] = ()) -> Kernel:
    """The "uml" or "debug" kernel with patches, and settings for the algorithms that they add."""
    host.install("guests")
    config = [*custom.configuration("common", name), *algorithms]
    arch = CUSTOM_ARCH[name]
    own = (custom.CONFIG / f"{name}.patch").read_text()
    directory = custom.build(name, arch, config, [*patches, own])
    return Kernel(name, arch, directory, directory / "vmlinux", has_algorithms=bool(algorithms))


@functools.cache
def get(name: str) -> Kernel:
    """Fetches or builds a kernel, unless the cache has it."""
    if name in IN_BOCHS:
        return get(IN_BOCHS[name])
    if name in CUSTOM_ARCH:
        return patched(name, [(CHECKOUT / "ipsec/xfrm.patch").read_text()])
    host.install("guests")
    if name == "uml-7.3":
        directory = custom.build(name, "um", custom.configuration(name), [], "7.3")
        return Kernel(name, "um", directory, directory / "vmlinux")
    root = stock.sysroot(name)
    directory = stock.unpacked(root)
    return Kernel(name, "x86", directory, directory / "vmlinux", tuple(debian.inside(root)))
