# SPDX-License-Identifier: GPL-2.0-or-later
"""The examples' drop rules pass every kind of tunnel, and nothing else, in IPv4 and IPv6.

These tunnels are keyed by hand. strongswan/test_restart.py has those that charon negotiates.
"""

import re

import pytest

from scripts.hosts.gateway import example
from scripts.hosts.xfrm import Suite, connect
from selftests.ipsec.leaks import (
    IF_ID,
    NETWORKS,
    VERSIONS,
    add_interface,
    await_links,
    client_of,
    drops,
    enable_forwarding,
    in_clear,
    load,
    load_rule,
    masquerade,
    namespace,
    try_ping,
    use_default_routes,
)
from selftests.ipsec.transfer import send_bursts

pytest_plugins = ["selftests.ipsec.fixtures"]
pytestmark = pytest.mark.kernels("uml", "6.12", "6.1", "5.10", "7.3")

each_cipher = pytest.mark.parametrize("cipher", ["cwc", "gcm"])
each_outer_version = pytest.mark.parametrize("outer", VERSIONS, ids="over-ipv{}".format)


def join_sites(net, suite, mark=""):
    """Carry both IP versions between the sites' networks, in one pair of SAs."""
    sas = [f"{suite.new_sa(*hosts).add()} flag af-unspec {mark}" for hosts in net.both_ways()]
    for host, other in net.both_ways():
        directions = {"out": (host, other), "in": (other, host), "fwd": (other, host)}
        policies = [
            f"xfrm policy add src {NETWORKS[src.name][v]} dst {NETWORKS[dst.name][v]}"
            f" dir {direction} if_id {suite.if_id} {mark} tmpl src {src.address[suite.version]}"
            f" dst {dst.address[suite.version]} proto esp mode tunnel"
            for direction, (src, dst) in directions.items()
            for v in VERSIONS
        ]
        host.ip(*sas, *policies)


def leaked(net, *senders):
    """Have each sender ping east's site. Return the IP versions that left west in the clear."""
    with net.west.capture() as frames:
        for sender in senders:
            for v in VERSIONS:
                try_ping(sender, sender.site[v], net.east.site[v])
    return in_clear(net.west, frames)


def expect_traffic(net, *senders, versions=VERSIONS):
    with net.west.capture() as frames:
        for sender in senders:
            for v in versions:
                sender.ping_once(sender.site[v], net.east.site[v])
    assert frames and not in_clear(net.west, frames)
    assert drops(net.west) == drops(net.east) == 0


def expect_only_the_rule_to_stop_a_leak(net, *senders):
    load_rule(net.west, "site-to-site")
    assert not leaked(net, *senders)
    assert drops(net.west) == len(senders) * len(VERSIONS)
    net.west.sh("nft delete table inet ipsec_only")
    for sender in senders:
        assert leaked(net, sender) == {4, 6}


@pytest.fixture
def sites(net):
    """Both hosts, as gateways that have the rule."""
    use_default_routes(net)
    for host in net.west, net.east:
        load_rule(host, "site-to-site")
    return net


@pytest.fixture
def client(sites):
    with client_of(sites.west) as host:
        yield host


@each_cipher
@each_outer_version
def test_a_policy_based_tunnel(sites, client, cipher, outer):
    west = sites.west
    join_sites(sites, Suite(cipher, outer))
    expect_traffic(sites, west, client)

    masquerade(west)
    expect_only_the_rule_to_stop_a_leak(sites, west, client)
    west.sh("nft delete table inet nat; ip xfrm policy flush")
    expect_only_the_rule_to_stop_a_leak(sites, west, client)


@each_cipher
@each_outer_version
def test_a_route_based_tunnel(sites, client, cipher, outer):
    west = sites.west
    for hosts in sites.both_ways():
        add_interface(*hosts)
    join_sites(sites, Suite(cipher, outer, if_id=IF_ID))
    masquerade(west)
    expect_traffic(sites, west, client)

    # The rule lets these packets through, and relies on the interface to discard them.
    west.ip("xfrm policy flush")
    assert not leaked(sites, west, client)

    west.ip(*(f"route delete {network}" for network in NETWORKS["east"].values()))
    expect_only_the_rule_to_stop_a_leak(sites, west, client)
    west.ip("link delete ipsec0")
    expect_only_the_rule_to_stop_a_leak(sites, west, client)


@pytest.mark.parametrize("if_id", [0, IF_ID], ids=["policy-based", "route-based"])
@each_outer_version
def test_a_client_learns_the_tunnels_mtu(sites, client, if_id, outer):
    for hosts in sites.both_ways() if if_id else []:
        add_interface(*hosts)
    join_sites(sites, Suite(version=outer, if_id=if_id))
    for v in VERSIONS:
        ends = f"-I {client.site[v]} {sites.east.site[v]}"
        answer = client.sh(f"ping -c 1 -W 30 -M do -s 1440 {ends} || true")
        assert re.search(r"(Frag needed|too big).*mtu ?= ?14\d\d", answer)
    assert drops(sites.west) == 0


@pytest.mark.kernels("6.12", "6.1", "5.10", "7.3")
@each_outer_version
def test_a_vti_interface(sites, outer):
    for host, other in sites.both_ways():
        ends = f"local {host.address[outer]} remote {other.address[outer]} key 7"
        add_interface(host, other, f"{'vti' if outer == 4 else 'vti6'} {ends}")
        host.sh("echo 1 >/proc/sys/net/ipv4/conf/ipsec0/disable_policy")
    join_sites(sites, Suite(version=outer), mark="mark 7")
    expect_traffic(sites, sites.west, versions=[outer])

    sites.west.ip("xfrm policy flush")
    assert not leaked(sites, sites.west)
    sites.west.ip("link delete ipsec0")
    expect_only_the_rule_to_stop_a_leak(sites, sites.west)


@pytest.mark.kernels("6.12", "6.1", "5.10", "7.3")
def test_gre_in_transport_mode_takes_the_rule_for_hosts(net):
    connect(net, Suite(mode="transport"))  # first, because a new interface sends at once
    for host, other in net.both_ways():
        add_interface(host, other, f"gre local {host.address[4]} remote {other.address[4]}")
        host.ip(*(f"route delete {address}" for address in other.site.values()))
        load_rule(host, "host-to-host")
    expect_traffic(net, net.west)

    net.west.ip("xfrm policy flush")
    assert not leaked(net, net.west)
    net.west.sh("nft delete table inet ipsec_only")
    assert leaked(net, net.west) == {4}


@pytest.mark.parametrize("transform", ["cwc", "gcm", "ah"])
@pytest.mark.parametrize("mode", ["transport", "tunnel"])
@each_outer_version
def test_two_hosts_exchange_whole_and_fragmented_packets(net, transform, mode, outer):
    suite = Suite(transform, outer, mode)
    connect(net, suite)
    for host, other in net.both_ways():
        load_rule(host, "host-to-host")
        for direction, src, dst in ("out", host, other), ("in", other, host):
            ends = f"src {src.address[outer]} dst {dst.address[outer]}"
            template = f"tmpl {ends} proto {suite.proto} mode {mode}"
            host.ip(f"xfrm policy update {ends} dir {direction} {template}")
    for size in 56, 4000:
        net.west.ping_once(net.west.address[outer], net.east.address[outer], size)
    assert drops(net.west) == drops(net.east) == 0


@each_outer_version
def test_a_fragmented_ike_message_arrives(net, outer):
    for host in net.west, net.east:
        load_rule(host, "host-to-host")
    program = f"""
import ctypes, os, socket
def bound(namespace):
    assert ctypes.CDLL(None).setns(os.open("/run/netns/" + namespace, os.O_RDONLY), 0) == 0
    end = socket.socket(socket.AF_INET{"6" * (outer == 6)}, socket.SOCK_DGRAM)
    end.bind(("", 500))
    end.settimeout(30)
    return end
west, east = bound("west"), bound("east")
west.sendto(bytes(4000), ("{net.east.address[outer]}", 500))
print(len(east.recv(5000)))
"""
    assert net.guest.run("python3", program.encode()).stdout == b"4000\n"


def test_ike_passes_when_nat_has_changed_the_peers_port(net):
    load_rule(net.east, "host-to-host")
    program = f"""
import ctypes, os, socket
def bound(namespace, port):
    assert ctypes.CDLL(None).setns(os.open("/run/netns/" + namespace, os.O_RDONLY), 0) == 0
    end = socket.socket(type=socket.SOCK_DGRAM)
    end.bind(("", port))
    end.settimeout(30)
    return end
west, east = bound("west", 40000), bound("east", 4500)
west.sendto(b"ike", ("{net.east.address[4]}", 4500))
east.sendto(*east.recvfrom(9))
print(west.recv(9).decode())
"""
    assert net.guest.run("python3", input=program.encode()).stdout == b"ike\n"
    assert drops(net.east) == 0


@each_cipher
@each_outer_version
def test_two_hosts_find_their_router_and_the_paths_mtu(net, cipher, outer):
    """The router's link to east is the narrower, and no host knows a neighbour beforehand."""
    own = {4: "192.0.2.254/32", 6: "2001:db8::fe/128"}[outer]
    net.west.ip("link delete eth0")
    with namespace(net.west, "router") as router:
        for (host, other), mtu in zip(net.both_ways(), (1500, 1300), strict=True):
            router.ip(
                f"link add {host.name} up mtu {mtu} type veth peer eth0 netns {host.name}",
                f"address add {own} dev {host.name}",
                f"route add {host.address[outer]} dev {host.name}",
            )
            host.ip(
                "link set eth0 mtu 1500 up",
                f"address add {host.address[outer]} dev eth0",
                f"route add {own} dev eth0",
                f"route add {other.address[outer]} via {own.split('/')[0]}",
            )
            load_rule(host, "host-to-host")
        enable_forwarding(router)
        await_links(net.west, router, net.east)
        # Each burst is one write, and so has packets that are too large for the path.
        send_bursts(net, Suite(cipher, outer, "transport"), count=3)
        assert "mtu 1300" in net.west.ip(f"route get {net.east.address[outer]}")
        assert drops(net.west) == drops(net.east) == 0


@pytest.mark.parametrize("name", ["site-to-site", "host-to-host"])
@pytest.mark.parametrize("emptied", VERSIONS)
def test_a_list_may_be_empty_or_have_several_entries(net, name, emptied):
    (kept,) = set(VERSIONS) - {emptied}
    more = {4: "198.51.100.0/24, 198.51.100.7", 6: "2001:db8:5::/48, 2001:db8:5::7"}[kept]
    rule = example(f"{name}/west.nft").replace(f"_ipv{kept} = {{", f"_ipv{kept} = {{ {more},")
    load(net.west, re.sub(rf"(_ipv{emptied} = ).*", r"\1{ }", rule))
    src, dst = (host.site if "site" in name else host.address for host in (net.west, net.east))
    with net.west.capture() as frames:
        for v in VERSIONS:
            try_ping(net.west, src[v], dst[v])
    assert in_clear(net.west, frames) == {emptied}


@pytest.mark.parametrize("name", ["site-to-site", "host-to-host"])
def test_the_two_ends_differ_only_in_their_addresses(name):
    west, east = (
        re.sub(r"(_ipv\d =).*|west|east", "", example(f"{name}/{side}.nft")) for side in NETWORKS
    )
    assert west == east
