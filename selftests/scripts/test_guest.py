# SPDX-License-Identifier: GPL-2.0-or-later
"""The guest runner: every other guest test trusts what it reports."""

import random
import subprocess

import pytest

from scripts.guest import KernelWarning
from selftests.harness import cpus
from selftests.harness.groups import NOT_NESTED, STOCK

pytestmark = pytest.mark.kernels(*NOT_NESTED)


@pytest.mark.short
def test_runs_the_kernel_that_it_is_named_for(guest):
    assert guest.sh("uname -r").startswith("{}.{}.".format(*guest.version))
    marks = {"rt": "PREEMPT_RT", "clang": "clang version", "arm64": "aarch64", "i386": "i686"}
    assert marks.get(guest.kernel, "x86_64") in guest.sh("uname -a; cat /proc/version")


def test_carries_binary_data_and_the_exit_status(guest):
    data = random.Random(1).randbytes(3_000_001)
    result = guest.run("cat; printf oops >&2; exit 3", data, check=False)
    assert (result.returncode, result.stderr, result.stdout == data) == (3, b"oops", True)


def test_a_failed_command_raises_with_its_message(guest):
    with pytest.raises(subprocess.CalledProcessError, match="No such file"):
        guest.get("/missing")


def test_survives_a_command_that_times_out(guest):
    with pytest.raises(subprocess.TimeoutExpired):
        guest.run("sleep 1000000", timeout=0.5)
    assert guest.sh("echo alive") == "alive\n"


@pytest.mark.short
def test_a_kernel_warning_raises_even_if_the_log_is_then_cleared(guest):
    with pytest.raises(KernelWarning, match="planted"):
        guest.run("echo 'WARNING: planted' >/dev/kmsg; dmesg -c >/dev/null")


@pytest.mark.short("arm64")
@pytest.mark.kernels(*STOCK)
def test_a_backtrace_raises_as_each_architecture_words_it(guest):
    with pytest.raises(KernelWarning, match="sysrq"):
        guest.run("echo l >/proc/sysrq-trigger")


@pytest.mark.kernels("bochs", "uml-bochs")
def test_bochs_offers_what_every_driver_needs(guest):
    others = [impl.name for impl in cpus.IMPLS if not impl.needs <= cpus.flags(guest)]
    assert others == ["ce", "neon"]


@pytest.mark.short
@pytest.mark.kernels("6.12", "6.1", "7.3", "debug")
def test_qemu_offers_what_is_not_left_to_bochs(guest):
    assert cpus.flags(guest) >= cpus.QEMU_FLAGS
