# SPDX-License-Identifier: GPL-2.0-or-later
"""The places where measure.c runs: a program, a guest's kernel, or this machine's."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tools.bench.tables import Engine
from tools.guest import Guest, SetupError, debian, kernels
from tools.guest.cache import CHECKOUT, JOBS, entry, locked, progress, run

HERE = Path(__file__).parent
BUILD = CHECKOUT / "build/bench"
RUN_CASE = "cat >/proc/cwc_bench && cat /proc/cwc_bench"


def user_make(target: str) -> Path:
    linux = debian.kernel_source("7.3")
    makefile = HERE / "user/Makefile"
    variables = f"LINUX={linux}", f"O={BUILD}"
    with locked(BUILD):
        run("make", JOBS, "-f", makefile, *variables, BUILD / target, cwd=CHECKOUT)
    return BUILD / target


def user() -> Engine:
    program = user_make("bench")
    return lambda case: run(program, stdin=case.encode())


def peer_modules() -> list[Path]:
    """The kernel's own accelerated drivers, built for User-Mode Linux."""
    kernel, linux = kernels.get("uml"), debian.kernel_source("6.12")
    ours = {file.name: file.read_text() for file in (HERE / "peers").iterdir()}

    def fill(draft: Path) -> None:
        progress("Building the kernel's x86 drivers for User-Mode Linux")
        others = linux / "crypto/simd.c", linux / "lib/crypto/chacha20poly1305.c"
        for file in [*linux.glob("arch/x86/crypto/*.*"), *others]:
            (draft / file.name).symlink_to(file)
        for name, text in ours.items():
            (draft / name).write_text(text)
        run("make", JOBS, "-C", kernel.headers, "ARCH=um", f"M={draft}", "modules")

    return sorted(entry("bench-peers", (kernel.directory, ours), fill).glob("*.ko"))


def in_guest(guest: Guest) -> Engine:
    if guest.kernel == "uml":
        updates = f"/lib/modules/{guest.sh('uname -r').strip()}/updates"
        for module in peer_modules():
            guest.put(f"{updates}/{module.name}", module.read_bytes())
        guest.run(f"depmod && modprobe -a {' '.join(module.stem for module in peer_modules())}")
    else:
        guest.run("modprobe aesni-intel")
    guest.run("modprobe cwc_bench")
    return lambda case: guest.run(RUN_CASE, case.encode()).stdout.decode()


@contextmanager
def running_kernel() -> Iterator[Engine]:
    """Loads cwc_bench.ko into this machine's kernel, beside the installed modules."""
    sudo = ["sudo"] if os.geteuid() else []
    if not any(Path("/lib/modules", os.uname().release).rglob("hash127.ko*")):
        raise SetupError("the modules are not installed: run 'make modules && sudo make install'")
    objects = BUILD / "running"
    run("make", JOBS, "modules", "CWC_TEST_MODULES=1", f"OBJDIR={objects}", cwd=CHECKOUT)
    run(*sudo, "modprobe", "--all", "aesni-intel", "hash127")
    run(*sudo, "insmod", objects / "cwc_bench.ko")
    try:
        yield lambda case: run(*sudo, "sh", "-c", RUN_CASE, stdin=case.encode())
    finally:
        run(*sudo, "rmmod", "cwc_bench")
