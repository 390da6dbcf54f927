# SPDX-License-Identifier: GPL-2.0-or-later
"""What every kernel must do: load the modules, agree with the models, and carry ESP both ways."""

import errno
import functools
import random
from dataclasses import replace
from itertools import product

import pytest

from scripts.hosts.drivers import best_driver, expect_carriers, generic_driver
from scripts.hosts.network import two_hosts
from scripts.hosts.xfrm import Suite
from scripts.reference import auth256, cwc, hash127, panama
from selftests.harness import cpus
from selftests.harness.groups import EVERY, WITH_PANAMAHASH
from selftests.ipsec.peer import Peer, with_bit_flipped
from selftests.kmod.kernel_api import CONTEXTS, Aead, Hash, Layout, Skcipher, run

pytestmark = [pytest.mark.kernels(*(k for k in EVERY if k != "uml-bochs")), pytest.mark.short]

POOL = random.Random(1).randbytes(17_000)
KEY, IV, ASSOC = POOL[-35:], POOL[-67:-35], POOL[-79:-67]
# A tail alone, packets, and more than one FPU section.
SIZES = (49, 200, 1420, 4099, len(POOL))
RAGGED = Layout((1, 11, 13, 45), (4095, 1))
SUITES = Suite("cwc", 4, "tunnel", 16, 16), Suite("cwc", 6, "transport", 32, 12, esn=True)
FORGED = object()


@functools.cache
def cwc_cases(esp, size):
    key_size = (16, 24, 32)[SIZES.index(size) % 3]
    message = POOL[:size]
    if esp:
        seal = Aead("", KEY[: key_size + 3], message, iv=IV[:8], assoc=ASSOC + IV[:8])
        sealed = cwc.CwcEsp(seal.key).encrypt(seal.iv, ASSOC, message)
    else:
        seal = Aead("", KEY[:key_size], message, iv=IV[:11], assoc=ASSOC)
        sealed = cwc.Cwc(seal.key).encrypt(seal.iv, ASSOC, message)
    forged = sealed[:-1] + bytes([sealed[-1] ^ 1])
    return [
        (seal, sealed),
        (replace(seal, data=sealed, decrypt=True), message),
        (replace(seal, data=forged, decrypt=True), FORGED),
    ]


@functools.cache
def cases(algorithm, size):
    """Requests that lack only a driver's name, and the model's results."""
    data, key = POOL[:size], KEY[:32]
    if algorithm.startswith("cwc"):
        return cwc_cases(algorithm.startswith("cwcesp"), size)
    if algorithm == "panama":
        return [(Skcipher("", key, data, iv=IV), panama.panama_crypt(key, IV, data))]
    if algorithm == "panamahash":
        return [(Hash("", None, data), panama.panama_hash(data))]
    if algorithm == "hash127":
        return [(Hash("", None, data), hash127.shash(data))]
    return [(Hash("", key, data), auth256.SHASHES[algorithm](key, data))]


def names(guest, impl):
    """The implementation's drivers on this kernel."""
    if "cwc_base" in impl.drivers:
        generic = generic_driver(guest)
        return [generic.removeprefix("cwcesp(")[:-1], generic]
    absent = None if guest.kernel in WITH_PANAMAHASH else f"panamahash-{impl.name}"
    return [driver for driver in impl.drivers if driver != absent]


@pytest.mark.parametrize("module", cpus.MODULES)
def test_registers_the_drivers_that_the_cpu_can_run_and_no_other(guest, module):
    cpus.load(guest, module)
    entries = guest.sh(f"grep -B1 '^module *: {module}$' /proc/crypto").splitlines()
    found = {line.split()[-1] for line in entries if line.startswith("driver")}
    expected = {name for impl in cpus.usable(guest, module) for name in names(guest, impl)}
    # The instances of templates come and go.
    assert {name for name in found if "(" not in name} == {n for n in expected if "(" not in n}


@pytest.mark.parametrize("impl", cpus.IMPLS, ids=lambda impl: f"{impl.module}-{impl.name}")
def test_agrees_with_the_model(guest, impl):
    cpus.require(guest, impl)
    cpus.load(guest, impl.module)
    batch = [
        (replace(request, name=name, context=context, src=src), expected)
        for name, size in product(names(guest, impl), SIZES)
        for request, expected in cases(name.partition("-")[0], size)
        for context, src in product(CONTEXTS, (Layout(), RAGGED))
        if size <= 1420 or context == "process"
    ]
    results = run(guest, [request for request, _ in batch], pool=POOL)
    for (request, expected), result in zip(batch, results, strict=True):
        # These never refuse the FPU outside a hard interrupt.
        if guest.kernel in ("uml", "arm64-7.3", "rt", "rt-6.1") and request.context == "no-fpu":
            assert result.stage == "unsupported"
            continue
        assert result.driver == request.name
        if expected is FORGED:
            assert result.errno == errno.EBADMSG, (request, len(request.data))
        else:
            assert result.output == expected, (request, len(request.data), result.errno)


def test_esp_both_ways_against_the_model(guest):
    with two_hosts(guest) as net:
        for suite in SUITES:
            peer = Peer(net, suite)
            peer.ping([0, 56, 1300], after=[with_bit_flipped(peer.echo_request(bytes(40)), -1)])
        assert net.west.xfrm_errors() == {"XfrmInStateProtoError": 2}
        expect_carriers(guest, {f"cwciv({best_driver(guest)})": 2})
