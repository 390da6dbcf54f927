# SPDX-License-Identifier: GPL-2.0-or-later
"""cwciv, the IV generator, through the crypto API. To it, a packet's text begins with the IV."""

import errno
import itertools
import random
from dataclasses import replace

import pytest

from scripts.hosts import drivers
from scripts.reference.cwc import CwcEsp
from selftests.kmod.kernel_api import CONTEXTS, Aead, Layout, run

pytestmark = pytest.mark.kernels("uml", soak=True)

CWCIV, SEQIV = "cwciv(cwcesp(cwc(aes)))", "seqiv(cwcesp(cwc(aes)))"
POOL = random.Random(1).randbytes(10_000)
KEY = POOL[-19:]
# Cuts in the header, the IV and the text, with and without ESN.
SCATTERED = Layout((3, 13, 17, 100), offsets=(4095, 1))


def packet(size, name=CWCIV, key=KEY, header=8, offered=bytes(8), **options):
    return Aead(name, key, POOL[: 8 + size], iv=offered, assoc=POOL[-header:], **options)


def sealed(request, iv):
    model = CwcEsp(request.key, tag_size=request.tag_size)
    return iv + model.encrypt(iv, request.assoc, request.data[8:])


def seal(guest, requests):
    """Check each packet against the model, under the IV that it got. Return those as numbers."""
    ivs = []
    for request, result in zip(requests, run(guest, requests, pool=POOL), strict=True):
        if result.stage != "unsupported":
            assert not result.errno, (request, result)
            iv = result.output[:8]
            assert result.destination == request.assoc + sealed(request, iv), request
            ivs.append(int.from_bytes(iv))
    return ivs


def check_opening(guest, requests):
    """The receiver takes the IV from the packet, whatever it is."""
    ivs = itertools.cycle([bytes(8), POOL[:8], b"\xff" * 8])
    openings = [replace(each, data=sealed(each, next(ivs)), decrypt=True) for each in requests]
    for request, result in zip(requests, run(guest, openings), strict=True):
        assert not result.errno and result.output[8:] == request.data[8:], request


def every_shape(name):
    layouts = itertools.product((Layout(), SCATTERED), (None, Layout(), SCATTERED))
    cases = itertools.product(layouts, (0, 1, 64, 1420, 9000), (8, 12))
    sizes = itertools.cycle(itertools.product((19, 27, 35), (8, 12, 16)))
    return [
        packet(size, name, POOL[-key:], header, src=src, dst=dst, tag_size=tag)
        for ((src, dst), size, header), (key, tag) in zip(cases, sizes, strict=False)
    ]


def test_agrees_with_the_reference_in_and_out_of_place(guest):
    guest.run("modprobe cwc")
    for driver in (*drivers.supported_drivers(guest), drivers.generic_driver(guest)):
        requests = every_shape(f"cwciv({driver})")
        assert len(set(seal(guest, requests))) == len(requests)
        check_opening(guest, requests)


def test_seqiv_still_works_by_name(guest):
    requests = every_shape(SEQIV)
    assert len(seal(guest, requests)) == len(requests)
    check_opening(guest, requests)


def test_counts_whatever_iv_is_offered_in_any_context(guest):
    offers = bytes(8), bytes(8), b"\xff" * 8, POOL[:8], POOL[:8]
    ivs = seal(guest, [packet(56, offered=iv, context=c) for c in CONTEXTS for iv in offers])
    assert len(ivs) >= 2 * len(offers)
    assert {(b - a) % 2**64 for a, b in itertools.pairwise(ivs)} == {1}


def test_setting_a_key_again_does_not_restart_the_count(guest):
    ivs = seal(guest, [packet(56, key=key) for key in (KEY, POOL[:19], KEY)])
    assert len(set(ivs)) == 3


def test_tfms_with_one_key_start_far_apart(guest):
    """Each batch has a tfm of its own. By chance, this fails once in 2^26 runs."""
    starts = [seal(guest, [packet(0)])[0] for _ in range(8)]
    assert all(abs(a - b) > 2**32 for a, b in itertools.combinations(starts, 2))


@pytest.mark.kernels("6.12", soak=True)
def test_every_cpu_at_once_repeats_no_iv(guest):
    """seqiv is the control: it is offered one IV throughout, and uses it."""
    race = "modprobe cwc_test; cat >/sys/module/cwc_test/parameters/ivs"
    guest.run(race, input=CWCIV.encode())
    assert b"not unique" in guest.run(race, input=SEQIV.encode(), check=False).stderr


def test_refuses_a_forgery(guest):
    request = packet(56, header=12)
    whole = request.assoc + sealed(request, POOL[:8])
    forged = (whole[:i] + bytes([whole[i] ^ 1]) + whole[i + 1 :] for i in range(len(whole)))
    openings = [replace(request, assoc=each[:12], data=each[12:], decrypt=True) for each in forged]
    assert {result.errno for result in run(guest, openings)} == {errno.EBADMSG}


def test_refuses_bad_lengths(guest):
    good = packet(56)
    bad = {
        "setkey": [replace(good, key=POOL[:size]) for size in (0, 2, 3, 16, 20, 36)],
        "setauthsize": [replace(good, tag_size=size) for size in (0, 4, 10, 17)],
        "operation": [
            *(replace(good, data=POOL[:size]) for size in (0, 7)),
            *(replace(good, data=POOL[:size], decrypt=True) for size in (0, 15, 16, 23)),
            *(
                replace(good, assoc=POOL[:size], decrypt=decrypt, dst=dst)
                for size in (0, 4, 7, 9, 13, 16, 20, 4096)
                for decrypt in (False, True)
                for dst in (None, Layout())
            ),
        ],
    }
    for stage, requests in bad.items():
        for request, result in zip(requests, run(guest, requests), strict=True):
            assert (result.stage, result.errno) == (stage, errno.EINVAL), request


def test_wraps_only_cwcesp(guest):
    names = "cwciv(cwc(aes))", "cwciv(rfc4106(gcm(aes)))", f"cwciv({CWCIV})", f"cwciv({SEQIV})"
    results = run(guest, [packet(56, name) for name in names])
    assert [result.stage for result in results] == ["alloc"] * len(names)
