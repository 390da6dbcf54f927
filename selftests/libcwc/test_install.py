# SPDX-License-Identifier: GPL-2.0-or-later
"""libcwc as it is shipped: its ABI, its header, and the commands of docs/programs.md."""

import re
import shutil

import pytest

from scripts.guest.cache import CHECKOUT, run
from selftests.harness.manual import commands
from selftests.install.system import commit_checkout, traces
from selftests.libcwc.binding import shared_object

pytest_plugins = ["selftests.install.fixtures"]

INSTALL, EXAMPLE = commands("docs/programs.md")["libcwc"]
PRINTED = re.compile(r"^opened with \S+: attack at dawn\na forgery: Bad message$", re.M)
STRICT = "-Wall", "-Wextra", "-Werror", "-pedantic", "-fsyntax-only", f"-I{CHECKOUT}/libcwc"


def calls(file):
    return set(re.findall(r"\b(cwc_\w+)\([^)]*[\w\]]\);", file.read_text()))


def test_it_exports_what_each_version_promised_and_nothing_else():
    promised = set()
    for frozen in CHECKOUT.glob("selftests/libcwc/abi-*.h"):
        run("cc", *STRICT, frozen)
        promised |= {f"{call}@@LIBCWC_{frozen.stem[4:]}" for call in calls(frozen)}
    listed = run("nm", "--dynamic", "--defined-only", "--just-symbols", shared_object()).split()
    assert {name for name in listed if not name.startswith("LIBCWC_")} == promised
    assert calls(CHECKOUT / "libcwc/cwc.h") == {name.partition("@")[0] for name in promised}
    assert "soname: [libcwc.so.0]" in run("readelf", "--dynamic", shared_object())
    assert re.search(r"GNU_STACK .* RW ", run("readelf", "-lW", shared_object()))


@pytest.mark.parametrize(("language", "standard"), [("c", "c99"), ("c++", "c++11")])
def test_the_header_is_valid(tmp_path, language, standard):
    program = b'#include <cwc.h>\nint main(void) { cwc_key_free(0); return 0; }\n'
    options = [option for option in STRICT if option != "-fsyntax-only"]
    compile_it = "cc", *options, f"-std={standard}", "-x", language, "-", "-x", "none"
    run(*compile_it, shared_object(), "-o", tmp_path / "linked", stdin=program)


def test_the_manual_page_names_every_call():
    page = (CHECKOUT / "libcwc/libcwc.3").read_text()
    assert set(re.findall(r"\b(cwc_\w+) ?\(", page)) == calls(CHECKOUT / "libcwc/cwc.h")


def test_the_example_runs_under_another_prefix(tmp_path):
    shared_object()
    prefix = tmp_path / "prefix"
    run("make", "install-library", f"PREFIX={prefix}", cwd=CHECKOUT)
    shutil.copy(CHECKOUT / "docs/examples/seal.c", tmp_path)
    paths = f"PKG_CONFIG_PATH={prefix}/lib/pkgconfig", f"LD_LIBRARY_PATH={prefix}/lib"
    assert PRINTED.search(run("env", *paths, "sh", "-ec", EXAMPLE, cwd=tmp_path))
    assert "usage: cwc-wireshark" in run(prefix / "bin/cwc-wireshark", "--help")
    run("make", "uninstall-library", f"PREFIX={prefix}", cwd=CHECKOUT)
    assert not [path for path in prefix.rglob("*") if not path.is_dir()]


def run_the_example_as_nobody(system, source):
    (system.root / "tmp/build.sh").write_text(f"cd $(mktemp -d); cp /tmp/seal.c .\n{EXAMPLE}")
    as_nobody = "setpriv --reuid=nobody --regid=nogroup --clear-groups"
    assert PRINTED.search(system.sh(f"cp {source} /tmp; {as_nobody} sh -e /tmp/build.sh"))


@pytest.mark.slow
@pytest.mark.xdist_group("packages")
def test_from_the_packages(packages, system):
    for package in packages.glob("libcwc*.deb"):
        shutil.copy(package, system.root / "root")
    system.sh("apt update; apt install gcc libc6-dev pkgconf ./libcwc0_*.deb ./libcwc-dev_*.deb")
    run_the_example_as_nobody(system, "/usr/share/doc/libcwc-dev/examples/seal.c")
    system.sh("apt purge 'libcwc*'")
    assert traces(system) == []


@pytest.mark.slow
def test_from_a_git_url(system):
    commit_checkout(system.root / "root/origin")
    system.sh(f"apt update; apt install git make python3; git clone origin cwc; cd cwc\n{INSTALL}")
    system.sh("cp cwc/docs/examples/seal.c .; mv cwc away")
    run_the_example_as_nobody(system, "seal.c")
    system.sh("make -C away uninstall-library")
    assert traces(system) == []
