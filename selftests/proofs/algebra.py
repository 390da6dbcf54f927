# SPDX-License-Identifier: GPL-2.0-or-later
"""Machine words as polynomials in unknown integers.

Each sum or product is a new variable, which has a range and equals a polynomial in older ones.
A register holds some of its bits.  Bits i to j - 1 of v are Q(v, i) - 2^(j - i) Q(v, j), where
Q(v, k), the floor of v / 2^k, is a variable too, or a constant if v's range decides it.

That is exact, wrapping included.  Putting in the definitions, the newest first, makes a carry
that was passed on cancel, and leaves one that may have been lost.  Z3 judges what is left.
"""

import heapq
from collections import defaultdict
from dataclasses import dataclass

import z3

P = 2**127 - 1

#: Least significant first.  A bit is 0, 1, or 256 times a variable's number plus its position.
Bits = list[int]
#: Variables' numbers, sorted.  A negative one, -n, stands for the hash key to the power n.
Monomial = tuple[int, ...]
Polynomial = dict[Monomial, int]


class NotProved(Exception):
    pass


@dataclass(frozen=True)
class Number:
    terms: Polynomial
    low: int
    high: int

    def __add__(self, other: "Number") -> "Number":
        terms = dict(self.terms)
        for monomial, factor in other.terms.items():
            terms[monomial] = terms.get(monomial, 0) + factor
        return Number(terms, self.low + other.low, self.high + other.high)

    def __mul__(self, factor: int) -> "Number":
        low, high = sorted((self.low * factor, self.high * factor))
        return Number({each: factor * old for each, old in self.terms.items()}, low, high)

    def __sub__(self, other: "Number") -> "Number":
        return self + other * -1


def constant(number: int) -> Number:
    return Number({(): number} if number else {}, number, number)


def key_power(exponent: int) -> Number:
    """Of the hash key, modulo P."""
    return Number({(-exponent,): 1}, 0, P - 1)


def bits_of(number: int, width: int) -> Bits:
    return [number >> position & 1 for position in range(width)]


def known(bits: Bits) -> int | None:
    return None if max(bits) > 1 else int("".join(map(str, reversed(bits))), 2)


def split(bits: Bits, width: int) -> list[Bits]:
    return [bits[at : at + width] for at in range(0, len(bits), width)]


def join(parts: list[Bits]) -> Bits:
    return [bit for part in parts for bit in part]


def resized(bits: Bits, width: int) -> Bits:
    return bits[:width] + [0] * (width - len(bits))


def swapped(bits: Bits) -> Bits:
    return join(split(bits, 8)[::-1])


@dataclass
class Variable:
    low: int
    high: int
    origin: str
    equals: Polynomial | None = None
    congruent: Polynomial | None = None
    quotient: tuple[int, int] | None = None


class Algebra:
    def __init__(self) -> None:
        self.variables = [Variable(0, 0, "")]
        self.origin = "the input"
        self._quotients: dict[tuple[int, int], int] = {}
        self._products: dict[tuple[int, ...], Bits] = {}

    def _new(self, variable: Variable) -> int:
        self.variables.append(variable)
        return len(self.variables) - 1

    def _bits(self, name: int, width: int) -> Bits:
        variable = self.variables[name]
        size = width if variable.low < 0 else variable.high.bit_length()
        return resized(list(range(256 * name, 256 * name + size)), width)

    def _quotient(self, name: int, shift: int) -> Number:
        variable = self.variables[name]
        low, high = variable.low >> shift, variable.high >> shift
        if low == high:
            return constant(low)
        if shift:
            if (name, shift) not in self._quotients:
                origin = f"what lies above {shift} bits in {variable.origin}"
                new = self._new(Variable(low, high, origin, quotient=(name, shift)))
                self._quotients[name, shift] = new
            name = self._quotients[name, shift]
        return Number({(name,): 1}, low, high)

    def unknown(self, below: int, width: int, congruent: Number | None = None) -> Bits:
        terms = congruent.terms if congruent else None
        return self._bits(self._new(Variable(0, below - 1, self.origin, congruent=terms)), width)

    def word(self, number: Number, width: int) -> Bits:
        """The number modulo 2^width."""
        if number.low == number.high:
            return bits_of(number.low, width)
        variable = Variable(number.low, number.high, self.origin, number.terms)
        return self._bits(self._new(variable), width)

    def value(self, bits: Bits) -> Number:
        """Unsigned."""
        if (number := known(bits)) is not None:
            return constant(number)
        total, at = constant(0), 0
        while at < len(bits):
            size = 1
            if bits[at] == 1:
                total += constant(1 << at)
            elif bits[at]:
                while at + size < len(bits) and bits[at + size] == bits[at] + size:
                    size += 1
                name, start = divmod(bits[at], 256)
                field = self._quotient(name, start) - self._quotient(name, start + size) * 2**size
                low, high = max(field.low, 0), min(field.high, 2**size - 1)
                total += Number(field.terms, low, high) * 2**at
            at += size
        return total

    def unwrapped(self, bits: Bits) -> Number:
        """A number that the bits are the low bits of, and that may be negative."""
        zeros = next((at for at, bit in enumerate(bits) if bit), 0)
        name = bits[zeros] // 256
        if name and bits[zeros:] == self._bits(name, len(bits) - zeros):
            return self._quotient(name, 0) * (1 << zeros)
        return self.value(bits)

    def _monomial(self, first: Monomial, second: Monomial) -> Monomial:
        names = sorted(first + second)
        if len(names) > 1 and names[1] < 0:
            names[:2] = [names[0] + names[1]]
        for at in range(len(names) - 1, 0, -1):
            if names[at] == names[at - 1]:
                variable = self.variables[names[at]]
                if (variable.low, variable.high) == (0, 1):
                    del names[at]
        return tuple(names)

    def times(self, x: Number, y: Number) -> Number:
        terms: Polynomial = defaultdict(int)
        for first, a in x.terms.items():
            for second, b in y.terms.items():
                terms[self._monomial(first, second)] += a * b
        corners = [a * b for a in (x.low, x.high) for b in (y.low, y.high)]
        return Number(terms, min(corners), max(corners))

    def product(self, x: Bits, y: Bits) -> Bits:
        """In 128 bits.  Two instructions that each take a half get the same variable."""
        for factor, other in ((known(x), y), (known(y), x)):
            if factor is not None and factor.bit_count() == 1:
                return resized([0] * (factor.bit_length() - 1) + other, 128)
        if (key := (*x, -1, *y)) not in self._products:
            self._products[key] = self.word(self.times(self.value(x), self.value(y)), 128)
        return self._products[key]

    def _expanded(self, number: Number, modulus: int | None) -> Polynomial:
        """In variables that have no definition."""
        definitions = [v.equals or (v.congruent if modulus else None) for v in self.variables]
        # By the newest variable that has one, or under 0.
        waiting: dict[int, Polynomial] = {0: {}}
        newest: list[int] = []

        def add(monomial: Monomial, factor: int) -> None:
            name = next((each for each in monomial[::-1] if each > 0 and definitions[each]), 0)
            if name not in waiting:
                waiting[name] = {}
                heapq.heappush(newest, -name)
            factor += waiting[name].pop(monomial, 0)
            if factor := factor % modulus if modulus else factor:
                waiting[name][monomial] = factor

        for term in number.terms.items():
            add(*term)
        while newest:
            name = -heapq.heappop(newest)
            for monomial, a in waiting.pop(name).items():
                at = monomial.index(name)
                rest = monomial[:at] + monomial[at + 1 :]
                for other, b in (definitions[name] or {}).items():
                    add(self._monomial(rest, other), a * b)
        return waiting[0]

    def _follows(self, terms: Polynomial, low: int, high: int) -> bool:
        """Whether Z3 shows this range from the nearest linear definitions, and from ranges."""

        def is_linear(terms: Polynomial) -> bool:
            return all(len(each) < 2 and min(each, default=0) >= 0 for each in terms)

        names: list[int] = []

        def linear(terms: Polynomial) -> z3.ArithRef:
            names.extend(name for each in terms for name in each if name not in names)
            return z3.Sum([a * z3.Int(each[0]) if each else a for each, a in terms.items()])

        if not is_linear(terms):
            return False
        solver, subject = z3.Solver(), linear(terms)
        solver.set(rlimit=10_000_000)  # in steps, so that a busy machine proves the same
        solver.add(z3.Or(subject < low, subject > high))
        for count, name in enumerate(names, 1):
            variable, this = self.variables[name], z3.Int(name)
            solver.add(variable.low <= this, this <= variable.high)
            if variable.quotient:
                whole, shift = variable.quotient
                rest = linear({(whole,): 1, (name,): -(2**shift)})
                solver.add(rest >= 0, rest < 2**shift)
            elif variable.equals and is_linear(variable.equals):
                solver.add(this == linear(variable.equals))
            if (count % 8 == 0 or count == len(names)) and solver.check() == z3.unsat:
                return True
            if count == 48:
                break
        return False

    def prove_equal(self, x: Number, y: Number, modulus: int | None = P) -> None:
        rest = self._expanded(x - y, modulus)
        if modulus:
            rest = {each: a - modulus if 2 * a > modulus else a for each, a in rest.items()}
        if rest and not self._follows(rest, 0, 0):
            names = sorted({name for each in rest for name in each if name > 0}, reverse=True)
            origins = list(dict.fromkeys(self.variables[name].origin for name in names))
            raise NotProved(f"the result may be wrong, by {'; '.join(origins[:6]) or 'a constant'}")

    def prove_below(self, number: Number, limit: int) -> None:
        if number.high >= limit and not self._follows(number.terms, 0, limit - 1):
            raise NotProved(f"the result may reach {limit:#x}")
