# SPDX-License-Identifier: GPL-2.0-or-later
"""The commands that boot a guest.  Each prints the guest's console."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from scripts.guest import debian, images
from scripts.guest.kernels import Kernel

MEMORY_MB = 1024
UML_ARGUMENTS = "disk=/dev/ubd con=null con0=null,fd:1 ssl=null console=tty0".split()
EMULATORS = {
    "amd64": ("qemu-system-x86", "qemu-system-x86_64 -cpu max"),
    "i386": ("qemu-system-x86", "qemu-system-i386 -cpu max,vendor=GenuineIntel"),
    # With BTI and pointer authentication, by a quicker algorithm than the architecture's.
    "arm64": ("qemu-system-arm", "qemu-system-aarch64 -M virt -cpu max,pauth-impdef=on,sve=off"),
}


@dataclass(frozen=True)
class Parts:
    """What a machine is put together from."""

    kernel: Kernel
    arguments: Sequence[str]  # for the kernel's command line
    disks: tuple[Path, Path, Path]  # root, modules, mailbox
    doorbell: str  # a terminal, to be the second serial port
    directory: Path  # for the machine's own files


def uml(parts: Parts) -> list[str | Path]:
    root, modules, mailbox = parts.disks
    return [
        parts.kernel.image,
        f"initrd={images.initramfs(parts.kernel, [], images.agent())}",
        f"mem={MEMORY_MB}M",
        f"uml_dir={parts.directory}",
        *(f"ubdarc={root}", f"ubdbrc={modules}", f"ubdc={mailbox}", f"ssl1=tty:{parts.doorbell}"),
        *UML_ARGUMENTS,
        *parts.arguments,
    ]


def emulator(machine: str = "amd64") -> list[str | Path]:
    """Debian 13's QEMU, as a bare machine.  Debian 12's gets the upper lane of VAES wrong."""
    package, command = EMULATORS[machine]
    return [
        *debian.inside(debian.sysroot("trixie", [package])),
        *command.split(),
        *"-accel tcg -nodefaults -nic none -display none -no-reboot".split(),
        *("-m", str(MEMORY_MB)),
    ]


def qemu(parts: Parts) -> list[str | Path]:
    machine, drivers = parts.kernel.machine, ["virtio_pci", "virtio_blk"]
    if machine == "arm64":
        # Its board has one serial port, so the doorbell is on a card.
        ports = ["-chardev", f"serial,id=bell,path={parts.doorbell}"]
        ports += ["-device", "pci-serial,chardev=bell"]
        console = "console=ttyAMA0 doorbell=/dev/ttyS0"
    else:
        ports, console = ["-serial", parts.doorbell], "console=ttyS0 no_timer_check"
    command: list[str | Path] = [
        *emulator(machine),
        *("-smp", "2,sockets=2"),  # without ACPI, a kernel finds one CPU in each socket
        *("-kernel", parts.kernel.image),
        *("-initrd", images.initramfs(parts.kernel, drivers, images.agent(machine))),
        # QEMU can abort if one CPU runs while another sets up PCI, so init.sh starts the second.
        *("-append", " ".join([console, "disk=/dev/vd", "maxcpus=1", *parts.arguments])),
        *("-serial", "stdio", *ports),
    ]
    for disk, readonly in zip(parts.disks, ("on", "on", "off"), strict=True):
        file = str(disk).replace(",", ",,")
        command += ["-drive", f"file={file},if=virtio,format=raw,cache=unsafe,readonly={readonly}"]
    return command
