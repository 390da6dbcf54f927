# SPDX-License-Identifier: GPL-2.0-or-later
"""A pytest plugin that ends a run with a table of which driver executed in which guest.

It counts the driver that the kernel names in each reply, whatever the test asked for, and only
for tests that passed.  The counts travel in the tests' reports, and so leave xdist's workers.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import pytest

from scripts.guest.kernels import EVERY
from selftests.harness.cpus import IMPLS, listed_name
from selftests.kmod import kernel_api


class Ledger:
    """With strict, a run in which some driver executed nowhere fails."""

    def __init__(self, strict: bool) -> None:
        self.strict = strict
        self.requests: Counter[tuple[str, str]] = Counter()  # by kernel and driver

    @pytest.hookimpl(hookwrapper=True)  # type: ignore[misc, unused-ignore]
    def pytest_runtest_call(self, item: pytest.Item) -> Iterator[None]:
        kernel_api.EXECUTED.clear()
        yield
        if counts := [[*key, count] for key, count in kernel_api.EXECUTED.items()]:
            item.user_properties.append(("executed", counts))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call" and report.passed:
            properties: dict[str, Any] = dict(report.user_properties)
            for kernel, driver, count in properties.get("executed", ()):
                self.requests[kernel, listed_name(driver)] += count

    def missing(self) -> list[str]:
        seen = {driver for _, driver in self.requests}
        return [driver for impl in IMPLS for driver in impl.drivers if driver not in seen]

    def table(self) -> list[str]:
        lines, kernels = [], dict.fromkeys([*EVERY, *(kernel for kernel, _ in self.requests)])
        for impl in IMPLS:
            counts = {k: sum(self.requests[k, driver] for driver in impl.drivers) for k in kernels}
            if guests := [kernel for kernel in kernels if counts[kernel]]:
                where = ", ".join(guests) if len(guests) <= 4 else f"{len(guests)} guests"
                lines.append(f"{impl.module:8}{impl.name:13}{sum(counts.values()):8} in {where}")
        return lines

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self.strict &= session.exitstatus != pytest.ExitCode.INTERRUPTED
        if self.strict and self.missing() and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)  # type: ignore[misc, unused-ignore]
    def pytest_terminal_summary(self, terminalreporter: Any) -> Iterator[None]:
        yield  # to come after the list of skipped tests
        if self.requests:
            terminalreporter.section("requests that each driver executed")
            for line in self.table():
                terminalreporter.line(line)
        if self.strict and self.missing():
            terminalreporter.line(f"FAILED: executed nowhere: {' '.join(self.missing())}", red=True)
