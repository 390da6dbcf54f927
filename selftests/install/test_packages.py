# SPDX-License-Identifier: GPL-2.0-or-later
"""The packages, on kernels that they cannot serve, across an upgrade, and as RPM."""

import json
import os
import re
import shutil

import pytest

from scripts.guest import host, kernels
from scripts.guest.cache import CHECKOUT, entry, run
from scripts.hosts import strongswan, xfrm
from scripts.hosts.network import two_hosts
from selftests.harness import released
from selftests.install.scratch import Scratch, headers
from selftests.install.system import Booted, commit_checkout, kernels_with_modules, traces
from tools.cwc_check.modules import OURS
from tools.cwc_check.versions import VERSION

pytest_plugins = ["selftests.install.fixtures"]

# Debian has no kernel that the modules cannot serve.  So this packs the real headers under another
# release's name, with the hook that such a package runs.  $2 goes ahead of every source file.
HEADERS = r"""
headers() {
    real=/usr/src/linux-headers-$(uname -r) tree=usr/src/linux-headers-$1
    mkdir -p $1/DEBIAN $1/usr/src $1/lib/modules/$1
    cp -a $real $1/$tree
    for link in $1/$tree/*; do
        [ ! -L $link ] || ln -sfn $(readlink -f $real/${link##*/}) $link
    done
    echo "$2" >>$1/$tree/include/generated/autoconf.h
    ln -s /$tree $1/lib/modules/$1/build
    printf 'Package: linux-headers-%s\nVersion: 1\nArchitecture: all\n' $1 >$1/DEBIAN/control
    printf 'Maintainer: none\nDescription: headers\n' >>$1/DEBIAN/control
    printf '#!/bin/sh\nrun-parts --exit-on-error --arg=%s /etc/kernel/header_postinst.d\n' $1 \
        >$1/DEBIAN/postinst
    chmod +x $1/DEBIAN/postinst
    dpkg-deb -Znone --build $1
}
"""
OLD, BROKEN, NEW = "4.19.0-1-amd64", "5.15.0-1-generic", "9.0.0-1-amd64"
RELEASES = {"0.1.0": released.RELEASE, "0.2.0": "0052a62"}


def give(system, directory):
    (package,) = directory.glob("cwc-dkms_*.deb")
    shutil.copy(package, system.root / "root")
    return f"./{package.name}"


@pytest.mark.slow
@pytest.mark.xdist_group("packages")
@pytest.mark.parametrize(
    ("system", "dkms"),
    [("bullseye", "2.8"), ("bookworm", "3.0"), ("trixie", "3.2")],
    indirect=["system"],
)
def test_an_unsupported_kernel_is_skipped_and_apt_goes_on(packages, system, dkms):
    system.sh(f"{HEADERS}headers {OLD} '#error old'; headers {BROKEN} '#error changed'")
    # One is there before our package, and one comes after it.
    first = system.sh(f"apt install ./{OLD}.deb dkms; apt install {give(system, packages)}")
    assert system.sh("dpkg-query -W dkms").split()[-1].startswith(dkms)
    assert len(kernels_with_modules(system)) == 1
    later = system.sh(f"apt install --reinstall ./{OLD}.deb ./{BROKEN}.deb")
    assert f"skipping the kernel {OLD}, which will have no CWC: it needs Linux 5.10" in later
    (log,) = set(re.findall(rf"skipping the kernel {BROKEN}.*\(see (\S+)\)", later))
    assert "#error changed" in system.sh(f"cat {log}")
    assert "Error!" not in first.partition("Building initial")[0] + later

    system.sh("apt install --reinstall ./cwc-dkms_*.deb")
    assert system.sh("set +x; dpkg --audit").splitlines()[1:] == []
    if dkms == "3.0":
        system.sh(f"{HEADERS}headers {NEW} ''; apt install ./{NEW}.deb")
        assert "9.0" in kernels_with_modules(system)
    system.sh("apt purge cwc-dkms")
    assert traces(system) == []


def released_packages(commit):
    def fill(draft):
        tree = released.check_out(draft / "tree", commit)
        run("dpkg-buildpackage", "--build=all", "--no-sign", "--no-check-builddeps", cwd=tree)
        shutil.rmtree(tree)

    host.install("deb")
    return entry("released-packages", commit, fill)


@pytest.mark.slow
@pytest.mark.xdist_group("packages")
@pytest.mark.parametrize("old", RELEASES)
def test_an_upgrade_under_a_live_tunnel(packages, system, old):
    # The guest would take minutes to compile.  So DKMS finds objects that were made natively.
    system.sh(f"apt install {give(system, packages)}; cp -r /var/lib/dkms/cwc/{VERSION} built")
    system.sh(f"apt purge cwc-dkms; apt install {give(system, released_packages(RELEASES[old]))}")
    make = """#!/bin/sh
        for word; do case $word in M=*) cd ${word#M=}; esac; done
        cp /root/built/*/*/module/*.ko . && touch Module.symvers
    """
    upgrade = f"DEBIAN_FRONTEND=noninteractive apt install /root/cwc-dkms_{VERSION}_all.deb 2>&1"

    with Booted(system) as guest, two_hosts(guest) as net:
        xfrm.connect(net, xfrm.Suite())
        west, east = net.west.site[4], net.east.site[4]
        net.west.sh(f"ping -i 0.2 -W 60 -I {west} {east} >/tmp/ping & echo $! >/tmp/ping.pid")
        guest.put("/usr/bin/make", make.encode())
        assert "reboot to use the new modules" in guest.sh(upgrade, timeout=1800)
        net.west.ping(west, east)
        replies = [int(n) for n in re.findall(r"icmp_seq=(\d+)", guest.sh("cat /tmp/ping"))]
        assert len(replies) > 20 and sorted(replies) == list(range(1, len(replies) + 1))

        report = json.loads(guest.sh("cwc-check --json xfrm"))
        cwc = next(module for module in report["modules"] if module["name"] == "cwc")
        assert cwc["loaded"].split()[0] == old and cwc["installed"].startswith(f"{VERSION} (")
        text = guest.sh("cwc-check xfrm")
        assert f"cwc: {cwc['loaded']} is loaded, and {cwc['installed']} is installed" in text
        assert "reboot-needed" in text and "Reboot." in text

    system.sh(f"apt install ./cwc-dkms_{VERSION}_all.deb")
    with Booted(system) as guest:
        assert "reboot-needed" not in guest.sh("cwc-check xfrm")
        assert guest.sh("cat /sys/module/cwc/version") == f"{VERSION}\n"
    system.sh("apt purge cwc-dkms")
    assert traces(system) == []


@pytest.mark.slow
@pytest.mark.xdist_group("packages")
def test_cwc_works_in_an_initramfs_without_aes_ni(packages, system):
    script = "/etc/initramfs-tools/scripts/init-premount/show"
    system.sh(
        f"""apt install {give(system, packages)}
        echo cwc >>/etc/initramfs-tools/modules
        printf '#!/bin/sh\\n[ "$1" = prereqs ] || cat /proc/crypto >/run/crypto\\n' >{script}
        chmod +x {script}
        update-initramfs -u"""
    )
    assert "/ctr.ko" in system.sh("lsinitramfs /initrd.img")
    with Booted(system, arguments=["clearcpuid=153"]) as guest:
        assert re.search(r"name +: cwc\(aes\)\ndriver +: cwc_base", guest.sh("cat /run/crypto"))


def make_packages(top, kind, *settings):
    """Builds as on a machine with no usable Python, in a checkout and TMPDIR with awkward paths."""
    host.install(kind)
    host.install("library")
    scratch = Scratch(top, "a check*out's \"$x\" 100%")
    (top / "a").mkdir()
    (top / "a/canary").touch()
    (top / "a tmp").mkdir()
    no_python = "--ro-bind", "/bin/false", os.path.realpath("/usr/bin/python3")
    make = "env", f"TMPDIR={top}/a tmp", "make", kind, *settings
    output = scratch.succeed(*make, mounts=no_python)
    assert list((top / "a").iterdir()) == [top / "a/canary"]
    made = (scratch.checkout / "build" / kind).rename(top / kind)
    return output, sorted(made.glob(f"*.{kind}"))


def test_make_deb_needs_no_python_and_ships_the_changelog(tmp_path):
    _, made = make_packages(tmp_path, "deb", f"STRONGSWAN_SRC={strongswan.source('bookworm')}")
    assert {"cwc-dkms", "libcwc-dev", "libstrongswan-cwc"} < {p.name.split("_")[0] for p in made}
    for package in made:
        assert "/CHANGELOG.md\n" in run("dpkg-deb", "--contents", package)


@pytest.mark.slow
@pytest.mark.parametrize("system", ["bullseye"], indirect=True)
def test_make_deb_installs_its_tools_on_debian_11_without_a_home(system):
    commit_checkout(system.root / "root/origin")
    system.sh("apt install git make; git clone origin cwc; env -u HOME make -C cwc deb")
    assert list(system.root.glob("root/cwc/build/deb/libstrongswan-cwc_*.deb"))


@pytest.mark.thorough
def test_make_deb_yields_the_modules_when_the_plugin_does_not_build(tmp_path):
    output, made = make_packages(tmp_path, "deb", f"STRONGSWAN_SRC={tmp_path}/missing")
    names = {package.name.partition("_")[0] for package in made}
    assert "cwc-dkms" in names and "libstrongswan-cwc" not in names
    assert "the strongSwan plugin did not build" in output


@pytest.mark.thorough
def test_the_rpm_is_clean_and_installs_a_tree_that_builds(tmp_path):
    _, made = make_packages(tmp_path, "rpm")
    assert "0 errors, 0 warnings" in run("rpmlint", "--config", CHECKOUT / "rpm/lint.toml", *made)

    # The scriptlets run in a root that has only a shell, and a dkms that takes notes.
    root = tmp_path / "root"
    (root / "lib/modules/6.12.0-1.el10.x86_64/build").mkdir(parents=True)
    (root / "lib/modules/6.12.0-1.el10.x86_64/build/Makefile").touch()
    (root / "bin").mkdir()
    (root / "dev").mkdir()
    shutil.copy("/bin/busybox", root / "bin/sh")
    (root / "bin/dkms").write_text('#!/bin/sh\necho "$*" >>/calls\n')
    (root / "bin/dkms").chmod(0o755)
    as_root = ["unshare", "--map-root-user"] if os.geteuid() else []
    command = *as_root, "rpm", f"--root={root}", "--dbpath=/db", "--nodeps"
    run(*command, "--install", *made)
    assert run(root / "usr/bin/cwc-check", "--version") == f"cwc-check {VERSION}\n"
    assert list(root.glob("usr/share/doc/cwc-dkms*/CHANGELOG.md"))

    kernel, source = kernels.get("6.12"), tmp_path / "source"
    shutil.copytree(root / f"usr/src/cwc-{VERSION}", source)
    build = source / "scripts/package/dkms-build", "take", "6.12", kernel.headers, tmp_path
    run(*kernel.toolchain, *build, cwd=source)
    assert {module.stem for module in source.glob("*.ko")} == set(OURS)

    run(*command, "--erase", *(run("rpm", "-qp", "--qf=%{NAME}", each) for each in made))
    assert (root / "calls").read_text().splitlines() == [
        f"add cwc/{VERSION}",
        f"install cwc/{VERSION} -k 6.12.0-1.el10.x86_64",
        f"remove cwc/{VERSION} --all",
    ]
    assert not [path for path in root.rglob("*") if "cwc" in str(path.relative_to(root))]


@pytest.mark.parametrize(
    ("release", "supported"), [("5.4.0-1", False), ("5.10.0-1", True), ("7.3.8+deb13", True)]
)
def test_the_oldest_kernel_is_5_10(tmp_path, release, supported):
    places = headers(tmp_path / "headers", release), tmp_path
    result = Scratch(tmp_path).run("scripts/package/dkms-build", "try", release, *places)
    assert (result.returncode == 0) == supported
