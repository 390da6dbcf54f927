# SPDX-License-Identifier: GPL-2.0-or-later
"""A pytest plugin for make soak, which lets a run go on where an earlier one stopped.

Each test that passes is noted in pytest's cache, with a digest of the sources.  While that holds,
the test's report is repeated in place of running it.  So the counts, the exit status and the table
of executed.py always cover the whole soak.
"""

import hashlib
import re
import time
from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any

import pytest
from _pytest.runner import runtestprotocol

from scripts.guest.cache import SetupError, run

#: This guest looks for leaks as it shuts down, and only then have its tests passed.
CHECKS_LAST = "debug"
#: The seconds after which it is shut down for that.
BATCH = 600
OUTCOMES = "passed", "failed", "skipped"


def digest(*things: object) -> str:
    return hashlib.sha256(repr(things).encode()).hexdigest()


def differences(old: Mapping[Path, object], new: Mapping[Path, object]) -> str:
    """The first few of the files that differ, for a message."""
    names = sorted({str(file) for file, _ in old.items() ^ new.items()})
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if names[3:] else "")


def part_of(item: pytest.Item) -> str:
    return str(item.callspec.params.get("kernel", "host")) if hasattr(item, "callspec") else "host"


class Sources:
    """The files that git does not ignore, as they were when the run began."""

    def __init__(self, root: Path) -> None:
        names = run(*"git ls-files -z --cached --others --exclude-standard".split(), cwd=root)
        self.files = sorted({root / name for name in names.split("\0")})
        self.stamps = self._stamps()
        contents = {file: file.read_bytes() for file in self.stamps}
        imported = set(re.findall(rb"\.(test_\w+) import ", b"".join(contents.values())))
        self.own: dict[Path, str] = {}
        self.shared: dict[Path, str] = {}
        for file, content in contents.items():
            is_own = file.match("test_*.py") and file.stem.encode() not in imported
            (self.own if is_own else self.shared)[file] = digest(file.stat().st_mode, content)
        self.common = digest(self.shared)

    def _stamps(self) -> dict[Path, int]:
        return {file: file.stat().st_mtime_ns for file in self.files if file.is_file()}

    def changed(self) -> str:
        return differences(self.stamps, self._stamps())

    def of(self, item: pytest.Item) -> str:
        """A file of tests that no other imports counts only for its own tests."""
        return digest(self.common, self.own.get(item.path))


class Runner:
    """Runs the tests that have not passed yet.  Each of xdist's workers has one."""

    def __init__(self, cache: pytest.Cache, sources: Sources) -> None:
        self.cache, self.sources = cache, sources
        self.unsaved: dict[str, dict[str, Any]] = {}
        self.saved_at = time.monotonic()

    @staticmethod
    def key(item: pytest.Item) -> str:
        return f"soak/{digest(item.nodeid)}"

    def earlier(self, item: pytest.Item) -> pytest.TestReport | None:
        """The cache takes a note that was cut short for none."""
        note = self.cache.get(self.key(item), {})
        if note.get("sources") != self.sources.of(item):
            return None
        return pytest.TestReport(
            item.nodeid, item.location, {}, "passed", None, "call", earlier=True, **note["report"]
        )

    def can_share_fixtures(self, item: pytest.Item, following: pytest.Item | None) -> bool:
        if not following or self.earlier(following):
            return False
        goes_on = part_of(following) == CHECKS_LAST and time.monotonic() < self.saved_at + BATCH
        return part_of(item) != CHECKS_LAST or goes_on

    def run(self, item: pytest.Item, following: pytest.Item | None) -> None:
        item.user_properties.append(("part", part_of(item)))
        shares = self.can_share_fixtures(item, following)
        reports = runtestprotocol(item, nextitem=following if shares else None)
        if all(report.passed for report in reports):
            duration = sum(report.duration for report in reports)
            report = {"duration": duration, "user_properties": item.user_properties}
            self.unsaved[self.key(item)] = {"sources": self.sources.of(item), "report": report}
        if shares and part_of(item) == CHECKS_LAST:
            return
        if reports[-1].passed and not self.sources.changed():
            self.cache.set("sources", {str(f): value for f, value in self.sources.shared.items()})
            for key, note in self.unsaved.items():
                self.cache.set(key, note)
        self.unsaved, self.saved_at = {}, time.monotonic()

    @pytest.hookimpl(tryfirst=True)  # type: ignore[misc, unused-ignore]
    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> bool:
        item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        if report := self.earlier(item):
            item.ihook.pytest_runtest_logreport(report=report)
        else:
            self.run(item, nextitem)
        item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
        return True


class Summary:
    """Shows each failure as it happens, and ends the run with each part's counts."""

    def __init__(self, config: pytest.Config, sources: Sources) -> None:
        assert config.cache
        self.config, self.cache, self.sources = config, config.cache, sources
        self.outcomes: defaultdict[str, dict[str, str]] = defaultdict(dict)  # by part and test
        self.seconds: defaultdict[str, float] = defaultdict(float)
        self.earlier = 0

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self.session = session

    def pytest_report_header(self) -> list[str]:
        """Compares the sources with those of the last run that finished a test."""
        now = self.sources.shared
        last = {Path(name): value for name, value in self.cache.get("sources", {}).items()}
        files = differences(last or now, now)
        return [f"The last run's passes do not count, after a change to {files}."] if files else []

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        # xdist reports for a worker that has crashed, and knows no part.
        part = str(dict(report.user_properties).get("part", "unknown"))
        self.seconds[part] += report.duration
        if report.when == "call" or not report.passed:
            self.outcomes[part][report.nodeid] = report.outcome
        if report.failed:
            terminal = self.config.pluginmanager.get_plugin("terminalreporter")
            terminal.write(f"\nFAILED {report.nodeid}\n{report.longreprtext}\n", flush=True)
        if hasattr(report, "earlier"):
            self.earlier += 1
        elif report.when == "teardown" and (files := self.sources.changed()):
            pytest.exit(f"stopped by a change to {files}. If that is a log, name it *.log")

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)  # type: ignore[misc, unused-ignore]
    def pytest_terminal_summary(self, terminalreporter: Any) -> Any:
        yield
        rows = {part: Counter(tests.values()) for part, tests in self.outcomes.items()}
        rows["total"] = sum(rows.values(), Counter())
        seconds = self.seconds | {"total": sum(self.seconds.values())}
        terminalreporter.section("the soak's parts")
        terminalreporter.line(f"{'':12}" + "".join(f"{name:>9}" for name in (*OUTCOMES, "time")))
        for part, counts in rows.items():
            cells = *(counts[name] for name in OUTCOMES), timedelta(seconds=round(seconds[part]))
            terminalreporter.line(f"{part:12}" + "".join(f" {cell!s:>8}" for cell in cells))
        if self.earlier:
            afresh = "Delete build/soak/ to run them again."
            terminalreporter.line(f"{self.earlier} of these tests passed in earlier runs. {afresh}")
        if self.session.exitstatus and not self.sources.changed():
            terminalreporter.line("The soak is not complete. The same command goes on with it.")


@pytest.hookimpl(trylast=True)  # type: ignore[misc, unused-ignore]
def pytest_configure(config: pytest.Config) -> None:
    assert config.cache
    try:
        sources = Sources(config.rootpath)
    except SetupError as error:
        raise pytest.UsageError(f"make soak needs a git checkout: {error}") from None
    config.pluginmanager.register(Runner(config.cache, sources))
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Summary(config, sources))
