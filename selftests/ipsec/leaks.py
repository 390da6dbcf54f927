# SPDX-License-Identifier: GPL-2.0-or-later
"""The examples' drop rules, and the means to see whether traffic gets round them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from scapy.layers.inet import UDP, UDPerror
from scapy.layers.inet6 import ICMPv6ND_NA, ICMPv6ND_NS, IPv6ExtHdrFragment
from scapy.layers.l2 import Ether

from scripts.hosts.gateway import example
from scripts.hosts.network import Host, Network, wait_until

VERSIONS = 4, 6
ESP = 50
IF_ID = 7
NETWORKS = {
    "west": {4: "10.1.0.0/16", 6: "fd00:1::/64"},
    "east": {4: "10.2.0.0/16", 6: "fd00:2::/64"},
}


def load(host: Host, rules: str) -> None:
    host.guest.run(f"ip netns exec {host.name} nft -f -", rules.encode())


def load_rule(host: Host, name: str) -> None:
    load(host, example(f"{name}/{host.name}.nft"))


def drops(host: Host) -> int:
    """Return how many packets the drop rule has discarded."""
    counts = re.findall(r"packets (\d+)", host.sh("nft list table inet ipsec_only"))
    return sum(map(int, counts))


def try_ping(host: Host, src: str, dst: str) -> None:
    """Send one echo request, whatever becomes of it."""
    host.sh(f"ping -c 1 -W 0.01 -I {src} {dst} || true")


def in_clear(host: Host, frames: list[bytes]) -> set[int]:
    """Return the IP versions in which the host sent anything but ESP, IKE or neighbour discovery.

    Its capture also has what it received, once decrypted, so only its own frames count.
    """
    versions = set()
    for frame in map(Ether, frames):
        packet = frame.payload
        header = packet.getlayer(IPv6ExtHdrFragment) or packet
        protocol = header.proto if packet.version == 4 else header.nh
        # While charon is stopped, its host answers IKE with an ICMP error that quotes it.
        udp = packet.getlayer(UDP) or packet.getlayer(UDPerror)
        ike = udp is not None and udp.dport in (500, 4500)
        neighbours = ICMPv6ND_NS in packet or ICMPv6ND_NA in packet
        if frame.src == host.mac and not (protocol == ESP or ike or neighbours):
            versions.add(packet.version)
    return versions


def use_default_routes(net: Network) -> None:
    """Reach the other site by a default route, which is where a gateway's leaks go."""
    for host, other in net.both_ways():
        for v in VERSIONS:
            host.ip(f"route delete {other.site[v]}")
            host.sh(f"ip -{v} route add default via {other.address[v]}")


def add_interface(host: Host, other: Host, kind: str = f"xfrm dev eth0 if_id {IF_ID}") -> None:
    """Route the other site's networks through a new interface, ipsec0."""
    routes = (f"route add {network} dev ipsec0" for network in NETWORKS[other.name].values())
    host.ip(f"link add ipsec0 type {kind}", "link set ipsec0 up", *routes)


@contextmanager
def namespace(like: Host, name: str) -> Iterator[Host]:
    """Yield a third host, as yet with no link. Its IPv6 addresses will be usable at once."""
    host = replace(like, name=name)
    host.guest.run(f"ip netns add {name}")
    try:
        host.sh("echo 0 >/proc/sys/net/ipv6/conf/default/accept_dad")
        yield host
    finally:
        host.guest.run(f"ip netns delete {name}")


def await_links(*hosts: Host) -> None:
    """A veth drops what it sends until the kernel has noticed its carrier."""

    def ready() -> bool:
        lines = (line for host in hosts for line in host.ip("link show type veth").splitlines())
        return all("state UP" in line for line in lines if " state " in line)

    wait_until(ready, "the links to come up")


def enable_forwarding(host: Host) -> None:
    host.sh("cd /proc/sys/net; echo 1 | tee ipv4/ip_forward ipv6/conf/all/forwarding")


@contextmanager
def client_of(west: Host) -> Iterator[Host]:
    """Yield a machine in west's site, for which west forwards."""
    with namespace(west, "client") as client:
        west.ip(
            "link add eth1 up type veth peer eth0 netns client",
            "address add 10.1.1.1/24 dev eth1",
            "address add fd00:1::1:1/112 dev eth1 nodad",
        )
        client.ip(
            "link set eth0 up",
            "address add 10.1.1.2/24 dev eth0",
            "address add fd00:1::1:2/112 dev eth0 nodad",
            "route add default via 10.1.1.1",
            "route add ::/0 via fd00:1::1:1",
        )
        enable_forwarding(west)
        await_links(west, client)
        yield replace(client, site={4: "10.1.1.2", 6: "fd00:1::1:2"})


def masquerade(west: Host) -> None:
    """Masquerade all that west's site sends on eth0, forgetting to exempt the tunnel."""
    load(
        west,
        f"""table inet nat {{ chain out {{ type nat hook postrouting priority srcnat
            oif eth0 ip saddr {NETWORKS["west"][4]} masquerade
            oif eth0 ip6 saddr {NETWORKS["west"][6]} masquerade; }}; }}\n""",
    )
