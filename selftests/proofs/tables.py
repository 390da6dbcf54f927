# SPDX-License-Identifier: GPL-2.0-or-later
"""Each implementation's table for an unknown key, with its sizes taken from the sources.

An entry is any number in its range that is congruent to the right power.  lemmas.c shows that
the functions that make entries give such numbers.
"""

from selftests.proofs.algebra import (
    Bits,
    Number,
    P,
    bits_of,
    constant,
    join,
    key_power,
    resized,
    split,
)
from selftests.proofs.machine import Machine

LOOSE = 2**127 + 8
X = 2**48
ROWS, IFMA, HASH127 = "lib/cwc-rows.h", "arch/x86/cwc-ifma.h", "lib/hash127.c"


def reduced(m: Machine, exponent: int, factor: int = 1) -> Bits:
    return m.unknown(P, 128, key_power(exponent) * factor)


def powers(m: Machine, factor: int = 1) -> Bits:
    count = m.image.constant(ROWS, "P127_POWERS")
    return join([reduced(m, exponent + 1, factor) for exponent in range(count)])


def padded(m: Machine, bits: Bits, size: int) -> Bits:
    return bits + m.unknown_bytes(size - len(bits) // 8)


def limb_rows(entries: list[Bits], limb: int, width: int) -> Bits:
    rows = zip(*(split(entry, limb) for entry in entries), strict=True)
    return join([resized(each, width) for row in rows for each in row])


def rows(m: Machine) -> int:
    count = m.image.constant(ROWS, "P127_POWERS")
    words = [reduced(m, count - i, 2**bit) for i in range(count) for bit in (64, 32, 0)]
    start = m.image.constant(ROWS, "offsetof(struct cwc_rows_table, rows)")
    table = padded(m, powers(m) + reduced(m, count + 1), start) + limb_rows(words, 26, 32)
    return m.place(padded(m, table, m.image.constant(ROWS, "sizeof(struct cwc_rows_table)")))


def ifma_row(m: Machine, exponent: int) -> Bits:
    """With k0 = 2 t2 - t1, k1 = 4 t2 - t1 and k2 = 8 t2 - t1 - t3, the power is their sum in X."""
    t2, t3 = m.unknown(2 * X + 1, 64), m.unknown(11 * X, 64)
    rest = m.value(t2) * (2 + 4 * X + 8 * X * X) - m.value(t3) * X * X
    t1 = m.unknown(7 * X, 64, (rest - key_power(exponent)) * pow(1 + X + X * X, -1, P))
    k0, k2 = m.value(t2) * 2 - m.value(t1), m.value(t2) * 8 - m.value(t1) - m.value(t3)
    return m.unknown(5 * X, 64, k2 * 2**17 + m.value(t2) - k0) + t1 + t2 + t3


def ifma(m: Machine, pieces: list[int]) -> Bits:
    lanes, vectors = len(pieces), m.image.constant(IFMA, "CWC_IFMA_VECTORS")
    table = powers(m) + limb_rows([reduced(m, lanes - piece) for piece in pieces], 48, 64)
    table += join([ifma_row(m, lanes * vector) for vector in range(1, vectors)])
    return table + reduced(m, lanes * vectors)


def hash127(m: Machine, limb: int, width: int) -> int:
    words = m.image.constant(HASH127, "PREPARED_WORDS")
    total: Number = sum((key_power(exponent + 1) for exponent in range(words)), constant(0))
    bias = m.unknown(LOOSE, 128, total * -(2**31))
    table = padded(m, reduced(m, words) + bias + bits_of(4 * words, 64), 64)
    for first in range(words, 0, -8):
        entries = [m.unknown(LOOSE, 128, key_power(first - i)) for i in range(8)]
        table += padded(m, limb_rows(entries, limb, width), 192)
    return m.place(table)


def for_function(m: Machine, function: str) -> int:
    """The function's first argument."""
    if function.endswith(("generic", "header")):
        return m.place(powers(m))
    if function.startswith("hash127"):
        return hash127(m, 52, 64) if "ifma" in function else hash127(m, 26, 32)
    if function.endswith("sse"):
        return m.place(powers(m) + powers(m, X))
    if "ifma" not in function and "avx512" not in function:
        return rows(m)
    pieces = [0, 1, 3, 2] if "256" in function else [0, 4, 1, 5, 2, 6, 3, 7]
    table = m.place(ifma(m, pieces))
    if function == "cwc_ifma_hash":
        return table - m.image.constant(IFMA, "offsetof(struct cwc_key, table)")
    return table + m.image.constant(IFMA, f"CWC_IFMA_OFFSET({len(pieces)})")
