# SPDX-License-Identifier: GPL-2.0-or-later
"""TCP through ESP with esp4_offload, esp6_offload and GRO.  AES-GCM is the control.

Each case checks from the kernel's counters that it took the path that it is about, and has the
reference open every packet of a second transfer.  test_esp_ivs.py has the IVs that GCM repeats.
"""

import os
import zlib

import pytest
from scapy.layers.inet import TCP
from scapy.layers.ipsec import ESP
from scapy.layers.l2 import GRE
from scapy.packet import Raw

from scripts.guest import Guest
from scripts.hosts.network import two_hosts, wait_until
from scripts.hosts.xfrm import Suite, connect
from selftests.ipsec.ivs import captured_ivs, repeats
from selftests.ipsec.offload import deliver, esp_sent_by, offloads, turn_on_gro, with_gro
from selftests.ipsec.peer import unprotect

pytestmark = [
    pytest.mark.kernels("uml", soak=True),
    pytest.mark.parametrize("version", [4, 6]),
    with_gro,
]
both_ciphers = pytest.mark.parametrize(
    "cipher", ["cwc", pytest.param("gcm", marks=pytest.mark.thorough)]
)
on_stock_kernels = pytest.mark.kernels("6.12", "6.1", "7.3")  # uml has neither GRE nor IPComp

BOTH = {"gso", "gro"}
IPCOMP = 108


@pytest.fixture(scope="module")
def machine(kernel):
    """The offload modules may never unload, so these tests share a guest with no others."""
    with Guest(kernel) as own:
        own.run("modprobe -a esp4_offload esp6_offload")
        yield own


@pytest.fixture
def net(machine):
    with two_hosts(machine) as hosts:
        turn_on_gro(hosts)
        yield hosts


def sites(net, version):
    return net.west.site[version], net.east.site[version]


def placed(segments):
    """Return each TCP segment's offset and bytes. They are in any order after the SYN."""
    start = segments[0].seq + 1
    filled = (each for each in segments if type(each.payload) is Raw)  # and not just padded
    return sorted(((each.seq - start) % 2**32, each.load) for each in filled)


def reassemble(segments):
    stream = bytearray()
    for offset, data in placed(segments):
        stream[offset : offset + len(data)] = data
    return bytes(stream)


def high_half(sa, packet):
    return int(sa.suite.esn and packet[ESP].seq < 2**31)


def carry(net, sa, ends=None, data=os.urandom, segment=lambda packet: packet[TCP]):
    """Return the offloads that TCP got, and some of its packets: on the wire, and opened."""
    suite, sample = sa.suite, data(3 * 8010)
    ends = ends or (suite.inner(net.west), suite.inner(net.east))
    with captured_ivs(net.west, net.east) as ivs:
        got = offloads(net, sa, *ends, data(400_000))
        with esp_sent_by(net.west) as wire:
            deliver(net, *ends, sample, "bursts")
    assert not repeats(ivs) or (suite.transform, suite.version, "gso" in got) == ("gcm", 6, True)
    assert net.west.xfrm_errors() == net.east.xfrm_errors() == {}

    opened = [unprotect(sa, packet, high_half(sa, packet)) for packet in wire]
    segments = list(map(segment, opened))
    (syn,) = (each for each in segments if each.flags.S)
    assert reassemble([syn, *(each for each in segments if each.sport == syn.sport)]) == sample
    return got, wire, opened


@both_ciphers
@pytest.mark.parametrize("mode", ["tunnel", "transport"])
def test_plain(net, cipher, version, mode):
    eastbound, _ = connect(net, Suite(cipher, version, mode))
    assert carry(net, eastbound)[0] == BOTH


def test_the_counters_tell_when_gro_is_off(net, version):
    """test_cwc_check.py has them without the modules."""
    eastbound, _ = connect(net, Suite("cwc", version))
    net.east.sh("ethtool -K eth0 gro off")
    assert carry(net, eastbound)[0] == {"gso"}
    net.east.sh("ethtool -K eth0 gro on")
    net.west.sh("ethtool -K eth0 tso on")
    assert carry(net, eastbound)[0] == {"gso"}


@both_ciphers
def test_jumbo_frames(net, cipher, version):
    for host in (net.west, net.east):
        host.ip("link set eth0 mtu 9000")
    eastbound, _ = connect(net, Suite(cipher, version, key_size=32))
    data = os.urandom(400_000)
    with captured_ivs(net.west, net.east) as ivs, esp_sent_by(net.west) as wire:
        assert offloads(net, eastbound, *sites(net, version), data) == BOTH
    assert not repeats(ivs) or (cipher, version) == ("gcm", 6)
    assert max(map(len, wire)) > 8000
    assert net.east.xfrm_errors() == {}
    opened = [unprotect(eastbound, packet)[TCP] for packet in wire]
    for offset, load in placed(opened):
        assert load == data[offset : offset + len(load)]
    assert reassemble(opened) == data


@both_ciphers
def test_tfc_padding_is_left_out(net, cipher, version):
    """Linux does not pad what it offloads, as ipsec.md says.  ESP in UDP is never offloaded."""
    eastbound, _ = connect(net, Suite(cipher, version, tfc_pad=1000))
    got, wire, _ = carry(net, eastbound)
    assert got == BOTH and min(map(len, wire)) < 200

    eastbound, _ = connect(net, Suite(cipher, version, tfc_pad=1000, udp=True))
    for host in (net.west, net.east):
        host.accept_esp_in_udp()
    assert min(map(len, carry(net, eastbound)[1])) > 1000


@both_ciphers
def test_xfrm_interface(net, cipher, version):
    for host, other in net.both_ways():
        host.ip(
            "link add xfrm0 up type xfrm dev eth0 if_id 7",
            f"route replace {other.site[version]} dev xfrm0",
        )
    eastbound, _ = connect(net, Suite(cipher, version, if_id=7))
    assert carry(net, eastbound)[0] == BOTH
    assert int(net.east.sh("cat /sys/class/net/xfrm0/statistics/rx_bytes")) > 400_000


@both_ciphers
def test_esp_in_udp(net, cipher, version):
    """No GSO.  GRO is for a socket that asks, in kernels after 6.1."""
    eastbound, _ = connect(net, Suite(cipher, version, udp=True))
    gro = net.guest.version >= (6, 7)
    for host in (net.west, net.east):
        host.accept_esp_in_udp(gro)
    got, wire, _ = carry(net, eastbound)
    assert got == ({"gro"} if gro else set())
    assert {packet.dport for packet in wire} == {4500}


@both_ciphers
@pytest.mark.parametrize("lead", [3, 4, 6])
def test_esn_boundary(net, cipher, version, lead):
    """TCP's first burst begins with packet 3: 2^32 is at its start, or inside it.

    Linux seals the segment numbered 2^32 - 1 with the next high half, as security.md says.
    """
    eastbound, _ = connect(net, Suite(cipher, version, esn=True, esn_lead=lead))
    data = os.urandom(2 * 8010)
    with captured_ivs(net.west, net.east) as ivs, esp_sent_by(net.west) as wire:
        deliver(net, *sites(net, version), data, "bursts")
    assert not repeats(ivs) or (cipher, version) == ("gcm", 6)

    assert eastbound.packets(net.west) < len(wire)
    assert {2**32 - 1, 0} < {packet[ESP].seq for packet in wire}
    lost = {2**32 - 1} if lead > 3 else set()
    segments = [
        unprotect(eastbound, packet, high_half(eastbound, packet) + (packet[ESP].seq in lost))[TCP]
        for packet in wire
    ]
    assert reassemble(segments) == data
    assert net.east.xfrm_errors() == ({"XfrmInStateProtoError": 1} if lost else {})


@on_stock_kernels
@both_ciphers
def test_gre(net, cipher, version):
    for host, other in net.both_ways():
        kind = "gre" if version == 4 else "ip6gre encaplimit none"
        ends = f"local {host.address[version]} remote {other.address[version]}"
        host.ip(
            f"link add gre1 up mtu 1380 type {kind} {ends}",
            f"route replace {other.site[version]} dev gre1",
        )
    eastbound, _ = connect(net, Suite(cipher, version, "transport"))
    got, _, opened = carry(net, eastbound, sites(net, version))
    assert got == BOTH and all(GRE in packet for packet in opened)


@pytest.mark.thorough
@on_stock_kernels
@both_ciphers
def test_ipcomp(net, cipher, version):
    """Bursts are cut up to be compressed.  A packet that would not shrink is sent as it is."""
    suite = Suite(cipher, version, "transport")
    eastbound, _ = connect(net, suite)
    for sender, receiver in net.both_ways():
        ends = f"src {sender.address[version]} dst {receiver.address[version]}"
        for host, direction in (sender, "out"), (receiver, "in"):
            optional = "level use" * (direction == "in")
            host.ip(
                f"xfrm state add {ends} proto comp spi 0x100 comp deflate",
                f"xfrm policy update {ends} dir {direction} priority 1"
                f" tmpl proto comp {optional} tmpl proto esp",
            )

    def compressed(packet):
        return (packet.proto if version == 4 else packet.nh) == IPCOMP

    def segment(packet):
        if compressed(packet):
            return TCP(zlib.decompress(bytes(packet.payload)[4:], wbits=-15))
        return packet[TCP]

    def text(size):
        return os.urandom(size // 2).hex().encode()

    for host in (net.west, net.east):
        host.sh("ethtool -K eth0 gro off")
    got, _, opened = carry(net, eastbound, data=text, segment=segment)
    assert not got and set(map(compressed, opened)) == {True, False}

    # Linux drops a compressed packet that GRO has decrypted.
    turn_on_gro(net)
    net.west.sh(f"ping -c 1 -W 0.01 -s 1000 {net.east.address[version]} || true")
    wait_until(net.east.xfrm_errors, "east to see the packet")
    assert net.east.xfrm_errors() == {"XfrmInError": 1}
