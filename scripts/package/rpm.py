# SPDX-License-Identifier: GPL-2.0-or-later
"""Builds the RPM packages in build/rpm, on Debian or on a distribution that has rpmbuild."""

import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from scripts.guest import SetupError, host
from scripts.guest.cache import CHECKOUT
from tools.cwc_check.versions import VERSION


def build(output: Path) -> list[Path]:
    options = ["-bb", "--quiet"]
    if Path("/etc/debian_version").exists():
        host.install("rpm")
        host.install("library")
        options.append("--nodeps")  # rpm knows nothing of what apt has installed
    shutil.rmtree(output, ignore_errors=True)
    name, left_out = f"linux-cwc-{VERSION}", {"build", "__pycache__", ".git"}
    with tempfile.TemporaryDirectory() as work:
        with tarfile.open(f"{work}/{name}.tar.gz", "w:gz") as tar:
            tar.add(CHECKOUT, name, filter=lambda e: None if Path(e.name).name in left_out else e)
        macros = {"_topdir": work, "_sourcedir": work, "_rpmdir": output, "cwc_version": VERSION}
        macros["_rpmfilename"] = "%%{NAME}-%%{VERSION}-%%{RELEASE}.%%{ARCH}.rpm"
        macros["__brp_compress"] = "bash /usr/lib/rpm/brp-compress /usr"  # Debian's names dash
        definitions = (f"--define={macro} {value}" for macro, value in macros.items())
        command = ["rpmbuild", *options, *definitions, str(CHECKOUT / "rpm/linux-cwc.spec")]
        if subprocess.run(command).returncode:
            raise SetupError("the packages did not build")
    return sorted(output.glob("*.rpm"))


if __name__ == "__main__":
    try:
        print(*build(CHECKOUT / "build/rpm"), sep="\n")
    except SetupError as error:
        sys.exit(f"error: {error}")
