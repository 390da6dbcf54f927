# SPDX-License-Identifier: GPL-2.0-or-later
"""A few requests for each driver that between them take its main paths, and their results."""

import functools
import random
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from scripts.guest import Guest
from scripts.hosts.drivers import generic_driver
from scripts.reference import auth256, cwc, hash127, panama
from selftests.harness import cpus
from selftests.harness.groups import has_panamahash
from selftests.kmod.kernel_api import CONTEXTS, Aead, Context, Hash, Layout, Skcipher

POOL = random.Random(1).randbytes(17_000)
KEY, IV, ASSOC = POOL[-35:], POOL[-67:-35], POOL[-79:-67]
# A tail alone, packets, and more than one FPU region.
SIZES = (49, 200, 1420, 4099, len(POOL))
RAGGED = Layout((1, 11, 13, 45), (4095, 1))
# The same with two empty entries, one at the start of a page.
WITH_GAPS = Layout((*RAGGED.cuts, 45, 45), (*RAGGED.offsets, 0))
FORGED = None

#: A request and its result, or FORGED.
Case = tuple[Aead | Hash | Skcipher, bytes | None]


@functools.cache
def cwc_cases(esp: bool, size: int) -> list[Case]:
    key_size = (16, 24, 32)[SIZES.index(size) % 3]
    message, key = POOL[:size], KEY[: key_size + 3 * esp]
    if esp:
        seal = Aead("", key, message, iv=IV[:8], assoc=ASSOC + IV[:8])
        sealed = cwc.CwcEsp(key).encrypt(seal.iv, ASSOC, message)
    else:
        seal = Aead("", key, message, iv=IV[:11], assoc=ASSOC)
        sealed = cwc.Cwc(key).encrypt(seal.iv, ASSOC, message)
    forged = sealed[:-1] + bytes([sealed[-1] ^ 1])
    return [
        (seal, sealed),
        (replace(seal, data=sealed, decrypt=True), message),
        (replace(seal, data=forged, decrypt=True), FORGED),
    ]


@functools.cache
def cases(algorithm: str, size: int) -> list[Case]:
    """Requests that lack only a driver's name, and the reference's results."""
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


def names(guest: Guest, impl: cpus.Impl) -> list[str]:
    """The implementation's drivers on this kernel."""
    if "cwc_base" in impl.drivers:
        generic = generic_driver(guest)
        return [generic.removeprefix("cwcesp(")[:-1], generic]
    absent = None if has_panamahash(guest.kernel) else f"panamahash-{impl.name}"
    return [driver for driver in impl.drivers if driver != absent]


def layouts(name: str) -> list[Layout]:
    """The kernel walks an shash's list, and would stop at an empty entry."""
    is_shash = name.startswith(("hash127", *auth256.SHASHES))
    return [Layout(), RAGGED] if is_shash else [Layout(), RAGGED, WITH_GAPS]


def batch(guest: Guest, impl: cpus.Impl, contexts: Sequence[Context] = CONTEXTS) -> list[Case]:
    """Every case for every driver of an implementation, flat and scattered."""
    return [
        (replace(request, name=name, context=context, src=src), expected)
        for name, size in product(names(guest, impl), SIZES)
        for request, expected in cases(name.partition("-")[0], size)
        for context, src in product(contexts, layouts(name))
        if size <= 1420 or context == "process"
    ]
