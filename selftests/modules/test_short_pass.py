# SPDX-License-Identifier: GPL-2.0-or-later
"""Every kernel must load the modules, agree with the reference, and carry ESP both ways."""

import errno

import pytest

from scripts.guest.kernels import EVERY
from scripts.hosts.drivers import best_driver, expect_carriers
from scripts.hosts.network import two_hosts
from scripts.hosts.xfrm import Suite
from selftests.harness import cpus
from selftests.harness.groups import ALWAYS_WITH_FPU
from selftests.ipsec.peer import Peer, with_bit_flipped
from selftests.kmod.kernel_api import run
from selftests.modules.samples import FORGED, POOL, batch, names

pytestmark = [pytest.mark.kernels(*(k for k in EVERY if k != "uml-bochs")), pytest.mark.short]

SUITES = Suite("cwc", 4, "tunnel", 16, 16), Suite("cwc", 6, "transport", 32, 12, esn=True)


@pytest.mark.parametrize("module", cpus.MODULES)
def test_registers_the_drivers_that_the_cpu_can_run_and_no_other(guest, module):
    cpus.load(guest, module)
    entries = guest.sh(f"grep -B1 '^module *: {module}$' /proc/crypto").splitlines()
    found = {line.split()[-1] for line in entries if line.startswith("driver")}
    expected = {name for impl in cpus.usable(guest, module) for name in names(guest, impl)}
    # The instances of templates come and go.
    assert {name for name in found if "(" not in name} == {n for n in expected if "(" not in n}


@pytest.mark.parametrize("impl", cpus.every_impl())
def test_agrees_with_the_reference(guest, impl):
    cpus.load(guest, impl.module)
    cases = batch(guest, impl)
    results = run(guest, [request for request, _ in cases], pool=POOL)
    for (request, expected), result in zip(cases, results, strict=True):
        if guest.kernel in ALWAYS_WITH_FPU and request.context == "no-fpu":
            assert result.stage == "unsupported"
            continue
        assert result.driver == request.name
        if expected is FORGED:
            assert result.errno == errno.EBADMSG, (request, len(request.data))
        else:
            assert result.output == expected, (request, len(request.data), result.errno)


def test_esp_both_ways_against_the_reference(guest):
    with two_hosts(guest) as net:
        for suite in SUITES:
            peer = Peer(net, suite)
            peer.ping([0, 56, 1300], after=[with_bit_flipped(peer.echo_request(bytes(40)), -1)])
        assert net.west.xfrm_errors() == {"XfrmInStateProtoError": 2}
        expect_carriers(guest, {f"cwciv({best_driver(guest)})": 2})
    # Our own builds of these two have xfrm.patch, and no ftrace.
    if guest.kernel not in ("uml", "debug"):
        assert guest.sh("cat /sys/module/xfrm_cwc/initstate") == "live\n"
