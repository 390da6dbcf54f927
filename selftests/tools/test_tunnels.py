# SPDX-License-Identifier: GPL-2.0-or-later
"""cwc-check tunnels, on SAs that are keyed by hand and on those that strongSwan negotiates."""

import itertools
import json
import re
import time
from dataclasses import replace
from ipaddress import ip_network

import pytest

from scripts.guest import debian
from scripts.guest.cache import CHECKOUT
from scripts.hosts import strongswan
from scripts.hosts.drivers import (
    best_driver,
    drivers,
    expect_carriers,
    generic_driver,
    load_as_udev_would,
    preferred,
)
from scripts.hosts.gateway import DEBIAN_11, DEBIAN_12, DEBIAN_13, SID, gateways, site
from scripts.hosts.network import two_hosts, wait_until
from scripts.hosts.xfrm import Suite, connect
from selftests.harness.manual import commands
from selftests.strongswan.tunnels import GCM_ONLY, many_proposals, start
from selftests.tools.report import NOBODY
from tools.cwc_check import advice
from tools.cwc_check.drivers import share
from tools.cwc_check.tunnels import HEADINGS, among
from tools.cwc_check.why_gcm import Child, children

pytest_plugins = ["selftests.ipsec.fixtures"]

CWC, GCM = "cwcesp(cwc(aes))", "rfc4106(gcm(aes))"
CHECK = "cwc-check strongswan || true"
(LIST,) = commands("docs/monitoring.md")["Which cipher each tunnel has"]
REQUIRE, JSON = commands("docs/monitoring.md")["From a monitor"]


def run(host, command):
    """Returns the exit status, and all that was printed."""
    text, _, status = host.sh(f"({command.strip()}) 2>&1 && echo @0 || echo @$?").rpartition("@")
    return int(status), text


def report(host, *problems, command=JSON):
    status, text = run(host, command)
    found = json.loads(text)
    assert [each["id"] for each in found["problems"]] == list(problems), found["problems"]
    assert status == {"ok": 0, "failed": 1, "unknown": 3}[found["state"]]
    assert (status == 0) == (not problems)
    return found


def column(found, field):
    return {each["spi"]: each[field] for each in found["tunnels"]}


@pytest.mark.kernels("uml", soak=True)
def test_every_sa_is_listed_and_no_key(net):
    west, east, guest = net.west, net.east, net.guest
    load_as_udev_would(guest)
    assert report(west)["tunnels"] == []
    report(west, "no-sas", command=f"{REQUIRE.strip()} --json")

    cwc, back = connect(net, Suite(key_size=32))
    west.ping_once(west.site[4], east.site[4])
    assert run(west, REQUIRE)[0] == 0
    suites = Suite("gcm", 6), Suite("cbc", 6, esn=True), Suite("ah", 6), Suite(version=6)
    gcm, cbc, ah, alias = others = [suite.new_sa(west, east) for suite in suites]
    west.ip(
        *(sa.add() for sa in (gcm, cbc, ah)),
        alias.add().replace("cwc(aes)", "rfc4309(cwc(aes))"),
        "xfrm state allocspi src 192.0.2.2 dst 192.0.2.1 proto esp",
    )
    found = report(west)
    assert found["summary"] == {"total": 6, "cwc": 3, "gcm": 1, "other": 2, "with_failures": 0}
    authenc = drivers(guest, "authencesn(auth256,cbc(aes))")[0].driver
    expected = {
        **dict.fromkeys((cwc, back, alias), (CWC, best_driver(guest), "cwciv")),
        gcm: (GCM, drivers(guest, GCM)[0].driver, "seqiv"),
        cbc: ("cbc(aes)", authenc, "echainiv"),
        ah: ("auth256", drivers(guest, "auth256")[0].driver, "none"),
    }
    assert drivers(guest, f"seqiv({GCM})") and drivers(
        guest, "echainiv(authencesn(auth256,cbc(aes)))"
    )
    fields = "src", "dst", "algorithm", "driver", "iv_generator"
    assert {each["spi"]: tuple(map(each.get, fields)) for each in found["tunnels"]} == {
        sa.spi: (sa.src, sa.dst, *parts) for sa, parts in expected.items()
    }
    (inbound,) = (each for each in found["tunnels"] if each["spi"] == back.spi)
    wanted = {"direction": "in", "peer": "192.0.2.2", "key_bits": 256, "packets": 1, "bytes": 84}
    assert inbound | wanted == inbound
    assert column(found, "why_gcm")[gcm.spi]["id"] == "not-strongswan"

    status, text = run(west, LIST)
    assert status == 0 and text.startswith("6 SAs: 3 with AES-CWC, 1 with AES-GCM, 2 with another")
    assert "prefer is off." in text
    assert re.search(rf"^192.0.2.2 +in +{back.spi:#010x} .* cwciv +1 +0 +0 +0$", text, re.M)
    for sa in cwc, back, *others:
        for part in sa.keymat[:6], sa.keymat[-6:]:
            assert part.hex() not in text + json.dumps(found)

    report(west, "one-way", "not-cwc", command=f"{JSON.strip()} --require-cwc")
    chosen = report(west, command=f"{JSON.strip()} --require-cwc --peer 192.0.2.0/24")
    assert set(column(chosen, "cwc")) == {cwc.spi, back.spi}
    assert report(west, "needs-root", command=f"{NOBODY} {JSON}")["summary"] is None


@pytest.mark.kernels("uml")
def test_each_peer_must_have_sas_both_ways(net):
    west, require = net.west, f"{REQUIRE.strip()} --json --peer 192.0.2.2"
    out, back = connect(net, Suite())
    report(west, command=f"{require} --peer 192.0.2.0/24")
    found = report(west, "no-sas", command=f"{require} --peer 192.0.2.3 --peer 2001:db8::/64")
    assert found["problems"][0]["cause"].endswith("no SA with 192.0.2.3, 2001:db8::/64.")
    for gone in out, back:
        west.ip(gone.delete())
        report(west, "one-way", command=require)
        west.ip(gone.add())
    west.ip(back.delete(), replace(back, src="0.0.0.0").add())
    report(west, command=require)


@pytest.mark.parametrize("transform", ["cwc", "gcm"])
def test_failures_are_counted(net, transform):
    west, east = net.west, net.east
    eastbound, _ = connect(net, Suite(transform))
    with west.capture() as captured:
        west.ping_once(west.site[4], east.site[4])
    forged = bytearray(captured[0])
    forged[14 + 20 + 7] += 1  # the sequence number

    def counts(*problems):
        return column(report(east, *problems), "failures")[eastbound.spi]

    west.send([captured[0], captured[0], bytes(forged)])
    wait_until(lambda: east.xfrm_errors().get("XfrmInStateProtoError"), "the forgery")
    assert counts() == {"integrity": 1, "replay": 2, "replay_window": 0}
    assert "Packets have failed on 1 SA." in run(east, LIST)[1]

    east.ip(eastbound.delete(), replace(eastbound, keymat=eastbound.keymat[::-1]).add())
    west.send(captured[:1])
    wait_until(lambda: east.xfrm_errors()["XfrmInStateProtoError"] == 2, "the packet")
    assert counts("sa-failing") == {"integrity": 1, "replay": 0, "replay_window": 0}


@pytest.mark.kernels("uml")
def test_an_sa_keeps_its_driver_when_a_better_one_comes(net):
    west, guest = net.west, net.guest
    old, new = ([Suite().new_sa(west, net.east) for _ in range(count)] for count in (3, 2))
    best = best_driver(guest)
    expect_carriers(guest, {})
    west.ip(*(sa.add() for sa in old))
    with preferred(guest, f"cwciv({generic_driver(guest)})", 10_000):
        west.ip(*(sa.add() for sa in new))
        found = report(west)
        west.ip("xfrm state flush")
    expected = {sa.spi: best for sa in old} | {sa.spi: generic_driver(guest) for sa in new}
    assert column(found, "driver") == expected


@pytest.mark.kernels("6.12")
def test_pcrypt_is_named_for_the_sas_that_came_after_it(fresh_guest):
    with two_hosts(fresh_guest) as net:
        expected = {}
        for name, kind in (CWC, "cwc"), (GCM, "gcm"):
            old, new = (Suite(kind).new_sa(net.west, net.east) for _ in range(2))
            net.west.ip(old.add())
            driver = drivers(fresh_guest, name)[0].driver
            fresh_guest.run(f"modprobe tcrypt alg='pcrypt({name})' type=3", check=False)
            net.west.ip(new.add())
            expected |= {old.spi: driver, new.spi: f"pcrypt({driver})"}
        assert column(report(net.west), "driver") == expected


def test_a_driver_is_named_only_if_no_other_is_possible():
    for better, worse, count in itertools.product(range(4), range(4), range(1, 4)):
        users = ["better"] * better + ["worse"] * worse
        possible = itertools.combinations(users + [None] * (count - len(users)), count)
        expected = [each[0] if len({*each}) == 1 else None for each in zip(*possible, strict=True)]
        assert share([("better", better), ("worse", worse)], count) == expected


def test_the_manual_has_every_column_and_every_reason():
    page = (CHECKOUT / "docs/monitoring.md").read_text()
    assert re.search(" +".join(HEADINGS), page)
    sources = "".join(file.read_text() for file in CHECKOUT.glob("tools/cwc_check/*.py"))
    listed = " ".join(re.findall(r"^\| (`.*?) \|", page, re.M))
    assert {*re.findall(r'Reason\(\s*"(.*?)"', sources)} == {*re.findall(r"`(.*?)`", listed)}


def configure(peer, settings):
    peer.put("/etc/strongswan.d/prefer-cwc.conf", f"charon {{ plugins {{ cwc {{ {settings}\n}}}}}}")
    peer.sh("swanctl --reload-settings")


def why(peer, *problems):
    found = report(peer, *problems)
    (reason,) = {each and each["id"] for each in column(found, "why_gcm").values()}
    assert len(found["tunnels"]) == 2
    return reason


@pytest.mark.kernels("uml")
def test_why_a_negotiated_tunnel_has_gcm(fresh_guest):
    guest = fresh_guest
    with two_hosts(guest) as net, gateways(net) as (west, east):

        def again(child=GCM_ONLY, connection=""):
            for peer in west, east:
                peer.reload(site(peer.name, child, connection))
            west.initiate()

        for peer, setting in (west, "yes"), (east, "no"):
            peer.prefer(setting)
            peer.start(site(peer.name, GCM_ONLY))
        west.initiate()
        assert (why(west), why(east)) == ("peer", "prefer-off")
        assert (report(west)["prefer"], report(east)["prefer"]) == ("yes", "no")
        assert set(column(report(west), "connection").values()) == {"east/site"}
        status, text = run(west, REQUIRE)
        line = west.sh("grep -Hn 'prefer =' /etc/strongswan.d/prefer-cwc.conf | cut -d: -f1,2")
        assert status == 1 and f"prefer is on (yes), at {line.strip()}.\npeer: AES-GCM is" in text

        warned = (
            "\ngcm-in-use: prefer is on, and yet AES-GCM is on 2 SAs." in peer.sh(CHECK)
            for peer in (west, east)
        )
        assert list(warned) == [True, False]

        # Each reason is checked against what charon then does.
        for names in "other, west", "site", "other west/site":
            configure(east, f"prefer = yes\n except = {names}")
            again()
            assert why(east) == "excepted"
        found = report(east, command=f"{REQUIRE.strip()} --json")
        assert found["except"] == ["other", "west/site"]
        assert [each["id"] for each in found["advice"]] == ["except-unmatched"]
        assert "except has 'other'" in run(east, LIST)[1] and "gcm-in-use" not in east.sh(CHECK)
        configure(east, "prefer = yes\n except = east/site")
        again()
        assert why(east) is None and run(east, REQUIRE)[0] == 0
        assert "gcm-in-use" not in east.sh(CHECK)

        again(f"{GCM_ONLY}\n hw_offload = auto")
        assert why(west) == "offload"
        again(connection="version = 1")
        assert why(west) == "ikev1"

        configure(west, "prefer = Auto")
        again()
        vendor = re.search(r"vendor_id\s*: (.*)", guest.sh("cat /proc/cpuinfo"))
        cpu = advice.MAKERS.get(vendor and vendor[1], "other")
        machine = advice.Machine(best_driver(guest), drivers(guest, GCM)[0].driver, cpu)
        reason = advice.why_not("auto", machine)
        assert why(west) == (reason and reason.id) and report(west)["prefer"] == "auto"
        with preferred(guest, f"cwciv({generic_driver(guest)})", 10_000):
            again()
            assert why(west) == "no-aes-driver"

        configure(west, "prefer = no")
        again("esp_proposals = aes128cwc16, aes128gcm16\n hw_offload = auto")
        assert (why(west), why(east)) == ("no-vendor-id", "peer")

        again()
        configure(west, "prefer = on")
        assert why(west, "setting-ignored") == "prefer-off"

        west.prefer()
        east.prefer()
        east.sh("swanctl --reload-settings")
        west.sh("rm /usr/lib/ipsec/plugins/*cwc.so; charon-service restart")
        again()
        assert why(west, "gcm-fallback") == "no-plugin"
        wait_until(lambda: not guest.run("rmmod cwc", check=False).returncode, "cwc to unload")
        guest.run("mv $(modinfo -n cwc) /tmp")
        assert why(east, "gcm-fallback") == "no-modules"


@pytest.mark.kernels("uml")
def test_a_replaced_sa_does_not_count(net):
    with gateways(net) as (west, east):
        for peer, setting in (west, "yes"), (east, "no"):
            peer.prefer(setting)
            peer.put("/etc/strongswan.d/delay.conf", "charon { delete_rekeyed_delay = 600\n}")
            peer.start(site(peer.name, GCM_ONLY))
        west.initiate()
        configure(east, "prefer = yes")
        for _ in range(2):
            west.rekey(east)
        for peer in west, east:
            found = report(peer, command=f"{REQUIRE.strip()} --json")
            old = [each for each in found["tunnels"] if not each["cwc"]]
            assert {(each["direction"], each["why_gcm"]["id"]) for each in old} == {
                ("in", "replaced")
            }
        assert "gcm-in-use" not in west.sh(CHECK)


@pytest.mark.kernels("uml")
def test_the_peer_is_not_blamed_for_a_cause_on_this_host(net):
    with gateways(net) as (west, east):
        start(west, east)
        # Only the last proposal matches, and it is the first to be left without a twin.
        for count, reason in (134, None), (135, "many-proposals"):
            west.reload(site("west", f"esp_proposals = {','.join(many_proposals(count)[::-1])}"))
            east.reload(site("east", f"esp_proposals = {many_proposals(1)[0]}"))
            west.initiate()
            west.rekey(east)
            wait_until(lambda: len(west.states()) == 2, "the old SAs to go")
            assert why(west) == reason

        east.prefer("no")
        east.sh("swanctl --reload-settings")
        west.reload(site("west", GCM_ONLY))
        west.initiate()
        assert why(west) == "peer"
        west.sh("cd /usr/lib/ipsec/plugins; (cat *cwc.so; echo) >new; mv new libstrongswan-cwc.so")
        assert why(west) == "old-plugin"


@pytest.mark.kernels("uml")
@pytest.mark.parametrize(
    "suite", [DEBIAN_13, *(pytest.param(each, marks=pytest.mark.slow) for each in (DEBIAN_11, SID))]
)
def test_the_listing_of_other_releases_of_swanctl(net, suite):
    with gateways(net, DEBIAN_12, suite) as (west, east):
        for peer in west, east:
            peer.start(site(peer.name, connection="proposals = aes128-sha256-ecp256"))
        west.initiate()
        expected = {(1, each.spi): Child("west", "site", "2") for each in east.states()}
        assert children(east.sas()) == expected != {}


@pytest.mark.kernels("uml")
def test_python_3_9_gives_the_same_reports(net):
    root = debian.sysroot(DEBIAN_11, ["python3"])
    files = [*root.glob("usr/*/python3.9"), *root.glob("usr/lib/*/libffi.so.*")]
    with gateways(net) as (west, east):
        west.unpack(strongswan.tar("-C", root, *(file.relative_to(root) for file in files)))
        west.put("/usr/bin/cwc-wireshark", (CHECKOUT / "tools/cwc-wireshark").read_text())
        west.prefer("auto", "nowhere")
        for peer in west, east:
            peer.start(site(peer.name, GCM_ONLY))
        west.initiate()
        for command, expected in {
            "$(command -v cwc-check) tunnels": "2 SAs: 0 with AES-CWC, 2 with AES-GCM",
            "$(command -v cwc-check) --json tunnels --peer 192.0.2.2": '"prefer": "auto"',
            "$(command -v cwc-check) xfrm strongswan": "except-unmatched",
            "/usr/bin/cwc-wireshark": "AES-GCM with 16 octet ICV",
        }.items():
            old, new = (run(west, f"{python} -B {command}") for python in ("python3.9", "python3"))
            assert old == new and old[0] == 0 and expected in old[1]


def test_two_peers_may_choose_one_spi():
    listing = "".join(
        f"{name}: #{n}, ESTABLISHED, IKEv2, 1_i* 2_r\n  site: #{n}, reqid {n}, INSTALLED, TUNNEL\n"
        f"    in  c000000{n},  0 bytes\n    out c0000000,  0 bytes\n"
        for n, name in [(1, "east"), (2, "north")]
    )
    found = children(listing)
    assert [str(found[reqid, 0xC0000000]) for reqid in (1, 2)] == ["east/site", "north/site"]


@pytest.mark.kernels("uml")
def test_ten_thousand_sas(net):
    sas = [Suite(kind).new_sa(net.west, net.east) for kind in ("cwc", "gcm") * 5_000]
    net.west.ip(*(sa.add() for sa in sas))
    found = report(net.west)
    assert column(found, "cwc") == {sa.spi: sa.suite.transform == "cwc" for sa in sas}
    assert None not in column(found, "driver").values()
    first = "10000 SAs: 5000 with AES-CWC, 5000 with AES-GCM, 0 with another cipher or AH.\n"
    assert run(net.west, "cwc-check tunnels | head -n 1") == (0, first)


def test_a_hub_may_name_each_of_its_peers():
    addresses = [f"10.0.{n // 250}.{n % 250}" for n in range(10_000)]
    began = time.process_time()
    is_chosen = among([*map(ip_network, [*addresses[::2], "192.0.2.0/24", "2001:db8::/64"])])
    assert list(filter(is_chosen, addresses)) == addresses[::2]
    assert time.process_time() - began < 3
    others = ["192.0.2.9", "2001:db8::1", "192.0.3.9", "2001:db8:1::1", "::a00:0"]
    assert list(filter(is_chosen, others)) == others[:2]


def test_a_hub_may_except_each_of_its_peers():
    names = [f"branch{n}" for n in range(10_000)]
    setting, began = ", ".join(names[::2]), time.process_time()
    assert [name for name in names if advice.is_excepted(setting, name, "site")] == names[::2]
    assert time.process_time() - began < 1


@pytest.mark.kernels("uml")
def test_bad_usage_and_a_report_that_cannot_be_written(net):
    cases = {
        "tunnels xfrm": (2, "name nothing beside it"),
        "--require-cwc": (2, "go with 'cwc-check tunnels'"),
        "tunnels --peer east": (2, "'east' is not an IP address or a network"),
        "tunnels >/dev/full": (3, "cannot write the report: No space left on device\n"),
        "af_alg >/dev/full": (3, "cannot write the report: No space left on device\n"),
        "tunnels >&-": (3, "cannot write the report: the standard output is closed\n"),
    }
    for arguments, (expected, message) in cases.items():
        status, text = run(net.west, f"cwc-check {arguments}")
        assert status == expected and message in text and "Traceback" not in text
