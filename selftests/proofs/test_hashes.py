# SPDX-License-Identifier: GPL-2.0-or-later
"""The object code of each hash modulo 2^127 - 1 is right for every key, hash so far and text."""

import functools

import pytest

from selftests.proofs import routines
from selftests.proofs.algebra import NotProved
from selftests.proofs.image import Image, planted
from selftests.proofs.tables import HASH127, IFMA, ROWS
from selftests.proofs.x86 import X86

NARROW = ROWS, "12 * P127_POWERS"
WIDE, WIDE256 = (IFMA, "CWC_IFMA_STRIDE"), (IFMA, "CWC_IFMA256_STRIDE")
PACKET, PACKET256 = (IFMA, "CWC_PACKET_MAX"), (IFMA, "CWC_PACKET256_MAX")
PACKET_AVX2 = IFMA, "AVX2_PACKET_MAX"
WORDS, PREPARED = (HASH127, "4 * P127_POWERS"), (HASH127, "4 * PREPARED_WORDS")


def any_length(least, step=1):
    """Every tail, alone and after a stride; and then two strides and a tail."""
    return lambda stride: [*range(least, 2 * stride + 1, step), 3 * stride - step]


def whole_strides(stride):
    return [stride, 2 * stride]


def up_to(least, step=1):
    """Every short length, and enough others to reach each row and each padding."""
    return lambda most: [*range(least, 400, step), *range(400, most, 52 if step > 1 else 47), most]


# The claim, the constant that the lengths follow, and the lengths.
CASES = {
    "cwc_hash_generic": (routines.cwc_hash, NARROW, any_length(1)),
    "cwc_hash_header": (routines.cwc_header, NARROW, lambda _: [8, 12]),
    "cwc_hash_avx": (routines.cwc_hash, NARROW, any_length(16)),
    "cwc_hash_avx2": (routines.cwc_hash, NARROW, any_length(16)),
    "cwc_hash_neon": (routines.cwc_hash_in_memory, NARROW, any_length(16)),
    "cwc_stitched_sse": (routines.cwc_stitched, NARROW, whole_strides),
    "cwc_stitched_avx": (routines.cwc_stitched, NARROW, whole_strides),
    "cwc_stitched_avx2": (routines.cwc_stitched, NARROW, whole_strides),
    "cwc_stitched_vaes_avx2": (routines.cwc_stitched, NARROW, whole_strides),
    "cwc_stitched_ce": (routines.cwc_hash_in_memory, NARROW, whole_strides),
    "cwc_stitched_vaes_avx512": (routines.cwc_stitched, WIDE, whole_strides),
    "cwc_packet_avx2 sealing": (routines.cwc_sealed_packet, PACKET_AVX2, up_to(4, 4)),
    "cwc_packet_avx2 opening": (routines.cwc_opened_packet, PACKET_AVX2, up_to(4, 4)),
    "cwc_packet_vaes_avx2 sealing": (routines.cwc_sealed_packet, PACKET_AVX2, up_to(4, 4)),
    "cwc_packet_vaes_avx2 opening": (routines.cwc_opened_packet, PACKET_AVX2, up_to(4, 4)),
    "cwc_dot_ifma256_evex": (routines.cwc_dot, WIDE256, up_to(49)),
    "cwc_dot_ifma256_vex": (routines.cwc_dot, WIDE256, up_to(49)),
    "cwc_tag_ifma256_evex": (routines.cwc_opened_packet, PACKET256, up_to(40)),
    "cwc_tag_ifma256_vex": (routines.cwc_opened_packet, PACKET256, up_to(40)),
    "cwc_dot_avx512": (routines.cwc_dot_of_runs, WIDE, up_to(1)),
    "cwc_ifma_hash": (routines.cwc_hash_in_memory, WIDE, lambda stride: [1, stride + 192]),
    "cwc_seal_avx512": (routines.cwc_sealed_packet, PACKET, up_to(1)),
    "cwc_open_avx512": (routines.cwc_opened_packet, PACKET, up_to(1)),
    "hash127_generic": (routines.hash127, WORDS, any_length(4, 4)),
    "hash127_avx2": (routines.hash127, PREPARED, whole_strides),
    "hash127_ifma": (routines.hash127, PREPARED, whole_strides),
}

built = functools.cache(Image)


def prove(case, which, *tree):
    image = built("arm64" if case.endswith(("_ce", "_neon")) else "native", *tree)
    claim, limit, lengths = CASES[case]
    for length in lengths(image.constant(*limit))[which]:
        try:
            claim(routines.Call(image, case.split()[0], length))
        except NotProved as error:
            raise NotProved(f"with {length} bytes, {error}") from None


def prove_multiplication(*tree):
    m = X86(built("native", *tree))
    x, y = m.unknown(2**64, 64), m.unknown(2**64, 64)
    m.prove_equal(m.value(m.call("fallback_wide_mul", x, y)), m.times(m.value(x), m.value(y)), None)


@pytest.mark.parametrize("case", CASES)
def test_at_its_longest(case):
    prove(case, slice(-1, None))


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_at_the_other_lengths(case):
    prove(case, slice(-1))


def test_multiplication_without_int128_is_exact():
    prove_multiplication()


def test_no_routine_of_a_hash_is_left_out():
    names = {name for machine in ("native", "arm64") for name in built(machine).symbols}
    kinds = "hash", "stitched", "packet", "dot", "tag_ifma", "seal", "open"
    hashes = {name for name in names if name.startswith(tuple(f"cwc_{kind}" for kind in kinds))}
    hashes |= {name for name in names if name.startswith("hash127")}
    assert hashes - {case.split()[0] for case in CASES} == {"hash127_load", "hash127_store"}


TWICE_THE_PIECES = [
    ("include/crypto/p127.h", "P127_POWERS\t16", "P127_POWERS\t32"),
    ("arch/x86/offsets.h", "TABLE_ROWS\t\t320", "TABLE_ROWS\t\t576"),
    ("arch/x86/cwc-hash-avx.S", "PIECES,\t16", "PIECES,\t32"),
]
LOST_CARRY = "what lies above 64 bits in "
FAULTS = {
    "cwc_hash_avx2": (LOST_CARRY + "(vp)?add", TWICE_THE_PIECES),
    "hash127_avx2": (LOST_CARRY + "vpaddq", [(HASH127, "PREPARED_WORDS\t64", "PREPARED_WORDS 96")]),
    "cwc_dot_ifma256_vex": (LOST_CARRY + "vpaddq", [(IFMA, "VECTORS\t32", "VECTORS\t128")]),
    "cwc_hash_generic": ("above", [("include/crypto/p127.h", "u.hi << 1 | ", "")]),
    "hash127_generic": ("wrong", [("lib/hash127-generic.c", "^ negative >> 1", "^ negative")]),
    "cwc_stitched_sse": (LOST_CARRY + "adc", [("arch/x86/p127-asm.S", "adc\tH1, H1", "")]),
    "cwc_seal_avx512": ("wrong|reach", [("arch/x86/cwc-packet-asm.S", "sbb\t$-1, \\tmp", "")]),
    "cwc_hash_neon": (LOST_CARRY, [("arch/arm64/cwc-ce.S", "adc\tT_HI, T_HI, xzr", "")]),
    "cwc_hash_avx": ("outside", [("arch/x86/cwc-hash-avx.S", "-16(DATA,LEN)", "-15(DATA,LEN)")]),
}


@pytest.mark.parametrize(
    "case",
    [pytest.param(case, marks=[pytest.mark.slow] * (at > 1)) for at, case in enumerate(FAULTS)],
)
def test_a_planted_fault_is_found(case, tmp_path):
    complaint, edits = FAULTS[case]
    with pytest.raises(NotProved, match=complaint):
        prove(case, slice(-1, None), planted(tmp_path, edits))


@pytest.mark.slow
def test_a_planted_fault_in_the_multiplication_is_found(tmp_path):
    with pytest.raises(NotProved, match="above 32 bits"):
        prove_multiplication(planted(tmp_path, [("include/crypto/p127.h", " + (mid2 >> 32)", "")]))
