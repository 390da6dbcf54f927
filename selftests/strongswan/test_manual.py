# SPDX-License-Identifier: GPL-2.0-or-later
"""Building and installing the plugin, and the commands of docs/strongswan.md as they stand."""

import os
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from scripts.guest import debian
from scripts.guest.cache import CHECKOUT, SetupError, run
from scripts.guest.host import package_list
from scripts.guest.kernels import machine, version
from scripts.hosts import drivers, strongswan
from scripts.hosts.gateway import DEBIAN_12, DEBIAN_13, gateway
from scripts.hosts.network import two_hosts, wait_until
from selftests.harness import manual
from selftests.harness.groups import WITH_NFTABLES, only
from selftests.ipsec.leaks import (
    IF_ID,
    VERSIONS,
    add_interface,
    drops,
    in_clear,
    load,
    try_ping,
    use_default_routes,
)
from selftests.strongswan.tunnels import dual_stack

pytest_plugins = ["selftests.ipsec.fixtures"]

PAGE = (CHECKOUT / "docs/strongswan.md").read_text()
FIRST_TUNNEL = manual.steps("docs/strongswan.md", "From nothing to a tunnel")
MOVE = manual.steps("docs/strongswan.md", "Moving a running tunnel")
INSTALLED = {"etc/strongswan.d/charon/cwc.conf", "usr/lib/ipsec/plugins/libstrongswan-cwc.so"}
INSTALLED |= {"etc/strongswan.d/cwc-clients.conf", "usr/lib/ipsec/plugins/cwc-clients.conf"}

# The guest has neither systemd nor sshd. ipsec/test_boot.py runs the unit under real systemd.
STAND_INS = """
mkdir -p /etc/systemd/system
systemctl() {
    case $* in
    "enable --now "*) $(sed -n 's/^ExecStart=//p' "/etc/systemd/system/$3.service") ;;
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


def follow(peers, steps):
    """Return what the last step printed. No step may harm another tool's firewall table."""
    for where, commands in steps:
        for peer in (peer for peer in peers if where in (peer.name, "both")):
            load(peer, "table inet another_tool { chain rules { counter; }; }\n")
            before = peer.sh("nft list table inet another_tool")
            output = peer.sh(STAND_INS + commands)
            assert peer.sh("nft list table inet another_tool") == before
    return output


@pytest.mark.kernels("uml")
def test_the_page_leads_to_a_tunnel(guest, net, tmp_path):
    assert len(FIRST_TUNNEL + MOVE) == PAGE.count("```sh")
    (_, installation), *steps = FIRST_TUNNEL
    _, apt, *make = installation.splitlines()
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

    with gateway(net.west) as west, gateway(net.east) as east:
        for peer in west, east:
            files = "-C", tmp_path, "etc", "usr", "-C", CHECKOUT, "ipsec/examples"
            peer.unpack(strongswan.tar(*files))
        east_from_west = f"{west.root}/hosts/{net.east.address[4]}"
        guest.run(f"mkdir -p {east_from_west} && mount --bind {east.root} {east_from_west}")
        output = follow((west, east), steps)
        assert re.findall(r"```text\n(.*)", PAGE)[0] in output
        assert "ipsec missing" in east.sh("nft list table inet ipsec_only")
        assert east.sh("stat -c %a /etc/swanctl/conf.d/secret.conf") == "600\n"

        # The first example has the fallback, even from a gateway that has lost the plugin.
        east.sh("rm /usr/lib/ipsec/plugins/libstrongswan-cwc.so; charon-service restart")
        east.initiate()
        net.east.ping_once(east.site[4], west.site[4])
        assert east.cipher() == "ESP:AES_GCM_16-256/ESN"


@contextmanager
def no_packet_lost(net):
    """Ping in both IP versions throughout the block. Each request waits for its own answer."""
    guest, hosts = net.guest, (net.west, net.east)
    folder = guest.sh("cd $(mktemp -d) && touch go answered lost && pwd").strip()
    pings = " && ".join(f"ping -c 1 -W 60 -I {net.west.site[v]} {net.east.site[v]}" for v in (4, 6))
    loop = f"while [ -e go ]; do if {pings}; then echo >>answered; else echo >>lost; fi; done"

    def await_a_whole_round():
        target = len(guest.get(f"{folder}/answered")) + 2
        done = f"cd {folder}; [ -s lost ] || [ $(wc -c <answered) -ge {target} ]"
        wait_until(lambda: not guest.run(done, check=False).returncode, "the pings")

    errors = [host.xfrm_errors() for host in hosts]
    net.west.sh(f"cd {folder}; ({loop}; touch ended) >/dev/null 2>&1 &")
    await_a_whole_round()
    yield
    await_a_whole_round()
    guest.run(f"cd {folder}; rm go; until [ -e ended ]; do sleep 0.01; done")
    assert guest.sh(f"cat {folder}/lost; rm -r {folder}") == ""
    assert [host.xfrm_errors() for host in hosts] == errors


@pytest.fixture
def booted_net(fresh_guest):
    """A shared guest may already have a GCM that auto does not know."""
    drivers.load_as_udev_would(fresh_guest)
    with two_hosts(fresh_guest) as net:
        yield net


@pytest.mark.kernels(*WITH_NFTABLES)
# auto stays on AES-GCM on other machines, and in Linux 7, whose GCM is faster on QEMU's CPU.
@only(lambda kernel: machine(kernel) == "amd64" and version(kernel) < (7, 0))
@pytest.mark.parametrize(
    ("if_id", "outer", "cipher"),
    [
        pytest.param(IF_ID, 4, "CWC", id="route-based-over-ipv4"),
        pytest.param(IF_ID, 6, "CWC", id="route-based-over-ipv6"),
        pytest.param(IF_ID, 4, "GCM", id="route-based-control"),
        pytest.param(0, 6, "CWC", id="policy-based-over-ipv6"),
        pytest.param(0, 4, "CWC", id="policy-based-over-ipv4", marks=pytest.mark.thorough),
    ],
)
def test_the_page_moves_a_running_tunnel(booted_net, if_id, outer, cipher):
    """The control takes the same steps with no plugin, and so stays with AES-GCM."""
    net = booted_net
    restart, turn_on, (_, rekey), turn_off = MOVE
    assert rekey == "# On west\nswanctl --rekey --child site\n"  # as Gateway.rekey() does
    use_default_routes(net)
    with gateway(net.west) as west, gateway(net.east) as east:
        peers = west, east
        for peer, hosts in zip(peers, net.both_ways(), strict=True):
            if if_id:
                add_interface(*hosts)
            peer.prepare(None)
            peer.unpack(strongswan.tar("-C", CHECKOUT, "ipsec/examples"))
            peer.start(dual_stack(*hosts, outer, if_id))
        west.initiate()

        with net.west.capture() as at_west, net.east.capture() as at_east:
            with no_packet_lost(net):
                follow(peers, manual.steps("docs/drop-rule.md", "Install it"))
            assert drops(west) == drops(east) == 0

            for peer, (host, other) in zip(peers, net.both_ways(), strict=True):
                if cipher == "CWC":
                    peer.unpack(strongswan.plugin(DEBIAN_12, net.guest.machine))
                peer.sh("charon-service stop")
                for v in VERSIONS:
                    try_ping(host, host.site[v], other.site[v])
            follow(peers, [restart])
            west.initiate()
            assert west.cipher().startswith("ESP:AES_GCM_16-256")

            with no_packet_lost(net):
                follow(peers, [turn_on])
                for _ in range(2):
                    west.rekey(east)
            assert west.cipher() == east.cipher() == f"ESP:AES_{cipher}_16-256/CURVE_25519/ESN"
            with no_packet_lost(net):
                follow(peers, [turn_off])
                west.rekey(east)
            assert west.cipher().startswith("ESP:AES_GCM_16-256")
        assert at_west and in_clear(west, at_west) == in_clear(east, at_east) == set()


def test_the_page_quotes_real_log_lines():
    headings = "## Troubleshooting", "## Why a tunnel has AES-GCM"
    tables = "".join(PAGE.split(heading)[1].split("## ")[0] for heading in headings)
    rows = re.findall(r"^\| (`.*?`) \|", tables, re.M)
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
    assert named == ["etc/strongswan/ipsec.conf", "etc/strongswan/swanctl/conf.d/named.conf"]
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
