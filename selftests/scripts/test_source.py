# SPDX-License-Identifier: GPL-2.0-or-later
"""make test KERNEL=/path/to/source.  Only the last test builds a real kernel."""

import os
import re
import shutil
import subprocess

import pytest

from scripts.guest import Guest, KernelWarning, SetupError, cache, debian, kernels, modules, source
from scripts.guest.cache import CHECKOUT, run

# Like Kbuild, it goes by the files' times, and refuses a tree that has been built in.
MAKEFILE = """\
VERSION = 6
PATCHLEVEL = 14
allnoconfig:
	test ! -e .config
	test ! -e script || ./script
	mkdir -p $O
	grep -vwf Kconfig $(KCONFIG_ALLCONFIG) >$O/.config
vmlinux: $O/vmlinux
$O/vmlinux: init/main.c
	@echo '  CC      $<'
	@gcc -c -o $@ $<
modules modules_install:
mrproper:
	rm -f .config include/stale.h
"""


def write(tree, files):
    for name, text in files.items():
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / name).write_text(text)
    return tree


def miniature(path, main="int first;\n"):
    """Its Kconfig lists the settings that it lacks."""
    files = {"Makefile": MAKEFILE, "Kconfig": "", "arch/x86/Kconfig": "", "init/main.c": main}
    return write(path, files)


def state(tree):
    """Any write changes this, whoever makes it."""
    return {path: path.lstat().st_ctime_ns for path in (tree, *tree.rglob("*"))}


def symbols(directory):
    return run("nm", "--format=just-symbols", directory / "vmlinux").split()


def make_test(kernel, *before, goal="test", **variables):
    command = [*before, "make", goal, f"KERNEL={kernel}"]
    environment = cache.ENVIRONMENT | {"CWC_CACHE": cache.CACHE} | variables
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.run(command, cwd=CHECKOUT, env=environment, **output)


@pytest.fixture
def tree(tmp_path, monkeypatch):
    for module in cache, source:
        monkeypatch.setattr(module, "CACHE", tmp_path / "cache")
    return miniature(tmp_path / "my linux")


def test_a_path_is_taken_as_it_is_typed(tree, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "6.12").symlink_to(tree)
    for text in str(tree), f"{tree}/", "my linux", "./my linux/init/..", "~/my linux", "./6.12":
        assert kernels.named(text) == [str(tree)]
    assert kernels.named("6.12") == ["6.12"]
    assert kernels.named(" 6.12  arm64-7.3") == ["6.12", "arm64-7.3"]


def test_what_is_no_tree_is_refused_with_a_remedy(tree, tmp_path):
    write(tmp_path, {"linux.tar.xz": "", "headers/Makefile": "", "headers/include/linux/a.h": ""})
    write(miniature(tmp_path / "x/old"), {"Makefile": "VERSION = 5\nPATCHLEVEL = 4\n"})
    write(miniature(tmp_path / "x/odd"), {"Makefile": ""})
    (tmp_path / "empty").mkdir()
    (tmp_path / "objects").mkdir()
    (tmp_path / "objects/source").symlink_to(tree)
    for text, message in {
        "6.13": "neither a directory nor among the guests: debug rt ",
        "6.12 6.13": "neither a directory nor among the guests",
        f"6.12 {tree}": "one kernel's source, and nothing else",
        f"{tmp_path}/missing": "(No such file or directory): name the directory",
        f"{tmp_path}/linux.tar.xz": "is a file: name the source's directory, after unpacking",
        f"{tree} ": f"cannot read '{tree} '",
        f"{tmp_path}/headers": "booting takes the whole source",
        f"{tmp_path}/empty": "name the directory that has Makefile, Kconfig",
        f"{tmp_path}/objects": f"did you mean {tree}?",
        f"{tree}/init": f"did you mean {tree}?",
        f"{tmp_path}": f"did you mean {tree}?",
        f"{tmp_path}/x": f"did you mean {tmp_path}/x/odd or {tmp_path}/x/old?",
        f"{tmp_path}/x/old": "is Linux 5.4: name a tree of 5.10 or later",
        f"{tmp_path}/x/odd": "names no version of Linux",
    }.items():
        with pytest.raises(SetupError, match=re.escape(message)):
            kernels.named(text)
    with pytest.raises(SetupError, match="is inside .*: set CWC_CACHE"):
        kernels.named(str(miniature(tmp_path)))


def test_a_read_only_tree_that_was_built_in_is_built_afresh_and_left_alone(tree):
    main = '#if __has_include("../include/stale.h")\nint stale;\n#endif\nint first;\n'
    write(tree, {".config": "CONFIG_MINE=y\n", "include/stale.h": "", "init/main.c": main})
    run("chmod", "-R", "a-w", tree)
    before = state(tree)
    for _ in range(2):
        assert symbols(source.build(tree)) == ["first"]
    assert state(tree) == before
    assert run("find", cache.CACHE, "!", "-perm", "-u+w") == ""


def test_a_script_may_have_lost_its_permission_to_run(tree):
    assert symbols(source.build(write(tree, {"script": "#!/bin/sh\n"}))) == ["first"]


def test_nothing_is_written_through_a_link(tree, tmp_path):
    outside = write(tmp_path / "outside", {"stale.h": ""})
    (write(tree, {".config": ""}) / "include").symlink_to(outside)
    source.build(tree)
    assert (outside / "stale.h").exists()
    shutil.rmtree(outside)
    with pytest.raises(SetupError, match="(?s)cannot copy .*/include.*remove any broken link"):
        source.build(tree)


def test_just_a_change_of_content_rebuilds(tree):
    first, main = source.build(tree), tree / "init/main.c"
    built = (first / "headers/vmlinux").stat().st_mtime_ns
    main.touch()
    assert source.build(tree) == first
    assert (first / "headers/vmlinux").stat().st_mtime_ns == built

    # The same size and an early time, as from another archive.
    main.write_text("int other;\n")
    os.utime(main, (0, 0))
    assert symbols(source.build(tree)) == ["other"]

    write(tree, {"init/more.h": "int more;\n", "init/main.c": '#include "more.h"\n'})
    assert symbols(source.build(tree)) == ["more"]
    (write(tree, {"init/main.c": '#include "more.h"\n\n'}) / "init/more.h").unlink()
    with pytest.raises(SetupError, match="more.h: No such file"):
        source.build(tree)


def test_only_an_essential_setting_must_exist(tree, monkeypatch):
    said = []
    monkeypatch.setattr(source, "progress", said.append)
    source.build(write(tree, {"Kconfig": "CONFIG_CRYPTO_TEST\n"}))
    assert said[-1].endswith("lacks: CRYPTO_TEST")
    with pytest.raises(SetupError, match="needs VETH, which Kconfig refused.*\n.*source.config"):
        source.build(write(tree, {"Kconfig": "CONFIG_CRYPTO_TEST\nCONFIG_VETH\n"}))


@pytest.mark.kernels("6.12")
def test_only_a_tree_may_warn_and_only_as_it_boots(kernel, monkeypatch):
    said = []
    monkeypatch.setattr("scripts.guest.guest.progress", said.append)
    monkeypatch.setattr("scripts.guest.guest.WARNING", re.compile("^Linux version", re.M))
    with pytest.raises(KernelWarning):
        Guest(kernel)
    with Guest("/linux", build=kernels.get(kernel)) as guest, pytest.raises(KernelWarning):
        guest.run("echo Linux version >/dev/kmsg")
    assert len(said) == 1 and "before any module of ours: Linux version" in said[0]


def test_make_says_once_why_a_tree_does_not_build(tree, tmp_path):
    broken = miniature(tmp_path / "it's $(a) *tree, 100% #1", "#error planted\n")
    done = make_test(f"~/{broken.name}/", HOME=tmp_path)
    assert done.returncode and "Traceback" not in done.stdout
    assert done.stdout.count(f"ERROR: {broken} does not build") == 1, done.stdout
    assert "error: #error planted" in done.stdout and "  CC  " not in done.stdout
    assert "  CC  " in open(re.search(r"(\S+) has the whole output", done.stdout)[1]).read()


def test_make_refuses_what_is_no_tree():
    done = make_test("docs")
    assert done.returncode and "Traceback" not in done.stdout
    assert f"ERROR: {CHECKOUT}/docs is not the top of a kernel's source" in done.stdout


@pytest.mark.parametrize("goal", ["test", "test-matrix", "soak", "bench"])
def test_a_slip_does_not_get_another_kernel(goal):
    def refuses(words, cause):
        with pytest.raises(SetupError, match=f"{cause}.* KERNEL=6.12"):
            run("make", "-n", goal, *words.split(), cwd=CHECKOUT)

    for other in "", "clean lint", "install":
        for words in "KERNEL=", "KERNEL= 6.1":
            refuses(f"{other} {words}", "KERNEL= is empty")
        unknown = () if other == "install" else ("KDIR=/usr", "KRENEL=6.1")
        for word in "kernel=6.1", "KERNAL=6.1", "/usr", "6.1", *unknown:
            refuses(f"{other} {word}", f"Cannot use '{re.sub('=.*', '=', word)}' here")
    for words in "CWC_CACHE=/cache", "clean lint", "install KDIR=/usr":
        commands = run("make", "-n", goal, "KERNEL=6.1", *words.split(), cwd=CHECKOUT)
        assert re.search(r"--kernel='?6\.1", commands)
    parent = f"all:\n\t$(MAKE) {goal} KERNEL=6.1\n".encode()
    assert "--kernel=" in run("make", "-n", "-f-", "V=1", cwd=CHECKOUT, stdin=parent)


def test_the_soak_refuses_a_path_whether_or_not_it_is_a_tree(tree):
    for path in tree, tree / "missing", "6.12/":
        output = make_test(path, goal="soak").stdout
        assert re.search("ERROR: make soak takes only .* 6.12 .* make test KERNEL=/path", output)


def test_a_tree_gets_the_same_short_pass_as_a_guest(tree):
    def collected(kernel, options=""):
        output = make_test(kernel, PYTEST_ADDOPTS=f"--collect-only -q {options}").stdout
        return re.findall(r"^selftests/(\S+)::(\w+)\[(?:source|rt-6.1)\b(.*)\]", output, re.M)

    ours = collected(os.path.relpath(tree, CHECKOUT))
    assert ours and ours == collected("rt-6.1", "-o python_files=test_short_pass.py")


@pytest.mark.slow
def test_debians_source_passes_and_then_fails_with_a_planted_fault(tmp_path):
    tree = tmp_path / "Debian's linux"
    run("cp", "-a", debian.kernel_source("6.12"), plain := tmp_path / "linux")
    run("make", "-C", plain, cache.JOBS, "tinyconfig", "init/main.o")
    plain.rename(tree)
    read_only = "bwrap", "--dev-bind", "/", "/", "--ro-bind", tree, tree
    try:
        done = make_test(f"{tree}/", *read_only)
        assert done.returncode == 0, done.stdout
        assert re.search(r"= \d+ passed in", done.stdout) and f" in {tree}\n" in done.stdout

        esp = tree / "net/ipv4/esp4.c"
        esp.write_text(esp.read_text().replace("= crypto_aead_decrypt(req);", "= -EBADMSG;"))
        os.utime(esp, (0, 0))
        done = make_test(tree, *read_only)
        failed = re.findall(r"^FAILED \S+::(\w+)", done.stdout, re.M)
        assert failed == ["test_esp_both_ways_against_the_reference"], done.stdout
    finally:
        name = source.name(tree)
        run("rm", "-rf", tree, cache.folder(name), modules.BUILD / "guest" / name)
