# SPDX-License-Identifier: GPL-2.0-or-later
"""The wire format is the first release's, whose modules took their IVs from seqiv.

Two guests run one host each. Guests have no network, so their frames cross as data.
"""

import pytest

from scripts.hosts import drivers
from scripts.hosts.network import two_hosts, wait_until
from scripts.hosts.xfrm import Suite, install
from selftests.harness import released

pytest_plugins = ["selftests.ipsec.fixtures"]
pytestmark = [pytest.mark.slow, pytest.mark.kernels("6.1", "6.12", "7.3")]

SUITES = [
    Suite("cbc", esn=True),
    Suite("ah", mode="transport"),
    Suite("cwc", mode="transport", key_size=24, icv_size=8),
    Suite("cwc", key_size=32, icv_size=12, esn=True),
    Suite("cwc"),
]
SIZES = 0, 1, 56, 500, 1300


def ping(suite, sender, its_stand_in, receiver, stand_in_for_sender):
    """Each stand-in is the silent end of a host's link, in that host's guest."""
    addresses = f"-I {suite.inner(sender)} {suite.inner(receiver)}"
    with its_stand_in.capture() as requests:
        sender.sh("; ".join(f"! ping -c 1 -W 0.01 -s {size} {addresses}" for size in SIZES))
    assert [frame[23] for frame in requests] == [{"esp": 50, "ah": 51}[suite.proto]] * len(SIZES)

    expected = sender.pings_received("InEchoReps") + len(SIZES)
    its_stand_in.send(stand_in_for_sender.exchange(requests, len(SIZES)))
    wait_until(lambda: sender.pings_received("InEchoReps") == expected, "the replies", timeout=60)


def test_a_tunnel_to_the_release_carries_pings_both_ways(net, fresh_guest):
    released.insert(fresh_guest, "cwc", "auth256", "xfrm_cwc")
    with two_hosts(fresh_guest) as old:
        for stand_in in (net.east, old.west):
            stand_in.ip("address flush dev eth0")
        for suite in SUITES:
            eastbound, westbound = (suite.new_sa(*hosts) for hosts in net.both_ways())
            install(net.west, net.east, eastbound, westbound)
            install(old.east, old.west, westbound, eastbound)
            ping(suite, net.west, net.east, old.east, old.west)
            ping(suite, old.east, old.west, net.west, net.east)
        assert net.west.xfrm_errors() == old.east.xfrm_errors() == {}

        assert drivers.carriers(net.guest)
        assert drivers.carriers(fresh_guest, "seqiv(cwcesp(cwc(aes)))")
        assert "cwciv" not in fresh_guest.sh("cat /proc/crypto")
