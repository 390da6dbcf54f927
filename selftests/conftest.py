# SPDX-License-Identifier: GPL-2.0-or-later
"""Decides on which kernels each test runs, and gives it a guest.

A test suits the kernels that its "kernels" mark names, or without one all that are not in Bochs.
--kernel runs every test that suits the kernels asked for, and with "all" the host's tests too.
Without it a test runs once: on uml, where code runs natively, or if that does not suit it, on the
first kernel of its mark.  The marks in pyproject.toml make the exceptions.  That is what CI runs,
and --part divides it between make test and make test-matrix.

--kernel also takes the path of a kernel's source.  That kernel is built, and gets the short pass.
"""

import os
from contextlib import contextmanager

import pytest

from scripts.guest import Guest, GuestError, SetupError, progress
from scripts.guest.kernels import EVERY, IN_BOCHS, are_guests, is_tree, named
from selftests.harness import cpus, quick
from selftests.harness.executed import Ledger
from selftests.harness.groups import IN_CI, USUAL
from selftests.modules.faults import leaks

# Its plugins are also imported as helpers, before pytest would rewrite their assertions.
pytest.register_assert_rewrite("selftests.libcwc")

NATIVE = "uml"
SHORT_PASS = "modules/test_short_pass.py"
NEEDS_BOCHS = cpus.needs_bochs(cpus.host_flags())


def pytest_addoption(parser):
    parser.addoption(
        "--kernel",
        action="append",
        help="run these guests' whole suites, or all; or the short pass on the kernel whose source"
        " has this path; default: uml's suite, and the short pass on the others",
    )
    parser.addoption("--part", choices=["quick", "matrix"], help="run one part of the default")


@contextmanager
def errors_in_brief():
    """Ends the run with the error's message, and no traceback."""
    try:
        yield
    except (GuestError, SetupError) as error:
        raise pytest.UsageError(str(error)) from None


def is_full_run(config):
    """Whether nothing narrows the run, other than leaving out the slow tests."""
    narrowing = "keyword deselect ignore ignore_glob lf stepwise collectonly setuponly".split()
    paths = [(config.invocation_params.dir / argument).resolve() for argument in config.args]
    return (
        "all" in (config.getoption("kernel") or ["all"])
        and config.getoption("part") != "quick"
        and config.getoption("markexpr") in ("", "not slow")
        and not any(config.getoption(name, None) for name in narrowing)
        and any((config.rootpath / "selftests").is_relative_to(path) for path in paths)
    )


def trees(config):
    return [name for name in config.getoption("kernel") or () if is_tree(name)]


def pytest_configure(config):
    if asked := config.getoption("kernel"):
        # The soak would take the passes that it had noted for those of another or a changed tree.
        is_soak = config.pluginmanager.has_plugin("selftests.harness.soak")
        if is_soak and not all(text == "all" or are_guests(text) for text in asked):
            raise pytest.UsageError(
                f"make soak takes only these guests: {' '.join(EVERY)}."
                " For a kernel's source, run make test KERNEL=/path/to/source"
            )
        with errors_in_brief():
            names = (name for text in asked for name in ([text] if text == "all" else named(text)))
            config.option.kernel = list(dict.fromkeys(names))
    if trees(config):
        config.option.dist = "no"  # Each of xdist's workers would bring the build up to date again.
    is_worker = hasattr(config, "workerinput")
    config.pluginmanager.register(Ledger(strict=is_full_run(config) and not is_worker))
    # This is the real standard error, which pytest replaces while a test runs.
    progress.show_on(open(os.dup(2), "w"))


def pytest_sessionstart(session):
    """A tree that does not build or boot gives one message, rather than one for each test."""
    if not session.config.getoption("collectonly"):
        with errors_in_brief():
            for tree in trees(session.config):
                Guest(tree).close()


def relative(path, config):
    return os.path.relpath(path, config.rootpath / "selftests")


def pytest_ignore_collect(collection_path, config):
    """make test imports no other test, so it does without the packages that those need."""
    if trees(config) == config.getoption("kernel"):
        files = [SHORT_PASS]
    elif config.getoption("part") == "quick":
        files = quick.TESTS
    else:
        return None
    is_test = collection_path.match("test_*.py")
    return (is_test and relative(collection_path, config) not in files) or None


def suited(test):
    mark = test.get_closest_marker("kernels")
    if not mark:
        return USUAL
    return [*mark.args, *USUAL] if mark.kwargs.get("soak") else mark.args


def by_default(test):
    """The kernels on which a test runs when none is asked for."""
    mark, short = map(test.get_closest_marker, ("kernels", "short"))
    if test.get_closest_marker("thorough"):
        names = set()
    elif mark and mark.kwargs.get("soak"):
        names = set(mark.args)
    else:
        names = {NATIVE if NATIVE in suited(test) else suited(test)[0]}
    if short:
        names |= set(short.args) or set(suited(test)) & set(IN_CI)
    return names if NEEDS_BOCHS else names - set(IN_BOCHS)


def pytest_generate_tests(metafunc):
    if "kernel" in metafunc.fixturenames:
        # One worker runs all the tests of a kernel, in one guest.  But uml boots in a second.
        module = metafunc.module.__name__
        kernels = [
            pytest.param(k, marks=pytest.mark.xdist_group(module if k == NATIVE else k))
            for k in EVERY
            if k in suited(metafunc.definition)
        ]
        if relative(metafunc.definition.path, metafunc.config) == SHORT_PASS:
            kernels += [pytest.param(tree, id="source") for tree in trees(metafunc.config)]
        metafunc.parametrize("kernel", kernels, indirect=True, scope="session")


def kernel_of(item):
    return item.callspec.params.get("kernel") if hasattr(item, "callspec") else None


def is_wanted(item, config):
    kernel, asked, part = kernel_of(item), config.getoption("kernel"), config.getoption("part")
    if kernel and any(not mark.args[0](kernel) for mark in item.iter_markers("only")):
        return False
    if asked:
        return kernel in asked or "all" in asked
    listed = quick.includes(relative(item.path, config), item.originalname)
    if listed and kernel in (None, quick.KERNEL):
        return part != "matrix"
    usual = kernel in by_default(item) if kernel else not item.get_closest_marker("thorough")
    return usual and part != "quick"


@pytest.hookimpl(hookwrapper=True)
def pytest_collection_modifyitems(config, items):
    """Drops the tests not asked for, and keeps those of each kernel together."""
    items[:] = [item for item in items if is_wanted(item, config)]
    # By id, because xdist renames the items, and that changes their hashes.
    position = {id(item): number for number, item in enumerate(items)}
    yield
    order = [*EVERY, *trees(config), None]
    items.sort(key=lambda item: (order.index(kernel_of(item)), position[id(item)]))


@pytest.fixture(scope="session")
def kernel(request):
    """The kernel's name, for a test that boots a Guest of its own."""
    return request.param


@pytest.fixture(scope="session")
def guest(kernel):
    """A guest that tests share: leave it as you found it, loaded modules aside."""
    with Guest(kernel) as shared:
        yield shared
        assert kernel != "debug" or leaks(shared) == ""


@pytest.fixture
def fresh_guest(kernel):
    with Guest(kernel) as own:
        yield own
        if own.alive:
            own.run("")


@pytest.fixture(autouse=True)
def _blame_this_test(request):
    """Keeps a late warning, or a crash, from failing the shared guest's next test."""
    shared = request.getfixturevalue("guest") if "guest" in request.fixturenames else None
    yield
    if shared and shared.alive:
        shared.run("")
    elif shared:
        shared.boot()
