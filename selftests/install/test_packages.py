# SPDX-License-Identifier: GPL-2.0-or-later
"""The packages, on kernels that they cannot serve, across an upgrade, and as RPM."""

import json
import os
import re
import shutil
import subprocess

import pytest

from scripts.guest import host, kernels
from scripts.guest.cache import CHECKOUT, JOBS, entry, run
from scripts.hosts import xfrm
from scripts.hosts.network import two_hosts
from scripts.package import deb, rpm
from selftests.harness import released
from selftests.install.system import Booted, kernels_with_modules, traces
from tools.cwc_check.modules import OURS
from tools.cwc_check.versions import VERSION

pytest_plugins = ["selftests.install.fixtures"]

# Debian has no kernel that is too old or too new.  So this packs the real headers under another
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
OLD, BROKEN, NEW = "4.19.0-1-amd64", "9.1.0-1-amd64", "9.0.0-1-amd64"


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


def released_packages():
    def fill(draft):
        tree = released.check_out(draft / "tree")
        run("dpkg-buildpackage", "--build=all", "--no-sign", cwd=tree)
        shutil.rmtree(tree)

    host.install("deb")
    return entry("released-packages", released.RELEASE, fill)


@pytest.mark.slow
@pytest.mark.xdist_group("packages")
def test_an_upgrade_from_the_first_release_under_a_live_tunnel(packages, system):
    # The guest would take minutes to compile.  So DKMS finds objects that were made natively.
    system.sh(f"apt install {give(system, packages)}; cp -r /var/lib/dkms/cwc/{VERSION} built")
    system.sh(f"apt purge cwc-dkms; apt install {give(system, released_packages())}")
    make = "#!/bin/sh\nfor each in /root/built/*/*/module/*.ko; do cp $each .; done\n"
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
        assert cwc["loaded"] == "0.1.0" and cwc["installed"].startswith(f"{VERSION} (")
        text = guest.sh("cwc-check xfrm")
        assert f"cwc: 0.1.0 is loaded, and {cwc['installed']} is installed" in text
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


@pytest.mark.thorough
def test_make_deb_yields_the_modules_when_the_plugin_does_not_build(tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("STRONGSWAN_SRC", str(tmp_path / "missing"))
    names = {package.name.partition("_")[0] for package in deb.build(tmp_path / "deb")}
    assert "cwc-dkms" in names and "libstrongswan-cwc" not in names
    assert "the strongSwan plugin did not build" in capfd.readouterr().err


@pytest.mark.thorough
def test_the_rpm_is_clean_and_installs_a_tree_that_builds(tmp_path):
    host.install("rpm")
    made = rpm.build(tmp_path / "rpm")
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

    kernel, source = kernels.get("6.12"), tmp_path / "source"
    shutil.copytree(root / f"usr/src/cwc-{VERSION}", source)
    run(*kernel.toolchain, "make", JOBS, "-C", kernel.headers, f"M={source}", "modules")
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
def test_kernels_that_need_no_trial(tmp_path, release, supported):
    (tmp_path / "Makefile").touch()
    command = [CHECKOUT / "scripts/package/kernel-supported", release, tmp_path, tmp_path]
    assert (subprocess.run(command).returncode == 0) == supported
