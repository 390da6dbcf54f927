# SPDX-License-Identifier: GPL-2.0-or-later
"""Each cell of the README's table of kernels is run by the target that it names."""

import functools
import re
import sys

import pytest

from scripts.guest import kernels, stock
from scripts.guest.cache import CHECKOUT, run
from selftests.harness import cpus, quick
from tools.cwc_check.versions import VERSION

README = (CHECKOUT / "README.md").read_text()
MACHINES = {"x86-64": "amd64", "arm64": "arm64", "32-bit x86": "i386"}
# Between them, they load all five modules and carry ESP.
SHORT_PASS = {
    *(f"test_registers_the_drivers_that_the_cpu_can_run_and_no_other-{m}" for m in cpus.MODULES),
    "test_esp_both_ways_against_the_reference",
}


@functools.cache
def collected(*arguments):
    output = run(sys.executable, "-mpytest", "--collect-only", "-q", *arguments, cwd=CHECKOUT)
    return set(re.findall(r"^selftests/(\S+::.*)", output, re.M))


def has_short_pass(kernel, *arguments):
    tests = collected("selftests/modules/test_short_pass.py", *arguments)
    pattern = re.compile(rf".*::(\w+)\[{re.escape(kernel)}(-[a-z]\w+)?\]")
    return {m.expand(r"\1\2") for test in tests if (m := pattern.fullmatch(test))} >= SHORT_PASS


def unfounded(readme):
    """Returns the guests that the table names, and what it claims that no target bears out."""
    header, _, *rows = re.search(r"^\| Linux \|.*?\n\n", readme, re.M | re.S)[0].strip().split("\n")
    machines = [MACHINES[cell.strip()] for cell in header.split("|")[2:-1]]
    guests, wrong = set(), []
    for version, *cells in (map(str.strip, row.split("|")[1:-1]) for row in rows):
        claims = ((m, c) for m, cell in zip(machines, cells, strict=True) for c in cell.split("; "))
        for machine, claim in filter(lambda each: each[1], claims):
            match = re.fullmatch(r"`(\S+)`(?: \(.*\))?: (CI|soak)", claim)
            guests.add(name := match and match[1])
            if (
                name not in kernels.EVERY
                or kernels.machine(name) != machine
                or ".".join(map(str, kernels.version(name))) != version
                or not has_short_pass(name, "--kernel=all")
                or has_short_pass(name, "-m", "not slow") != (match[2] == "CI")
            ):
                wrong.append(claim)
    return guests, wrong


def test_every_cell_is_run_and_every_guest_has_a_cell():
    guests, wrong = unfounded(README)
    assert not wrong
    assert guests == {*stock.RELEASES, "rt", "clang"}


@pytest.mark.parametrize("claim", ["run", "`rt`: CI", "`arm64-6.1`: CI", "`6.6`: soak"])
def test_a_false_claim_is_found(claim):
    assert unfounded(README.replace("`6.12`: CI", claim))[1] == [claim]


def test_ci_boots_every_kernel_that_needs_no_build():
    assert all(has_short_pass(name, "-m", "not slow") for name in stock.RELEASES)


def test_the_two_parts_make_the_whole_and_make_test_has_one_kernel():
    parts = [], ["--part=quick"], ["--part=matrix"]
    whole, first, rest = (collected("selftests", *part) for part in parts)
    assert first | rest == whole and not first & rest
    for file, names in quick.TESTS.items():
        for name in names or [""]:
            assert any(test.startswith(f"{file}::{name}") for test in first)


def test_the_changelog_begins_with_this_version_and_its_upgrade_steps():
    headings = re.findall(r"^##+ (.*)", (CHECKOUT / "CHANGELOG.md").read_text(), re.M)
    assert headings[:2] == [VERSION, "Upgrading"]
