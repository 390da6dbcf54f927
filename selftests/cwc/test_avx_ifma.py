# SPDX-License-Identifier: GPL-2.0-or-later
"""The VEX form of cwc-aes-vaes-ifma256, on an emulated Arrow Lake, which has no AVX-512."""

import pytest

from scripts.guest import Guest
from scripts.reference.cwc import P
from selftests.cwc.test_cwc import CUTS, KEY_SIZES, check, esp, opening, packet_hashing_to, plain
from selftests.harness import cpus
from selftests.kmod.kernel_api import CONTEXTS, Layout, run
from selftests.native.build import put_in_guest

pytestmark = pytest.mark.xdist_group("arrow-lake")

DRIVER = "cwc-aes-vaes-ifma256"


@pytest.fixture(scope="module")
def arrow_lake():
    with Guest("arrow-lake") as guest:
        assert "avx512f" not in cpus.flags(guest)
        yield guest


def test_is_the_default_and_agrees_with_the_reference(arrow_lake):
    (result,) = run(arrow_lake, [opening(plain("cwc(aes)", 100))])
    assert (result.driver, result.errno) == (DRIVER, 0)

    sizes = *range(36, 100), 1420, 1524, 1525, 1584, 1585, 9000
    requests = [esp(DRIVER, size, KEY_SIZES[size // 40 % 3]) for size in sizes]
    requests += [packet_hashing_to(result, DRIVER, 1416) for result in (0, 1, 2**64, P - 1)]
    check(arrow_lake, requests)
    for context in CONTEXTS:
        check(arrow_lake, [plain(DRIVER, 4000, src=Layout(CUTS), context=context)])


@pytest.mark.parametrize("part", ["vectors", pytest.param("properties", marks=pytest.mark.slow)])
def test_passes_the_tests_of_the_impls(arrow_lake, part):
    start = put_in_guest(arrow_lake, "cwc")
    assert f"ran {DRIVER}" in arrow_lake.sh(f"ONLY=ifma256 {start} {part}")
