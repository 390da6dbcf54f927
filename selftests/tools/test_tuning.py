# SPDX-License-Identifier: GPL-2.0-or-later
"""The manual's tuning steps, and cwc-check's advice about them, followed as they are printed."""

import json
import re

import pytest

from scripts.guest import stock
from scripts.hosts import drivers
from scripts.hosts.gateway import example, site
from scripts.hosts.network import two_hosts, wait_until
from scripts.hosts.xfrm import Suite, connect
from selftests.harness.manual import commands
from selftests.ipsec.ivs import unique_ivs
from selftests.ipsec.offload import offloads, with_gro
from selftests.tools.report import NOBODY, expect

BOOT_LIST = "/etc/modules-load.d/cwc-local.conf"
MODULES = {"esp4-offload-off", "esp6-offload-off"}
CORES = {"pcrypt-off", "per-cpu-sas-off"}


@pytest.fixture
def net(fresh_guest):
    fresh_guest.run("mkdir -p /etc/modules-load.d /etc/modprobe.d")  # as systemd and kmod do
    with two_hosts(fresh_guest) as hosts:
        yield hosts


def advice(host, prefix=""):
    """All of it, by ID.  expect() checks that the state and the exit status say all is well."""
    report = expect(host.guest, "xfrm", prefix=f"ip netns exec {host.name} {prefix}")
    return {each["id"]: each for each in json.loads(report.text)["advice"]}


def follow(host, *pieces):
    for each in pieces:
        host.sh(each["remedy"].partition("\n")[2])


def offloads_of_new_sas(net):
    """Over IPv4, and over IPv6."""
    found = []
    for version in (4, 6):
        eastbound, _ = connect(net, Suite(version=version))
        with unique_ivs(net.west, net.east):
            found.append(offloads(net, eastbound, net.west.site[version], net.east.site[version]))
    return found


@pytest.mark.kernels("uml", soak=True)
@with_gro
def test_the_manual_leaves_nothing_to_advise(net):
    *gso_and_gro, _pcrypt = commands("docs/ipsec.md")["Tuning"]
    for host in (net.west, net.east):
        host.sh("".join(gso_and_gro) + "ethtool -K eth0 tso off")
    assert advice(net.west) == {}
    assert "tuning" not in net.west.sh("cwc-check xfrm")
    assert offloads_of_new_sas(net) == [{"gso", "gro"}] * 2


@pytest.mark.kernels("uml", soak=True)
@with_gro
def test_following_the_advice(net):
    guest, west, east = net.guest, net.west, net.east
    given = advice(east)
    assert set(given) == {*MODULES, "gro-off"}
    assert "not safe beside an IPv6 SA with AES-GCM" in given["esp6-offload-off"]["cause"]
    # Without root, the SA that cwc-check has just tried could be anyone's, until it is freed.
    trial = "echainiv(authenc(auth256,cbc(aes)))"
    wait_until(lambda: not drivers.carriers(guest, trial), "the trial SA to go")
    assert advice(east, NOBODY) == given
    text = east.sh("cwc-check xfrm")
    assert re.findall(r"^([\w-]+): ", text.partition("Optional tuning")[2], re.M) == list(given)
    assert "offload" not in guest.sh("cat /proc/modules; ls /etc/modules-load.d")
    assert offloads_of_new_sas(net) == [set(), set()]

    follow(east, given["esp4-offload-off"])
    assert offloads_of_new_sas(net) == [{"gso"}, set()]
    follow(east, given["esp6-offload-off"], given["gro-off"])
    assert "tso off at its other end" in given["gro-off"]["cause"]
    west.sh("ethtool -K eth0 tso off")
    assert offloads_of_new_sas(net) == [{"gso", "gro"}] * 2
    assert guest.sh(f"cat {BOOT_LIST}") == "esp4_offload\nesp6_offload\n"
    assert set(advice(east)) <= CORES

    guest.run(f"printf '# esp4_offload\\nesp6-offload\\n' >{BOOT_LIST}")
    (piece,) = (each for id, each in advice(east).items() if id not in CORES)
    assert "not loaded at boot" in piece["cause"] and "modprobe" not in piece["remedy"]
    follow(east, piece)
    assert set(advice(east)) <= CORES


@pytest.mark.kernels("uml")
def test_steps_that_a_host_should_not_or_cannot_take(net):
    guest, west = net.guest, net.west
    connect(net, Suite("gcm", 4))
    assert MODULES < set(advice(west))
    for transform in ("gcm", "cbc"):
        eastbound, _ = connect(net, Suite(transform, 6))
        given = advice(west)
        assert "esp6-offload-off" not in given
        unsafe = given["esp6-offload-unsafe"]
        assert f"spi {eastbound.spi:#010x}" in unsafe["cause"]
        assert "modprobe" not in unsafe["remedy"] and eastbound.cipher_key.hex() not in str(given)
        assert "cannot list it" in advice(west, NOBODY)["esp6-offload-unsafe"]["cause"]

    # The veth is now like a container's port.
    west.ip("address flush dev eth0")
    guest.run("echo install esp6_offload /bin/false >/etc/modprobe.d/site.conf")
    guest.run("rm $(modinfo -n esp4_offload)")
    assert advice(west) == {}
    assert "tuning" not in net.east.sh("cwc-check af_alg")


@pytest.mark.kernels("uml")
def test_esp6_offload_is_not_advised_where_strongswan_can_fall_back(net):
    guest, west, swanctl = net.guest, net.west, "/etc/swanctl/conf.d/site.conf"
    fallbacks = [
        ("/etc/strongswan.d/prefer-cwc.conf", example("prefer-cwc.conf"), "prefer setting"),
        (swanctl, site("west", "esp_proposals = aes128cwc16, aes128gcm16"), "east/site"),
        (swanctl, site("west", "esp_proposals ="), "east/site"),
        (swanctl, "connections {", "cannot read"),
        ("/etc/ipsec.conf", "conn old\n esp=aes128cwc16\n", "old of /etc/ipsec.conf"),
    ]
    for file, text, reason in fallbacks:
        guest.put(file, text.encode())
        given = advice(west)
        assert "esp6-offload-off" not in given and reason in given["esp6-offload-unsafe"]["cause"]
        guest.run(f"rm {file}")

    guest.put(swanctl, site("west", "esp_proposals = aes128cwc16").encode())
    follow(west, advice(west)["esp6-offload-off"])
    assert not [id for id in advice(west) if "esp6" in id]

    guest.put(swanctl, site("west", "esp_proposals = aes128cwc16, default").encode())
    follow(west, advice(west)["esp6-offload-fallback"])
    guest.run("rmmod esp6_offload && ! modprobe esp6_offload")
    assert not [id for id in advice(west) if "esp6" in id]


@pytest.mark.thorough
@pytest.mark.kernels("6.12", "6.1")
def test_pcrypt_is_advised_on_older_kernels(net):
    connect(net, Suite("gcm"))
    assert not CORES & set(advice(net.west))
    connect(net, Suite())
    given = advice(net.west)
    assert CORES & set(given) == {"pcrypt-off"}
    follow(net.west, given["pcrypt-off"])
    connect(net, Suite())
    net.west.ping(net.west.site[4], net.east.site[4])
    drivers.expect_carriers(net.guest, {f"cwciv(pcrypt({drivers.best_driver(net.guest)}))": 4})
    assert not CORES & set(advice(net.west))


@pytest.mark.thorough
@pytest.mark.kernels("7.3")
def test_per_cpu_sas_are_advised_on_newer_kernels(net):
    connect(net, Suite())
    assert CORES & set(advice(net.west)) == {"per-cpu-sas-off"}


@pytest.mark.thorough
def test_debian_has_no_ip_tfs():
    """Once it has, CWC needs a test with it, and ipsec.md another sentence."""
    (config,) = stock.sysroot("7.3").glob("usr/src/linux-headers-*-amd64/.config")
    assert "# CONFIG_XFRM_IPTFS is not set" in config.read_text()
