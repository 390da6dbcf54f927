# SPDX-License-Identifier: GPL-2.0-or-later
"""The modules cross-compile for Debian's arm64 kernel, with no warning and no missing symbol."""

import re
from pathlib import Path

from tools.cwc_check.modules import OURS
from tools.guest import debian, host, modules
from tools.guest.cache import CHECKOUT, run
from tools.guest.kernels import Kernel


def test_cross_compiles():
    host.install("arm64")
    root = debian.sysroot("bookworm", ["linux-headers-6.12-arm64:arm64"], "arm64")
    (headers,) = root.glob("usr/src/linux-headers-*-arm64")
    (common,) = root.glob("usr/src/linux-headers-*-common")

    # Debian's Makefile expects to have been installed.
    work = modules.BUILD / "arm64" / root.name
    work.mkdir(parents=True, exist_ok=True)
    run("cp", "-rsfT", headers, work / "headers")
    (work / "headers/Makefile").unlink()
    (work / "headers/Makefile").write_text(f"include {common}/Makefile\n")

    kernel = Kernel("arm64", "arm64", work, image=Path())
    # The test modules are for x86, and BTF would need pahole.
    variables = "CROSS_COMPILE=aarch64-linux-gnu- CWC_TEST_MODULES= CONFIG_DEBUG_INFO_BTF_MODULES="
    modules.make(kernel, CHECKOUT, work / "objects", "modules", *variables.split())
    for name in OURS:
        assert re.search("Machine: +AArch64", run("readelf", "-h", work / f"objects/{name}.ko"))
