# SPDX-License-Identifier: GPL-2.0-or-later
"""What each routine of the hashes must compute, as polynomials in the key and the bytes."""

from collections.abc import Callable

from selftests.proofs import tables
from selftests.proofs.algebra import (
    Bits,
    NotProved,
    Number,
    P,
    Polynomial,
    bits_of,
    constant,
    join,
    key_power,
    resized,
    split,
    swapped,
)
from selftests.proofs.arm64 import Arm64
from selftests.proofs.image import Image
from selftests.proofs.machine import Encrypts, Machine
from selftests.proofs.tables import LOOSE
from selftests.proofs.x86_vectors import X86Vectors

PIECE = 96
SUMS = "arch/x86/cwc-ifma.h"


class Call:
    """One function, on an unknown key, hash so far, and text of a given length."""

    def __init__(self, image: Image, function: str, length: int) -> None:
        self.m: Machine = Arm64(image) if image.machine == "arm64" else X86Vectors(image)
        self.function, self.length = function, length
        self.table = tables.for_function(self.m, function)
        self.h = self.m.unknown(LOOSE, 128)
        self.text = self.m.unknown_bytes(length)
        self.data = self.m.place(self.text)
        # The hash takes nothing from these but the number of rounds.
        self.round_keys = self.m.place([0] * 128 * 15)
        self.rounds = (10, 12, 14)[length // 4 % 3]

    def __call__(self, *arguments: int | Bits) -> Bits:
        return self.m.call(self.function, *arguments)

    def words(self, *numbers: int) -> int:
        return self.m.place(join([bits_of(number, 64) for number in numbers]))

    def buffer(self, length: int) -> int:
        return self.m.place(self.m.unknown_bytes(length))

    def pieces(self, text: Bits) -> list[Number]:
        return [self.m.value(swapped(resized(each, PIECE))) for each in split(text, PIECE)]

    def polynomial(self, coefficients: list[Number], h: Bits | None = None) -> Number:
        count = len(coefficients)
        terms: Polynomial = {}
        for at, coefficient in enumerate(coefficients):
            if h and not at:
                coefficient += self.m.value(h)
            terms |= self.m.times(coefficient, key_power(count - at)).terms
        return Number(terms, 0, 0)

    def gives(self, result: Bits, expected: Number, below: int = LOOSE) -> None:
        self.m.prove_equal(self.m.value(result), expected)
        self.m.prove_below(self.m.value(result), below)

    def continues_hash(self, result: Bits) -> None:
        self.gives(result, self.polynomial(self.pieces(self.text), self.h))

    def gives_sums(self, address: int) -> None:
        sums = [self.m.value(word) for word in split(self.m.load(address, 256), 64)]
        total = constant(0)
        for bit in (0, 21, 48, 96):
            at = self.m.image.constant(SUMS, f"offsetof(struct cwc_ifma_sums, bit{bit})") // 8
            self.m.prove_below(sums[at], 2**58)
            total += sums[at] * 2**bit
        self.m.prove_equal(total, self.polynomial(self.pieces(self.text)))

    def packet(self, seal: bool, arguments: Callable[[int, int], list[int]]) -> None:
        """Follows a packet until R goes to AES.  arguments() gets the message and its tag."""
        ad_length = (8, 12)[(self.length // 12 + self.length) % 2]
        ad, out, tag = self.buffer(ad_length), self.buffer(self.length), self.buffer(16)
        message = self.words(0, 0, ad, self.data, out, tag, ad_length, self.length, 12)
        try:
            self(self.table, self.round_keys, self.rounds, *arguments(message, tag))
        except Encrypts as stop:
            ciphertext = self.m.load(out, 8 * self.length) if seal else self.text
            pieces = self.pieces(self.m.load(ad, 8 * ad_length)) + self.pieces(ciphertext)
            lengths = constant(2**64 * ad_length + self.length)
            self.gives(swapped(stop.block), self.polynomial(pieces) + lengths, P)
        else:
            raise NotProved(f"{self.function} made no tag")


def cwc_hash(c: Call) -> None:
    c.continues_hash(c(c.table, c.data, c.length, c.h))


def cwc_hash_in_memory(c: Call) -> None:
    h, arguments = c.m.place(c.h), []
    if "stitched" in c.function:
        texts = c.buffer(c.length), c.buffer(c.length)
        arguments = [*texts, c.words(1, 0), c.round_keys, c.rounds]
    c(c.table, c.data, c.length, h, *arguments)
    c.continues_hash(c.m.load(h, 128))


def cwc_header(c: Call) -> None:
    h = c.m.place(c.h)
    c(c.table, c.data, c.length, h)
    c.gives(c.m.load(h, 128), c.polynomial(c.pieces(c.text)))


def cwc_stitched(c: Call) -> None:
    job = c.words(1, 0, c.round_keys, c.rounds, c.buffer(c.length), c.buffer(c.length))
    c.continues_hash(c(c.table, c.data, c.length, c.h, job))


def cwc_dot(c: Call) -> None:
    c(c.table, c.data, c.length, sums := c.buffer(32))
    c.gives_sums(sums)


def cwc_dot_of_runs(c: Call) -> None:
    parts = split(c.text, 8 * (c.length // 2 + 1))
    runs = c.words(*(word for part in parts for word in (c.m.place(part), 0, len(part) // 8)))
    c(c.table, runs, 0, c.length, 0, sums := c.buffer(32))
    c.gives_sums(sums)


def cwc_sealed_packet(c: Call) -> None:
    c.packet(True, lambda message, tag: [message, tag, 1])


def cwc_opened_packet(c: Call) -> None:
    c.packet(False, lambda message, tag: [message, tag, c.data if "ifma" in c.function else 0])


def hash127(c: Call) -> None:
    words = [c.m.value(word[:31]) - c.m.value(word[31:]) * 2**31 for word in split(c.text, 32)]
    c.gives(c(c.table, c.data, c.length, c.h), c.polynomial(words, c.h))
