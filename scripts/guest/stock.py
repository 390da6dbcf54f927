# SPDX-License-Identifier: GPL-2.0-or-later
"""Debian's kernels, unchanged."""

import re
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path

from scripts.guest import debian
from scripts.guest.cache import SetupError, entry, run


@dataclass(frozen=True)
class Release:
    version: str
    suite: str
    flavour: str  # what follows "linux-image-" in its metapackage, if it still has one
    machine: str = "amd64"


RELEASES = {
    "5.10": Release("5.10", "bullseye", "amd64"),
    "6.1": Release("6.1", "bookworm", "amd64"),
    "6.12": Release("6.12", "bookworm", "6.12-amd64"),
    "7.2": Release("7.2", "trixie-backports", ""),
    "7.3": Release("7.3", "trixie-backports", "amd64"),
    "i386": Release("6.1", "bookworm", "686-pae", "i386"),
    "arm64": Release("6.12", "bookworm", "6.12-arm64", "arm64"),
    "rt-6.1": Release("6.1", "bookworm", "rt-amd64"),
    "arm64-5.10": Release("5.10", "bullseye", "arm64", "arm64"),
    "arm64-6.1": Release("6.1", "bookworm", "arm64", "arm64"),
    "arm64-7.3": Release("7.3", "trixie-backports", "arm64", "arm64"),
}

TOOLCHAIN = """
    make bash dash coreutils findutils diffutils grep sed mawk gcc libc6-dev perl python3
""".split()

# The modules that a guest gets.  All of them would make each depmod take many seconds.
MODULES = """
    arch/*/crypto block crypto lib fs/overlayfs fs/squashfs
    net/802 net/bridge net/core net/ipv4 net/ipv6 net/key net/llc net/netfilter net/xfrm
    net/sched/sch_netem.* drivers/net/dummy.* drivers/net/tun.* drivers/net/veth.*
    drivers/block/loop.* drivers/dax/dax.* drivers/md/dm-bufio.* drivers/md/dm-crypt.*
    drivers/md/dm-integrity.* drivers/md/dm-mod.* security/keys
    drivers/virtio drivers/block/virtio_blk.* drivers/ata/ata_piix.* drivers/ata/libata.*
    drivers/scsi/scsi_common.* drivers/scsi/scsi_mod.* drivers/scsi/sd_mod.*
""".split()


def newest_flavour(release: Release) -> str:
    """For a version that the metapackages have left behind."""
    names = debian.package_names(release.suite, f"linux-headers-{release.version}.")
    found = (re.fullmatch(r"linux-headers-(\d+\.\d+\.(\d+)[^-]*-amd64)", name) for name in names)
    flavours = {int(match[2]): match[1] for match in found if match}
    if not flavours:
        raise SetupError(f"Debian {release.suite} no longer has Linux {release.version}")
    return flavours[max(flavours)]


def sysroot(name: str) -> Path:
    """A kernel's image and headers, with the compiler that Debian built it with."""
    release = RELEASES[name]
    flavour = release.flavour or newest_flavour(release)
    packages = [f"linux-{part}-{flavour}" for part in ("image", "headers")]
    if release.machine == "amd64":
        return debian.sysroot(release.suite, TOOLCHAIN + packages)

    def fill(root: Path) -> None:
        """Apart, because the headers may depend on a compiler that runs on their machine."""
        compiler = f"gcc-{debian.CROSS_COMPILE[release.machine].rstrip('-')}"
        debian.unpack(root, release.suite, [*TOOLCHAIN, compiler, "libelf1", "libdw1"])
        debian.choose_alternatives(root)
        other, foreign = root / "kernel", [f"{name}:{release.machine}" for name in packages]
        debian.unpack(other, release.suite, foreign, f"amd64,{release.machine}")
        patterns = "boot", "usr/src", "usr/lib/modules", "usr/lib/linux-kbuild-*"
        parts = (path.relative_to(other) for pattern in patterns for path in other.glob(pattern))
        run("cp", "-al", "--parents", *parts, root, cwd=other)
        run("rm", "-r", other)

    return entry(f"sysroot-{release.suite}", (TOOLCHAIN, packages), fill)


def decompress(image: bytes) -> bytes:
    """The ELF file in a bzImage (Documentation/arch/x86/boot.rst), which boots seconds sooner."""
    offset, length = struct.unpack_from("<II", image, 0x248)
    payload = image[(image[0x1F1] + 1) * 512 + offset :][: length - 4]
    tool = "xz" if payload.startswith(b"\xfd7zXZ") else "zstd"
    return subprocess.run([tool, "-d"], input=payload, stdout=subprocess.PIPE, check=True).stdout


def unpacked(root: Path, machine: str) -> Path:
    """Returns a directory of vmlinux, lib/modules and headers/, as custom.build() does."""

    def fill(draft: Path) -> None:
        (headers,) = (config.parent for config in root.glob("usr/src/linux-headers-*/.config"))
        (draft / "headers").symlink_to(f"/usr/src/{headers.name}")  # as debian.inside() shows it
        (image,) = *root.glob("boot/vmlinuz-*"), *root.glob("lib/modules/*/vmlinuz")
        content = image.read_bytes()
        (draft / "vmlinux").write_bytes(decompress(content) if machine == "amd64" else content)

        (modules,) = root.glob("lib/modules/*")
        patterns = ["modules.*", *(f"kernel/{pattern}" for pattern in MODULES)]
        files = [file.relative_to(root) for pattern in patterns for file in modules.glob(pattern)]
        run("cp", "-r", "--parents", *files, draft, cwd=root)
        run("find", draft / "lib", "-name", "*.ko.xz", "-exec", "unxz", "{}", "+")
        run("depmod", "--basedir", draft, modules.name)

    return entry("stock-kernel", (root, MODULES), fill)
