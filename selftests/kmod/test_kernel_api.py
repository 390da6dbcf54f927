# SPDX-License-Identifier: GPL-2.0-or-later
"""The test module itself, on algorithms that the kernel brings along."""

import errno
import hashlib
import random
from dataclasses import replace
from itertools import product

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from scripts.guest import Guest
from scripts.guest.kernels import version
from scripts.hosts.drivers import drivers
from selftests.harness.groups import ALWAYS_WITH_FPU, only
from selftests.kmod.kernel_api import FILL, Aead, Hash, Layout, Skcipher, run

POOL = random.Random(1).randbytes(5000)
KEY, IV, ASSOC = POOL[:16], POOL[16:32], POOL[32:52]
LAYOUTS = [Layout(), Layout(cuts=(1, 11, 13, 333), offsets=(4095, 1, 4090))]
GCM = Aead("gcm(aes)", KEY, POOL[:100], iv=IV[:12], assoc=ASSOC)
CTR = Skcipher("ctr(aes)", KEY, POOL, iv=IV)


def ctr(data):
    return Cipher(algorithms.AES(KEY), modes.CTR(IV)).encryptor().update(data)


def expect(guest, cases):
    results = run(guest, [request for request, _ in cases], pool=POOL)
    for (request, expected), result in zip(cases, results, strict=True):
        assert result.output == expected, request
    return results


# Without the FPU, arm64's own drivers have no fallback, and BUG().
NO_FPU = pytest.param("no-fpu", marks=only(lambda name: name not in (*ALWAYS_WITH_FPU, "arm64")))


@pytest.mark.parametrize("context", ["process", "softirq", NO_FPU])
def test_every_kind_of_request(guest, context):
    cases = []
    for size, src in product((0, 17, 5000), LAYOUTS):
        data = POOL[:size]
        common = {"data": data, "src": src, "context": context}
        sealed = AESGCM(KEY).encrypt(GCM.iv, data, ASSOC)
        for dst, checksum in product((None, *LAYOUTS), (False, True)):
            seal = replace(GCM, dst=dst, checksum=checksum, **common)
            cases += [(seal, sealed), (replace(seal, data=sealed, decrypt=True), data)]
            cases += [(replace(CTR, dst=dst, splits=(16, 16, 320), **common), ctr(data))]
        for api, splits, export, finup in product(
            ("ahash", "shash"), (None, (), (0, 5, 5, 99)), (False, True), (False, True)
        ):
            request = Hash("sha256", api=api, splits=splits, export=export, finup=finup, **common)
            cases += [(request, hashlib.sha256(data).digest())]
    expect(guest, sorted(cases, key=lambda case: case[0].name))


@only(lambda kernel: version(kernel) >= (6, 8))
@pytest.mark.parametrize("carry", ["flag", "export"])
def test_continued_stream(guest, carry):
    """An older kernel has no way to continue one."""
    (result,) = expect(guest, [(replace(CTR, splits=(32, 64), carry=carry), ctr(POOL))])
    assert result.steps == 3


def test_errors_name_their_stage(guest):
    forgery = replace(GCM, decrypt=True, dst=Layout())
    cases = [
        (replace(GCM, name="gcm(nothing)"), "alloc", errno.ENOENT),
        (replace(GCM, key=bytes(17)), "setkey", errno.EINVAL),
        (replace(GCM, key=bytes(17)), "setkey", errno.EINVAL),
        (replace(GCM, tag_size=5), "setauthsize", errno.EINVAL),
        (GCM, "operation", 0),
        (replace(GCM, key=None), "operation", errno.ENOKEY),
        (forgery, "operation", errno.EBADMSG),
    ]
    results = run(guest, [case[0] for case in cases])
    assert [(result.stage, result.errno) for result in results] == [case[1:] for case in cases]
    assert results[-2].destination == ASSOC + GCM.data + FILL * 16
    assert results[-1].output is None
    assert len(results[-1].destination) == len(ASSOC) + len(GCM.data) - 16


def test_new_key_on_the_same_tfm(guest):
    keys = [KEY, bytes(32), KEY]
    expect(guest, [(replace(GCM, key=k), AESGCM(k).encrypt(GCM.iv, GCM.data, ASSOC)) for k in keys])


def test_threads(guest):
    expect(guest, [(replace(CTR, threads=4, rounds=5), ctr(POOL))])


@pytest.mark.kernels("6.1", "6.12", "uml")
def test_asynchronous_completion(guest):
    request = replace(CTR, name="cryptd(ctr(aes-generic))", context="softirq")
    (result,) = expect(guest, [(request, ctr(POOL))])
    assert result.queued


@pytest.mark.kernels("uml")
def test_backlog(kernel):
    with Guest(kernel, arguments=["cryptd.cryptd_max_cpu_qlen=0"]) as guest:
        (result,) = expect(guest, [(replace(CTR, name="cryptd(ctr(aes-generic))"), ctr(POOL))])
    assert result.backlogged


@pytest.mark.kernels("uml")
def test_largest_request(guest):
    data = random.Random(2).randbytes(16 << 20)
    expect(guest, [(replace(CTR, data=data, dst=LAYOUTS[1], checksum=True), ctr(data))])


def test_proc_crypto(guest):
    (result,) = run(guest, [Hash("sha256")])
    assert drivers(guest, "sha256")[0].driver == result.driver
    assert drivers(guest, "nothing") == []
