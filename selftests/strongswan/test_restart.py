# SPDX-License-Identifier: GPL-2.0-or-later
"""The examples' drop rules: nothing crosses in the clear, whether or not charon is running."""

import pytest
from scapy.layers.ipsec import ESP
from scapy.layers.l2 import Ether

from scripts.hosts.gateway import example, gateways
from scripts.hosts.network import Host
from selftests.harness.groups import WITH_NFTABLES
from selftests.ipsec.leaks import (
    VERSIONS,
    client_of,
    drops,
    in_clear,
    load_rule,
    masquerade,
    try_ping,
    use_default_routes,
)
from selftests.strongswan.tunnels import dual_stack

pytest_plugins = ["selftests.ipsec.fixtures"]
pytestmark = pytest.mark.kernels(*WITH_NFTABLES)

EXAMPLES = "site-to-site", "host-to-host"
# A trap's attempt is lost if it meets a charon that is stopping, or has not loaded its connections
# yet. The kernel asks again only after this many seconds, and the default is 165.
QUICK_RETRY = "charon { plugins { kernel-netlink { xfrm_acq_expires = 15\n } } }\n"


def ends(name, version, *hosts):
    return [(host.site if name == "site-to-site" else host.address)[version] for host in hosts]


def start(net, peers, name):
    """Bring an example up for both IP versions."""
    for peer, (host, other) in zip(peers, net.both_ways(), strict=True):
        peer.prefer()
        peer.put("/etc/strongswan.d/retry.conf", QUICK_RETRY)
        if name == "site-to-site":
            peer.start(dual_stack(host, other))
        else:
            peer.start("".join(example(f"{name}/{peer.name}{v}.conf") for v in ("", "-ipv6")))
    for child in ["site"] if name == "site-to-site" else ["host", "host-ipv6"]:
        peers[0].initiate(child)


def restart_under_traffic(net, name):
    """Restart both charons while each host pings the other. Return each one's leaks."""
    with gateways(net) as peers:
        start(net, peers, name)
        assert net.west.sh("cat /proc/sys/net/core/xfrm_acq_expires") == "15\n"
        with net.west.capture() as at_west, net.east.capture() as at_east:
            for host, other in net.both_ways():
                for v in VERSIONS:
                    src, dst = ends(name, v, host, other)
                    host.sh(f"ping -i 0.05 -I {src} {dst} >/dev/null 2>&1 &")
            for peer, hosts in zip(peers, net.both_ways(), strict=True):
                peer.sh("charon-service stop")
                for v in VERSIONS:
                    try_ping(hosts[0], *ends(name, v, *hosts))
                peer.sh("charon-service start")
                for v in VERSIONS:
                    hosts[0].ping(*ends(name, v, *hosts))
    assert any(ESP in Ether(frame) for frame in at_west)
    return in_clear(net.west, at_west), in_clear(net.east, at_east)


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_restart_leaks_nothing(net, name):
    for host in net.west, net.east:
        load_rule(host, name)
    assert restart_under_traffic(net, name) == (set(), set())


@pytest.mark.kernels("uml", soak=True)
@pytest.mark.parametrize(
    "name", ["site-to-site", pytest.param("host-to-host", marks=pytest.mark.thorough)]
)
def test_without_the_rule_a_restart_leaks(net, name):
    assert restart_under_traffic(net, name) == ({4, 6}, {4, 6})


def test_hosts_on_one_link_discover_each_other(net):
    """They do so before there is an SA, and again beside it."""

    def forget_neighbours():
        for host in net.west, net.east:
            host.ip("neighbour flush dev eth0 nud all")

    for host in net.west, net.east:
        load_rule(host, "host-to-host")
    forget_neighbours()
    with gateways(net) as peers:
        start(net, peers, "host-to-host")
        for hosts in net.both_ways():
            forget_neighbours()
            for v in VERSIONS:
                hosts[0].ping_once(*ends("host-to-host", v, *hosts))
        cipher = "GCM" if net.guest.machine == "i386" else "CWC"  # i386 has no driver of ours
        assert peers[0].sas().count(f"TRANSPORT, ESP:AES_{cipher}_16-128") == 2
        assert drops(net.west) == drops(net.east) == 0


def echoes(host):
    """Return how many echo requests of either IP version have reached the host."""
    return host.pings_received() + int(host.sh("grep Icmp6InEchos /proc/net/snmp6").split()[1])


@pytest.mark.parametrize("name", EXAMPLES)
@pytest.mark.parametrize("version", VERSIONS)
def test_nothing_unprotected_is_let_in(net, name, version):
    for sender, receiver in net.both_ways():
        sender.sh("nft flush ruleset")
        sender.ping(*ends(name, version, sender, receiver))
        for _ in range(2):
            load_rule(receiver, name)
        before = echoes(receiver)
        try_ping(sender, *ends(name, version, sender, receiver))
        assert echoes(receiver) == before
        assert drops(receiver) == 1


@pytest.mark.thorough
def test_forwarded_and_masqueraded_packets(net):
    """West forwards for a client in its site, and then masquerades it by mistake."""
    use_default_routes(net)
    # For IPv6 inside IPv4, charon adds a route with no gateway. A leak would wait for a neighbour.
    net.west.ip(f"neighbour add {net.east.site[6]} lladdr {net.east.mac} dev eth0")
    load_rule(net.west, "site-to-site")
    with client_of(net.west) as client, gateways(net) as peers:

        def send(ping):
            for v in VERSIONS:
                ping(client, client.site[v], net.east.site[v])

        with net.west.capture() as frames:
            send(try_ping)
            start(net, peers, "site-to-site")
            send(Host.ping_once)
            masquerade(net.west)
            send(try_ping)
        assert not in_clear(net.west, frames)

        net.west.sh("nft delete table inet ipsec_only")
        with net.west.capture() as frames:
            send(try_ping)
        assert in_clear(net.west, frames) == {4, 6}
