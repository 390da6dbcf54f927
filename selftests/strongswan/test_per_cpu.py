# SPDX-License-Identifier: GPL-2.0-or-later
"""Per-CPU SAs (RFC 9611), set up as docs/strongswan.md says, with AES-GCM as the control."""

import re

import pytest

from scripts.guest.cache import CHECKOUT
from scripts.hosts.gateway import SID, gateways, site
from scripts.hosts.network import wait_until
from selftests.ipsec.ivs import repeats, unique_ivs
from selftests.ipsec.transfer import transferring

pytest_plugins = ["selftests.ipsec.fixtures"]
pytestmark = [pytest.mark.kernels("7.3"), pytest.mark.thorough]

PAGE = (CHECKOUT / "docs/strongswan.md").read_text()
SETTINGS = re.findall(r"## Per-CPU SAs\n.*?```text\n(.*?)```", PAGE, re.S)[0]
CPUS = 0, 1
PINGS = 50


def outbound_spis(peer):
    """Return the SPIs of each CPU's installed SAs. The SA that any CPU may use is under None."""
    spis = {}
    for child in re.findall(r"\{name=site [^{}]*\}", peer.sh("swanctl --list-sas --raw")):
        fields = dict(re.findall(r"([\w-]+)=(\w+)", child))
        if fields["state"] == "INSTALLED":
            cpu = int(fields["cpu"]) if fields.get("cpu", "").isdigit() else None
            spis.setdefault(cpu, set()).add(bytes.fromhex(fields["spi-out"]))
    return spis


def every_spi(*peers):
    return {spi for peer in peers for spis in outbound_spis(peer).values() for spi in spis}


def ping_from(cpu, sender, receiver, options):
    addresses = f"-I {sender.site[4]} {receiver.site[4]}"
    return sender.sh(f"taskset -c {cpu} ping {options} {addresses} || true")


def expect_answers(cpu, sender, receiver):
    """The kernel counts the replies, because ping does not wait long for the last ones."""
    expected = sender.pings_received("InEchoReps") + PINGS
    ping_from(cpu, sender, receiver, f"-A -c {PINGS}")
    wait_until(lambda: sender.pings_received("InEchoReps") == expected, "every reply")


def is_negotiating(peer):
    return "tasks-" in peer.sh("swanctl --list-sas --raw")


def check_each_cpu(net, west, east):
    """What a CPU sends leaves on that CPU's SA and on no other. Return every SPI and IV seen."""
    seen = []
    for peer, hosts in zip((west, east), net.both_ways(), strict=True):
        spis, own = outbound_spis(peer), every_spi(peer)
        for cpu in CPUS:
            with unique_ivs(*hosts) as ivs:
                expect_answers(cpu, *hosts)
            sent = [record[:4] for record in ivs if record[:4] in own]
            assert len(sent) >= PINGS and set(sent) <= spis[cpu]
            seen += ivs
    return seen


@pytest.mark.parametrize(
    ("proposal", "algorithm"),
    [("aes128cwc16", "cwcesp(cwc(aes))"), ("aes128gcm16", "rfc4106(gcm(aes))")],
    ids=["cwc", "gcm"],
)
def test_each_cpu_has_an_sa_that_carries_its_traffic_and_rekeys(net, proposal, algorithm):
    with gateways(net, SID, SID) as peers:
        west, east = peers
        for peer in peers:
            peer.start(site(peer.name, f"esp_proposals = {proposal}\n{SETTINGS}"))

        def every_cpu_has_an_sa():
            for hosts in net.both_ways():
                for cpu in CPUS:
                    ping_from(cpu, *hosts, "-c 1 -W 1")  # the one that springs the trap is lost
            return all(set(outbound_spis(peer)) == {None, *CPUS} for peer in peers)

        wait_until(every_cpu_has_an_sa, "an SA for each CPU")
        # If both peers asked for the same CPU's SA, a second one is on its way.
        wait_until(lambda: not any(map(is_negotiating, peers)), "the last exchange to end")
        assert all(f", cpu {cpu}" in west.sas() for cpu in CPUS)
        seen = check_each_cpu(net, *peers)

        old, deleted = every_spi(*peers), west.log().count("outbound CHILD_SA")
        with transferring(west, west.site[4], east, east.site[4]):
            west.sh("swanctl --rekey --child site")
            for peer in peers:
                peer.wait_for_log("outbound CHILD_SA", deleted + len(old) // 2)
        new = every_spi(*peers)
        assert len(new) == len(old) and not new & old
        seen += check_each_cpu(net, *peers)

        assert repeats(seen) == 0
        keys = {state.spi: state.algorithms[algorithm][0] for state in west.states()}
        assert len(set(keys.values())) == len(keys) >= len(new)
