# SPDX-License-Identifier: GPL-2.0-or-later
"""The link between the two hosts carries only what a test sends, and a capture has all of it."""

import pytest
from scapy.layers.inet import IP

from scripts.hosts.network import recording
from selftests.ipsec.peer import to_west

pytest_plugins = ["selftests.ipsec.fixtures"]
pytestmark = pytest.mark.kernels("uml", soak=True)


def test_no_device_solicits_a_router_or_checks_its_address(net):
    """By default both would begin within a second or two of a device's coming up."""
    net.west.ip("link add one up type veth peer two", "link set two up")
    sent = "sleep 2.5; grep -E 'Icmp6Out(Router|Neighbor)Solicits' /proc/net/snmp6"
    assert net.west.sh(sent).split()[1::2] == ["0", "0"]


def test_a_recording_that_misses_frames_raises(net):
    """This recorder has room for 512 packets."""
    west, east = net.west.address[4], net.east.address[4]
    request = to_west(net, [IP(src=east, dst=west, proto=1) / bytes.fromhex("0800f7ff00000000")])
    with pytest.raises(AssertionError, match=r"missed \d+ frames"):
        with recording(net.guest, "sent west"):
            net.east.send(request, times=600)
