# SPDX-License-Identifier: GPL-2.0-or-later
"""The benchmark runs, and checks its contenders' results.  No test looks at a speed."""

import dataclasses
import re

import pytest

from tools.bench import engines, report, suites, tables

TABLES = {table.name: table for table in suites.all_tables()}
PACKET = tables.Row(1420)


@pytest.mark.parametrize("name", [name for name in TABLES if TABLES[name].place == "user"])
def test_every_table_of_user_space(name):
    table = TABLES[name]
    result = tables.measure(table, table.rows[1], engines.user(), rounds=3)
    absent = {contender.label for contender in table.contenders} - set(result.ticks)
    assert all(re.search("vaes|vpclmul|avx512", label) for label in absent)
    assert result.ratios
    assert all(label in report.text(table, [result]) for label in result.ticks)


def test_a_wrong_result_stops_it():
    table = TABLES["cwc-cores"]
    openssl = next(each for each in table.contenders if each.label == "openssl")
    wrong = dataclasses.replace(openssl, oracle=suites.aead.cwc)
    with pytest.raises(tables.WrongResult, match="openssl differs"):
        tables.measure(dataclasses.replace(table, contenders=[wrong]), PACKET, engines.user(), 3)


@pytest.mark.kernels("uml", soak=True)
def test_in_a_kernel(fresh_guest):
    result = tables.measure(TABLES["cwc-kernel"], PACKET, engines.in_guest(fresh_guest), rounds=3)
    assert {"cwc / gcm", "cwc aesni / gcm aesni"} <= set(result.ratios)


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
    report.plot(tmp_path / "plot.svg", "a CPU", {"cwc-cores": [result]})
    assert title in (tmp_path / "plot.svg").read_text().partition('id="axes_2"')[2]
