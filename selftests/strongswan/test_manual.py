# SPDX-License-Identifier: GPL-2.0-or-later
"""Building and installing the plugin, and the commands of docs/strongswan.md as they stand."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from scripts.guest import debian
from scripts.guest.cache import CHECKOUT, SetupError, run
from scripts.guest.host import package_list
from scripts.hosts import strongswan
from scripts.hosts.gateway import DEBIAN_12, DEBIAN_13, gateway
from scripts.hosts.network import two_hosts

PAGE = (CHECKOUT / "docs/strongswan.md").read_text()
STEPS = re.findall(r"```sh\n# On (\w+)\n(.*?)```", PAGE, re.S)
INSTALLED = {"etc/strongswan.d/charon/cwc.conf", "usr/lib/ipsec/plugins/libstrongswan-cwc.so"}
INSTALLED |= {"etc/strongswan.d/cwc-clients.conf", "usr/lib/ipsec/plugins/cwc-clients.conf"}

# The guest has neither systemd nor sshd.
STAND_INS = """
systemctl() {
    case $* in
    "enable nftables") nft -f /etc/nftables.conf ;;
    *) [ "$2" = strongswan ] && charon-service "$1" ;;
    esac
}
scp() { [ "$1" = -p ] && cp -p "$2" "/hosts/${3%%:*}${3#*:}"; }
"""


def files(root):
    return {str(path.relative_to(root)) for path in root.rglob("*") if path.is_file()}


def apt_state():
    paths = [*Path("/etc/apt").rglob("*"), *Path("/var/lib/apt/lists").glob("*Sources*")]
    return {path: path.lstat().st_mtime_ns for path in paths}


@pytest.mark.kernels("uml")
def test_the_page_leads_to_a_tunnel(guest, tmp_path):
    assert len(STEPS) == PAGE.count("```sh")
    (_, installation), *steps = STEPS
    apt, *make = installation.splitlines()
    assert set(apt.removeprefix("apt install ").split()) <= {
        *package_list("guest-*"),
        *package_list("host-*"),
    }

    # A guest has no compiler and no network, so the build runs here.
    before = apt_state()
    environment = os.environ | {"DESTDIR": str(tmp_path), "MAKEFLAGS": ""}
    environment["APT_CONFIG"] = str(debian.apt_config(DEBIAN_12))
    subprocess.run(["sh", "-ec", "\n".join(make)], cwd=CHECKOUT, env=environment, check=True)
    assert apt_state() == before

    with two_hosts(guest) as net, gateway(net.west) as west, gateway(net.east) as east:
        for peer in west, east:
            files = "-C", tmp_path, "etc", "usr", "-C", CHECKOUT, "ipsec/examples"
            peer.unpack(strongswan.tar(*files))
        east_from_west = f"{west.root}/hosts/{net.east.address[4]}"
        guest.run(f"mkdir -p {east_from_west} && mount --bind {east.root} {east_from_west}")
        for where, commands in steps:
            for peer in {"west": [west], "east": [east], "both": [west, east]}[where]:
                output = peer.sh(STAND_INS + commands)
        assert re.findall(r"```text\n(.*)", PAGE)[0] in output
        assert "ipsec missing" in east.sh("nft list table inet ipsec_only")
        assert east.sh("stat -c %a /etc/swanctl/conf.d/secret.conf") == "600\n"


def test_the_page_quotes_real_log_lines():
    rows = re.findall(r"^\| (`.*?`) \|", PAGE.split("## Troubleshooting")[1].split("## ")[0], re.M)
    proposal = strongswan.source(DEBIAN_12) / "src/libstrongswan/crypto/proposal/proposal.c"
    code = "".join(path.read_text() for path in [*strongswan.PLUGIN.glob("*.c"), proposal])
    code = re.sub(r'"\s+"', "", code)
    quotes = [quote for row in rows for quote in re.findall("`(.*?)`", row)]
    assert quotes
    assert [quote for quote in quotes if quote not in code] == []


def make(folder, *arguments, source=None):
    variables = f"STRONGSWAN_SRC={source or strongswan.source(DEBIAN_12)}", f"O={folder}/build"
    return run("make", "-C", strongswan.PLUGIN, *variables, f"DESTDIR={folder}/root", *arguments)


def test_install_keeps_an_edited_configuration_and_uninstall_leaves_nothing(tmp_path):
    with pytest.raises(SetupError, match='Run "make strongswan" first'):
        make(tmp_path, "install")
    make(tmp_path, "all", "install")
    assert files(tmp_path / "root") == INSTALLED
    configuration = tmp_path / "root" / min(INSTALLED)
    configuration.write_text("edited")
    make(tmp_path, "install")
    assert configuration.read_text() == "edited"
    make(tmp_path, "uninstall", "clean")
    assert files(tmp_path) == set()


def test_install_finds_fedoras_directories_and_uninstall_names_keywords(tmp_path):
    root = tmp_path / "root"
    theirs = {
        "usr/lib64/strongswan/plugins/libstrongswan-kernel-netlink.so": "",
        "etc/strongswan/strongswan.conf": "",
        "etc/strongswan/swanctl/conf.d/named.conf": "esp_proposals = aes256cwc128, aes256gcm16",
        "etc/strongswan/swanctl/conf.d/other.conf": "esp_proposals = aes128gcm16 # not aes128cwc",
        "etc/strongswan/ipsec.conf": "\tesp=aes128-auth256!\r\n",
    }
    for name, text in theirs.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    make(tmp_path, "all", "install")
    assert files(root) - set(theirs) == {
        name.replace("etc/", "etc/strongswan/").replace("lib/ipsec", "lib64/strongswan")
        for name in INSTALLED
    }
    include = (root / "etc/strongswan/strongswan.d/cwc-clients.conf").read_text()
    assert "include /usr/lib64/strongswan/plugins/cwc-clients" in include
    named = re.findall(r"^  /(\S+)", make(tmp_path, "uninstall"), re.M)
    assert named == ["etc/strongswan/swanctl/conf.d/named.conf", "etc/strongswan/ipsec.conf"]
    assert files(root) == set(theirs)


def test_a_wrong_source_tree_is_named(tmp_path):
    with pytest.raises(SetupError, match="is not a strongSwan source tree"):
        make(tmp_path, source=tmp_path)


@pytest.mark.parametrize(
    "suite", [DEBIAN_12, pytest.param(DEBIAN_13, marks=pytest.mark.thorough)]
)
def test_the_code_does_not_depend_on_configure_options(tmp_path, suite):
    """--enable-mediation, which Debian uses, adds members in the middle of several structs."""
    plugins = set()
    for flags in "CPPFLAGS=", "CPPFLAGS=-DME":
        make(tmp_path, "CFLAGS=-O0", flags, source=strongswan.source(suite))
        plugins.add((tmp_path / "build/libstrongswan-cwc.so").read_bytes())
    assert len(plugins) == 1
