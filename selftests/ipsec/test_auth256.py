# SPDX-License-Identifier: GPL-2.0-or-later
"""Auth256 as the integrity algorithm of ESP and AH."""

import pytest

from scripts.hosts.drivers import carriers, drivers
from scripts.hosts.xfrm import Suite, connect
from selftests.ipsec.peer import Peer, with_bit_flipped
from selftests.ipsec.transfer import transfer

pytest_plugins = ["selftests.ipsec.fixtures"]
pytestmark = pytest.mark.kernels("uml", soak=True)

SUITES = [
    Suite("cbc", 4, "tunnel"),
    Suite("cbc", 4, "transport", key_size=32, esn=True),
    Suite("cbc", 6, "tunnel", esn=True, udp=True),
    Suite("cbc", 6, "transport"),
    Suite("ah", 4, "tunnel", esn=True),
    Suite("ah", 4, "transport"),
    Suite("ah", 6, "tunnel"),
    Suite("ah", 6, "transport", esn=True),
]


@pytest.mark.kernels("uml", "6.12", soak=True)
def test_wire_format_and_forgeries(net):
    """Position -1 is in ESP's ICV or AH's payload, and -20 in the ciphertext or payload."""
    forged = 0
    for suite in SUITES:
        print(suite)
        peer = Peer(net, suite)
        packet = peer.echo_request(bytes(40))
        forgeries = [with_bit_flipped(packet, i) for i in (-1, -20)]
        peer.ping([0, 1, 23, 24, 56, 500, 1300], after=forgeries)
        forged += len(forgeries)
    assert net.west.xfrm_errors() == {"XfrmInStateProtoError": forged}
    assert set(carriers(net.guest, "auth256")) == {drivers(net.guest, "auth256")[0].driver}


def test_two_hosts(net):
    for suite in (SUITES[1], SUITES[6]):
        connect(net, suite)
        west, east = suite.inner(net.west), suite.inner(net.east)
        transfer(net.west, west, net.east, east, size=100_000)
        net.west.ping(west, east, size=20_000)  # fragments, and past the cached key stream
    assert net.west.xfrm_errors() == net.east.xfrm_errors() == {}


@pytest.mark.parametrize(
    ("transform", "reason"),
    [
        ("cbc", "RTNETLINK answers: Invalid argument"),
        ("ah", "Error: Kernel was unable to initialize cryptographic operations."),
    ],
    ids=["cbc", "ah"],
)
def test_wrong_key_size(net, transform, reason):
    sa = Suite(transform).new_sa(net.west, net.east)
    key = sa.auth_key.hex()
    commands = [sa.add().replace(key, wrong) for wrong in (key[:32], key[:62], key + "00")]
    assert net.west.refusals(commands) == {net.west.wording(reason)}
