# SPDX-License-Identifier: GPL-2.0-or-later
"""Debian's kernels, unchanged."""

import struct
import subprocess
from pathlib import Path

from tools.guest import debian
from tools.guest.cache import entry, run

# A kernel's suite, and what its metapackages have between "linux-image" and the architecture.
RELEASES = {"6.1": ("bookworm", ""), "6.12": ("bookworm", "-6.12"), "7.3": ("trixie-backports", "")}

TOOLCHAIN = """
    make bash dash coreutils findutils diffutils grep sed mawk gcc libc6-dev perl python3
""".split()

# The modules that a guest gets.  All of them would make each depmod take many seconds.
MODULES = """
    arch/x86/crypto block crypto lib fs/overlayfs fs/squashfs
    net/802 net/bridge net/core net/ipv4 net/ipv6 net/key net/llc net/netfilter net/xfrm
    net/sched/sch_netem.* drivers/net/dummy.* drivers/net/tun.* drivers/net/veth.*
    drivers/block/loop.* drivers/dax/dax.* drivers/md/dm-bufio.* drivers/md/dm-crypt.*
    drivers/md/dm-integrity.* drivers/md/dm-mod.* security/keys
    drivers/virtio drivers/block/virtio_blk.* drivers/ata/ata_piix.* drivers/ata/libata.*
    drivers/scsi/scsi_common.* drivers/scsi/scsi_mod.* drivers/scsi/sd_mod.*
""".split()


def sysroot(name: str) -> Path:
    """A kernel's image and headers, with the compiler that Debian built it with."""
    suite, infix = RELEASES[name]
    packages = [f"linux-{part}{infix}-amd64" for part in ("image", "headers")]
    return debian.sysroot(suite, TOOLCHAIN + packages)


def decompress(image: bytes) -> bytes:
    """The ELF file in a bzImage (Documentation/arch/x86/boot.rst), which boots seconds sooner."""
    offset, length = struct.unpack_from("<II", image, 0x248)
    payload = image[(image[0x1F1] + 1) * 512 + offset :][: length - 4]
    tool = "xz" if payload.startswith(b"\xfd7zXZ") else "zstd"
    return subprocess.run([tool, "-d"], input=payload, stdout=subprocess.PIPE, check=True).stdout


def unpacked(root: Path) -> Path:
    """Returns a directory of vmlinux, lib/modules and headers/, as custom.build() does."""

    def fill(draft: Path) -> None:
        (headers,) = root.glob("usr/src/linux-headers-*-amd64")
        (draft / "headers").symlink_to(f"/usr/src/{headers.name}")  # as debian.inside() shows it
        (image,) = *root.glob("boot/vmlinuz-*"), *root.glob("lib/modules/*/vmlinuz")
        (draft / "vmlinux").write_bytes(decompress(image.read_bytes()))

        (modules,) = root.glob("lib/modules/*")
        patterns = ["modules.*", *(f"kernel/{pattern}" for pattern in MODULES)]
        files = [file.relative_to(root) for pattern in patterns for file in modules.glob(pattern)]
        run("cp", "-r", "--parents", *files, draft, cwd=root)
        run("find", draft / "lib", "-name", "*.ko.xz", "-exec", "unxz", "{}", "+")
        run("depmod", "--basedir", draft, modules.name)

    return entry("stock-kernel", (root, MODULES), fill)
