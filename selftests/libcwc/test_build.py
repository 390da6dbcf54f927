# SPDX-License-Identifier: GPL-2.0-or-later
"""libcwc with a builder's own compiler, flags, C library and Nettle."""

import re
import shutil
from pathlib import Path

import pytest

from scripts.guest.cache import CHECKOUT, JOBS, SetupError, run
from selftests.libcwc.installed import MANUAL, PRINTED, using
from selftests.native.build import nettle_for

pytest_plugins = ["selftests.libcwc.installed"]

NETTLE = Path("/usr/lib/x86_64-linux-gnu/libnettle.a")
STRICT = "-O2 -g -Wextra -Werror"
BOTH = "libcwc.a", "libcwc.so.1"


def clone(tree):
    for part in "arch include lib libcwc scripts tools".split():
        shutil.copytree(CHECKOUT / part, tree / part)
    shutil.copy(CHECKOUT / "Makefile", tree)
    return tree


def make(tree, *arguments):
    return run("make", "-s", JOBS, "LDCONFIG=true", *arguments, cwd=tree)


def nettle_in(directory, archive):
    """A Nettle that only pkg-config can find.  Returns the setting that lets it."""
    directory.mkdir()
    shutil.copy(archive, directory / "libprivate.a")
    (directory / "nettle").mkdir()
    (directory / "nettle/aes.h").write_text("#include_next <nettle/aes.h>\n")
    (directory / "more").mkdir()
    (directory / "more/nettle").symlink_to("/usr/include/nettle")
    lines = "Name: nettle", "Description: a copy", "Version: 3"
    lines += f"Cflags: -I{directory} -I{directory}/more", f"Libs: -L{directory} -lprivate"
    (directory / "nettle.pc").write_text("\n".join(lines) + "\n")
    return f"PKG_CONFIG_PATH={directory}"


def test_flags_reach_every_object_and_two_directories_give_the_same_bytes(tmp_path):
    found = nettle_in(tmp_path / "nettle", NETTLE)
    (tmp_path / "seen.h").write_text("")
    trees = clone(tmp_path / "one"), clone(tmp_path / "the other")
    for tree in trees:
        flags = f"CFLAGS={STRICT} -flto -fcf-protection '-ffile-prefix-map={tree}=/source'"
        more = f"CPPFLAGS=-include {tmp_path}/seen.h", "LDFLAGS=-Wl,-rpath,/from/ldflags"
        assert make(tree, "library", found, flags, *more) == ""
    one, other = (tree / "build/library" for tree in trees)
    for name in BOTH:
        assert (one / name).read_bytes() == (other / name).read_bytes()

    for file in one.rglob("*.[cS].o"):
        assert "IBT, SHSTK" in run("readelf", "--notes", file), file
        assert b"/source" in run("readelf", "--debug-dump=info", file).encode(), file
        assert "seen.h" in file.with_suffix(".d").read_text()
    assert "IBT, SHSTK" in run("readelf", "--notes", one / "libcwc.a")
    for file in one.rglob("*.S.o"):
        code = run("objdump", "-d", "--no-show-raw-insn", file)
        for name in re.findall(r" T (\w+)", run("nm", file)):
            assert re.search(rf"<{name}>:\n.*\tendbr64", code), name
    assert f"{tmp_path}/nettle/nettle/aes.h" in (one / "libcwc/aes.c.d").read_text()
    dynamic = run("readelf", "--dynamic", one / "libcwc.so.1")
    assert "/from/ldflags" in dynamic and "libnettle" not in dynamic

    make(trees[0], "install-library", f"PREFIX={tmp_path}/prefix")
    for name in BOTH:
        assert (tmp_path / "prefix/lib" / name).read_bytes() == (other / name).read_bytes()


def test_clang_and_then_the_manual_s_cross_compiler_in_one_tree(project):
    tree = clone(project / "clone")
    assert make(tree, "library", "CC=clang", f"CFLAGS={STRICT}") == ""
    run("cc", "-Iclone/libcwc", "seal.c", "clone/build/library/libcwc.a", "-lnettle", cwd=project)
    assert PRINTED.search(run(project / "a.out"))

    # Debian's pkgconf:arm64 would change this machine's architectures, so this stands in for it.
    root = nettle_for("arm64")
    libraries = root / "usr/lib/aarch64-linux-gnu"
    wrapper = project / "aarch64-linux-gnu-pkg-config"
    settings = f"PKG_CONFIG_SYSROOT_DIR={root} PKG_CONFIG_LIBDIR={libraries}/pkgconfig"
    keep = "--keep-system-cflags --keep-system-libs"
    wrapper.write_text(f'#!/bin/sh\n{settings} exec pkg-config {keep} "$@"\n')
    wrapper.chmod(0o755)
    _, steps = MANUAL["Building the library your way"]
    flags = f"CFLAGS={STRICT} -mbranch-protection=standard", f"MAKEFLAGS={JOBS}"
    run("env", *flags, "sh", "-ec", f"PATH={project}:$PATH\n{steps}", cwd=tree)

    there = tree / "build/arm64/usr/local"
    assert "BTI, PAC" in run("readelf", "--notes", there / "lib/libcwc.a")
    paths = f"-I{there}/include", f"-L{there}/lib", f"-Wl,-rpath-link,{libraries}"
    run("aarch64-linux-gnu-gcc", "seal.c", *paths, "-lcwc", cwd=project)
    loader = "-L", "/usr/aarch64-linux-gnu", "-E", f"LD_LIBRARY_PATH={there}/lib:{libraries}"
    printed = run("qemu-aarch64", *loader, project / "a.out")
    assert PRINTED.search(printed) and "with ce:" in printed


def test_against_musl(project):
    """Debian has Nettle only for glibc, so its copy's calls of glibc's own are sent to musl's."""
    tree, prefix = clone(project / "clone"), project / "prefix"
    renamed = "--redefine-sym=__fprintf_chk=abort"
    run("objcopy", renamed, NETTLE, project / "libnettle.a")
    found = nettle_in(project / "nettle", project / "libnettle.a")
    settings = "CC=musl-gcc", f"CFLAGS={STRICT}", found, f"PREFIX={prefix}"
    assert make(tree, "install-library", *settings) == ""
    environment = *using(prefix), f"{found}:{prefix}/lib/pkgconfig"
    for script in MANUAL["A first program"][0], MANUAL["Linking"][0] + "./seal":
        with_musl = re.sub("^cc ", "musl-gcc ", script)
        assert PRINTED.search(run(*environment, "sh", "-ec", with_musl, cwd=project))
        assert b"GLIBC" not in (project / "seal").read_bytes()


def test_without_nettle_it_says_what_to_install(tmp_path):
    settings = "-f", "libcwc/Makefile", f"O={tmp_path}", f"PKG_CONFIG_LIBDIR={tmp_path}"
    with pytest.raises(SetupError, match="does not find Nettle. Install nettle-dev"):
        make(CHECKOUT, *settings)


def test_installing_looks_again_for_a_nettle_that_was_missing(tmp_path):
    tree = clone(tmp_path / "tree")
    with pytest.raises(SetupError, match="does not find Nettle"):
        make(tree, "-flibcwc/Makefile", "-k", "PKG_CONFIG=false", "build/library/libcwc/aes.c.o")
    assert (tree / "build/library/settings/NETTLE_LIBS").read_text() == "\n"
    plan = run("make", "-n", "-flibcwc/Makefile", "install", f"DESTDIR={tmp_path}/root", cwd=tree)
    assert "-lnettle" in plan


def test_uninstalling_keeps_the_earlier_library_and_refuses_lower_case(tmp_path):
    old = tmp_path / "usr/local/lib/libcwc.so.0"
    old.parent.mkdir(parents=True)
    old.touch()
    make(CHECKOUT, "uninstall-library", f"DESTDIR={tmp_path}")
    assert old.exists()
    with pytest.raises(SetupError, match="Write prefix= in capital letters"):
        make(CHECKOUT, "uninstall-library", f"DESTDIR={tmp_path}", "prefix=/opt")
