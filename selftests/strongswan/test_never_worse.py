# SPDX-License-Identifier: GPL-2.0-or-later
"""Where prefer leaves a tunnel alone, what the log then says, and what the plugin costs."""

import itertools
import json
import re

import pytest

from scripts.hosts import drivers
from scripts.hosts.gateway import CONNECTIONS, SID, gateway, gateways, site
from scripts.hosts.network import two_hosts, wait_until
from selftests.harness.groups import STOCK
from selftests.strongswan.tunnels import (
    CWC,
    GCM,
    GCM_ONLY,
    IKE,
    expect,
    many_proposals,
    reasons,
    start,
)
from tools.cwc_check.advice import is_excepted

pytest_plugins = ["selftests.ipsec.fixtures"]
pytestmark = pytest.mark.kernels("uml")

ADVICE = """cd /usr/share/cwc; python3 -c 'import json; from cwc_check.advice import *
reason = why_not("{}", this_machine())
print(json.dumps(reason and reason.text))'"""


def change(peer, *settings):
    peer.prefer(*settings)
    peer.sh("swanctl --reload-settings")


def drop_tunnels(west, east):
    for peer in west, east:
        peer.reload(site(peer.name, GCM_ONLY))
    wait_until(lambda: not west.states() + east.states(), "the SAs to go")


def expect_the_advice(prefer, west, east):
    """The plugin does what cwc-check expects of it, and gives the same reason. Return that."""
    for peer in west, east:
        change(peer, prefer)
    drop_tunnels(west, east)
    west.initiate()
    reason = json.loads(west.guest.sh(ADVICE.format(prefer)))
    assert west.cipher() == (GCM if reason else CWC)
    assert reasons(west) in ([], [reason])
    return reason


class TestOnePair:
    @pytest.fixture(scope="class")
    def running(self, guest):
        with two_hosts(guest) as net, gateways(net) as peers:
            start(*peers)
            yield peers

    @pytest.fixture
    def pair(self, running):
        """Each test begins after a tunnel with AES-CWC, so that any reason is a new one."""
        for peer in running:
            change(peer, "yes")
        drop_tunnels(*running)
        running[0].initiate()
        drop_tunnels(*running)
        return running

    @pytest.mark.parametrize(
        ("offered", "accepted", "cipher"),
        [
            ("chacha20poly1305-aes128gcm16", None, "ESP:CHACHA20_POLY1305"),
            ("aes128gcm16-chacha20poly1305", None, CWC),
            ("aes128gcm16", "aes128ccm16-aes128gcm16", CWC),
            ("aes128gcm16-aes128ccm16", "aes128ccm16-aes128gcm16", "ESP:AES_CCM_16-128"),
            ("aes128gcm16, aes256gcm16", "aes256gcm16-aes128gcm16", CWC),
            ("aes128ccm16, aes128gcm16", "aes128gcm16-aes128ccm16", "ESP:AES_CCM_16-128"),
        ],
    )
    def test_the_only_change_is_from_gcm_to_its_twin(self, pair, offered, accepted, cipher):
        west, east = pair
        west.reload(site("west", f"esp_proposals = {offered}"))
        east.reload(site("east", f"esp_proposals = {accepted or offered}"))
        expect(cipher, west, east)
        for peer in pair:
            change(peer, "no")
        expect(cipher.replace("CWC", "GCM"), west, east)
        assert reasons(west) == reasons(east) == []

    def test_except(self, pair):
        west, east = pair
        for setting, cipher in {
            "east": GCM,
            "eas east2 East west/site site/east east/ east/sit east/site2 /site": CWC,
            "a,site": GCM,
            ", ,": CWC,
            '"a \t east/site , b"\r': GCM,
        }.items():
            change(west, "auto", setting)
            expect(cipher, west, east)
            expect(cipher, east, west)
            assert is_excepted(setting.strip('"\r'), "east", "site") == (cipher == GCM)
        assert reasons(west) == 3 * ["the except setting names it"]

    def test_each_new_reason_is_logged_once(self, pair):
        west, east = pair
        change(east, "no")
        for _ in range(2):
            expect(GCM, west, east)
            west.rekey(east)
            east.rekey(west, "--ike west")
        assert reasons(west) == ["the peer did not send strongSwan's vendor ID"]
        assert "leaves east/site with 'east.example.com' on AES-GCM" in west.log()

        for setting, reason in ("hw_offload = auto", "hw_offload"), ("version = 1", "IKEv1"):
            child, connection = ("", setting) if reason == "IKEv1" else (setting, "")
            for peer in pair:
                peer.reload(site(peer.name, f"{GCM_ONLY}\n{child}", connection))
            expect(GCM, west, east)
            (logged,) = reasons(west)
            assert reason in logged

    def test_a_value_is_read_in_any_case_or_named_in_the_log(self, pair):
        west, east = pair
        for value, cipher in {"AUTO\r": CWC, '"True"': CWC, "No": GCM, "automatic": GCM}.items():
            change(west, value)
            expect(cipher, west, east)
        assert re.findall("takes prefer = '(.*)' for no", west.log()) == ["automatic"]

    def test_a_cwc_without_aes_instructions_gets_no_tunnel(self, guest, pair):
        with drivers.preferred(guest, f"cwciv({drivers.generic_driver(guest)})", 5000):
            for prefer in "yes", "auto":
                assert "no driver with AES instructions" in expect_the_advice(prefer, *pair)
            drop_tunnels(*pair)

    @pytest.mark.parametrize(("count", "cipher"), [(130, CWC), (230, GCM)])
    def test_a_long_offer_stays_within_charons_limit(self, pair, count, cipher):
        west, east = pair
        proposals = ",".join(many_proposals(count))
        for peer in pair:
            peer.reload(site(peer.name, f"esp_proposals = {proposals}"))
        west.initiate()
        west.rekey(east)
        assert west.cipher() == f"{cipher}/CURVE_25519"
        too_many = "it has too many proposals to offer AES-CWC in each"
        assert reasons(west) == [too_many] * (cipher == GCM)


def test_drivers_are_found_behind_many_newer_ones(fresh_guest):
    """The kernel lists the newest first, and a machine in use has a hundred or more."""
    with two_hosts(fresh_guest) as net, gateways(net) as (west, east):
        start(west, east, prefer="auto")
        expect(CWC, west, east)
        hashes = [f"{h}-generic" for h in ("md5", "sha1", "sha224", "sha256")]
        hashes += [f"hmac({each})" for each in hashes]
        each = itertools.product(("authenc", "authencesn"), hashes, ("cbc", "ctr", "ecb"))
        add = "nettool instantiate '{}({},{}(aes-generic))' 1"
        fresh_guest.run(" && ".join(add.format(*parts) for parts in each))
        expect(CWC, west, east)


def test_a_gcm_that_is_not_set_up_yet_and_one_on_an_engine(fresh_guest):
    """cryptd, which takes each request to a thread of its own, stands in for the engine."""
    with two_hosts(fresh_guest) as net, gateways(net) as (west, east):
        assert not drivers.drivers(fresh_guest, "rfc4106(gcm(aes))")
        start(west, east, prefer="auto")
        expect(CWC, west, east)

        fresh_guest.run("modprobe tcrypt alg='cryptd(rfc4106(gcm(aes)))' type=3 || true")
        assert "an engine or pcrypt (cryptd(" in expect_the_advice("yes", west, east)
        assert reasons(west)


@pytest.mark.thorough
@pytest.mark.kernels(*STOCK)
def test_a_stock_kernels_drivers_and_pcrypt(fresh_guest):
    """QEMU's x86-64 is an AMD, where our vaes-avx2 meets a GCM without VAES."""
    guest, x86 = fresh_guest, fresh_guest.machine == "amd64"
    drivers.load_as_udev_would(guest)
    with two_hosts(guest) as net, gateways(net) as peers:
        start(*peers)
        assert (expect_the_advice("auto", *peers) is None) == x86
        assert (expect_the_advice("yes", *peers) is None) == (guest.machine != "i386")
        if not x86:
            return

        intel = "sed s/AuthenticAMD/GenuineIntel/ /proc/cpuinfo >/tmp/cpuinfo"
        mounts = (f"mount --bind /tmp/cpuinfo {root}/proc/cpuinfo" for root in ("", peers[1].root))
        guest.run(" && ".join([intel, *mounts]))
        peers[1].sh("charon-service restart")
        assert "has not been timed against" in expect_the_advice("auto", *reversed(peers))

        guest.run("modprobe tcrypt alg='pcrypt(rfc4106(gcm(aes)))' type=3 || true")
        assert "an engine or pcrypt (pcrypt(" in expect_the_advice("yes", *peers)


def test_the_plugin_adds_nothing_for_each_child(net):
    """The measure is calls to malloc(), which glibc's libmemusage counts."""
    child = "c{0} {{ local_ts = 10.3.{1}.{2}\n esp_proposals = aes128gcm16\n }}\n"
    children = "".join(child.format(n, *divmod(n, 256)) for n in range(1000))
    rounds = 4

    def allocations(plugin, extra):
        with gateways(net) as (west, east):
            for peer, other in (west, east), (east, west):
                peer.prefer()
                peer.sh(f"[ {plugin} = True ] || rm /usr/lib/ipsec/plugins/*cwc*")
                more = f"connections {{ {other.name} {{ children {{ {extra} }} }} }}\n"
                peer.put(CONNECTIONS, site(peer.name, GCM_ONLY) + more)
                counting = "MEMUSAGE_PROG_NAME=charon-systemd LD_PRELOAD=libmemusage.so"
                peer.sh(f"{counting} charon-service start")
            for _ in range(rounds):
                west.initiate()
                west.sh("swanctl --terminate --ike east")
            for peer in west, east:
                peer.sh("charon-service stop")
            counts = re.findall(r"malloc\|\S* +(\d+)", west.log() + east.log())
            assert len(counts) == 2
            return sum(map(int, counts))

    few, many = (allocations(True, extra) - allocations(False, extra) for extra in ("", children))
    assert many - few < 1000 * rounds


@pytest.mark.thorough
def test_vici_lists_our_names_before_any_negotiation(net):
    """Only 6.1 lists proposals. Neither a trap nor an initiation has touched these."""
    with gateway(net.west, SID) as west:
        west.prepare(SID)
        west.start("")
        for keyword, name in ("aes128cwc16", "AES_CWC_16_128"), ("aes256cwc8", "AES_CWC_8_256"):
            west.reload(site("west", f"esp_proposals = {keyword}\n start_action = none", IKE))
            listing = west.sh("swanctl --list-conns --raw")
            assert f"encr=[{name}]" in listing
