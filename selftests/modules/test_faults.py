# SPDX-License-Identifier: GPL-2.0-or-later
"""A failed allocation gives an error, never a wrong result; and modules come and go cleanly."""

import errno
import itertools
import random

import pytest

from scripts.hosts.drivers import drivers, generic_driver
from scripts.hosts.network import install_program
from scripts.reference import auth256, cwc, hash127, panama
from selftests.kmod.kernel_api import Aead, Hash, Layout, Skcipher, run
from selftests.modules.faults import INJECTORS, Injector

pytestmark = pytest.mark.kernels("debug")
THOROUGH = pytest.mark.thorough

DATA = random.Random(1).randbytes(10_000)
KEY, IV, ASSOC = DATA[:32], DATA[32:64], DATA[64:72]
# Pieces that split blocks and cross pages make the kernel's walks allocate.
RAGGED = Layout(cuts=(1, 11, 13, 30, 170, 200), offsets=(4095, 4090, 1))
FORGED = object()


def names(guest, algorithm):
    return [each.driver for each in drivers(guest, algorithm)]


def cwc_cases(guest):
    key, message = KEY[:19], DATA[:200]
    sealed = cwc.CwcEsp(key).encrypt(IV[:8], ASSOC, message)
    esp = {"key": key, "iv": IV[:8], "assoc": ASSOC + IV[:8], "src": RAGGED}
    plain = {"key": key[:16], "iv": key[16:] + IV[:8], "assoc": ASSOC, "src": RAGGED}
    generic = generic_driver(guest)
    for chosen, fields in (
        ({generic, *names(guest, "cwcesp(cwc(aes))")}, esp),
        ({generic.removeprefix("cwcesp(")[:-1], *names(guest, "cwc(aes)")}, plain),
    ):
        for name in sorted(chosen):
            yield Aead(name, data=message, context="softirq", **fields), sealed
            yield Aead(name, data=sealed, decrypt=True, dst=RAGGED, **fields), message
            yield Aead(name, data=sealed[::-1], decrypt=True, **fields), FORGED


def hash127_cases(guest):
    for name in names(guest, "hash127"):
        yield Hash(name, None, DATA, src=RAGGED), hash127.shash(DATA)


def auth256_cases(guest):
    for algorithm in ("hash256", "auth256", "auth256wc"):
        digest = getattr(auth256, algorithm)(KEY, DATA)
        for name in names(guest, algorithm):
            yield Hash(name, KEY, DATA, src=RAGGED), digest


def panama_cases(guest):
    message = DATA[:300]
    for name in names(guest, "panama"):
        request = Skcipher(name, KEY, message, iv=IV, src=RAGGED, dst=Layout((50,), (4093,)))
        yield request, panama.panama_crypt(KEY, IV, message)
    for name in names(guest, "panamahash"):
        yield Hash(name, None, message, src=RAGGED), panama.panama_hash(message)


CASES = {
    "cwc": cwc_cases,
    "hash127": hash127_cases,
    "auth256": auth256_cases,
    "panama": panama_cases,
}


def is_right(result, expected):
    return result.errno == errno.EBADMSG if expected is FORGED else result.output == expected


def try_twice(guest, cases):
    """Run each case twice, each time on a new tfm. Return those that finished neither time."""
    # A request for another name ends the sharing of a tfm.
    requests = [each for request, _ in cases for each in 2 * [request, Hash("sha256")]]
    results = run(guest, requests)[::2]
    unfinished = []
    for case, pair in zip(cases, zip(results[::2], results[1::2], strict=True), strict=True):
        request, expected = case
        for result in pair:
            assert is_right(result, expected) or result.errno == errno.ENOMEM, (request, result)
        if not any(is_right(result, expected) for result in pair):
            unfinished.append(case)
    return unfinished


@pytest.mark.parametrize(
    "module", [pytest.param(name, marks=() if name == "cwc" else THOROUGH) for name in CASES]
)
def test_allocation_failures_in_setkey_and_requests(guest, module):
    guest.run(f"modprobe {module}")
    cases = list(CASES[module](guest))
    assert cases and try_twice(guest, cases) == []
    failed = set()
    for name in INJECTORS:
        injector, remaining = Injector(guest, name, module), cases
        for n in itertools.count(1):
            with injector.every(n):
                remaining = try_twice(guest, remaining)
            failed |= {request.name for request, _ in remaining}
            if not remaining:
                break
    # Only the templates allocate.
    assert failed == {request.name for request, _ in cases if "cwc_base" in request.name}


@pytest.mark.parametrize(
    "name",
    [
        pytest.param("cwc(camellia)", marks=THOROUGH),
        pytest.param("cwc_base(ctr(camellia-generic),camellia-generic)", marks=THOROUGH),
        "cwcesp(cwc-aes-aesni)",
    ],
)
def test_allocation_failures_in_instantiation(guest, name):
    install_program(guest)
    guest.run("modprobe cwc; nettool instantiate 'ctr(camellia-generic)' 100", check=False)
    driver = name.replace("cwc(camellia)", "cwc_base(ctr(camellia-generic),camellia-generic)")
    attempt = f"nettool remove '{driver}'; nettool instantiate '{name}' 1"
    injector = Injector(guest, "failslab", "cwc")
    for n in itertools.count(1):
        with injector.every(n):
            made = [guest.run(attempt, check=False).returncode == 0 for _ in range(2)]
        assert (f": {driver}\n" in guest.sh("cat /proc/crypto")) == made[-1]
        if any(made):
            break
    assert n > 1
    guest.run(f"{attempt} && nettool remove '{driver}'")


@pytest.mark.parametrize("cycles", [2, pytest.param(200, marks=pytest.mark.slow)])
def test_load_and_unload(guest, cycles):
    """An SA loads each of its modules, and builds instances on them that must go when they do."""
    add = "ip xfrm state add src 192.0.2.1 dst 192.0.2.2 proto esp"
    cycle = f"""set -e
        {add} spi 1 aead 'cwc(aes)' 0x{KEY[:19].hex()} 128
        {add} spi 2 enc aes 0x{KEY.hex()} auth auth256 0x{IV.hex()}
        modprobe -a {" ".join(CASES)}
        ip xfrm state flush
        for module in {" ".join(reversed(CASES))}; do
            until rmmod $module; do sleep 0.1; done
        done
        ! grep -E 'cwc|hash127|hash256|auth256|panama' /proc/crypto"""
    for _ in range(cycles):
        guest.run(cycle)
