# SPDX-License-Identifier: GPL-2.0-or-later
"""Bochs: slow, but it emulates AVX-512, VAES and GFNI on a host that lacks them."""

import re
import struct
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from scripts.guest import debian, host, images, kernels
from scripts.guest.cache import run
from scripts.guest.machines import MEMORY_MB, UML_ARGUMENTS, Parts

MEGAHERTZ = 50  # the guest's clock counts instructions

CONFIGURATION = """
cpu: model={model}, ips={megahertz}000000, reset_on_triple_fault=0
memory: guest={memory}, host={memory}
clock: sync=none
vgaromimage: file=/usr/share/bochs/VGABIOS-lgpl-latest
display_library: rfb, options="timeout=0"
vga: update_freq=1, realtime=0
sound: driver=dummy
speaker: enabled=0
ata0-master: type=disk, path={parts.directory}/disk0
ata0-slave: type=disk, path={parts.directory}/disk1
ata1-master: type=disk, path={parts.directory}/disk2
boot: disk
com1: enabled=1, mode=file, dev=/dev/stdout
com2: enabled=1, mode=term, dev={parts.doorbell}
log: /dev/null
panic: action=fatal
"""

# Bochs 2.7 describes the cleared features wrongly.  The rest saves time in booting.
ARGUMENTS = f"""
    console=ttyS0,115200 disk=/dev/sd tsc_early_khz={MEGAHERTZ}000 tsc=reliable acpi=off nolapic
    clearcpuid=xsaves,xsavec,pku,fsrm,ht idle=halt rodata=off init_on_alloc=0 lsm=capability
    initcall_blacklist=jent_mod_init,trace_eval_init,btf_module_init,bpf_tcp_ca_kfunc_init
""".split()


def memory_image(parts: Parts, payload: Mapping[str, bytes]) -> tuple[bytes, dict[str, int]]:
    """What the boot sector loads, and the addresses that it needs."""
    elf = parts.kernel.image.read_bytes()
    pattern = r"LOAD +(\w+) +\w+ +(\w+) +(\w+) +(\w+)"
    segments = [
        [int(field, 16) for field in fields]
        for fields in re.findall(pattern, run("readelf", "-lW", parts.kernel.image))
    ]
    load = segments[0][1]
    image = bytearray()
    for offset, address, in_file, in_memory in segments:
        image += bytes(address - load - len(image))
        image += elf[offset : offset + in_file].ljust(in_memory, b"\0")

    def append(data: bytes) -> int:
        image.extend(bytes(-len(image) % 4096) + data)
        return load + len(image) - len(data)

    # The structures of include/xen/interface/hvm/start_info.h
    image += bytes(-len(image) % (2 << 20))
    initramfs = images.initramfs(parts.kernel, ["sd_mod", "ata_piix"], payload).read_bytes()
    module = append(struct.pack("<QQ16x", append(initramfs), len(initramfs)))
    line = append(" ".join([*ARGUMENTS, *parts.arguments]).encode() + b"\0")
    ram = append(struct.pack("<QQI4xQQI4x", 0, 0x9F000, 1, 1 << 20, (MEMORY_MB - 2) << 20, 1))
    info = append(struct.pack("<IIIIQQQQI4x", 0x336EC578, 1, 0, 1, module, line, 0, ram, 2))

    note = struct.pack("<III4s", 4, 8, 18, b"Xen")  # XEN_ELFNOTE_PHYS32_ENTRY
    (entry,) = struct.unpack_from("<Q", elf, elf.index(note) + len(note))
    sectors = len(image) // 512 + 1
    return bytes(image), {"LOAD": load, "SECTORS": sectors, "ENTRY": entry, "START_INFO": info}


def configure(parts: Parts, model: str, payload: Mapping[str, bytes]) -> list[str | Path]:
    """Returns Bochs's arguments.  The mailbox doubles as the boot disk."""
    root, modules, mailbox = parts.disks
    image, constants = memory_image(parts, payload)
    sector = parts.directory / "sector"
    run(
        *("gcc", "-nostdlib", "-static", "-Wl,--oformat=binary,-Ttext=0x7c00,-e0,--build-id=none"),
        *(f"-D{name}={value}" for name, value in constants.items()),
        *("-o", sector, Path(__file__).with_name("bochs-boot.S")),
    )
    with open(mailbox, "r+b") as disk:
        disk.write(sector.read_bytes() + image)

    # Bochs locks an image with a file beside it, and other guests use these too.
    for number, file in enumerate([mailbox, root, modules]):
        (parts.directory / f"disk{number}").symlink_to(file)
    settings, commands = parts.directory / "bochsrc", parts.directory / "debugger"
    values = {"model": model, "megahertz": MEGAHERTZ, "memory": MEMORY_MB, "parts": parts}
    settings.write_text(CONFIGURATION.format(**values))
    commands.write_text("continue\nquit\n")
    return ["-f", settings, "-rc", commands]


def machine(parts: Parts, payload: Mapping[str, bytes] | None = None) -> list[str | Path]:
    host.install("bochs")
    return ["bochs", *configure(parts, "tigerlake", payload or images.agent())]


def arrow_lake(parts: Parts) -> list[str | Path]:
    """A CPU with AVX-IFMA and no AVX-512, which takes Debian 13's Bochs."""
    root = debian.sysroot("trixie", ["bochs", "bochs-term", "bochsbios", "vgabios"])
    arguments = configure(parts, "arrow_lake", images.agent())
    return [*debian.inside(root), "bochs-bin", "-q", *arguments]


def nested_uml(parts: Parts) -> list[str | Path]:
    """User-Mode Linux, as the only program of a Bochs guest."""
    arguments = [f"mem={MEMORY_MB // 3}M", *UML_ARGUMENTS, *parts.arguments]
    payload = {
        "agent": Path(__file__).with_name("nested.sh").read_bytes(),
        "vmlinux": parts.kernel.image.read_bytes(),
        "initramfs": images.initramfs(parts.kernel, [], images.agent()).read_bytes(),
        "arguments": " ".join(arguments).encode(),
    }
    return machine(replace(parts, kernel=kernels.get("bochs")), payload)
