# SPDX-License-Identifier: GPL-2.0-or-later
"""The kernel's own testmgr, in kernels that have the in-tree series as modules."""

import dataclasses
import re

import pytest

from scripts.guest import Guest, KernelWarning, kernels
from scripts.hosts.drivers import drivers, supported_drivers
from scripts.series.testmgr import vectors
from selftests.modules.faults import leaks
from selftests.native import gfni
from selftests.series.patches import generate, settings

LOAD = "modprobe -a cwc hash127 auth256 panama"
AWAIT_TESTS = "while grep -q larval /proc/crypto; do sleep 0.5; done"
FUZZ_ITERATIONS = {"uml": 200, "debug": 10, "uml-bochs": 10}


@pytest.fixture
def build(kernel):
    base = kernels.IN_BOCHS.get(kernel, kernel)
    return kernels.patched(base, generate("6.12"), settings("m"))


def enable_testmgr(guest, fuzz_iterations):
    """Guests boot without it, which spares them the tests of every built-in algorithm."""
    guest.run(
        "cd /sys/module/cryptomgr/parameters"
        f" && echo {fuzz_iterations} >fuzz_iterations && echo 0 >notests"
    )


def check_every_driver(kernel, build):
    """Returns the drivers' names."""
    with Guest(kernel, build=build) as guest:
        gfni.adjust_module(guest, "libauth256")
        enable_testmgr(guest, FUZZ_ITERATIONS[kernel])
        guest.log = ""
        guest.run(f"{LOAD} && {AWAIT_TESTS}", timeout=3600)
        found = [driver for name in vectors() for driver in drivers(guest, name)]
        assert {driver.driver for driver in found} > set(supported_drivers(guest))
        assert kernel != "debug" or leaks(guest) == ""

    assert {driver.name for driver in found} == set(vectors())
    assert {driver.fields["selftest"] for driver in found} == {"passed"}
    assert "alg: extra crypto tests enabled" in guest.log
    # testmgr can compare a hash only with a shash, and PANAMA's state is too large for one.
    allowed = "extra crypto tests enabled|skipping comparison tests for panamahash-"
    assert re.findall(rf"^(?!.*(?:{allowed})).*(?:alg:|testmgr:).*", guest.log, re.M) == []
    return {driver.driver for driver in found}


@pytest.mark.thorough
@pytest.mark.kernels("uml", "debug")
def test_every_driver_passes_its_vectors_and_agrees_with_the_generic_one(kernel, build):
    assert "cwcesp-cwc-aes-aesni" in check_every_driver(kernel, build)


@pytest.mark.slow
@pytest.mark.kernels("uml-bochs")
def test_the_avx512_drivers_pass_on_a_host_without_avx512(kernel, build):
    checked = check_every_driver(kernel, build)
    assert checked >= {"cwcesp-cwc-aes-vaes-avx512", "auth256-gfni-avx512"}


@pytest.mark.thorough
@pytest.mark.kernels("uml", "debug")
def test_a_corrupted_vector_fails(kernel, build, tmp_path):
    """One bit of each algorithm's longest input is flipped, in the kernel's image."""
    original = build.image.read_bytes()
    image = bytearray(original)
    for suite in vectors().values():
        text = max((each.get("ptext") or each.get("plaintext", b"") for each in suite), key=len)
        for match in re.finditer(re.escape(text), original):
            image[match.end() - 1] = text[-1] ^ 1
    corrupted = tmp_path / "vmlinux"
    corrupted.write_bytes(image)
    corrupted.chmod(0o755)

    with Guest(kernel, build=dataclasses.replace(build, image=corrupted)) as guest:
        guest.run(f"{LOAD} && {AWAIT_TESTS}")
        enable_testmgr(guest, 0)
        with pytest.raises(KernelWarning):
            guest.run("modprobe tcrypt mode=700", check=False)
    failed = re.findall(r"alg: self-tests for (\S+) using \S+ failed", guest.log)
    assert set(failed) == set(vectors())
