# SPDX-License-Identifier: GPL-2.0-or-later
"""Each version of DKMS with our dkms.conf, and the choice of a compiler for a kernel."""

import re
from pathlib import Path

import pytest

from scripts.guest import custom, debian, kernels, stock
from scripts.guest.cache import entry, run
from selftests.install.scratch import Scratch, headers
from tools.cwc_check.modules import OURS
from tools.cwc_check.versions import VERSION

SUITES = {"2.8": "bullseye", "3.0": "bookworm", "3.2": "trixie"}
# What a kernel's package runs: on Debian autoinstall, and on Fedora and RHEL kernel_postinst.
HOOKS = [(version, "autoinstall") for version in SUITES] + [("3.2", "kernel_postinst")]
CLANG = "CONFIG_CC_IS_CLANG=y\nCONFIG_CLANG_VERSION=990100\n"
LLD = "CONFIG_LD_IS_LLD=y\n"


class Dkms:
    """DKMS itself, with all its directories in the scratch directory, and our source added."""

    def __init__(self, top, version):
        def fill(draft):
            config = debian.apt_config(SUITES[version])
            run("env", f"APT_CONFIG={config}", "apt-get", "download", "dkms", cwd=draft)
            run("dpkg-deb", "--extract", *draft.glob("*.deb"), draft)

        self.scratch, self.modules = Scratch(top), top / "root/lib/modules"
        for directory in self.modules, top / "state", top / "src":
            directory.mkdir(parents=True)
        program = entry("dkms", version, fill) / "usr/sbin/dkms"
        self.command = ["env", f"DESTDIR={top}/root", program, "--no-depmod"]
        self.command += ["--dkmstree", top / "state", "--sourcetree", top / "src"]
        # This machine may have no /lib/modules to mount on.
        self.mounts = ["--tmpfs", "/usr/lib"]
        for path in Path("/usr/lib").iterdir():
            self.mounts += ["--ro-bind-try", path, path]
        self.mounts += ["--bind", self.modules, "/usr/lib/modules"]
        self.succeed("add", self.scratch.checkout)

    def succeed(self, *arguments):
        return self.scratch.succeed(*self.command, *arguments, mounts=self.mounts)

    def new_kernel(self, hook, release, **properties):
        headers(self.modules / release / "build", release, **properties)
        return self.succeed(hook, "--kernelver", release)

    def installed(self, release):
        return {file.name.partition(".")[0] for file in (self.modules / release).rglob("*.ko*")}


@pytest.mark.parametrize(("version", "hook"), HOOKS)
def test_a_failed_build_never_fails_a_kernels_hook(tmp_path, version, hook):
    dkms = Dkms(tmp_path, version)
    dkms.new_kernel(hook, "5.10.0-1")
    assert dkms.installed("5.10.0-1") == set(OURS)

    output = dkms.new_kernel(hook, "5.4.0-1")
    assert "skipping the kernel 5.4.0-1, which will have no CWC: it needs Linux 5.10" in output
    vendors = "5.15.0-1-generic"
    output = dkms.new_kernel(hook, vendors, problem="a vendor has changed a header")
    (log,) = set(re.findall(rf"skipping the kernel {vendors}.*\(see (\S+)\)", output))
    assert "a vendor has changed a header" in run("cat", log)
    assert dkms.installed(vendors) == set() and "Error!" not in output

    # Once the cause has gone, the manual's remedy builds them.
    dkms.new_kernel("autoinstall", vendors)
    assert dkms.installed(vendors) == set(OURS)

    dkms.succeed("remove", f"cwc/{VERSION}", "--all")
    assert not list((tmp_path / "state").glob("cwc*"))
    assert not [path for path in (tmp_path / "root").rglob("*cwc*") if not path.is_dir()]


@pytest.mark.parametrize("version", SUITES)
def test_dkms_builds_with_the_kernels_compiler(tmp_path, version):
    dkms = Dkms(tmp_path, version)
    dkms.new_kernel("autoinstall", "9.1.0-1", config=CLANG + LLD)
    assert dkms.installed("9.1.0-1") == set(OURS)


@pytest.mark.parametrize(
    ("config", "programs", "given", "chosen"),
    [
        ("CONFIG_CC_IS_GCC=y\n", "", "", "LLVM= LLVM_IAS= CC=cc"),
        (CLANG + "CONFIG_AS_IS_GNU=y\n", "", "", "LLVM= LLVM_IAS=0 CC=clang"),
        (CLANG, "clang-99", "", "LLVM= LLVM_IAS= CC=clang-99"),
        (CLANG + LLD + "CONFIG_AS_IS_LLVM=y\n", "clang-99", "", "LLVM=1 LLVM_IAS=1 CC=cc"),
        (CLANG + LLD, "clang-99 ld.lld-99", "", "LLVM=-99 LLVM_IAS= CC=cc"),
        (CLANG + LLD, "", "LLVM=/opt/llvm/", "LLVM=/opt/llvm/ LLVM_IAS= CC=cc"),
        (CLANG, "", "CC=mine", "LLVM= LLVM_IAS= CC=mine"),
    ],
)
def test_make_chooses_the_kernels_compiler_unless_told(tmp_path, config, programs, given, chosen):
    scratch, kernel = Scratch(tmp_path), headers(tmp_path / "headers", config=config)
    for name in programs.split():
        (tmp_path / name).touch(0o755)
    make = "env", f"PATH={tmp_path}:/usr/bin:/bin", "make", f"KDIR={kernel}", *given.split()
    assert chosen in scratch.succeed(*make, "modules").splitlines()


def test_make_compiles_for_a_kernel_that_clang_built(tmp_path):
    config = custom.configuration("common", *kernels.CUSTOM["clang"])
    kernel = custom.prepared("clang-headers", config, kernels.llvm()) / "headers"
    programs = debian.sysroot("trixie", stock.TOOLCHAIN + kernels.LLVM) / "usr"
    make = "make", "modules", f"KDIR={kernel}", f"OBJDIR={tmp_path}/objects", "GOAL=hash127.o"
    Scratch(tmp_path).succeed(*make, mounts=["--ro-bind", programs, "/usr"])
    assert b"clang version" in (tmp_path / "objects/hash127.o").read_bytes()
