# SPDX-License-Identifier: GPL-2.0-or-later
"""Which of GSO and GRO the kernel gives a TCP transfer through ESP, from its counters.

The receiver's SA counts every packet on the wire. The sender's counts a burst once, if GSO cuts it
up afterwards. The receiver's IP counts every ESP packet, and again what a tunnel's holds, unless
GRO decrypts it first; and it counts once what GRO has merged.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from scapy.layers.ipsec import ESP
from scapy.packet import Packet

from scripts.guest.kernels import version
from scripts.hosts.network import Host, Network, recording, unpack
from scripts.hosts.xfrm import Sa
from selftests.harness.groups import only
from selftests.ipsec.peer import IP_LAYER

#: A veth has GRO from Linux 5.13 on.
with_gro = only(lambda kernel: version(kernel) >= (5, 13))


def turn_on_gro(net: Network) -> None:
    """A veth takes GRO's path only for a peer that has no TSO."""
    for host in (net.west, net.east):
        host.sh("ethtool -K eth0 gro on tso off")


@contextmanager
def esp_sent_by(host: Host) -> Iterator[list[Packet]]:
    """Yield a list that, after the block, holds the host's ESP packets as they left it."""
    packets: list[Packet] = []
    with recording(host.guest, f"sent {host.name}") as stream:
        yield packets
    ip = (IP_LAYER[each[0] >> 4](each) for each in unpack(bytes(stream)) if each[0] >> 4)
    packets += (packet for packet in ip if ESP in packet)


def deliver(net: Network, src: str, dst: str, data: bytes, how: str = "tcp") -> None:
    """Raise unless the data goes from west's address src to east's dst. how is nettool's word."""
    command = f"nettool {how} {net.west.name} {src} {net.east.name} {dst}"
    if net.guest.run(command, input=data).stdout != data:
        raise AssertionError("the TCP transfer did not arrive whole")


def offloads(net: Network, eastbound: Sa, src: str, dst: str, data: bytes = b"") -> set[str]:
    """Deliver the data, or some at random, and return those of "gso" and "gro" that it got."""

    def counters() -> tuple[int, ...]:
        return *map(eastbound.packets, (net.west, net.east)), net.east.ip_packets_received()

    before = counters()
    deliver(net, src, dst, data or os.urandom(400_000))
    sent, on_the_wire, received = (new - old for old, new in zip(before, counters(), strict=True))
    print(f"{eastbound.suite}: {sent} sent, {on_the_wire} on the wire, {received} received")
    # Without GSO, nothing comes in bursts, and GRO may merge nothing.  The link has chatter too.
    limit = on_the_wire + 6
    if eastbound.suite.mode == "transport":
        # Other addresses than the SA's own are inside GRE, where IP counts each packet again.
        limit = on_the_wire * (1 if src == eastbound.src else 2)
    found = {"gso": sent < 0.9 * on_the_wire, "gro": received < limit}
    return {name for name in found if found[name]}
