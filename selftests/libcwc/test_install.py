# SPDX-License-Identifier: GPL-2.0-or-later
"""libcwc as it is shipped: its ABI, its header, its files, and the ways to link it."""

import re
import shlex
import shutil

import pytest

from scripts.guest.cache import CHECKOUT, SetupError, run
from selftests.install.system import commit_checkout, traces
from selftests.libcwc.binding import shared_object
from selftests.libcwc.installed import MANUAL, PRINTED, install, listing, using
from tools.cwc_check.versions import VERSION

pytest_plugins = [
    "selftests.install.fixtures",
    "selftests.libcwc.binding",
    "selftests.libcwc.installed",
]

(INSTALL,) = MANUAL["Installing"]
(EXAMPLE,) = MANUAL["A first program"]
(STATIC,) = MANUAL["Linking"]
HEADER = CHECKOUT / "libcwc/cwc.h"
STRICT = "-Wall", "-Wextra", "-Werror", "-pedantic", f"-I{HEADER.parent}"


def calls(file):
    return set(re.findall(r"\b(cwc_\w+)\([^)]*[\w\]]\);", file.read_text()))


def files(directory):
    return [path for path in directory.rglob("*") if not path.is_dir()]


def test_it_exports_what_each_version_promised_and_nothing_else():
    promised = set()
    for frozen in CHECKOUT.glob("selftests/libcwc/abi-*.h"):
        run("cc", *STRICT, "-fsyntax-only", frozen)
        promised |= {f"{call}@@LIBCWC_{frozen.stem[4:]}" for call in calls(frozen)}
    listed = run("nm", "--dynamic", "--defined-only", "--just-symbols", shared_object()).split()
    assert {name for name in listed if not name.startswith("LIBCWC_")} == promised
    assert calls(HEADER) == {name.partition("@")[0] for name in promised}
    dynamic = run("readelf", "--dynamic", shared_object())
    assert "soname: [libcwc.so.1]" in dynamic
    assert set(re.findall(r"Shared library: \[(\w+)", dynamic)) == {"libc", "libnettle"}
    assert re.search(r"GNU_STACK .* RW ", run("readelf", "-lW", shared_object()))


def test_only_the_calls_are_global_in_the_archive(prefix):
    listed = run("nm", "--extern-only", "--defined-only", "--just-symbols", prefix / "lib/libcwc.a")
    assert set(listed.split()) == calls(HEADER)


def test_it_has_no_test_hook_and_no_thread_local_data(prefix):
    for name in "libcwc.a", "libcwc.so.1":
        assert b"simd_forbidden" not in (prefix / "lib" / name).read_bytes()
        assert " TLS " not in run("readelf", "-lsW", prefix / "lib" / name)


@pytest.mark.parametrize(("language", "standard"), [("c", "c99"), ("c++", "c++11")])
def test_the_header_is_valid(tmp_path, language, standard):
    program = b"#include <cwc.h>\nint main(void) { cwc_key_free(0); return 0; }\n"
    compile_it = "cc", *STRICT, f"-std={standard}", "-x", language, "-", "-x", "none"
    run(*compile_it, shared_object(), "-o", tmp_path / "linked", stdin=program)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_ignoring_any_result_that_can_be_an_error_gets_a_warning(compiler):
    found = re.findall(r"^(?:int |struct \w+ \*)(cwc_\w+)\(([^)]*)", HEADER.read_text(), re.M)
    never_fail = {call for call in calls(HEADER) if call.endswith(("free", "driver", "version"))}
    assert {name for name, _ in found} == calls(HEADER) - never_fail
    lines = (f"{name}({re.sub('[^,]+', '0', rest.removeprefix('void'))});" for name, rest in found)
    program = "\n".join(["#include <cwc.h>", "void ignore(void) {", *lines, "}"])
    command = compiler, f"-I{HEADER.parent}", "-xc", "-S", "-o-", "-"
    assert run(*command, stdin=program.encode()).count("[-Wunused-result]") == len(found)


def test_every_version_is_the_project_s(lib, prefix):
    number = "".join(f"{int(part):02x}" for part in VERSION.split("."))
    source = b"#include <cwc.h>\nCWC_VERSION CWC_VERSION_NUMBER"
    expanded = run("cc", f"-I{HEADER.parent}", "-E", "-P", "-", stdin=source)
    assert expanded.endswith(f'"{VERSION}" 0x{number}\n')
    assert lib.version().decode() == VERSION
    assert run(*using(prefix), "pkg-config", "--modversion", "libcwc") == f"{VERSION}\n"


def test_man_finds_the_page_by_the_name_of_any_call(prefix):
    page = prefix / "share/man/man3/libcwc.3"
    assert set(re.findall(r"\b(cwc_\w+) ?\(", page.read_text())) == calls(HEADER)
    man = "man", "--manpath", prefix / "share/man"
    assert set(run(*man, "--where", *calls(HEADER)).split()) == {str(page)}
    shown = run(*man, "--warnings", "cwc_seal")
    assert "warning" not in shown and "2^28" in shown


@pytest.mark.parametrize(
    ("name", "text", "script"),
    [
        pytest.param("notes", "", EXAMPLE, id="cc"),
        pytest.param("notes", "", f"{STATIC}env -i ./seal", id="static"),
        pytest.param("CMakeLists.txt", listing("cmake"), "cmake -Bb; make -Cb; b/seal", id="cmake"),
        pytest.param("meson.build", listing("meson"), "meson setup b;ninja -Cb;b/seal", id="meson"),
    ],
)
def test_the_example_runs_under_another_prefix(prefix, project, name, text, script):
    (project / name).write_text(text)
    assert PRINTED.search(run(*using(prefix), "sh", "-ec", script, cwd=project))


@pytest.mark.parametrize("name", ["plain", "a b", "it's \"a\" \\ b", "a&b|c;#`d`*%(é)"])
def test_any_directory_can_be_installed_into_and_cleared(tmp_path, name):
    stage, where = tmp_path / name, f"/{name}"
    variables = f"DESTDIR={stage}", f"PREFIX={where}", f"LIBDIR={where}/lib {name}"
    install("install", *variables)
    assert list(tmp_path.iterdir()) == [stage] and list(stage.iterdir()) == [stage / name]
    assert "usage: cwc-wireshark" in run(stage / name / "bin/cwc-wireshark", "--help")
    if name.isascii():
        found = f"PKG_CONFIG_PATH={stage}{where}/lib {name}/pkgconfig"
        flags = shlex.split(run("env", found, "pkg-config", "--cflags", "--libs", "libcwc"))
        assert flags == [f"-I{where}/include", f"-L{where}/lib {name}", "-lcwc"]
    install("uninstall", *variables)
    assert not files(tmp_path)


@pytest.mark.parametrize(
    "setting",
    ["PREFIX=usr", "PREFIX=~/x", "PREFIX=/a$b", "LIBDIR=lib", "LIBDIR=/a\nb", "DESTDIR={}/a$b"]
    + ["O={}/a b", "O={}/a'b", "O={}/a:b", "O="],
)
@pytest.mark.parametrize("goal", ["install", "uninstall"])
def test_a_path_that_cannot_work_is_refused_at_once(tmp_path, goal, setting):
    with pytest.raises(SetupError, match=rf"\*\*\* {setting.partition('=')[0]} "):
        install(goal, f"DESTDIR={tmp_path}", setting.format(tmp_path))
    assert not list(tmp_path.iterdir())


def run_the_example_as_nobody(system, source):
    script = f"cd $(mktemp -d); cp /tmp/seal.c .\n{EXAMPLE}{STATIC}./seal"
    (system.root / "tmp/build.sh").write_text(script)
    as_nobody = "setpriv --reuid=nobody --regid=nogroup --clear-groups"
    printed = system.sh(f"cp {source} /tmp; {as_nobody} sh -e /tmp/build.sh")
    assert len(PRINTED.findall(printed)) == 2


@pytest.mark.slow
@pytest.mark.xdist_group("packages")
def test_from_the_packages(packages, system):
    for package in packages.glob("libcwc*.deb"):
        shutil.copy(package, system.root / "root")
    system.sh("apt update; apt install gcc libc6-dev pkgconf ./libcwc1_*.deb ./libcwc-dev_*.deb")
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


@pytest.mark.slow
def test_cross_compiling_on_a_new_system(system):
    commit_checkout(system.root / "root/origin")
    prepare, build = MANUAL["Building the library your way"]
    system.sh(f"{prepare}apt install git make; git clone origin cwc; cd cwc\n{build}")
    built = system.root / "root/cwc/build/arm64/usr/local/lib/libcwc.so.1"
    assert "AArch64" in run("readelf", "--file-header", built)
