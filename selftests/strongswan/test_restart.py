# SPDX-License-Identifier: GPL-2.0-or-later
"""The examples' drop rules: nothing crosses in the clear, whether or not charon is running."""

from dataclasses import replace

import pytest
from scapy.layers.inet import ICMP
from scapy.layers.l2 import Ether

from scripts.hosts.gateway import example, gateways

pytest_plugins = ["selftests.ipsec.fixtures"]
pytestmark = pytest.mark.kernels("uml", soak=True)

EXAMPLES = "site-to-site", pytest.param("host-to-host", marks=pytest.mark.thorough)


def ends(name, *hosts):
    return [(host.site if name == "site-to-site" else host.address)[4] for host in hosts]


def load_rule(host, name):
    rule = example(f"{name}/{host.name}.nft").encode()
    host.guest.run(f"ip netns exec {host.name} nft -f -", rule)


def try_ping(host, src, dst):
    host.sh(f"ping -c 1 -W 0.1 -I {src} {dst} || true")


def clear_pings(host, frames):
    """Those that the host sent: its capture also has what it received, once decrypted."""
    sent = (frame for frame in map(Ether, frames) if frame.src == host.mac)
    return [frame for frame in sent if ICMP in frame and frame[ICMP].type in (0, 8)]


def restart_under_traffic(net, name):
    """Restart both charons while each host pings the other. Return each one's clear pings."""
    with gateways(net) as peers:
        for peer in peers:
            peer.start(example(f"{name}/{peer.name}.conf"))
        peers[0].initiate(name[:4])
        with net.west.capture() as at_west, net.east.capture() as at_east:
            for host, other in net.both_ways():
                src, dst = ends(name, host, other)
                host.sh(f"ping -i 0.02 -I {src} {dst} >/dev/null 2>&1 &")
            for peer, (host, other) in zip(peers, net.both_ways(), strict=True):
                peer.sh("charon-service stop")
                try_ping(host, *ends(name, host, other))
                peer.sh("charon-service start")
                host.ping(*ends(name, host, other))
    assert 50 in {Ether(frame).proto for frame in at_west}
    return clear_pings(net.west, at_west), clear_pings(net.east, at_east)


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_restart_leaks_nothing(net, name):
    for host in net.west, net.east:
        load_rule(host, name)
    assert restart_under_traffic(net, name) == ([], [])


@pytest.mark.parametrize("name", EXAMPLES)
def test_without_the_rule_a_restart_leaks(net, name):
    assert all(restart_under_traffic(net, name))


@pytest.mark.parametrize("name", EXAMPLES)
def test_nothing_unprotected_is_let_in(net, name):
    for sender, receiver in net.both_ways():
        sender.sh("nft flush ruleset")
        sender.ping(*ends(name, sender, receiver))
        for _ in range(2):
            load_rule(receiver, name)
        before = receiver.pings_received()
        try_ping(sender, *ends(name, sender, receiver))
        assert receiver.pings_received() == before
        assert receiver.sh("nft list table inet ipsec_only").count("packets 1 ") == 1


@pytest.mark.thorough
def test_forwarded_and_masqueraded_packets(net):
    """West forwards for a client in its site, and then masquerades it by mistake."""
    client, addresses = replace(net.west, name="client"), ("10.1.1.2", net.east.site[4])
    net.guest.run("ip netns add client")
    try:
        net.west.ip(
            "link add eth1 up type veth peer eth0 netns client", "address add 10.1.1.1/24 dev eth1"
        )
        client.ip(
            "link set eth0 up", "address add 10.1.1.2/24 dev eth0", "route add default via 10.1.1.1"
        )
        net.east.ip(f"route add 10.1.1.0/24 via {net.west.address[4]}")
        net.west.sh("echo 1 >/proc/sys/net/ipv4/ip_forward")
        load_rule(net.west, "site-to-site")
        with gateways(net) as peers:
            with net.west.capture() as frames:
                try_ping(client, *addresses)
                for peer in peers:
                    peer.start(example(f"site-to-site/{peer.name}.conf"))
                peers[0].initiate()
                client.ping(*addresses)
                net.west.sh(
                    """nft 'table ip nat { chain out { type nat hook postrouting priority srcnat
                         ip saddr 10.1.0.0/16 masquerade; }; }'"""
                )
                try_ping(client, *addresses)
            assert clear_pings(net.west, frames) == []

            net.west.sh("nft delete table inet ipsec_only")
            with net.west.capture() as frames:
                try_ping(client, *addresses)
            assert clear_pings(net.west, frames)
    finally:
        net.guest.run("ip netns delete client")
