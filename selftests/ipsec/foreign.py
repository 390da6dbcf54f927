# SPDX-License-Identifier: GPL-2.0-or-later
"""Modules from outside the checkout: built from the kernel's own sources, or loaded for a while."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from scripts.guest import Guest, debian, kernels
from scripts.guest.cache import JOBS, entry, run
from scripts.hosts.network import Network, wait_until


def build(
    kernel: str, sources: Sequence[str], kbuild: str, patch: str = "", own: Mapping[str, str] = {}
) -> Path:
    """Return a directory of modules for a guest's kernel, made by this Kbuild file.

    sources are patterns for files of the kernel's tree, which the patch changes. own adds files.
    """
    target = kernels.get(kernel)
    pristine = debian.kernel_source("{}.{}".format(*kernels.version(kernel)))

    def fill(draft: Path) -> None:
        tree = draft / "tree"
        tree.mkdir()
        files = (file.relative_to(pristine) for each in sources for file in pristine.glob(each))
        run("cp", "--parents", *files, tree, cwd=pristine)
        if patch:
            run("patch", "-p1", "--force", "--fuzz=0", cwd=tree, stdin=patch.encode())
        for name, content in {"Kbuild": kbuild, **own}.items():
            (tree / name).write_text(content)
        make = "make", "-s", JOBS, f"ARCH={target.arch}", "KCFLAGS=-Werror"
        run(*target.toolchain, *make, "-C", target.headers, f"M={tree}", "modules")
        for module in tree.rglob("*.ko"):
            run("strip", "--strip-debug", "-o", draft / module.name, module)
        shutil.rmtree(tree)

    return entry("foreign-modules", (target.directory, pristine, sources, kbuild, patch, own), fill)


def insert(guest: Guest, module: Path) -> None:
    """Load a module from a file of the host's, after those that it depends on."""
    path = f"/tmp/{module.name}"
    guest.put(path, module.read_bytes())
    needed = f"$(modinfo -F depends {path} | tr , ' ')"
    guest.run(f"for each in {needed}; do modprobe $each; done; insmod {path} && rm {path}")


def remove(guest: Guest, names: Sequence[str]) -> None:
    """Unload those that are loaded, in this order. A deleted SA lets go of them a little late."""
    command = " && ".join(f"{{ [ ! -e /sys/module/{name} ] || rmmod {name}; }}" for name in names)
    wait_until(lambda: not guest.run(command, check=False).returncode, f"{names} to fall idle")


@contextmanager
def esp_offload(net: Network) -> Iterator[None]:
    """Give the block's SAs segmentation offload. Later tests' SAs must not get it unasked."""
    names = "esp4_offload", "esp6_offload"
    net.guest.run(f"modprobe -a {' '.join(names)}")
    try:
        yield
    finally:
        for host in (net.west, net.east):
            host.ip("xfrm state flush")
        remove(net.guest, names)
