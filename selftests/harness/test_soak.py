# SPDX-License-Identifier: GPL-2.0-or-later
"""make soak's own command, on a project whose tests boot nothing and do as they are told."""

import os
import re
import shutil
import subprocess
from collections import Counter

import pytest

from scripts.guest.cache import CHECKOUT, run
from selftests.harness import cpus

TESTS = """
import os, signal, time, pytest
from selftests.harness import cpus
from selftests.kmod import kernel_api

@pytest.fixture(scope="session")
def guest(kernel):
    yield
    assert os.environ.get("LEAKS") != kernel

@pytest.fixture(autouse=True)
def obey(request):
    name = request.node.name.removeprefix("test_")
    with open("build/ran", "a") as file:
        print(name, file=file)
    order = dict(each.split("=") for each in os.environ["ORDERS"].split()).get(name)
    if order == "skip":
        pytest.skip("as told")
    if order == "edit":
        with open("README.md", "w") as file:
            file.write("edited")
    if order and order.startswith("SIG"):
        os.killpg(0, getattr(signal, order))
        time.sleep(60)
    assert order != "fail"

@pytest.mark.kernels("debug", "6.1")
@pytest.mark.parametrize("n", range(3))
def test_guest(guest, kernel, n):
    for driver in [name for impl in cpus.IMPLS for name in impl.drivers][n::3]:
        kernel_api.EXECUTED[kernel, driver] += 1

@pytest.mark.slow
def test_host(): ...
"""
LAGGING_CONTROLLER = """
import os, pathlib, time

def pytest_runtest_logstart():
    if "=edit" in os.environ["ORDERS"] and "PYTEST_XDIST_WORKER" not in os.environ:
        deadline = time.monotonic() + 60
        while pathlib.Path("README.md").read_text() != "edited":
            assert time.monotonic() < deadline
            time.sleep(0.01)
"""
DEBUG, STOCK = ({f"guest[{kernel}-{n}]" for n in range(3)} for kernel in ("debug", "6.1"))


class Project:
    def __init__(self, root):
        self.root = root
        for folder in "selftests", "build":
            (root / folder).mkdir()
        for name in "pyproject.toml", ".gitignore", "README.md", "selftests/conftest.py":
            shutil.copy(CHECKOUT / name, root / name)
        (root / "selftests/test_it.py").write_text(TESTS)
        # xdist's controller can lag behind its workers.  Here it reads no report before an edit.
        (root / "conftest.py").write_text(LAGGING_CONTROLLER)
        run("git", "init", cwd=root)

    def soak(self, *arguments, orders="", **variables):
        """Returns the exit status, and notes what ran and each row's counts."""
        command = run("make", "-sn", "soak", *arguments, cwd=CHECKOUT).splitlines()[-1]
        (self.root / "build/ran").write_text("")
        done = subprocess.run(
            # A script's background job, as this may be, ignores SIGINT.
            ["env", "--default-signal=INT", "sh", "-c", f"exec {command}"],
            cwd=self.root,
            env={"PATH": os.defpath, "PYTHONPATH": str(CHECKOUT), "ORDERS": orders, **variables},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        print(done.stdout)
        self.output, self.ran = done.stdout, set((self.root / "build/ran").read_text().split())
        rows = re.findall(r"^(\S+) +(\d+) +(\d+) +(\d+) +\d+:\d\d:\d\d$", done.stdout, re.M)
        self.rows = {part: tuple(map(int, counts)) for part, *counts in rows}
        return done.returncode


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_only_what_has_not_passed_runs_again_and_the_counts_cover_all(project):
    assert project.soak(orders="guest[6.1-1]=fail host=skip") == 1
    assert project.ran == DEBUG | STOCK | {"host"}
    rows = {"debug": (3, 0, 0), "6.1": (2, 1, 0), "host": (0, 0, 1), "total": (5, 1, 1)}
    assert project.rows == rows and "not complete" in project.output

    assert project.soak() == 0
    assert project.ran == {"guest[6.1-1]", "host"}
    assert project.rows == rows | {"6.1": (3, 0, 0), "host": (1, 0, 0), "total": (7, 0, 0)}
    assert "5 of these tests passed in earlier runs" in project.output
    assert "not complete" not in project.output
    requests = Counter(re.findall(r"(\d+) in debug, 6\.1$", project.output, re.M))
    assert requests == Counter(str(2 * len(impl.drivers)) for impl in cpus.IMPLS)


@pytest.mark.skipif(os.getuid() != 0, reason="only root can give a checkout to another user")
def test_it_runs_under_sudo_in_the_users_own_checkout(project):
    run("chown", "-R", "1000", project.root)
    assert project.soak("KERNEL=6.1", SUDO_UID="1000") == 0
    assert project.ran == STOCK


def test_it_says_that_it_needs_a_git_checkout(project):
    shutil.rmtree(project.root / ".git")
    assert project.soak() == pytest.ExitCode.USAGE_ERROR
    assert "ERROR: make soak needs a git checkout" in project.output


def test_a_driver_that_ran_in_none_of_the_runs_fails_only_the_whole_soak(project):
    orders = "guest[6.1-0]=skip guest[debug-0]=skip"
    assert project.soak("KERNEL=6.1", orders=orders) == 0
    assert project.rows == {"6.1": (2, 0, 1), "total": (2, 0, 1)}
    assert project.soak(orders=orders) == 1
    assert project.ran == DEBUG | {"guest[6.1-0]", "host"}
    assert f"executed nowhere: {cpus.IMPLS[0].drivers[0]} " in project.output
    assert "not complete" in project.output


@pytest.mark.parametrize("signal", ["SIGKILL", pytest.param("SIGINT", marks=pytest.mark.slow)])
def test_it_goes_on_after_a_signal(project, signal):
    assert project.soak("KERNEL=6.1", orders=f"guest[6.1-2]={signal}") != 0
    # A loss of power can leave a note half written.
    note, _ = (project.root / "build/soak/v/soak").iterdir()
    note.write_bytes(note.read_bytes()[:50])
    assert project.soak("KERNEL=6.1") == 0
    assert "guest[6.1-2]" in project.ran and len(project.ran) == 2


def test_a_leak_is_not_forgotten(project):
    assert project.soak(LEAKS="debug") == 1
    assert project.rows["debug"] == (2, 1, 0)
    assert project.soak() == 0
    assert project.ran == DEBUG


def test_a_run_that_was_stopped_at_once_costs_no_pass(project):
    assert project.soak("KERNEL=6.1") == 0
    readme = project.root / "README.md"
    before = readme.read_text()
    readme.write_text("")
    assert project.soak("KERNEL=6.1", orders="guest[6.1-0]=edit") == 2
    readme.write_text(before)
    assert project.soak("KERNEL=6.1") == 0
    assert not project.ran and "do not count" not in project.output


def test_what_makes_a_result_stale(project):
    assert project.soak("KERNEL=6.1", orders="guest[6.1-2]=edit") == 2
    assert f"stopped by a change to {project.root}/README.md." in project.output
    assert "goes on" not in project.output and "do not count" not in project.output
    assert project.soak("KERNEL=6.1") == 0
    assert project.ran == STOCK
    assert f"do not count, after a change to {project.root}/README.md." in project.output
    for files, stale in [
        ({"soak.log": "", "nohup.out": "", "selftests/test_other.py": "X = 1"}, set()),
        ({"selftests/test_it.py": f"{TESTS}# Edited."}, STOCK),
        ({"selftests/test_third.py": "# from selftests.test_other import X"}, STOCK),
    ]:
        for name, text in files.items():
            (project.root / name).write_text(text)
        assert project.soak("KERNEL=6.1") == 0
        assert project.ran == stale
        assert ("do not count" in project.output) == ("selftests/test_third.py" in files)
