# SPDX-License-Identifier: GPL-2.0-or-later
"""make kernel-patch.  test_testmgr.py boots the series as modules."""

import re

import pytest

from selftests.ipsec.network import two_hosts
from selftests.ipsec.peer import Peer
from selftests.ipsec.xfrm import Suite
from selftests.kernel_api import drivers
from tools import series
from tools.guest import Guest, custom, debian, kernels
from tools.guest.cache import CHECKOUT, entry, run
from tools.series.testmgr import vectors

# Whoever sends the patches signs them, and adds an entry to MAINTAINERS.
CHECKPATCH = "--no-tree --no-signoff --ignore=FILE_PATH_CHANGES --terse --show-types".split()

CONFIG_7_3 = """
    CONFIG_64BIT=y CONFIG_MODULES=y CONFIG_EXPERT=y CONFIG_NET=y CONFIG_INET=y CONFIG_XFRM_USER=y
    CONFIG_CRYPTO=y CONFIG_CRYPTO_SELFTESTS=y CONFIG_CRYPTO_BENCHMARK=m
""".split()


@pytest.mark.xdist_group("kernel-patch")  # each run rewrites the files of both versions
@pytest.mark.parametrize("version", series.VERSIONS)
def test_passes_checkpatch_and_tests_no_kernel_version(version):
    run("make", "kernel-patch", cwd=CHECKOUT)
    files = sorted(CHECKOUT.glob(f"build/kernel-patch/{version}/*.patch"))
    patches = [file.read_text() for file in files]
    assert patches == series.generate(version)
    assert not re.search("LINUX_VERSION_CODE|xfrm_cwc", "".join(patches))

    script = debian.kernel_source(version) / "scripts/checkpatch.pl"
    entry("checkpatch", (script, CHECKPATCH, patches), lambda _: run(script, *CHECKPATCH, *files))


@pytest.mark.parametrize("choice", [pytest.param("m", marks=pytest.mark.thorough), "y"])
def test_applies_to_7_3_and_compiles_without_a_warning(choice):
    """Only what the series touches: all of a third kernel would take too long."""
    pristine = debian.kernel_source("7.3")
    config, patches = CONFIG_7_3 + series.settings(choice), series.generate("7.3")

    def build(draft):
        with custom.workshop("series-7.3", pristine, "x86", config, patches) as (make, objects):
            targets = "crypto/cwc/", "crypto/testmgr.o", "crypto/tcrypt.o", "net/xfrm/xfrm_algo.o"
            (draft / "log").write_text(run(*make, *targets))
            (draft / "symbols").write_text(run("nm", objects / "crypto/testmgr.o"))
            assert (objects / "crypto/cwc/arch/x86/cwc-aes.o").exists()

    result = entry("series-7.3", (pristine, config, patches), build)
    assert (result / "log").read_text() == ""
    arrays = set(re.findall(r"\w+_tv_template", (result / "symbols").read_text()))
    assert arrays >= set(map(series.testmgr.array_name, vectors()))


@pytest.mark.thorough
@pytest.mark.kernels("uml")
def test_built_in_it_passes_testmgr_at_boot_and_carries_esp_with_no_module(kernel):
    build = kernels.patched(kernel, series.generate("6.12"), series.settings("y"))
    arguments = ["cryptomgr.notests=0", "cryptomgr.fuzz_iterations=1"]
    with Guest(kernel, build=build, arguments=arguments) as guest:
        for name in vectors():
            found = {(each.module, each.fields["selftest"]) for each in drivers(guest, name)}
            assert found == {("kernel", "passed")}
        with two_hosts(guest) as net:
            Peer(net, Suite("cwc")).ping([56, 1300])
        assert "cwc" not in guest.sh("cat /proc/modules")
