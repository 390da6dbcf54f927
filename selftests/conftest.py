# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs each test that uses a guest once for every kernel.

The kernels in Bochs are slow, and run only the tests whose "kernels" mark names them.
"""

from pathlib import Path

import pytest

from selftests.faults import leaks
from tools.guest import KERNELS, Guest
from tools.guest.kernels import IN_BOCHS


def default_kernels():
    """Where UML can run the AVX-512 drivers on the host's CPU, Bochs adds nothing but time."""
    flags = set(Path("/proc/cpuinfo").read_text().split())
    native = flags >= {"avx512ifma", "avx512vbmi", "vaes", "gfni"}
    return [name for name in KERNELS if not (native and name in IN_BOCHS)]


def pytest_addoption(parser):
    parser.addoption("--kernel", action="append", choices=KERNELS, help="default: all")


def pytest_generate_tests(metafunc):
    if "kernel" in metafunc.fixturenames:
        mark = metafunc.definition.get_closest_marker("kernels")
        usual = set(KERNELS) - set(IN_BOCHS)
        wanted = set(mark.args) if mark else usual
        slow = usual - wanted if mark and mark.kwargs.get("soak") else set()
        # One worker runs all the tests of a kernel, in one guest.
        kernels = [
            pytest.param(k, marks=[pytest.mark.xdist_group(k), *[pytest.mark.slow] * (k in slow)])
            for k in KERNELS
            if k in wanted | slow
        ]
        metafunc.parametrize("kernel", kernels, indirect=True, scope="session")


def kernel_of(item):
    return item.callspec.params.get("kernel") if hasattr(item, "callspec") else None


@pytest.hookimpl(hookwrapper=True)
def pytest_collection_modifyitems(config, items):
    """Drops the kernels not asked for, and keeps the tests of each other one together."""
    order = [*(config.getoption("kernel") or default_kernels()), None]
    config.hook.pytest_deselected(items=[item for item in items if kernel_of(item) not in order])
    items[:] = [item for item in items if kernel_of(item) in order]
    # By id, because xdist renames the items, and that changes their hashes.
    position = {id(item): number for number, item in enumerate(items)}
    yield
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
