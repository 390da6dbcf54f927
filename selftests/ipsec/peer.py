# SPDX-License-Identifier: GPL-2.0-or-later
"""An IPsec peer that shares nothing with the kernel: Scapy's ESP and AH over the reference.

Scapy only builds and parses bytes here. The guest sends and receives them.
"""

import os
from collections.abc import Iterable, Sequence
from types import SimpleNamespace

from scapy.layers.inet import ICMP, IP, UDP
from scapy.layers.inet6 import ICMPv6EchoReply, ICMPv6EchoRequest, IPv6
from scapy.layers.ipsec import AH, ESP, AuthAlgo, CryptAlgo, SecurityAssociation
from scapy.layers.l2 import Ether
from scapy.packet import Packet, Raw

from scripts.hosts.network import Host, Network
from scripts.hosts.xfrm import AEADS, Sa, Suite, install
from scripts.reference.auth256 import auth256
from scripts.reference.cwc import CwcEsp

IP_LAYER = {4: IP, 6: IPv6}


def cwc_algorithm(sa: Sa) -> CryptAlgo:
    model = CwcEsp(sa.cipher_key, tag_size=sa.suite.icv_size)
    aead = SimpleNamespace(
        encrypt=lambda iv, message, assoc: model.encrypt(iv, assoc, message),
        decrypt=lambda iv, sealed, assoc: model.decrypt(iv, assoc, sealed),
    )
    sizes = {"block_size": 1, "iv_size": 8, "icv_size": sa.suite.icv_size}
    algorithm = CryptAlgo("CWC", lambda _key: aead, None, key_size=(), **sizes)
    algorithm.is_aead = algorithm.ciphers_aead_api = True
    return algorithm


def auth256_algorithm(sa: Sa, suffix: bytes) -> AuthAlgo:
    def mac(*_: object) -> SimpleNamespace:
        parts: list[bytes] = []
        return SimpleNamespace(
            update=parts.append, finalize=lambda: auth256(sa.auth_key, b"".join(parts) + suffix)
        )

    return AuthAlgo("Auth256", mac, digestmod=lambda: None, icv_size=sa.suite.icv_size)


def association(sa: Sa, seq: int) -> SecurityAssociation:
    """Return Scapy's form of the SA, for the packet with this 64-bit sequence number."""
    suite, (high, low) = sa.suite, divmod(seq, 2**32)
    options: dict[str, object] = {"seq_num": low}
    if suite.mode == "tunnel":
        options |= {"tunnel_header": IP_LAYER[suite.version](src=sa.src, dst=sa.dst)}
    if suite.transform == "cbc":
        options |= {"crypt_algo": "AES-CBC", "crypt_key": sa.cipher_key}
    if suite.transform == "gcm":
        options |= {"crypt_algo": "AES-GCM", "crypt_key": sa.cipher_key}
    result = SecurityAssociation(AH if suite.proto == "ah" else ESP, sa.spi, **options)
    if suite.transform == "cwc":
        result.crypt_algo = cwc_algorithm(sa)
    if suite.transform in AEADS:
        result.esn_en, result.esn = suite.esn, high
    else:
        # RFC 4303, section 3.3.2.1. Scapy 2.5 appends the high half in AH, but not in ESP.
        result.auth_algo = auth256_algorithm(sa, high.to_bytes(4) if suite.esn else b"")
    return result


def with_payload(packet: Packet, payload: Packet) -> Packet:
    """Return a packet between the same addresses, parsed afresh."""
    layer = IP_LAYER[packet.version]
    return layer(bytes(layer(src=packet.src, dst=packet.dst) / payload))


def with_bit_flipped(packet: Packet, position: int) -> Packet:
    """Change the byte at this position, which is negative: counted from the packet's end."""
    data = bytearray(bytes(packet))
    data[position] ^= 1 << position % 8
    forged = type(packet)(bytes(data))
    if UDP in forged:
        del forged[UDP].chksum
    return forged


def protect(sa: Sa, packet: Packet, seq: int) -> Packet:
    """Return the IP packet as it goes on the wire."""
    protected = association(sa, seq).encrypt(packet)
    if sa.suite.udp:
        return with_payload(protected, UDP(sport=4500, dport=4500) / bytes(protected[ESP]))
    return protected


def unprotect(sa: Sa, packet: Packet, high: int = 0) -> Packet:
    """Verify an IP packet from the wire, and return the one inside.

    high is the upper half of an extended sequence number.
    """
    if UDP in packet and sa.suite.proto == "esp":
        packet = with_payload(packet, ESP(bytes(packet[UDP].payload)))
    inner = bytes(association(sa, high << 32).decrypt(packet.copy()))
    return IP_LAYER[inner[0] >> 4](inner)


class Peer:
    """Gives west a pair of SAs, and answers for east in place of its kernel."""

    def __init__(self, net: Network, suite: Suite) -> None:
        self.net, self.suite = net, suite
        self.inbound, self.outbound = (suite.new_sa(*hosts) for hosts in net.both_ways())
        self.sent = self.received = suite.first_seq
        net.east.ip("address flush dev eth0")
        install(net.west, net.east, self.inbound, self.outbound)
        if suite.udp and not net.guest.sh("ip netns pids west"):
            net.west.accept_esp_in_udp()

    def echo_request(self, data: bytes) -> Packet:
        """Return a ping of west, protected under the next sequence number."""
        src, dst = self.suite.inner(self.net.east), self.suite.inner(self.net.west)
        echo = ICMP() / Raw(data) if self.suite.version == 4 else ICMPv6EchoRequest(data=data)
        self.sent += 1
        return protect(
            self.outbound, IP_LAYER[self.suite.version](src=src, dst=dst) / echo, self.sent
        )

    def echoed(self, packet: Packet) -> bytes:
        """Check that this is west's next packet, and an echo reply. Return its data."""
        self.received += 1
        high, low = divmod(self.received, 2**32)
        assert (UDP in packet) == self.suite.udp
        assert packet[AH if self.suite.proto == "ah" else ESP].seq == low
        reply = unprotect(self.inbound, packet, high)
        assert reply.src == self.suite.inner(self.net.west)
        if self.suite.version == 6:
            return bytes(reply[ICMPv6EchoReply].data)
        assert reply[ICMP].type == 0
        return bytes(reply[ICMP].payload)

    def exchange(self, packets: Iterable[Packet], replies: int) -> list[Packet]:
        """Send IP packets to west, and return the first that come back."""
        frames = self.net.east.exchange(to_west(self.net, packets), replies)
        return [Ether(frame).payload for frame in frames]

    def ping(self, sizes: Sequence[int], after: Iterable[Packet] = ()) -> None:
        """Ping west with data of each size, and check every reply.

        The packets in `after` are sent first, and must get no reply.
        """
        data = [os.urandom(size) for size in sizes]
        replies = self.exchange([*after, *map(self.echo_request, data)], len(data))
        assert [self.echoed(reply) for reply in replies] == data


def sent_by(host: Host, frames: Iterable[bytes]) -> list[Packet]:
    """Return the IP packets that the host sent.

    What it received is no picture of the wire: a capture shows a tunnel's inner packets too.
    """
    return [frame.payload for frame in map(Ether, frames) if frame.src == host.mac]


def to_west(net: Network, packets: Iterable[Packet]) -> list[bytes]:
    """Return the IP packets as Ethernet frames from east."""
    return [bytes(Ether(src=net.east.mac, dst=net.west.mac) / packet) for packet in packets]
