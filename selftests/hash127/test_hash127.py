# SPDX-License-Identifier: GPL-2.0-or-later
"""hash127's reference against Bernstein's values, and each driver against the reference."""

import errno
import functools
import random

import pytest

from scripts.hosts.drivers import drivers
from scripts.reference.hash127 import hash127, shash, words
from selftests.harness import cpus
from selftests.harness.groups import EACH_CONTEXT, NOT_NESTED
from selftests.harness.outside import outside_vectors
from selftests.kmod.kernel_api import Hash, Layout, run

POOL = random.Random(1).randbytes(20000)
IMPLS = {impl.drivers[0]: impl for impl in cpus.impls("hash127").values()}

expected = functools.cache(shash)
in_guests = pytest.mark.kernels(*NOT_NESTED)


def test_reference_against_published_values():
    file = outside_vectors("hash127_published.json")
    counting = words(bytes(i % 256 for i in range(4000)))
    for name, message in [("min_words", [-(2**31)] * 1000), ("counting_bytes", counting)]:
        assert [hash127(file["r"], file["x"], message[:n]).hex() for n in range(1000)] == file[name]


def test_reference_against_outside_values():
    vectors = outside_vectors("hash127_outside.json")["vectors"]
    assert vectors
    for vector in vectors:
        assert hash127(vector["r"], vector["x"], vector["m"]).hex() == vector["s_le"]


def test_reference_of_the_shash():
    file = outside_vectors("keyed_hashes_spec.json")
    assert file["vectors"]
    for vector in file["vectors"]:
        message = bytes(i % 251 for i in range(vector["length"]))
        assert shash(bytes.fromhex(file["key"]) + message).hex() == vector["hash127"]


@pytest.fixture(params=cpus.params(IMPLS))
def driver(request, guest):
    return request.param


def check(guest, requests):
    results = run(guest, requests, pool=POOL)
    for request, result in zip(requests, results, strict=True):
        assert result.output == expected(request.data), (request, len(request.data), result)


@in_guests
def test_loads_on_demand_with_every_driver(guest):
    guest.run("test ! -e /sys/module/hash127 || rmmod hash127")
    check(guest, [Hash("hash127", None, POOL[:100])])
    usable = {impl.drivers[0] for impl in cpus.usable(guest, "hash127")}
    assert {each.driver for each in drivers(guest, "hash127")} == usable


@in_guests
def test_every_length(guest, driver):
    check(guest, [Hash(driver, None, POOL[: 32 + size]) for size in range(2049)])


@in_guests
@pytest.mark.parametrize("context", EACH_CONTEXT)
def test_splits(guest, driver, context):
    rng = random.Random(2)
    requests = []
    for i in range(48):
        size = 32 + rng.randrange(rng.choice((40, 3000, 19000)))
        splits = [rng.randrange(rng.choice((33, size))) for _ in range(rng.randrange(6))]
        src = Layout([rng.randrange(1, size)], [rng.randrange(4096)])
        how = {"api": ("ahash", "shash")[i % 2], "export": bool(i & 2), "finup": bool(i & 4)}
        requests.append(Hash(driver, None, POOL[:size], src, context, splits=splits, **how))
    check(guest, requests)


@in_guests
@pytest.mark.short("bochs")
def test_extreme_words(guest, driver):
    extremes = [word.to_bytes(4, "little", signed=True) for word in (-(2**31), 2**31 - 1, -1, 0, 1)]
    minus_one = extremes[2] + bytes(12)  # as r, its odd powers are all but all ones
    points = [minus_one, POOL[:16], *(word * 4 for word in extremes)]
    inputs = [r + x * 4 + m * 400 for r in points for x in extremes[:3] for m in extremes]
    check(guest, [Hash(driver, None, data) for data in inputs])


@pytest.mark.kernels("uml", "bochs")
def test_16_mib(guest, driver):
    check(guest, [Hash(driver, None, random.Random(3).randbytes(2**24 - 1))])


@in_guests
def test_the_key_comes_in_the_input(guest, driver):
    requests = [Hash(driver, None, POOL[:n], splits=s) for n in (0, 1, 31) for s in (None, [1])]
    assert {result.errno for result in run(guest, requests)} == {errno.ENOKEY}
    (result,) = run(guest, [Hash(driver, POOL[:32], POOL[:64])])
    assert (result.stage, result.errno) == ("setkey", errno.ENOSYS)
