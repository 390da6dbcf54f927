# SPDX-License-Identifier: GPL-2.0-or-later
"""IPsec under strain: many SAs, bad packets amid good ones, pcrypt, and busy vector registers."""

import dataclasses
import random
import shlex
from pathlib import Path

import pytest
from scapy.layers.inet import ICMP, IP
from scapy.layers.ipsec import ESP

from scripts.hosts import drivers
from scripts.hosts.network import install_program, wait_until
from scripts.hosts.xfrm import Suite, connect
from selftests.harness.groups import only
from selftests.ipsec.peer import Peer, protect, to_west, with_bit_flipped, with_payload
from selftests.ipsec.transfer import transfer, transferring

pytest_plugins = ["selftests.ipsec.fixtures"]

# Pings between each pair of addresses.  On the debug kernel, a process for each takes too long.
PINGER = """
import socket, sys
for src, dst in map(str.split, sys.stdin):
    icmp = socket.socket(socket.AF_INET, socket.SOCK_RAW, socket.IPPROTO_ICMP)
    icmp.settimeout(60)
    icmp.bind((src, 0))
    icmp.connect((dst, 0))
    icmp.send(bytes.fromhex("0800f7ff00000000"))
    assert icmp.recv(100)[20] == 0
    icmp.close()
"""


def counts(quick, full):
    return pytest.mark.parametrize("count", [quick, pytest.param(full, marks=pytest.mark.slow)])


def ends(sender, receiver):
    return sender, sender.site[4], receiver, receiver.site[4]


def expect_progress(written):
    start = written()
    wait_until(lambda: written() > start, "the transfer to advance", timeout=300)


def receptions_by_cpu(guest):
    return [int(count) for count in guest.sh("grep NET_RX /proc/softirqs").split()[1:]]


def site(host, number):
    """Return the host as the end of another tunnel, with a site of its own."""
    address = f"{host.site[4].removesuffix('0.1')}{number // 250}.{number % 250 + 1}"
    return dataclasses.replace(host, site={4: address})


def rekey(net, suites, old):
    """Add SAs for each tunnel, inbound first, and delete the old ones. Return the new ones."""
    new = {
        sender.name: [suite.new_sa(sender, receiver) for suite in suites]
        for sender, receiver in net.both_ways()
    }
    for sender, receiver in net.both_ways():
        receiver.ip(*(sa.add() for sa in new[sender.name]))
        sender.ip(*(sa.add() for sa in new[sender.name]))
    for host in (net.west, net.east):
        host.ip(*(sa.delete() for sa in old))
    return new["west"] + new["east"]


@pytest.mark.thorough
@pytest.mark.kernels("debug")
@counts(12, 1000)
def test_many_sas(net, count):
    """Each host holds count SAs. Tunnel 0 carries TCP both ways throughout, and the rest pings."""
    kinds = Suite(), Suite(key_size=32, icv_size=12, esn=True), Suite("cbc")
    suites = [dataclasses.replace(kinds[n % 3], reqid=n + 1) for n in range(count // 2)]
    pings = "".join(
        f"{site(net.west, n).site[4]} {site(net.east, n).site[4]}\n" for n in range(1, len(suites))
    )
    for host, other in net.both_ways():
        commands = []
        for n, suite in enumerate(suites):
            near, far = site(host, n), site(other, n)
            commands += [
                f"address replace {near.site[4]} dev lo",
                f"route replace {far.site[4]} via {other.address[4]}",
                suite.policy(near, far, "out"),
                suite.policy(far, near, "in"),
            ]
        host.ip(*commands)

    sas = rekey(net, suites[:1], [])
    before = receptions_by_cpu(net.guest)
    with (
        transferring(*ends(net.west, net.east)) as eastbound,
        transferring(*ends(net.east, net.west), cpu=1) as westbound,
    ):
        for tunnels in (suites, suites, suites[:1]):
            sas = rekey(net, tunnels, sas)
            assert net.west.ip("xfrm state count").split()[-1] == str(len(sas))
            if tunnels[1:]:
                command = f"ip netns exec west python3 -ISc {shlex.quote(PINGER)}"
                net.guest.run(command, input=pings.encode(), timeout=3000)
            expect_progress(eastbound)
            expect_progress(westbound)

    after = receptions_by_cpu(net.guest)
    assert len(after) == 2 and all(new > old + 20 for old, new in zip(before, after, strict=True))
    for host in (net.west, net.east):
        assert "XfrmInStateProtoError" not in host.xfrm_errors()
        host.ip("xfrm state flush")
    drivers.expect_carriers(net.guest, {})


@pytest.mark.kernels("uml", "debug")
@counts(1000, 100_000)
def test_bad_packets_amid_tcp(net, count):
    """Each bad packet holds a ping, so that one which got through would be counted."""
    west, east, rng = net.west, net.east, random.Random(1)
    _, westbound = connect(net, Suite())
    with east.capture() as frames:
        east.ping_once(east.site[4], west.site[4])
    bad = 20 * frames[:1]

    ping = IP(src=east.site[4], dst=west.site[4]) / ICMP()
    for n in range(40):
        # Far ahead of TCP's sequence numbers, so that the replay check lets it reach the cipher.
        packet = protect(westbound, ping / rng.randbytes(rng.randrange(1300)), 2**30 + n)
        esp = bytes(packet[ESP])
        truncated = with_payload(packet, ESP(esp[: rng.randrange(8, len(esp))]))
        bad += to_west(net, [truncated, with_bit_flipped(packet, -rng.randrange(1, len(esp) - 7))])
    rng.shuffle(bad)

    with transferring(*ends(east, west)) as written:
        east.send(bad, times=count // len(bad))
        expect_progress(written)

    errors = west.xfrm_errors()
    assert errors.pop("XfrmInStateSeqError") >= count // 5
    assert errors == {"XfrmInStateProtoError": count * 4 // 5}
    assert west.pings_received() == 1


@pytest.mark.thorough
@pytest.mark.kernels("debug")
def test_pcrypt(net):
    """pcrypt calls the driver from a worker on each CPU, with one key."""
    guest = net.guest
    guest.run("modprobe cwc")
    parallel = f"cwciv(pcrypt({drivers.best_driver(guest)}))"
    with drivers.preferred(guest, parallel, 10_000):
        connect(net, Suite(esn=True))
        drivers.expect_carriers(guest, {parallel: 4})
        with transferring(*ends(net.east, net.west), cpu=1):
            transfer(*ends(net.west, net.east))
        assert "XfrmInStateProtoError" not in net.west.xfrm_errors() | net.east.xfrm_errors()

        peer = Peer(net, Suite(version=6, esn=True))
        peer.ping([0, 500, 1300], after=[with_bit_flipped(peer.echo_request(b""), -1)])
        assert net.west.xfrm_errors()["XfrmInStateProtoError"] == 1
        for host in (net.west, net.east):
            host.ip("xfrm state flush")
    guest.run(f"nettool remove 'pcrypt({drivers.best_driver(guest)})'")


@pytest.mark.kernels("uml", "6.12", soak=True)
@pytest.mark.parametrize("transform", ["cwc", "cbc"])
@only(lambda kernel: kernel != "i386")  # where no implementation uses them
def test_vector_registers_survive(net, transform):
    """netem's timer makes east decrypt in softirqs that interrupt the sender wherever it is."""
    west, east, count = net.west, net.east, 200
    eastbound, _ = connect(net, Suite(transform))
    install_program(net.guest, Path(__file__).with_name("registers.c"))
    west.sh("tc qdisc add dev eth0 root netem delay 100us")
    # Packets from two CPUs could overtake each other by more than the replay window.
    west.sh(f"taskset -c 0 registers {west.site[4]} {east.site[4]} {count}")
    wait_until(lambda: eastbound.packets(east) == count, "east to decrypt every packet")
    assert east.xfrm_errors() == {}
