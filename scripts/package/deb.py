# SPDX-License-Identifier: GPL-2.0-or-later
"""Builds the Debian packages in build/deb, for this machine's release."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from scripts.guest import SetupError, host
from scripts.guest.cache import CHECKOUT

WITHOUT_PLUGIN = """\
warning: the strongSwan plugin did not build, so there is no libstrongswan-cwc.
The other packages do not need it. 'make strongswan' shows the cause."""


def build(output: Path) -> list[Path]:
    """Works on a copy, since dpkg-buildpackage writes in the source tree and in its parent."""
    host.install("deb")
    host.install("library")
    shutil.rmtree(output, ignore_errors=True)
    source = output / "source"
    shutil.copytree(CHECKOUT, source, ignore=shutil.ignore_patterns(".*", "build", "__pycache__"))
    # Debian's tools, and nothing of the caller's make.
    environment = os.environ | {"PATH": "/usr/bin:/bin", "MAKEFLAGS": ""}
    command = "dpkg-buildpackage", "--build=binary", "--no-sign"

    def builds(*options: str) -> bool:
        return not subprocess.run([*command, *options], cwd=source, env=environment).returncode

    if not builds():
        if not builds("--build-profiles=pkg.linux-cwc.noplugin"):
            raise SetupError("the packages did not build")
        print(WITHOUT_PLUGIN, file=sys.stderr)
    shutil.rmtree(source)
    return sorted(output.glob("*.deb"))


if __name__ == "__main__":
    try:
        print(*build(CHECKOUT / "build/deb"), sep="\n")
    except SetupError as error:
        sys.exit(f"error: {error}")
