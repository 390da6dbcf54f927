# SPDX-License-Identifier: GPL-2.0-or-later
"""The published ESP packets through real SAs.

West is a gateway with an SA for each vector.  East sends it a packet, or the payload of one, and
gets back what west forwards.
"""

from dataclasses import dataclass

import pytest
from scapy.layers.inet import IP, UDP
from scapy.layers.inet6 import IPv6
from scapy.layers.l2 import Ether

from scripts.hosts import drivers
from scripts.hosts.xfrm import Sa, Suite
from scripts.vectors.published.esp import Packet
from selftests.harness import cpus
from selftests.ipsec.peer import to_west
from selftests.vectors import files

pytest_plugins = ["selftests.ipsec.fixtures"]
pytestmark = pytest.mark.kernels("uml", soak=True)

STEMS = {"cwc": "esp_aes_cwc", "cbc": "esp_aes_cbc_auth256"}
NETWORKS = {4: ("198.51.100.0/24", "203.0.113.0/24"), 6: ("2001:db8:1::/64", "2001:db8:2::/64")}
IMPLS = cpus.impls("cwc")


@dataclass(frozen=True)
class Resumed(Suite):
    first_seq: int = 0


def payload(v, hops=0):
    """The vector's payload as it is so many routers later."""
    if v.nextHeader == 41:
        packet = IPv6(v.payload)
        packet.hlim -= hops
        return packet
    packet = IP(v.payload)
    packet.ttl, packet.chksum = packet.ttl - hops, None
    return packet


def add_sas(net, transform, vectors, src, dst, direction):
    """Each SA expects its vector's sequence number next, and has a policy for just its payload."""
    commands = ["xfrm state flush", "xfrm policy flush"]
    for v in vectors:
        sizes = {"key_size": v.keySize // 8, "icv_size": v.icvSize // 8}
        suite = Resumed(transform, esn=v.esn, first_seq=int.from_bytes(v.seq) - 1, **sizes)
        sa, inner = Sa(suite, src, dst, int.from_bytes(v.spi), v.keymat), payload(v)
        selector = f"src {inner.src} dst {inner.dst} proto udp sport {inner[UDP].sport}"
        commands.append(f"{sa.add()} flag af-unspec")
        commands.append(f"xfrm policy add {selector} dir {direction} tmpl {sa.id} mode tunnel")
    net.west.ip(*commands)


def forwarded(net, packets, count):
    return [Ether(frame).payload for frame in net.east.exchange(to_west(net, packets), count)]


def check_receiving(net, transform):
    """The invalid packets go first, so that one that gets through is among the answers."""
    vectors = sorted(files.load(STEMS[transform]), key=lambda v: v.valid)
    valid, src, dst = [v for v in vectors if v.valid], net.east.address[4], net.west.address[4]
    add_sas(net, transform, vectors, src, dst, "fwd")
    packets = [IP(src=src, dst=dst, proto="esp") / v.packet for v in vectors]
    answers = forwarded(net, packets, len(valid))
    assert list(map(bytes, answers)) == [bytes(payload(v, 1)) for v in valid]
    assert net.west.xfrm_errors() == {"XfrmInStateProtoError": len(vectors) - len(valid)}


def check_sending(net, transform):
    """The kernel chooses the IV, so this compares with the vector as it would be with that IV."""
    vectors = [v for v in files.load(STEMS[transform]) if v.valid]
    add_sas(net, transform, vectors, net.west.address[4], net.east.address[4], "out")
    answers = forwarded(net, [payload(v, -1) for v in vectors], len(vectors))
    for v, answer in zip(vectors, answers, strict=True):
        sent, sa = bytes(answer.payload), (transform == "cwc", v.icvSize // 8, v.keymat, v.spi)
        assert Packet(*sa, v.seq, v.iv, v.payload).sealed() == v.packet
        assert Packet(*sa, v.seq, sent[8 : 8 + len(v.iv)], v.payload).sealed() == sent, v.name
    return len(vectors)


@pytest.fixture
def gateway(net):
    net.east.ip("address flush dev eth0")
    net.west.sh("cd /proc/sys/net; echo 1 >ipv4/ip_forward; echo 1 >ipv6/conf/all/forwarding")
    # Packets leave by the link that they came on, and Linux 5.10 would answer with a redirect.
    net.west.sh("echo 0 | tee /proc/sys/net/ipv4/conf/*/send_redirects")
    for version, networks in NETWORKS.items():
        net.west.ip(*(f"route add {each} via {net.east.address[version]}" for each in networks))
    return net


@pytest.mark.parametrize("impl", cpus.params(IMPLS))
def test_cwc(gateway, impl):
    guest = gateway.guest
    cpus.load(guest, "cwc")
    driver = IMPLS[impl].drivers[1] if IMPLS[impl].needs else drivers.generic_driver(guest)
    with drivers.preferred(guest, f"cwciv({driver})", 20_000):
        check_receiving(gateway, "cwc")
        drivers.expect_carriers(guest, {f"cwciv({driver})": check_sending(gateway, "cwc")})
        gateway.west.ip("xfrm state flush", "xfrm policy flush")


def test_cbc_with_auth256(gateway):
    check_receiving(gateway, "cbc")
    check_sending(gateway, "cbc")
