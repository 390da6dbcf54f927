# SPDX-License-Identifier: GPL-2.0-or-later
"""The benchmark runs, and checks its contenders' results.  No test looks at a speed."""

import dataclasses
import re

import pytest

from scripts.bench import cpu, engines, report, suites, summary, tables, tunnel
from scripts.bench.tunnel.network import CIPHERS
from scripts.guest import Guest
from scripts.hosts.drivers import carriers

TABLES = {table.name: table for table in suites.all_tables()}
PACKET = tables.Row(1420)


@pytest.mark.parametrize("name", [name for name in TABLES if TABLES[name].place == "user"])
def test_every_table_of_user_space(name):
    table = TABLES[name]
    result = tables.measure(table, table.rows[1], engines.user(), rounds=3)
    absent = {contender.label for contender in table.contenders} - set(result.ticks)
    assert all(re.search("vaes|vpclmul|avx512|512 bits", label) for label in absent)
    assert result.ratios
    assert all(label in report.text(table, [result]) for label in result.ticks)


def test_a_wrong_result_stops_it():
    table = TABLES["cwc-impls"]
    openssl = next(each for each in table.contenders if each.label == "openssl")
    wrong = dataclasses.replace(openssl, oracle=suites.aead.cwc)
    with pytest.raises(tables.WrongResult, match="openssl differs"):
        tables.measure(dataclasses.replace(table, contenders=[wrong]), PACKET, engines.user(), 3)


@pytest.mark.kernels("uml", soak=True)
def test_in_a_kernel(fresh_guest):
    if fresh_guest.machine != "amd64" or fresh_guest.kernel in ("5.10", "6.1", "clang", "rt"):
        pytest.skip("the benchmark's peers are the x86-64 drivers of 6.12 and later")
    engine = engines.in_guest(fresh_guest)
    result = tables.measure(TABLES["cwc-kernel"], PACKET, engine, rounds=3)
    assert {"cwc / gcm", "cwc aesni / gcm aesni"} <= set(result.ratios)
    for row in TABLES["cwc-esp"].rows:
        assert "cwc / gcm" in tables.measure(TABLES["cwc-esp"], row, engine, rounds=3).ratios


@pytest.mark.slow
def test_in_linux_7_3():
    with Guest("uml-7.3") as guest:
        result = tables.measure(TABLES["cwc-kernel-7.3"], PACKET, engines.in_guest(guest), rounds=3)
        assert guest.sh("uname -r").startswith("7.3")
    assert {"cwc / gcm", "cwc aesni / gcm aesni"} <= set(result.ratios)


@pytest.mark.thorough
@pytest.mark.kernels("uml")
def test_each_tunnel_is_what_its_label_says(kernel):
    table = TABLES["tunnel"]
    with Guest(kernel) as guest:
        engine = tunnel.in_guest(guest)
        for row in table.rows:
            assert len(tables.measure(table, row, engine, rounds=3).ticks) == 2 * len(CIPHERS)

        def packets(label, side):
            listing = guest.sh(f"ip -s -n cwc-bench-{label}-IPv6-{side} xfrm state list")
            return max(map(int, re.findall(r"(\d+)\(packets\)\s+add", listing)))

        # With GSO, the sender's SA counts a burst once.
        for cipher in "null", "gcm", "chacha", "cwc":
            assert packets(cipher, "west") == packets(cipher, "east") > 10_000
            assert packets(f"{cipher}+offload", "west") < packets(f"{cipher}+offload", "east") * 0.8
        used = *carriers(guest), *carriers(guest, "seqiv(rfc4106(gcm(aes)))")
        assert len(used) == 2 and (used == tunnel.YMM_DRIVERS or not cpu.PREFERS_YMM)
        assert "chacha_x86_64" in guest.sh("grep ^libchacha /proc/modules")
        assert "libchacha20poly1305" in guest.sh("grep ^poly1305_x86_64 /proc/modules")

        guest.run("ip -n cwc-bench-cwc-IPv4-east xfrm state flush")
        guest.run("ip netns delete cwc-bench-gcm-IPv4-east")
        assert engine("udp 64 1 3 cwc-bench-cwc-IPv4/0 cwc-bench-gcm-IPv4/0") == "wrong\nabsent\n"


@pytest.mark.parametrize(
    ("figure", "words"),
    [(1.3, "is faster (1.30"), (1.02, "is level (1.02"), (0.8, "is slower (0.80")],
)
def test_the_summary_is_one_screen(figure, words):
    def results(table):
        ratios = {" / ".join(pair): [0.5, figure, 20.0] for pair in table.ratios}
        return [tables.Result(row, {}, ratios) for row in table.rows]

    text = summary.text({name: results(table) for name, table in TABLES.items()})
    assert len(text.splitlines()) <= 20 and max(map(len, text.splitlines())) <= 100
    assert f"the tunnel {words}" in text and f"the cipher {words}" in text and " -" not in text
    assert summary.text({}).count("was not measured") == 2


@pytest.mark.parametrize(
    ("pairs", "title"),
    [
        (["cwc aesni-avx2 / ipsec-mb", "cwc vaes-avx2 / linux-7.3 vaes-avx2"], "over Linux 7.3"),
        (["cwc aesni-avx2 / ipsec-mb"], "over libipsec-mb"),
        ([], "Not measured"),
    ],
)
def test_the_plot_names_the_peer_that_this_cpu_has(tmp_path, pairs, title):
    result = tables.Result(PACKET, {}, {pair: [0.9, 1.0, 1.1] for pair in pairs})
    report.plot(tmp_path / "plot.svg", "a CPU", {"cwc-impls": [result]})
    assert title in (tmp_path / "plot.svg").read_text().partition('id="axes_2"')[2]
