# SPDX-License-Identifier: GPL-2.0-or-later
"""Hash256's generated circuits equal the model for all inputs, in so many operations."""

import functools
import itertools
import re

import pytest

from scripts.guest import SetupError
from scripts.guest.cache import CHECKOUT, locked, run
from scripts.reference import auth256 as model
from selftests.proofs.image import INCLUDES, planted

PAIR, LANES = 64, 64
# For a pair, from the paper's section 4: two FFTs less their radix conversions, and 64 products,
# each of which is added to a sum.
PAPER = {"key": 512, "fft": 2 * (4068 - 656), "products": 64 * (110 + 8)}


@functools.cache
def table():
    """The product of bit i of one block and bit k of the other."""
    elements = [model.element(bytes(i) + b"\1" + bytes(31 - i)) for i in range(32)]
    bytewise = [[model.reduce(model.multiply(x, y)) for y in elements] for x in elements]
    factors = [[model.tower_multiply(1 << i, 1 << k) for k in range(8)] for i in range(8)]
    return b"".join(
        bytewise[i // 8][k // 8].translate(model.times(factors[i % 8][k % 8]))
        for i, k in itertools.product(range(256), repeat=2)
    )


@functools.cache
def program(tree):
    with locked(tree / "build/proofs") as directory:
        source = "selftests/proofs/circuits.cc"
        run("g++", "-O1", "-w", *INCLUDES, source, "-o", directory / "draft", cwd=tree)
        return (directory / "draft").rename(directory / "circuits")


def prove(b, length, tree=CHECKOUT):
    """Returns the operations of each part."""
    output = run(program(tree), str(b), str(length), stdin=table())
    return {name: int(count) for name, count in map(str.split, output.splitlines())}


@pytest.mark.xdist_group("circuits")
def test_the_code_for_one_pair():
    assert prove(0, 2 * PAIR)


@pytest.mark.xdist_group("circuits")
def test_the_papers_circuit_and_its_operations():
    counts = prove(64, LANES * PAIR)
    ours = {part: counts[part] for part in PAPER}
    total = sum(ours.values()) / (8 * PAIR)
    assert round(sum(PAPER.values()) / (8 * PAIR)) == 29 and total < 28

    page = (CHECKOUT / "docs/performance.md").read_text()
    for part, label in {"key": "Adding the key", "fft": "Two FFTs", "products": "Products"}.items():
        assert re.search(rf"^\| {label}.*\| {PAPER[part]:,} \| {ours[part]:,} \|$", page, re.M)
    assert f"| {total:.1f} |" in page


@pytest.mark.slow
@pytest.mark.parametrize("b", [1, 2, 4, 8, 16, 32, 64, 128, 256])
def test_every_b_over_more_than_a_batch(b):
    assert prove(b, max(LANES + b, b) * PAIR if b <= LANES else b * PAIR)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("b", "file", "old", "new", "complaint"),
    [
        (0, "lib/hash256-circuits.h", "0x3333cccc3333cccc", "0x3333cccc3333cccd", "not proved"),
        (64, "lib/hash256-fft.h", "_0a(y + 160, y + 160", "_08(y + 160, y + 160", "the model's"),
        (64, "lib/hash256-sliced.h", "lo[i] ^= hi[i]", "lo[i] = lo[i] | hi[i]", "not linear"),
    ],
)
def test_a_planted_fault_is_found(b, file, old, new, complaint, tmp_path):
    with pytest.raises(SetupError, match=complaint):
        prove(b, LANES * PAIR, planted(tmp_path, [(file, old, new)]))
