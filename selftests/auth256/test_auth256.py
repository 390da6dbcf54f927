# SPDX-License-Identifier: GPL-2.0-or-later
"""auth256.ko's drivers against the reference, through the kernel's crypto API."""

import errno
import functools
import random

import pytest

from scripts.hosts.drivers import drivers
from scripts.reference.auth256 import NONCE_SIZE, SHASHES
from selftests.harness import cpus
from selftests.harness.groups import EACH_CONTEXT, NOT_NESTED
from selftests.kmod.kernel_api import Hash, Layout, run

CACHE_SIZE = 15 * 1024
SPAN_SIZE = 16 * 1024
KEY, OTHER_KEY = bytes(range(32)), bytes(range(100, 132))
POOL = random.Random(1).randbytes(3 * SPAN_SIZE + 1024)
IMPLS = cpus.impls("auth256")

every_kernel = pytest.mark.kernels(*NOT_NESTED)


@functools.cache
def expected(name, key, data):
    return SHASHES[name](key, data)


def usable_drivers(guest):
    return [impl.name for impl in cpus.usable(guest, "auth256")]


@pytest.fixture(params=cpus.params(IMPLS))
def suffix(request, guest):
    cpus.load(guest, "auth256")
    return request.param


def message(name, size):
    return POOL[: size + NONCE_SIZE * (name == "auth256wc")]


def check(guest, requests):
    results = run(guest, requests, pool=POOL)
    for request, result in zip(requests, results, strict=True):
        digest = expected(request.name.partition("-")[0], request.key, request.data)
        assert result.output == digest, (request, len(request.data), result)


@every_kernel
def test_drivers_match_the_cpu(guest):
    cpus.load(guest, "auth256")
    for name in SHASHES:
        # On a CPU that prefers ymm registers, the zmm driver ranks last.
        found = sorted(drivers(guest, name), key=lambda d: (d.priority == 1, d.priority))
        assert [d.driver for d in found] == [f"{name}-{s}" for s in usable_drivers(guest)]


def test_loads_on_demand(guest):
    names = [f"auth256-{usable_drivers(guest)[-1]}", *SHASHES]
    for name in names if guest.kernel == "uml" else ["auth256"]:
        guest.run("if test -e /sys/module/auth256; then rmmod auth256; fi")
        check(guest, [Hash(name, KEY, POOL[:100])])


@pytest.mark.kernels("uml", "bochs")
def test_every_length(guest, suffix):
    names = ["auth256"] if guest.kernel == "bochs" else SHASHES
    check(guest, [Hash(f"{n}-{suffix}", KEY, message(n, i)) for n in names for i in range(2049)])


@every_kernel
def test_end_of_cache_and_of_spans(guest, suffix):
    edges = [1536, 3072, CACHE_SIZE, CACHE_SIZE + SPAN_SIZE]
    sizes = [edge + offset for edge in edges for offset in (-65, -1, 0, 1, 64, 128, 192, 257)]
    name = f"hash256-{suffix}"
    whole = [Hash(name, KEY, POOL[:size], api="shash") for size in sizes]
    split = [Hash(name, KEY, POOL[: sizes[-1]], api="shash", splits=[cut]) for cut in sizes]
    check(guest, whole + split)


def random_requests(suffix, count, context):
    rng = random.Random(2)
    for name in SHASHES:
        for i in range(count):
            data = message(name, rng.randrange(len(POOL) - 16) if i == 0 else rng.randrange(1600))
            # Half of the cuts fall in the nonce and the first pairs.
            cuts = [rng.randint(0, rng.choice([130, len(data)])) for _ in range(8)]
            # The kernel's hash walk takes an empty scatterlist entry for the end.
            pieces = {cut for cut in cuts[: rng.randrange(3)] if 0 < cut < len(data)}
            yield Hash(
                f"{name}-{suffix}",
                KEY if i < count // 2 else OTHER_KEY,
                data,
                src=Layout(sorted(pieces), [rng.randrange(4096)]),
                context=context,
                api=rng.choice(["ahash", "shash"]),
                splits=cuts[3 : rng.randrange(3, 9)],
                export=rng.random() < 0.5,
                finup=rng.random() < 0.5,
            )


@every_kernel
@pytest.mark.parametrize("context", EACH_CONTEXT)
def test_random_splits(guest, suffix, context):
    check(guest, list(random_requests(suffix, 300 if guest.kernel == "uml" else 20, context)))


@pytest.mark.kernels("uml")
def test_16_mib(guest, suffix):
    data = random.Random(3).randbytes(16 << 20)
    check(guest, [Hash(f"auth256-{suffix}", KEY, data)])


def test_threads_share_a_key(guest, suffix):
    data = POOL[: CACHE_SIZE + 999]
    request = functools.partial(Hash, key=KEY, data=data, splits=[77], threads=4, rounds=10)
    check(guest, [request(f"{name}-{suffix}") for name in SHASHES])


@pytest.mark.parametrize("api", ["ahash", "shash"])
@pytest.mark.parametrize("name", SHASHES)
def test_bad_keys(guest, name, api):
    keys = [None, *(POOL[:size] for size in (0, 16, 31, 33, 64))]
    results = run(guest, [Hash(name, key, POOL[:20], api=api) for key in keys])
    assert results[0].errno == errno.ENOKEY
    assert [(r.stage, r.errno) for r in results[1:]] == [("setkey", errno.EINVAL)] * 5


@pytest.mark.parametrize("splits", [None, [], [3, 9]])
def test_auth256wc_needs_a_whole_nonce(guest, splits):
    results = run(guest, [Hash("auth256wc", KEY, POOL[:n], splits=splits) for n in range(17)])
    assert [result.errno for result in results] == [errno.EINVAL] * 16 + [0]
