# SPDX-License-Identifier: GPL-2.0-or-later
"""Whatever takes a path either works with it, or refuses it before touching anything."""

import shutil

import pytest

from scripts.guest import debian, host, kernels, stock
from scripts.hosts import strongswan
from selftests.install.scratch import RELEASE, Scratch, headers
from tools.cwc_check.modules import OURS

# Split at its spaces, or read as a pattern, this would name the canary's directory, "gateway".
AWKWARD = "gateway * it's \"an\" `image` \\n;#%,:(é)"
PLUGIN = "make", "-C", "ipsec/strongswan"


@pytest.fixture
def scratch(tmp_path):
    (tmp_path / "gateway").mkdir()
    (tmp_path / "gateway/canary").touch()
    headers(tmp_path / "headers")
    yield Scratch(tmp_path)
    assert [path.name for path in (tmp_path / "gateway").iterdir()] == ["canary"]


@pytest.fixture
def make(scratch):
    """The command for a kernel whose modules are built."""
    command = "make", f"KDIR={scratch.top}/headers"
    scratch.succeed(*command, "modules")
    return command


def files(root):
    return {str(path.relative_to(root)) for path in root.rglob("*") if not path.is_dir()}


@pytest.mark.parametrize("name", ["gateway image", "gate*", "gateway ", AWKWARD])
def test_the_modules_install_and_uninstall_in_any_place(scratch, make, name):
    root = scratch.top / name
    before = scratch.contents()
    places = f"DESTDIR={root}", f"PREFIX=/{name}"
    scratch.succeed(*make, "install", *places)
    assert {f"lib/modules/{RELEASE}/updates/cwc/{module}.ko" for module in OURS} < files(root)
    assert "usage: cwc-check" in scratch.succeed(root / name / "bin/cwc-check", "--help")
    assert scratch.contents(without=root) == before
    scratch.succeed(*make, "uninstall", *places)
    assert files(root) == set()
    assert scratch.contents(without=root) == before


@pytest.mark.parametrize("goal", ["install", "uninstall"])
def test_a_path_that_would_be_misread_is_refused(scratch, make, goal):
    root = f"DESTDIR={scratch.top}/root"
    scratch.succeed(*make, "install", root)
    for setting, cause in {
        f"{root}$x": "make would change its $",
        f"{root}\nimage": "line break",
        "DESTDIR=-image": "starts with -",
        "DESTDIR=~/image": "starts with - or ~",
        "PREFIX=usr": "must start with /",
        "PREFIX=": "is empty",
        "PREFIX=/usr/local$x": "make would change its $",
        "KDIR=": "is empty",
        f"KDIR={scratch.top}/gateway image": "No kernel headers",
    }.items():
        assert cause in scratch.refuse(*make, goal, root, setting)
    assert "make would change its $" in scratch.refuse("env", f"{root}$x", *make, goal)


@pytest.mark.parametrize("goal", ["modules", "install", "uninstall"])
@pytest.mark.parametrize("release", ["", "../../../gateway"])
def test_headers_must_name_a_release(scratch, make, goal, release):
    headers(scratch.top / "headers", release)
    output = scratch.refuse(*make, goal, f"DESTDIR={scratch.top}/root")
    assert "names no kernel release" in output


def test_an_unfinished_build_does_not_replace_the_installed_modules(scratch, make):
    install = *make, "install", f"DESTDIR={scratch.top}/root"
    scratch.succeed(*install)
    (scratch.checkout / f"build/modules/{RELEASE}/panama.ko").unlink()
    assert "panama.ko has not been built" in scratch.refuse(*install)


def test_other_files_in_share_cwc_are_kept(scratch, make):
    """Someone may well have put the checkout there."""
    root = scratch.top / "root"
    (root / "usr/local/share/cwc").mkdir(parents=True)
    (root / "usr/local/share/cwc/notes").touch()
    for goal in "install", "uninstall":
        scratch.succeed(*make, goal, f"DESTDIR={root}")
    assert files(root) == {"usr/local/share/cwc/notes"}


def test_objects_go_only_where_they_replace_nothing(scratch, make):
    other = scratch.top / "other"
    other.mkdir()
    (other / "Kbuild").write_text("another project's")
    (other / "link").symlink_to("nowhere")
    for objects, cause in {
        other: "has other files in it",
        ".": "has other files in it",
        "lib/objects": "among the sources",
        "-objects": "starts with -",
        scratch.top / "gateway image": "cannot use a path with a space",
        scratch.top / "gate*": "cannot use a path with a space or a special character",
        scratch.top / "gateway$x": "make would change its $",
    }.items():
        assert cause in scratch.refuse(*make, "modules", f"OBJDIR={objects}")
    scratch.succeed(*make, "modules", "OBJDIR=")


def test_headers_that_kbuild_cannot_use_are_refused(scratch):
    (scratch.top / "link").symlink_to(headers(scratch.top / AWKWARD))
    for name in AWKWARD, "link":
        output = scratch.refuse("make", "modules", f"KDIR={scratch.top / name}")
        assert "cannot use a path with a space" in output and "set KDIR" in output


def test_an_awkward_checkout_builds_by_the_remedy_that_it_is_given(tmp_path):
    scratch = Scratch(tmp_path, AWKWARD + "$x")
    toolchain = "--ro-bind", stock.sysroot("6.12") / "usr", "/usr"
    make = "make", f"KDIR={kernels.get('6.12').headers}", "GOAL=hash127.o"
    before = scratch.contents()
    assert "Set OBJDIR" in scratch.run(*make, mounts=toolchain).stdout
    assert scratch.contents() == before
    scratch.succeed(*make, f"OBJDIR={tmp_path}/objects", mounts=toolchain)
    assert (tmp_path / "objects/hash127.o").exists()


def test_the_plugin_builds_installs_and_uninstalls_in_any_place(scratch):
    place = scratch.top / AWKWARD
    root, conf = place / "root", f"/{AWKWARD}"
    (root / "usr/lib64/strongswan/plugins").mkdir(parents=True)
    (root / "usr/lib64/strongswan/plugins/libstrongswan-kernel-netlink.so").touch()
    (root / AWKWARD / "swanctl").mkdir(parents=True)
    (root / AWKWARD / "swanctl/swanctl.conf").write_text("esp_proposals = aes128cwc16\n")
    (place / "source").symlink_to(strongswan.source("bookworm"))
    before, theirs = scratch.contents(without=place), files(root)
    places = f"STRONGSWAN_SRC={place}/source", f"O={place}/o", f"DESTDIR={root}", f"CONFDIR={conf}"

    scratch.succeed(*PLUGIN, *places, "CFLAGS=-O0", "all", "install")
    assert files(root) - theirs == {
        "usr/lib64/strongswan/plugins/libstrongswan-cwc.so",
        "usr/lib64/strongswan/plugins/cwc-clients.conf",
        f"{AWKWARD}/strongswan.d/charon/cwc.conf",
        f"{AWKWARD}/strongswan.d/cwc-clients.conf",
    }
    output = scratch.succeed(*PLUGIN, *places, "-s", "uninstall", "clean")
    assert f"  {conf}/swanctl/swanctl.conf" in output.splitlines()
    assert files(root) == theirs and files(place / "o") == set()
    assert scratch.contents(without=place) == before


@pytest.mark.parametrize("goal", ["all", "install", "uninstall", "clean"])
def test_the_plugin_refuses_a_path_that_would_be_misread(scratch, goal):
    for setting in (
        *("O=", "O=-o", "PLUGINDIR=", "PLUGINDIR=plugins", "PLUGINDIR=/plug*", "CONFDIR=etc"),
        *("STRONGSWAN_SRC=source", "CWC_CACHE=~/cache", f"DESTDIR={scratch.top}/gateway$x"),
    ):
        name, _, value = setting.partition("=")
        output = scratch.refuse(*PLUGIN, goal, f"DESTDIR={scratch.top}/root", setting)
        assert f"{name} cannot be '{value}'" in output


def test_strongswans_source_needs_no_home(scratch):
    """The cache is then in the home directory that the password file gives."""
    tree = strongswan.source("bookworm")
    home = scratch.top / "gateway home"
    (home / ".cache/linux-cwc/strongswan" / tree.name).mkdir(parents=True)
    (scratch.top / "passwd").write_text(f"root:x:0:0::{home}:/bin/sh\n")
    lists = shutil.copytree(debian.apt_config("bookworm").parent / "lists", scratch.top / "lists")
    sources = debian.apt_config("bookworm").with_name("sources.list")
    (scratch.top / "apt.conf").write_text(
        f"""Dir::Etc::SourceList "{sources}"; Dir::Etc::SourceParts "/dev/null";
        Dir::State::Lists "{lists}"; Dir::State::status "/dev/null";\n"""
    )
    fetch = "env", f"APT_CONFIG={scratch.top}/apt.conf", "ipsec/strongswan/fetch-source"
    output = scratch.succeed(*fetch, mounts=["--ro-bind", scratch.top / "passwd", "/etc/passwd"])
    assert output == f"{home}/.cache/linux-cwc/strongswan/{tree.name}\n"


def test_a_cache_that_would_be_misread_is_refused(scratch):
    host.install("strongswan")
    for cache in "-cache", "~/cache", f'{scratch.top}/a"b', f"{scratch.top}/gateway$x":
        output = scratch.refuse("env", f"CWC_CACHE={cache}", "ipsec/strongswan/fetch-source")
        assert "set CWC_CACHE" in output
