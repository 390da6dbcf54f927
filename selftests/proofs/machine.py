# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs a function of an Image on unknown data.  Lengths and addresses are known."""

from selftests.proofs.algebra import (
    Algebra,
    Bits,
    NotProved,
    Number,
    bits_of,
    constant,
    join,
    known,
    resized,
    split,
)
from selftests.proofs.image import Image

RETURN = 1
STACK_SIZE = 4096


class Encrypts(Exception):
    """The function gave AES a block that it had computed."""

    def __init__(self, block: Bits) -> None:
        self.block = block


class Machine(Algebra):
    def __init__(self, image: Image) -> None:
        super().__init__()
        self.image = image
        start, data = image.data
        self.memory = {start + at: bits_of(byte, 8) for at, byte in enumerate(data)}
        self.next = RETURN
        self.carry: Number | None = None
        #: The other flags, or None if they depend on unknown data.
        self.zero: bool | None = None
        self.less: bool | None = None
        self._free = 1 << 32
        self.stack = self.place(self.unknown_bytes(STACK_SIZE)) + STACK_SIZE - 64

    def unknown_bytes(self, count: int) -> Bits:
        return join([self.unknown(256, 8) for _ in range(count)])

    def place(self, bits: Bits) -> int:
        """Returns their address.  Nothing lies next to them."""
        self._free += 1 << 20
        self.memory.update(enumerate(split(bits, 8), self._free))
        return self._free

    def load(self, address: int, width: int) -> Bits:
        try:
            return join([self.memory[at] for at in range(address, address + width // 8)])
        except KeyError:
            raise NotProved(f"{self.origin} reaches outside its buffers") from None

    def store(self, address: int, bits: Bits) -> None:
        self.load(address, len(bits))
        self.memory.update(enumerate(split(bits, 8), address))

    def public(self, bits: Bits) -> int:
        if (number := known(bits)) is None:
            raise NotProved(f"{self.origin} takes a count or an address from the data")
        return number

    def holds(self, condition: str) -> bool:
        """In x86's names, but for "c", which is the carry flag."""
        carry = bool(self.carry.low) if self.carry and self.carry.low == self.carry.high else None
        zero, less = self.zero, self.less
        flags = {"e": [zero], "c": [carry], "be": [carry, zero], "l": [less], "le": [less, zero]}
        if None in (wanted := flags[condition.removeprefix("n")]):
            raise NotProved(f"{self.origin} depends on the data")
        return any(wanted) != condition.startswith("n")

    def add(self, x: Bits, y: Bits, carry: Number, subtract: bool = False) -> Bits:
        """x + y + carry, or x + ~y + carry.  Sets the flags, with the carry out."""
        width, a, b = len(x), self.value(x), self.value(y)
        total = a + (constant(2**width - 1) - b if subtract else b) + carry
        doubles = x == y and not subtract and not carry.high
        *bits, out = [0, *x] if doubles else self.word(total, width + 1)
        self.carry, self.zero, self.less = self.value([out]), None, None
        if total.low == total.high:
            signs = x[-1] + (y[-1] ^ subtract)
            self.zero, self.less = not any(bits), bool(signs - out & 1)
        return bits

    def logic(self, operation: str, x: Bits, y: Bits) -> Bits:
        """Where both bits are unknown and differ, so is the result's byte."""
        if operation == "xor" and (flipped := self._flipped(x, y) or self._flipped(y, x)):
            return flipped
        result = []
        for low, high in map(sorted, zip(x, y, strict=True)):
            if low == high:
                result.append(0 if operation == "xor" else low)
            elif low > 1:
                result.append(-1)
            elif low == 1 and operation == "xor":
                result.append(self.word(constant(1) - self.value([high]), 1)[0])
            else:
                result.append(low if (low, operation) in ((0, "and"), (1, "or")) else high)
        return join([self.unknown(256, 8) if -1 in byte else byte for byte in split(result, 8)])

    def _flipped(self, x: Bits, mask: Bits) -> Bits | None:
        """x xor a mask that repeats one bit s: x + s (2^n - 1 - 2 x), over its n bits."""
        size = mask.count(mask[0])
        if mask[0] < 2 or size < 2 or any(mask[size:]) or x[0] == mask[0]:
            return None
        while x[size - 1] == mask[0]:
            size -= 1
        rest = [0 if b else a for a, b in zip(x[size:], mask[size:], strict=True)]
        low = self.value(x[:size])
        number = low + self.times(self.value(mask[:1]), constant(2**size - 1) - low * 2)
        return self.word(Number(number.terms, 0, 2**size - 1), size) + rest

    def lanes_added(self, x: Bits, y: Bits, width: int, sign: int = 1) -> Bits:
        lanes = zip(split(x, width), split(y, width), strict=True)
        sums = (self.unwrapped(a) + self.unwrapped(b) * sign for a, b in lanes)
        return join([self.word(each, width) for each in sums])

    def aes(self, blocks: Bits) -> Bits:
        """Any round.  Nothing is known of its result."""
        for block in split(blocks, 128):
            if self.variables[block[0] // 256].equals:
                raise Encrypts(block)
        return join([self.unknown(2**128, 128) for _ in blocks[::128]])

    def call(self, function: str, *arguments: int | Bits) -> Bits:
        """Each argument is a word, or two.  Returns two words."""
        words = [bits_of(each, 64) if isinstance(each, int) else each for each in arguments]
        self.enter([resized(word, 64) for word in split(join(words), 64)])
        self.next = self.image.symbols[function]
        while self.next != RETURN:
            text, place, self.next = self.image.code[self.next]
            self.origin = f"{text.partition(' #')[0]} at {place}"
            self.execute(text)
        return self.result()

    def enter(self, arguments: list[Bits]) -> None:
        raise NotImplementedError

    def execute(self, text: str) -> None:
        raise NotImplementedError

    def result(self) -> Bits:
        raise NotImplementedError
