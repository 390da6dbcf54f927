# SPDX-License-Identifier: GPL-2.0-or-later
"""panama.ko through the kernel's crypto API, and the reference that it is compared with."""

import errno
import random
from dataclasses import replace
from functools import cache
from itertools import product

import pytest

from scripts.hosts.drivers import drivers
from scripts.reference.panama import panama_crypt, panama_hash
from selftests.harness import cpus
from selftests.harness.groups import EACH_CONTEXT, NOT_NESTED, WITH_PANAMAHASH
from selftests.harness.outside import outside_vectors
from selftests.kmod.kernel_api import FILL, Hash, Layout, Skcipher, run

POOL = random.Random(1).randbytes(200_000)
KEY, IV = POOL[-32:], POOL[-64:-32]
IMPLS = cpus.impls("panama")

digest = cache(panama_hash)


@cache
def ciphertext():
    return panama_crypt(KEY, IV, POOL)


def usable_impls(guest):
    return [impl.name for impl in cpus.usable(guest, "panama")]


@pytest.fixture(params=cpus.params(IMPLS))
def impl(request, guest):
    return request.param


def random_layout(rng, size):
    cuts = [rng.randint(0, size) for _ in range(rng.randrange(5))]
    return Layout(cuts, [rng.choice((0, 1, 4095, rng.randrange(4096))) for _ in range(3)])


def random_sizes():
    rng = random.Random(2)
    return [rng.randrange(5000) for _ in range(24)] + [20_000, len(POOL)]


def check(guest, requests, model):
    results = run(guest, requests, pool=POOL)
    for request, result in zip(requests, results, strict=True):
        assert result.driver == request.name
        assert result.output == model(request.data), (request, len(request.data))


def encrypted(prefix):
    return ciphertext()[: len(prefix)]


def test_reference_against_outside_vectors():
    file = outside_vectors("panama_outside.json")
    hashes, streams = (
        [vector for vector in file[kind] + file[f"published_{kind}"] if vector["order"] == "le"]
        for kind in ("hash", "stream")
    )
    assert hashes and streams
    for vector in hashes:
        message = bytes.fromhex(vector["message"]) * vector.get("repeat", 1)
        assert panama_hash(message).hex() == vector["digest"]
    for vector in streams:
        arguments = (bytes.fromhex(vector[field]) for field in ("key", "iv", "plaintext"))
        assert panama_crypt(*arguments).hex() == vector["ciphertext"]


@pytest.mark.kernels(*NOT_NESTED)
def test_cipher_at_every_length(guest, impl):
    requests = [
        Skcipher(f"panama-{impl}", KEY, POOL[:size], iv=IV, decrypt=size % 3 == 0, dst=dst)
        for size, dst in product(range(301), (None, Layout()))
    ]
    check(guest, requests, encrypted)


@pytest.mark.kernels(*WITH_PANAMAHASH)
def test_hash_at_every_length(guest, impl):
    check(guest, [Hash(f"panamahash-{impl}", data=POOL[:size]) for size in range(301)], digest)


@pytest.mark.kernels(*NOT_NESTED)
@pytest.mark.parametrize("context", EACH_CONTEXT)
def test_cipher_at_random_lengths_and_splits(guest, impl, context):
    rng = random.Random(3)
    requests = []
    for size, carry in product(random_sizes(), ("flag", "export")):
        request = Skcipher(f"panama-{impl}", KEY, POOL[:size], iv=IV, context=context)
        if guest.version >= (6, 8):  # before that, a request has no room for a state
            request = replace(request, splits=random_layout(rng, size).cuts, carry=carry)
        dst = rng.choice((None, random_layout(rng, size)))
        requests += [replace(request, src=random_layout(rng, size), dst=dst)]
    check(guest, requests, encrypted)


@pytest.mark.kernels(*WITH_PANAMAHASH)
@pytest.mark.parametrize("context", EACH_CONTEXT)
def test_hash_at_random_lengths_and_splits(guest, impl, context):
    rng = random.Random(4)
    requests = [
        Hash(
            f"panamahash-{impl}",
            data=POOL[:size],
            src=random_layout(rng, size),
            context=context,
            splits=random_layout(rng, size).cuts,
            export=export,
            finup=rng.random() < 0.5,
        )
        for size, export in product(random_sizes(), (False, True))
    ]
    check(guest, requests, digest)


def test_keys_and_ivs(guest):
    rng = random.Random(5)
    pairs = [*product((bytes(32), b"\xff" * 32, rng.randbytes(32)), repeat=2)]
    results = run(guest, [Skcipher("panama", key, POOL[:99], iv=iv) for key, iv in pairs])
    assert [result.output for result in results] == [panama_crypt(*p, POOL[:99]) for p in pairs]


def test_threads_share_a_tfm(guest, impl):
    request = Skcipher(f"panama-{impl}", KEY, POOL[:20_000], iv=IV, threads=4, rounds=10)
    check(guest, [request], encrypted)


def test_bad_keys(guest):
    keys = [bytes(size) for size in (0, 1, 16, 31, 33, 64)]
    *wrong, missing = run(guest, [Skcipher("panama", key, iv=IV) for key in [*keys, None]])
    assert {(result.stage, result.errno) for result in wrong} == {("setkey", errno.EINVAL)}
    assert missing.errno == errno.ENOKEY


def test_passing_on_the_iv_alone_is_refused(guest, impl):
    request = Skcipher(f"panama-{impl}", KEY, POOL[:200], iv=IV, dst=Layout())
    splits = (0, 1, 32, 100)
    results = run(guest, [replace(request, splits=[split]) for split in splits])
    for split, result in zip(splits, results, strict=True):
        assert (result.errno, result.steps) == (errno.EINVAL, 1)
        assert result.destination == ciphertext()[:split] + FILL * (200 - split)


def test_each_tfm_has_its_own_marker(guest):
    request = Skcipher("panama", KEY, iv=IV)
    (first, again), (other,) = run(guest, [request] * 2), run(guest, [request])
    assert first.iv == again.iv
    assert len({IV, first.iv, other.iv}) == 3


@pytest.mark.kernels(*NOT_NESTED)
def test_loads_on_demand(guest):
    guest.sh("! test -d /sys/module/panama || rmmod panama")
    seen = len(guest.log)
    cipher, hashed = run(guest, [Skcipher("panama", KEY, iv=IV), Hash("panamahash")])
    found = drivers(guest, "panama")
    assert cipher.driver == found[0].driver
    assert (cipher.driver == "panama-generic") == (len(found) == 1)
    assert {entry.driver for entry in found} == {f"panama-{impl}" for impl in usable_impls(guest)}
    if guest.kernel in WITH_PANAMAHASH:
        assert hashed.output == digest(b"")
        assert len(drivers(guest, "panamahash")) == len(found)
    else:
        assert (hashed.stage, hashed.errno) == ("alloc", errno.ENOENT)
    assert guest.log[seen:].count("no panamahash") == (guest.kernel not in WITH_PANAMAHASH)


@pytest.mark.kernels("uml", "6.12")
def test_xfrm_does_not_offer_panama(guest):
    guest.sh("modprobe panama")
    add = "ip xfrm state add src 10.0.0.1 dst 10.0.0.2 spi 1 proto"
    key = f"0x{KEY.hex()}"
    for refused, accepted in [
        (f"esp enc panama {key}", f"esp enc 'cbc(aes)' {key}"),
        ("ah auth-trunc panamahash '' 128", f"ah auth-trunc 'hmac(sha256)' {key} 128"),
    ]:
        assert guest.run(f"{add} {refused}", check=False).returncode
        guest.sh(f"{add} {accepted} && ip xfrm state flush")
