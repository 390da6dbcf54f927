# SPDX-License-Identifier: GPL-2.0-or-later
"""The kernels that guests run, by name.  The name of a user's source tree is its absolute path."""

import functools
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from scripts.guest import custom, debian, host, source, stock
from scripts.guest.cache import CHECKOUT, SetupError

# The tests take them in this order, the slowest first.
KERNELS = (
    *("debug", "rt", "bochs", "arm64", "clang", "i386"),
    *("6.12", "7.3", "7.2", "6.1", "5.10", "uml-bochs", "uml"),
)
# Those that this adds have no suite, only the short pass.
EVERY = (*KERNELS, *(name for name in stock.RELEASES if name not in KERNELS))
IN_BOCHS = {"bochs": "6.12", "uml-bochs": "uml", "arrow-lake": "6.12"}

# The kernels that we build, and their files in config/ after common.config.
CUSTOM = {
    "uml": ["uml"],
    "debug": ["qemu", "debug"],
    "rt": ["qemu", "redirect", "rt"],
    "clang": ["qemu", "redirect", "clang"],
}
LOCKDEP = custom.CONFIG / "lockdep.patch"
LEAK = CHECKOUT / "ipsec/esp-offload-leak.patch"  # Linux's own leak would hide one of ours.
OWN_PATCHES = {
    "uml": [custom.CONFIG / "uml.patch"],
    "debug": [custom.CONFIG / "debug.patch", LOCKDEP, LEAK],
    "rt": [LOCKDEP],
}
LLVM = "bc bison clang flex gzip kmod libelf-dev lld llvm".split()


@dataclass(frozen=True)
class Kernel:
    name: str
    arch: str
    directory: Path  # holds lib/modules and headers/
    image: Path
    toolchain: tuple[str | Path, ...] = ()  # goes before a command that builds modules
    has_algorithms: bool = False  # in its own tree, so that it gets no modules of ours
    machine: str = "amd64"  # as Debian calls it

    @property
    def modules(self) -> Path:
        (directory,) = self.directory.glob("lib/modules/*")
        return directory

    @property
    def headers(self) -> Path:
        return (self.directory / "headers").resolve()


def is_tree(name: str) -> bool:
    return name.startswith("/")


def are_guests(text: str) -> bool:
    return bool(text.split()) and set(text.split()) <= set(EVERY)


def named(text: str) -> list[str]:
    """The kernels that a user means by some guests' names, or by the path of one source tree."""
    if are_guests(text):
        return text.split()
    if "/" in text or text.startswith("~") or os.path.lexists(text):
        return [str(source.find(text))]
    raise SetupError(f"{text!r} is neither a directory nor among the guests: {' '.join(EVERY)}")


def version(name: str) -> tuple[int, ...]:
    if is_tree(name):
        return source.version(Path(name))
    text = stock.RELEASES[name].version if name in stock.RELEASES else "6.12"
    return (7, 3) if name == "uml-7.3" else tuple(map(int, text.split(".")))


def machine(name: str) -> str:
    return stock.RELEASES[name].machine if name in stock.RELEASES else "amd64"


def llvm() -> tuple[str | Path, ...]:
    """What goes before a command, to give it Debian 13's LLVM."""
    root = debian.sysroot("trixie", stock.TOOLCHAIN + LLVM)
    return *debian.inside(root), "env", "MAKEFLAGS=LLVM=1"


def patched(name: str, patches: Sequence[str], algorithms: Sequence[str] = ()) -> Kernel:
    """A kernel of CUSTOM with patches, and settings for the algorithms that they add."""
    host.install("guests")
    config = [*custom.configuration("common", *CUSTOM[name]), *algorithms]
    arch, toolchain = "um" if name == "uml" else "x86", llvm() if name == "clang" else ()
    own = [file.read_text() for file in OWN_PATCHES.get(name, ())]
    directory = custom.build(name, arch, config, [*patches, *own], toolchain=toolchain)
    return Kernel(name, arch, directory, directory / "vmlinux", toolchain, bool(algorithms))


@functools.cache
def get(name: str) -> Kernel:
    """Fetches or builds a kernel, unless the cache has it."""
    if name in IN_BOCHS:
        return get(IN_BOCHS[name])
    patch = (CHECKOUT / "ipsec/xfrm.patch").read_text()
    if name in CUSTOM:
        return patched(name, [] if "redirect" in CUSTOM[name] else [patch])
    host.install("guests")
    if is_tree(name):
        directory = source.build(Path(name))
        return Kernel(source.name(Path(name)), "x86", directory, directory / "vmlinux")
    if name == "uml-7.3":
        directory = custom.build(name, "um", custom.configuration(name), [patch], "7.3")
        return Kernel(name, "um", directory, directory / "vmlinux")

    root, cpu = stock.sysroot(name), machine(name)
    directory, toolchain = stock.unpacked(root, cpu), debian.inside(root)
    if cpu != "amd64":
        # BTF would need pahole.
        variables = f"CROSS_COMPILE={debian.CROSS_COMPILE[cpu]} CONFIG_DEBUG_INFO_BTF_MODULES="
        toolchain += ["env", f"MAKEFLAGS={variables}"]
    arch = "arm64" if cpu == "arm64" else "x86"
    return Kernel(name, arch, directory, directory / "vmlinux", tuple(toolchain), machine=cpu)
