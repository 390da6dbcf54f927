# SPDX-License-Identifier: GPL-2.0-or-later
"""cwc-wireshark, with real tshark on a guest's packets, and on listings as people save them."""

import re
import subprocess
import sys

import pytest
from scapy.layers.inet import UDP
from scapy.layers.ipsec import ESP
from scapy.layers.l2 import Ether
from scapy.utils import wrpcap

from scripts.guest.cache import CHECKOUT, run
from scripts.hosts.xfrm import Suite, connect
from selftests.harness.manual import commands

pytest_plugins = ["selftests.ipsec.fixtures"]

TOOL = CHECKOUT / "tools/cwc-wireshark"
SAVE, READ = commands("docs/ipsec.md")["Reading a capture"]
SUITES = [
    Suite("cwc", 4, "tunnel", 16, 16),
    Suite("cwc", 4, "transport", 24, 12, esn=True),
    Suite("cwc", 6, "tunnel", 32, 8),
    Suite("cwc", 6, "transport", 16, 12),
    Suite("cwc", 4, "tunnel", 32, 16, udp=True),
    Suite("cwc", 6, "tunnel", 24, 8, udp=True),
]
KEY = bytes(range(0xA0, 0xB3)).hex()
LISTING = f"""\
src 192.0.2.1 dst 192.0.2.2
\tproto esp spi 0x00000100 reqid 0 mode tunnel
\taead cwcesp(cwc(aes)) 0x{KEY} 128
\tsel src 0.0.0.0/0 dst 0.0.0.0/0
"""
ROW = (
    f'"IPv4","192.0.2.1","192.0.2.2","0x00000100","AES-CTR [RFC3686]","0x{KEY[:32]}80{KEY[32:]}",'
    '"ANY 128 bit authentication [no checking]",""\n'
)
GCM = LISTING.replace("cwcesp(cwc(aes)) 0x", "rfc4106(gcm(aes)) 0x00").replace("0x00000100", "0x9")


def convert(listing, file="-"):
    done = subprocess.run([sys.executable, TOOL, file], input=listing.encode(), capture_output=True)
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def test_tshark_decrypts_a_capture(net, tmp_path):
    net.guest.put("/usr/bin/cwc-wireshark", TOOL.read_bytes())
    table, frames = "", []
    for host in net.west, net.east:
        host.accept_esp_in_udp()
    for suite in SUITES:
        connect(net, suite)
        with net.east.capture() as captured:
            net.west.ping_once(suite.inner(net.west), suite.inner(net.east), size=1001)
        # A tunnel's end sees each packet again, once it is decrypted.
        frames += [each for each in map(Ether, captured) if ESP in each or UDP in each]
        table += net.west.sh(f"cd /tmp\n{SAVE}cat keys/esp_sa")
    assert net.guest.sh("stat -c %a /tmp/keys/esp_sa; rm -r /tmp/keys") == "600\n"

    def pings():
        shown = run("env", f"HOME={tmp_path}", "sh", "-ec", READ, cwd=tmp_path)
        return len(re.findall(r"Echo \(ping\) (request|reply)(?!.*incorrect)", shown))

    wrpcap(str(tmp_path / "capture.pcap"), frames, linktype=1)
    (tmp_path / "keys").mkdir()
    assert pings() == 0
    (tmp_path / "keys/esp_sa").write_text(table)
    assert pings() == len(frames) == 2 * len(SUITES)


def test_every_form_of_the_listing_gives_one_table(net):
    connect(net, Suite(version=6, esn=True))
    net.west.ip(*(Suite(other).new_sa(net.west, net.east).add() for other in ("gcm", "ah", "cwc")))
    forms = "", "-s", "-d", "-o", "-s -d -o", "-c=always"
    (table,) = {convert(net.west.sh(f"ip {form} xfrm state"))[:2] for form in forms}
    assert table[0] == 0 and table[1].count("\n") == 3

    status, rows, message = convert(net.west.sh("ip xfrm state list nokeys"))
    assert (status, rows) == (1, "") and "without 'nokeys'" in message

    net.guest.put("/usr/bin/cwc-wireshark", TOOL.read_bytes())
    refusal = net.west.sh("! su nobody -c cwc-wireshark 2>&1")
    assert "run this as root" in refusal


@pytest.mark.parametrize(
    "listing",
    [
        LISTING,
        LISTING.replace("\n", "\r\n"),
        LISTING.expandtabs(),
        LISTING.upper(),
        f"\ufeffroot@west:~# ip xfrm state\n{LISTING}root@west:~# ",
        GCM + LISTING + GCM + LISTING,
    ],
    ids=["plain", "crlf", "spaces", "capitals", "prompt", "others"],
)
def test_a_saved_listing(listing, tmp_path):
    (tmp_path / "saved").write_bytes(listing.encode())
    status, rows, message = convert("", tmp_path / "saved")
    assert (status, rows) == (0, ROW)
    assert "secret keys" in message and "does not check the tag" in message


@pytest.mark.parametrize(
    ("listing", "cause"),
    [
        ("", "no AES-CWC SA"),
        (GCM, "no AES-CWC SA"),
        (LISTING.replace(KEY, f"{KEY[:20]}\n{KEY[20:]}"), "wrapped"),
        (LISTING.replace(KEY, "00" * 19), "lockdown"),
        (LISTING.replace("192.0.2.1", 'west","'), "without '-r'"),
        (LISTING.partition("\n")[2], "whole output"),
        (LISTING + LISTING.partition("\n")[2], "whole output"),
        (GCM + LISTING.partition("\n")[2], "whole output"),
    ],
    ids=["empty", "gcm", "wrapped", "lockdown", "named", "first", "second", "after-gcm"],
)
def test_what_cannot_be_used_gives_the_cause_and_no_row(listing, cause):
    status, rows, message = convert(listing)
    assert (status, rows) == (1, "") and cause in message and KEY[:20] not in message


def test_a_missing_file(tmp_path):
    message = f"cwc-wireshark: {tmp_path}/a: No such file or directory\n"
    assert convert("", tmp_path / "a") == (1, "", message)
