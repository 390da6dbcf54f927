# SPDX-License-Identifier: GPL-2.0-or-later
"""Two real charons negotiate our algorithms, and traffic flows."""

from dataclasses import replace

import pytest
from scapy.layers.inet import UDP
from scapy.layers.l2 import Ether

from scripts.hosts.gateway import (
    CONNECTIONS,
    DEBIAN_12,
    DEBIAN_13,
    example,
    gateway,
    gateways,
    site,
)
from scripts.hosts.network import two_hosts, wait_until
from selftests.ipsec.transfer import transfer, transferring

pytestmark = pytest.mark.kernels("uml")

CWC, GCM = "cwcesp(cwc(aes))", "rfc4106(gcm(aes))"


@pytest.fixture
def net(guest):
    with two_hosts(guest) as network:
        yield network


def sites(sender, receiver):
    return sender, sender.site[4], receiver, receiver.site[4]


def algorithms(peer):
    return {name for state in peer.states() for name in state.algorithms}


def spis(peer):
    return {state.spi for state in peer.states()}


def await_progress(written):
    """Wait for more than the socket buffers can hold, so that some of it has crossed."""
    target = written() + (1 << 18)
    wait_until(lambda: written() > target, "the transfer to go on")


def rekey_both_sas(peer, other, written):
    old = spis(peer)
    peer.rekey(other)
    assert len(spis(peer) - old) == 2
    await_progress(written)
    peer.rekey(other, f"--ike {other.name}")
    await_progress(written)


def limit_tcp_buffers(net):
    for host in net.west, net.east:
        host.sh("cd /proc/sys/net/ipv4; echo 4096 65536 65536 | tee tcp_rmem tcp_wmem")


@pytest.mark.kernels("uml", "6.1", "6.12", "7.3")
def test_site_to_site_example_carries_tcp_across_rekeying(net):
    limit_tcp_buffers(net)
    with gateways(net) as (west, east):
        for peer in west, east:
            peer.prefer()
            peer.start(example(f"site-to-site/{peer.name}.conf"))
        west.initiate()
        with transferring(*sites(west, east)) as written:
            rekey_both_sas(east, west, written)
        assert "ESP:AES_CWC_16-256/CURVE_25519/ESN" in west.sas()
        assert algorithms(west) == algorithms(east) == {CWC}


def test_host_to_host_example_negotiates_on_the_first_packet(net):
    with gateways(net) as (west, east):
        for peer in west, east:
            peer.prefer()
            peer.start(example(f"host-to-host/{peer.name}.conf"))
        with net.east.capture() as frames:
            transfer(net.west, net.west.address[4], net.east, net.east.address[4])
        assert {Ether(frame).proto for frame in frames} == {17, 50}  # IKE and ESP
        assert "TRANSPORT, ESP:AES_CWC_16-128" in east.sas()


@pytest.mark.parametrize(
    "proposal",
    ["aes128cwc16", "aes128cwc16-x25519", pytest.param("aes128-auth256", marks=pytest.mark.slow)],
)
def test_debian_12_and_13_lose_nothing_across_repeated_rekeying(net, proposal):
    limit_tcp_buffers(net)
    with gateways(net, DEBIAN_12, DEBIAN_13) as (west, east):
        west.start(site("west", f"esp_proposals = {proposal}"))
        east.start(site("east", f"esp_proposals = {proposal}"))
        assert "strongSwan 5.9." in west.sh("swanctl --version --daemon")
        assert "strongSwan 6.0." in east.sh("swanctl --version --daemon")
        west.initiate()
        with transferring(*sites(west, east)) as written:
            for peer, other in (west, east), (east, west), (west, east):
                rekey_both_sas(peer, other, written)
        child = west.sas().partition("ESP:")[2]
        assert ("CURVE_25519" in child) == ("x25519" in proposal)
        # TCP would hide a lost packet, but the kernel counts each one that it drops.
        assert net.west.xfrm_errors() == net.east.xfrm_errors() == {}


class TestEveryKeyword:
    """West has a CHILD_SA for each proposal, and east one that accepts them all."""

    # The name in swanctl, and the kernel's algorithms with their key bytes and ICV bits
    ESP = {
        f"aes{bits}cwc{suffix}": (f"ESP:AES_CWC_{icv}-{bits}", {CWC: (bits // 8 + 3, 8 * icv)})
        for bits in (128, 192, 256)
        for suffix, icv in (("8", 8), ("12", 12), ("16", 16), ("", 16))
    } | {
        "aes128cwc8-esn": ("ESP:AES_CWC_8-128/ESN", {CWC: (19, 64)}),
        "aes128-auth256": (
            "ESP:AES_CBC-128/AUTH256_128",
            {"cbc(aes)": (16, 0), "auth256": (32, 128)},
        ),
        "aes256-auth256-esn": (
            "ESP:AES_CBC-256/AUTH256_128/ESN",
            {"cbc(aes)": (32, 0), "auth256": (32, 128)},
        ),
    }
    AH = {
        "auth256": ("AH:AUTH256_128", {"auth256": (32, 128)}),
        "auth256-esn": ("AH:AUTH256_128/ESN", {"auth256": (32, 128)}),
    }

    @pytest.fixture(scope="class")
    def pair(self, guest):
        children = "".join(
            f"{proposal} {{ {'ah' if proposal in self.AH else 'esp'}_proposals = {proposal}\n"
            "local_ts = 10.1.0.0/16\n remote_ts = 10.2.0.0/16\n }\n"
            for proposal in self.ESP | self.AH
        )
        accept = f"esp_proposals = {','.join(self.ESP)}\n ah_proposals = {','.join(self.AH)}"
        with two_hosts(guest) as net, gateways(net, DEBIAN_13, DEBIAN_12) as (west, east):
            west.start(site("west", "start_action = none", f"children {{ {children} }}"))
            east.start(site("east", f"start_action = none\n {accept}"))
            yield west, east

    @pytest.mark.parametrize("proposal", ESP | AH)
    def test_is_negotiated_named_and_installed(self, pair, proposal):
        west, east = pair
        name, expected = (self.ESP | self.AH)[proposal]
        west.initiate(proposal)
        try:
            transfer(*sites(west, east), size=20000)
            for peer in pair:
                assert f"INSTALLED, TUNNEL, {name}\n" in peer.sas()
                outbound, inbound = peer.states()
                for state in outbound, inbound:
                    sizes = {alg: (len(key), icv) for alg, (key, icv) in state.algorithms.items()}
                    assert sizes == expected
                    assert ("esn" in state.text) == ("esn" in proposal)
        finally:
            west.sh(f"swanctl --terminate --child {proposal}")


def test_nat_traversal(net):
    """West masquerades for a client, which takes over its site and its configuration."""
    client = replace(net.west, name="client")
    net.guest.run("ip netns add client")
    try:
        net.west.ip(
            "link add eth1 up type veth peer eth0 netns client",
            "address add 192.168.0.1/24 dev eth1",
            f"address delete {client.site[4]}/32 dev lo",
        )
        net.west.sh(
            """echo 1 >/proc/sys/net/ipv4/ip_forward
            nft 'table ip nat { chain out { type nat hook postrouting priority srcnat
                 oif eth0 masquerade random; }; }'"""
        )
        client.ip(
            "link set lo up",
            "link set eth0 up",
            f"address add {client.site[4]} dev lo",
            "address add 192.168.0.2/24 dev eth0",
            "route add default via 192.168.0.1",
        )
        with gateways(replace(net, west=client)) as (inside, east):
            inside.start(site("west", connection="local_addrs = 192.168.0.2"))
            east.start(site("east"))
            inside.initiate()
            with net.west.capture() as frames:
                transfer(*sites(inside, east), size=20000)
                east.rekey(inside)
                transfer(*sites(east, inside), size=20000)
            assert "remote host is behind NAT" in east.log()
            assert "TUNNEL-in-UDP, ESP:AES_CWC_16-256" in east.sas()
            assert {UDP in Ether(frame) for frame in frames} == {True}
    finally:
        net.guest.run("ip -n client xfrm state flush; ip netns delete client")


def test_mobike_moves_the_sas_to_a_new_address(net):
    limit_tcp_buffers(net)
    net.west.ip(f"address delete {net.west.address[6]}/64 dev eth0")  # leave one way to move
    with gateways(net) as (west, east):
        west.start(site("west", "start_action = none", "local_addrs = %any"))
        east.start(site("east", "start_action = none", "remote_addrs = %any"))
        west.initiate()
        keys = {state.spi: state.algorithms for state in east.states()}

        def moved():
            return ["192.0.2.3" in state.text for state in west.states() + east.states()]

        with transferring(*sites(west, east)) as written:
            net.west.sh("echo 1 >/proc/sys/net/ipv4/conf/eth0/promote_secondaries")
            net.west.ip("address add 192.0.2.3/24 dev eth0", "address delete 192.0.2.1/24 dev eth0")
            wait_until(lambda: moved() == 4 * [True], "the SAs to move")
            await_progress(written)
        assert {state.spi: state.algorithms for state in east.states()} == keys


@pytest.mark.parametrize("how", ["stop", "crash"])
def test_a_restarted_peer_gets_new_keys(net, how):
    with gateways(net) as (west, east):
        west.start(site("west"))
        east.start(site("east"))
        west.initiate()
        old = [state.algorithms for state in west.states()]

        east.sh(f"charon-service {how}")
        if how == "stop":
            assert east.states() == []
            assert "critical signal" not in east.log()
        else:
            net.east.ip("xfrm state flush", "xfrm policy flush")  # as a reboot would
        east.sh("charon-service start")
        transfer(*sites(east, west))
        wait_until(lambda: len(west.states()) == 2, "west to drop the old SAs")
        transfer(*sites(west, east))
        assert algorithms(west) == {CWC}
        assert not any(state.algorithms in old for state in west.states())


def test_migration_example_falls_back_to_gcm_until_the_peer_has_the_plugin(net):
    with gateway(net.west) as west, gateway(net.east) as east:
        west.prepare(DEBIAN_12)
        east.prepare(None)
        west.start(example("migration/west.conf"))
        east.start(example("migration/east.conf"))
        west.initiate()
        east.rekey(west)
        transfer(*sites(west, east))
        assert algorithms(west) == algorithms(east) == {GCM}

        east.prepare(DEBIAN_12)
        east.sh(f"sed -i 's/= aes128gcm16/= aes128cwc16, aes128gcm16/' {CONNECTIONS}")
        east.sh("charon-service restart")
        east.initiate()
        transfer(*sites(west, east))
        assert algorithms(west) == algorithms(east) == {CWC}


def test_other_algorithms_work_as_without_the_plugin(net):
    proposals = "aes128gcm8", "aes192ccm12", "camellia256-sha256"
    with gateway(net.west) as west, gateway(net.east) as east:
        west.prepare(DEBIAN_12)
        east.prepare(None)
        west.start(site("west"))
        east.start(site("east", f"esp_proposals = {','.join(proposals)}"))
        for proposal in proposals:
            west.reload(site("west", f"esp_proposals = {proposal}"))
            west.initiate()
            transfer(*sites(west, east), size=20000)
            assert "CWC" not in west.log()
            installed = [state.algorithms for state in east.states()]
            assert [state.algorithms in installed for state in west.states()] == [True, True]
