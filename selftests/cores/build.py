# SPDX-License-Identifier: GPL-2.0-or-later
"""libcwc and the programs that test it, built for sanitizers and for other machines."""

import functools
from pathlib import Path

from tools.guest import debian
from tools.guest.cache import CHECKOUT, JOBS, locked, run

SANITIZERS = {"sanitized": "address,undefined", "threads": "thread"}
#: Debian's name for each machine, its compiler's and its libraries', and QEMU's.
MACHINES = {
    "i386": ("i686-linux-gnu", "i386-linux-gnu", "i386"),
    "arm64": ("aarch64-linux-gnu", "aarch64-linux-gnu", "aarch64"),
    "s390x": ("s390x-linux-gnu", "s390x-linux-gnu", "s390x"),
}


def variables(build: str) -> list[str]:
    if build in SANITIZERS:
        return [f"EXTRA_CFLAGS=-O1 -fsanitize={SANITIZERS[build]} -fno-sanitize-recover=all"]
    if build in MACHINES:
        compiler, libraries, _ = MACHINES[build]
        usr = debian.sysroot("bookworm", ["libb2-dev", "nettle-dev"], build) / "usr"
        archives = " ".join(f"{usr}/lib/{libraries}/lib{name}.a" for name in ("nettle", "b2"))
        flags = f"EXTRA_CFLAGS=-static -idirafter {usr}/include"
        return [f"CC={compiler}-gcc", flags, f"libraries={archives}"]
    return []


@functools.cache
def command(build: str, program: str) -> list[str | Path]:
    """build is "native", or a key of SANITIZERS or of MACHINES."""
    directory = CHECKOUT / "build/cores" / build
    make = "make", JOBS, "-f", "selftests/cores/Makefile", f"O={directory}", *variables(build)
    with locked(directory):
        run(*make, directory / program, cwd=CHECKOUT)
    emulator = [f"qemu-{MACHINES[build][2]}"] if build in MACHINES else []
    return [*emulator, directory / program]
