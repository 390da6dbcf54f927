# SPDX-License-Identifier: GPL-2.0-or-later
"""Each mistake gets a log line that names its cause, and leaves no SA behind."""

from subprocess import CalledProcessError

import pytest

from scripts.hosts import strongswan
from scripts.hosts.gateway import DEBIAN_12, DEBIAN_13, gateway, gateways, site
from scripts.hosts.network import two_hosts, wait_until

pytestmark = pytest.mark.kernels("uml")

NOT_FOR_IKE = "AES-CWC and auth256 can't protect an IKE_SA"
NOT_FOR_IKEV1 = "AES-CWC and auth256 have no IKEv1 IDs"
NO_CAMELLIA = "algorithm CAMELLIA_CCM_{} not supported by kernel!"
PRIVATE = "enable send_vendor_id in the charon section of strongswan.conf on both peers"
IKEV1 = "version = 1"


def assert_fails_cleanly(initiator, responder):
    with pytest.raises(CalledProcessError):
        initiator.sh("swanctl --initiate --child site --timeout 120")
    for peer in initiator, responder:
        wait_until(lambda peer=peer: peer.states() == [], f"{peer.name} to have no SA")
        assert "INSTALL" not in peer.sas()


class TestConfiguration:
    @pytest.fixture(scope="class")
    def pair(self, guest):
        with two_hosts(guest) as net, gateways(net, DEBIAN_12, DEBIAN_13) as (west, east):
            west.start(site("west"))
            east.start(site("east"))
            yield west, east

    @pytest.mark.parametrize(
        ("child", "connection", "cause"),
        [
            ("", "proposals = aes128cwc16-prfsha256-x25519", NOT_FOR_IKE),
            ("", "proposals = aes128cwc16-sha256-x25519", NOT_FOR_IKE),
            ("", "proposals = aes128-auth256-prfsha256-x25519", NOT_FOR_IKE),
            ("esp_proposals = aes128cwc16", IKEV1, NOT_FOR_IKEV1),
            ("esp_proposals = aes128-auth256", IKEV1, NOT_FOR_IKEV1),
            ("esp_proposals =\n ah_proposals = auth256", IKEV1, NOT_FOR_IKEV1),
            ("esp_proposals = camellia128ccm8", "", NO_CAMELLIA.format(8)),
            ("esp_proposals = camellia192ccm12", "", NO_CAMELLIA.format(12)),
            ("esp_proposals = camellia256ccm16", "", NO_CAMELLIA.format(16)),
        ],
    )
    @pytest.mark.parametrize("order", [1, pytest.param(-1, marks=pytest.mark.slow)])
    def test_the_same_mistake_on_both_peers(self, pair, order, child, connection, cause):
        initiator, responder = pair[::order]
        for peer in pair:
            peer.reload(site(peer.name, child, connection))
        assert_fails_cleanly(initiator, responder)
        assert cause in responder.log()
        # Only the responder gets as far as the kernel.
        assert cause in initiator.log() or "CAMELLIA" in cause

    def test_a_mistake_on_one_peer_is_logged_by_both(self, pair):
        west, east = pair
        west.reload(site("west", "", "proposals = aes128cwc16-sha256-x25519"))
        east.reload(site("east"))
        assert_fails_cleanly(west, east)
        assert NOT_FOR_IKE in west.log()
        assert NOT_FOR_IKE in east.log()

    @pytest.mark.parametrize(
        ("child", "connection", "cause"),
        [
            ("", "proposals = aes128-auth256-x25519", "for IKEv2 ESP and AH proposals only"),
            ("ah_proposals = aes128cwc16", "", "for IKEv2 ESP proposals only"),
            ("esp_proposals = aes128cwc16-aes128", "", "can't be contained in the same"),
            ("esp_proposals = aes128cwc4", "", "algorithm 'aes128cwc4' not recognized"),
            ("esp_proposals = AES128CWC16", "", "algorithm 'AES128CWC16' not recognized"),
        ],
    )
    def test_a_proposal_that_does_not_load(self, pair, child, connection, cause):
        for peer in pair:
            with pytest.raises(CalledProcessError, match="invalid value for: .*proposals"):
                peer.reload(site(peer.name, child, connection))
            assert any(cause in line for line in peer.log().splitlines()[-3:])


def test_private_algorithms_must_be_enabled(guest):
    with two_hosts(guest) as net, gateways(net, DEBIAN_12, DEBIAN_13) as (west, east):
        west.sh("rm /etc/strongswan.d/send-vendor-id.conf")
        west.start(site("west"))
        east.start(site("east"))
        # East refuses first the offer, and then the answer after west has installed its SAs.
        for attempt, pair in enumerate([(west, east), (east, west)], 1):
            assert_fails_cleanly(*pair)
            assert east.log().count(PRIVATE) == attempt

        east.put("/etc/strongswan.d/private.conf", "charon { accept_private_algs = yes\n }")
        east.sh("swanctl --reload-settings")
        west.initiate()
        assert "ESP:AES_CWC_16-256" in east.sas()


@pytest.mark.kernels("uml", "6.1", "6.12", "7.3")
def test_kernel_modules_absent(fresh_guest):
    fresh_guest.run("rm $(find /lib/modules/ | grep -E '/(xfrm_cwc|cwc|auth256).ko')")
    proposals = {"AES-CWC": "aes128cwc16", "auth256 in ESP": "aes128-auth256"}
    with two_hosts(fresh_guest) as net, gateways(net) as (west, east):
        east.start(site("east", f"esp_proposals = {','.join(proposals.values())}"))
        west.start(site("west"))
        for name, proposal in proposals.items():
            west.reload(site("west", f"esp_proposals = {proposal}"))
            assert_fails_cleanly(west, east)
            assert f"the kernel can't install {name} (" in east.log()


def assert_runs_without_the_plugin(west, cause):
    west.start(site("west", "esp_proposals = aes128gcm16\n start_action = none"))
    assert cause in west.log()
    with pytest.raises(CalledProcessError):
        west.reload(site("west"))
    assert "algorithm 'aes256cwc16' not recognized" in west.log()


@pytest.mark.parametrize(("daemon", "plugin"), [(DEBIAN_12, DEBIAN_13), (DEBIAN_13, DEBIAN_12)])
def test_a_plugin_for_another_version_does_not_load(guest, daemon, plugin):
    version = strongswan.source(plugin).name.partition("-")[0]
    with two_hosts(guest) as net, gateway(net.west, daemon) as west:
        west.prepare(plugin)
        assert_runs_without_the_plugin(west, f"plugin 'cwc' was built for strongSwan {version} and")


def test_the_plugin_does_not_load_beside_kernel_libipsec(guest):
    with two_hosts(guest) as net, gateway(net.west) as west:
        west.prepare(DEBIAN_12)
        west.unpack(strongswan.kernel_libipsec(DEBIAN_12))
        west.put("/etc/strongswan.d/charon/libipsec.conf", "kernel-libipsec { load = yes\n }")
        assert_runs_without_the_plugin(west, "kernel-netlink to install SAs, not kernel-libipsec")
