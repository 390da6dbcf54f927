# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs GFNI code in Bochs 2.7, whose vgf2p8affineqb complements every bit of its result.

The instruction adds an immediate byte to its result, so a copy of a binary with ff there in
place of 00 computes in that emulator what the original computes on a CPU.
"""

import functools
import re
import subprocess
import tempfile
from pathlib import Path

from scripts.guest import Guest

# Exits with the image of 0 under the zero matrix, which Intel's manual gives as 0.
PROBE = """
.globl _start
_start:
    vpxor %xmm0, %xmm0, %xmm0
    vgf2p8affineqb $0, %zmm0, %zmm0, %zmm0
    vmovd %xmm0, %edi
    mov $60, %eax
    syscall
"""
# EVEX.512.66.0F3A.W1 CE /r 00, with register operands.
AFFINE = re.compile(rb"(\x62.[\x85-\xfd][\x40\x48]\xce[\xc0-\xff])\x00", re.S)


def is_faulty(guest: Guest) -> bool:
    if "bochs" not in guest.kernel:
        return False
    with tempfile.TemporaryDirectory() as directory:
        probe = Path(directory, "probe")
        command = ["gcc", "-nostdlib", "-static", "-xassembler", "-o", str(probe), "-"]
        subprocess.run(command, input=PROBE, text=True, check=True)
        guest.put("/tmp/gfni-probe", probe.read_bytes())
    return guest.run("/tmp/gfni-probe", check=False).returncode == 0xFF


def for_guest(guest: Guest, binary: bytes) -> bytes:
    """Return binary, adjusted if the guest's CPU has the fault."""
    return AFFINE.sub(b"\\1\xff", binary) if is_faulty(guest) else binary


@functools.cache
def adjust_module(guest: Guest, module: str) -> None:
    """Does the same, once, to an installed module.  Load the module afterwards."""
    if is_faulty(guest):
        path = guest.sh(f"modinfo -n {module}").strip()
        guest.put(path, for_guest(guest, guest.get(path)))
        guest.run(f"modprobe -r {module}")
