# SPDX-License-Identifier: GPL-2.0-or-later
"""The reference against outside values and the paper's algebra, and what is generated."""

import functools
import random
import re

import pytest

from scripts.gen import hash256, hash256_fft, hash256_x86
from scripts.guest.cache import CHECKOUT
from scripts.reference import auth256 as model
from scripts.reference.auth256 import ALPHA2, ALPHA4, ALPHA8, add, multiply, reduce
from scripts.reference.auth256 import tower_multiply as mul
from scripts.vectors import auth256 as vectors
from selftests.harness.outside import outside_vectors

# Section 3.
CANTOR_BASIS = [
    1,
    ALPHA2,
    ALPHA4 ^ 1,
    mul(ALPHA2, ALPHA4),
    ALPHA8,
    mul(ALPHA2, ALPHA8) ^ mul(ALPHA2, ALPHA4) ^ ALPHA2 ^ 1,
]
X = bytes([0, 1]).ljust(32, b"\0")


def evaluate(f, point):
    return functools.reduce(lambda value, c: mul(value, point) ^ c, reversed(f), 0)


def span(basis):
    """The subset sums, in the order of the subsets' bit masks."""
    return functools.reduce(lambda sums, b: sums + [s ^ b for s in sums], basis, [0])


def square_repeatedly(f, times):
    for _ in range(times):
        f = reduce(multiply(f, f))
    return f


def test_outside_vectors():
    file = outside_vectors("keyed_hashes_spec.json")
    key, nonce = bytes.fromhex(file["key"]), bytes.fromhex(file["nonce"])
    assert file["vectors"]
    for vector in file["vectors"]:
        message = vectors.pattern(vector["length"])
        assert model.hash256(key, message).hex() == vector["hash256"]
        assert model.auth256(key, message).hex() == vector["auth256"]
        assert model.auth256wc(key, nonce + message).hex() == vector["auth256wc"]


def test_tower_generators():
    assert mul(ALPHA2, ALPHA2) ^ ALPHA2 == 1
    assert mul(ALPHA4, ALPHA4) ^ ALPHA4 == ALPHA2
    assert mul(ALPHA8, ALPHA8) ^ ALPHA8 == mul(ALPHA2, ALPHA4)


def test_tower_is_a_field():
    for a in range(1, 256):
        assert list(model.times(a)) == span([mul(a, 1 << i) for i in range(8)])
        assert sorted(model.times(a)) == list(range(256))
    for a, b, c in ((1 << n % 8, 1 << n // 8 % 8, 1 << n // 64) for n in range(512)):
        assert mul(mul(a, b), c) == mul(a, mul(c, b))


def test_cantor_basis():
    assert CANTOR_BASIS == [0x01, 0x02, 0x05, 0x08, 0x10, 0x2B]
    assert [mul(b, b) ^ b for b in CANTOR_BASIS] == [0, *CANTOR_BASIS[:-1]]
    assert len(set(span(CANTOR_BASIS))) == 64


def test_modulus_is_irreducible():
    """Every factor has a degree that divides 32, and there is one whose degree exceeds 16."""
    half_way = square_repeatedly(X, 8 * 16)
    assert half_way != X
    assert square_repeatedly(half_way, 8 * 16) == X


def test_y_basis():
    assert [len(y) - 1 for y in model.Y] == list(range(32))
    assert all(y[-1] == 1 for y in model.Y)
    assert model.Y[3] == bytes([0, 0, 1, 1])
    assert model.Y[16] == bytes([0, 1, *[0] * 14, 1])


def test_y_basis_undoes_the_radix_conversion_of_section_3_3():
    c = random.Random(0).randbytes(8)
    f = model.element(c + bytes(24))
    assert list(c) == [
        f[0],
        f[1] ^ f[2] ^ f[3] ^ f[4] ^ f[5] ^ f[6] ^ f[7],
        f[2] ^ f[3] ^ f[5] ^ f[6],
        f[3] ^ f[6],
        f[4] ^ f[7],
        f[5] ^ f[6] ^ f[7],
        f[6] ^ f[7],
        f[7],
    ]


def fft(c, basis):
    """Section 3's recursion, with the radix conversion left out."""
    if len(c) == 1:
        return [c[0]] * 2 ** len(basis)
    even, odd = fft(c[0::2], basis[:-1]), fft(c[1::2], basis[:-1])
    return [even[i // 2] ^ mul(point, odd[i // 2]) for i, point in enumerate(span(basis))]


def test_fft_of_a_block_needs_no_radix_conversion():
    block = random.Random(0).randbytes(32)
    values = [evaluate(model.element(block), point) for point in span(CANTOR_BASIS)]
    assert fft(block, CANTOR_BASIS) == values


def test_padding_is_always_added():
    r = random.Random(0).randbytes(128)
    with pytest.raises(ValueError, match="shorter"):
        model.pseudo_dot_product(r[:127], bytes(64))
    padding = multiply(model.element(add(r[64:96], b"\1")), model.element(r[96:]))
    assert model.pseudo_dot_product(r, r[:64]) == reduce(padding)


@pytest.mark.parametrize(
    ("generator", "path"),
    [
        (hash256, "lib/hash256-circuits.h"),
        (hash256_fft, "lib/hash256-fft.h"),
        (hash256_x86, "arch/x86/hash256-tables-asm.S"),
    ],
)
def test_generated_file_is_current(generator, path):
    assert (CHECKOUT / path).read_text() == generator.header() + "\n"


def test_manual_has_the_references_values():
    rows = re.findall(
        r"^\| `(\w+)` \| (\d+) \| `(\w{64})` \|$", (CHECKOUT / "docs/auth256.md").read_text(), re.M
    )
    functions = {**model.SHASHES, "Hash256": lambda _, m: model.pseudo_dot_product(bytes(64), m)}
    assert {name for name, _, _ in rows} == set(functions)
    for name, size, digest in rows:
        assert functions[name](bytes(range(32)), vectors.pattern(int(size))).hex() == digest
