# SPDX-License-Identifier: GPL-2.0-or-later
"""Installs the tools that the host lacks.  Guests' packages and kernels are never installed."""

import functools
import os
import shutil
import subprocess
import sys
from pathlib import Path

from scripts.guest.cache import CACHE, CHECKOUT, SetupError, entry, locked, run
from scripts.guest.progress import apt_meter, progress


def package_list(pattern: str) -> list[str]:
    """The names in scripts/dependencies/PATTERN.txt."""
    files = (CHECKOUT / "scripts/dependencies").glob(f"{pattern}.txt")
    lines = (line for file in files for line in file.read_text().splitlines())
    return sorted({name for line in lines for name in line.partition("#")[0].split()})


@functools.cache
def install(*users: str) -> None:
    """Installs the packages that each scripts/dependencies/host-USER.txt names, or that all do."""
    wanted = sorted({name for user in users or "*" for name in package_list(f"host-{user}")})
    if not os.path.exists("/etc/debian_version") or os.uname().machine != "x86_64":
        raise SetupError(f"this needs Debian on x86-64, with the packages {' '.join(wanted)}")
    with locked(CACHE / "apt"):
        known = run("dpkg-query", "--show", "--showformat=${db:Status-Status}:${Package}\n").split()
        missing = [name for name in wanted if f"installed:{name}" not in known]
        if not missing:
            return
        progress(f"Installing on this machine: {' '.join(missing)}")
        sudo = ["sudo"] if os.geteuid() else []
        if sudo and not shutil.which("sudo"):
            raise SetupError(f"no sudo here: as root, run 'apt-get install {' '.join(missing)}'")
        apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qy"]
        run(*apt, "update")
        options = "-oDPkg::Lock::Timeout=300", "--no-install-recommends"
        run(*apt, *options, "install", *missing, meter=apt_meter("Installing"))


def python_with(name: str, packages: list[str]) -> Path:
    """An interpreter that also has these, from PyPI.  They go into the cache."""

    def fill(draft: Path) -> None:
        progress(f"Installing into {draft.parent}: {' '.join(packages)}")
        run(sys.executable, "-m", "venv", "--system-site-packages", draft)
        # With the caller's environment, which may configure pip.
        subprocess.run([draft / "bin/python", "-mpip", "-q", "install", *packages], check=True)

    return entry(name, (sys.version, packages), fill) / "bin/python"
