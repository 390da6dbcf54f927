# SPDX-License-Identifier: GPL-2.0-or-later
"""What xfrm must refuse: bad keys and ICV sizes, bad packets, and unloading a busy cipher."""

import dataclasses
import os
import re

import pytest
from scapy.layers.ipsec import ESP

from scripts.hosts.xfrm import Suite, connect
from selftests.ipsec.peer import Peer, with_bit_flipped, with_payload

pytest_plugins = ["selftests.ipsec.fixtures"]
pytestmark = pytest.mark.kernels("uml", soak=True)


def test_wrong_key_sizes(net):
    """Among them the salt forgotten (16, 24, 32), or sized as for GCM (20, 28, 36)."""
    sa = Suite().new_sa(net.west, net.east)
    sizes = (1, 2, 3, 4, 16, 18, 20, 24, 28, 32, 34, 36, 67)
    sas = [dataclasses.replace(sa, keymat=os.urandom(size)) for size in sizes]
    assert net.west.refusals([sa.add() for sa in sas]) == {
        net.west.wording("Error: Kernel was unable to initialize cryptographic operations.")
    }


def test_wrong_icv_sizes(net):
    sas = [Suite(icv_size=size).new_sa(net.west, net.east) for size in (0, 4, 10, 15, 17, 32)]
    assert net.west.refusals([sa.add() for sa in sas]) == {
        net.west.wording("Error: Requested AEAD algorithm not found.")
    }


def integrity_failures(host):
    return sum(map(int, re.findall(r" failed (\d+)", host.sh("ip -s xfrm state list"))))


@pytest.mark.kernels("uml", "debug", soak=True)
@pytest.mark.parametrize("suite", [Suite(icv_size=8), Suite(version=6, esn=True)], ids=str)
def test_forgeries(net, suite):
    """A bit is flipped in every byte after the SPI and the top of the sequence number."""
    peer = Peer(net, suite)
    peer.sent += 1000  # so that no change to its last byte makes the sequence number an old one
    packet = peer.echo_request(b"forged")
    forgeries = [with_bit_flipped(packet, i) for i in range(7 - len(packet[ESP]), 0)]
    peer.ping([56], after=forgeries)
    assert net.west.xfrm_errors() == {"XfrmInStateProtoError": len(forgeries)}
    assert integrity_failures(net.west) == len(forgeries)


def test_truncations(net):
    peer = Peer(net, Suite())
    packet = peer.echo_request(b"truncated")
    esp = bytes(packet[ESP])
    cut = [with_payload(packet, ESP(esp[:size])) for size in range(8, len(esp))]
    peer.ping([56], after=cut)
    assert net.west.xfrm_errors() == {"XfrmInStateProtoError": len(cut)}


def test_high_sequence_bits_are_authenticated(net):
    peer = Peer(net, Suite(esn=True))
    peer.sent += 2**32
    from_the_future = peer.echo_request(b"only the bits that are not sent differ")
    peer.sent -= 2**32
    peer.ping([56], after=[from_the_future])
    assert integrity_failures(net.west) == 1


@pytest.mark.parametrize("esn", [False, True])
def test_replay(net, esn):
    peer = Peer(net, Suite(esn=esn))
    packet = peer.echo_request(b"once")
    assert peer.echoed(*peer.exchange([packet], replies=1)) == b"once"
    peer.ping([56], after=[packet])
    assert net.west.xfrm_errors() == {"XfrmInStateSeqError": 1}


@pytest.mark.kernels("uml", "6.12", soak=True)
def test_rmmod_under_a_live_sa(net):
    suite = Suite()
    users = "cat /sys/module/cwc/refcnt"
    connect(net, suite)
    assert int(net.guest.sh(users)) > len(net.guest.sh("ls /sys/module/cwc/holders").split())
    result = net.guest.run("rmmod cwc", check=False)
    assert result.returncode and b"in use" in result.stderr
    net.west.ping(suite.inner(net.west), suite.inner(net.east))
