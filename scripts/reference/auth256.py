# SPDX-License-Identifier: GPL-2.0-or-later
"""Hash256 and Auth256 (Bernstein and Chou, SAC 2014), and their keyed forms.

An element of GF(2^8) is an int. A polynomial over it is bytes, constant term first.
Multiplication is schoolbook: there is no FFT here.
"""

import functools
import hashlib

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

ALPHA2, ALPHA4, ALPHA8 = 0x02, 0x04, 0x10
NONCE_SIZE = 16


@functools.cache
def tower_multiply(a: int, b: int, bits: int = 8) -> int:
    """Section 2.1: GF(2^bits) is GF(2^(bits/2))[x] / (x^2 + x + constant)."""
    if bits == 1:
        return a & b
    half = bits // 2
    constant = tower_multiply(ALPHA2, ALPHA4, 4) if bits == 8 else {2: 1, 4: ALPHA2}[bits]
    a1, a0 = divmod(a, 1 << half)
    b1, b0 = divmod(b, 1 << half)
    top = tower_multiply(a1, b1, half)
    low = tower_multiply(a0, b0, half) ^ tower_multiply(top, constant, half)
    high = tower_multiply(a0, b1, half) ^ tower_multiply(a1, b0, half) ^ top
    return low | high << half


@functools.cache
def times(c: int) -> bytes:
    """The table with which bytes.translate() multiplies a polynomial by c."""
    return bytes(tower_multiply(c, b) for b in range(256))


def add(f: bytes, g: bytes) -> bytes:
    total = int.from_bytes(f, "little") ^ int.from_bytes(g, "little")
    return total.to_bytes(max(len(f), len(g)), "little")


def multiply(f: bytes, g: bytes) -> bytes:
    total = 0
    for i, c in enumerate(f):
        total ^= int.from_bytes(g.translate(times(c)), "little") << 8 * i
    return total.to_bytes(len(f) + len(g) - 1, "little")


# Section 3.6: x^32 + x^17 + x^2 + alpha8.
MODULUS = bytes({32: 1, 17: 1, 2: 1, 0: ALPHA8}.get(i, 0) for i in range(33))


def reduce(f: bytes) -> bytes:
    """Return f modulo MODULUS, as 32 coefficients."""
    for degree in range(len(f) - 1, 31, -1):
        f = add(f, bytes(degree - 32) + MODULUS.translate(times(f[degree])))
    return f[:32].ljust(32, b"\0")


def psi(i: int) -> bytes:
    """Section 4.3: x^2 + x, composed with itself i times."""
    f = bytes([0, 1])
    for _ in range(i):
        f = add(multiply(f, f), f)
    return f


# Section 6.2: y_n is the product of psi^i over the set bits i of n.
Y = [
    functools.reduce(multiply, (psi(i) for i in range(5) if n >> i & 1), b"\1") for n in range(32)
]
# Their coefficients are 0 or 1, so an integer product with a byte is the field's too.
Y_AS_INTEGERS = [int.from_bytes(y, "little") for y in Y]


def element(block: bytes) -> bytes:
    """Return c_0 y_0 + ... + c_31 y_31, where block holds the c_i."""
    total = 0
    for c, y in zip(block, Y_AS_INTEGERS, strict=True):
        total ^= c * y
    return total.to_bytes(32, "little")


@functools.lru_cache(maxsize=1024)
def product(pair: bytes) -> bytes:
    """Multiply two blocks. Tests hash many messages that begin alike, hence the cache."""
    return multiply(element(pair[:32]), element(pair[32:]))


def padded_size(size: int, b: int = 1) -> int:
    return (size // (64 * b) + 1) * 64 * b


def rows(segment: bytes, b: int) -> list[bytes]:
    """Section 6.3: a segment is a column-major bit matrix with b rows, which are elements."""
    if b == 1:
        return [segment]
    bits = f"{int.from_bytes(segment, 'little'):0{256 * b}b}"[::-1]
    return [int(bits[j::b][::-1], 2).to_bytes(32, "little") for j in range(b)]


def pseudo_dot_product(r: bytes, message: bytes, b: int = 1) -> bytes:
    """Sections 6.3 and 6.4: the paper's Hash256(r, message)."""
    size = padded_size(len(message), b)
    if len(r) < size:
        raise ValueError("r is shorter than the padded message")
    masked = add((message + b"\1").ljust(size, b"\0"), r[:size])
    segments = [rows(masked[i : i + 32 * b], b) for i in range(0, size, 32 * b)]
    products = (
        product(x + y)
        for even, odd in zip(segments[::2], segments[1::2], strict=True)
        for x, y in zip(even, odd, strict=True)
    )
    return reduce(functools.reduce(add, products))


def one_time(r: bytes, pad: bytes, message: bytes, b: int = 1) -> bytes:
    """Section 6.4: the paper's Auth256."""
    return add(pseudo_dot_product(r, message, b), pad)


def key_stream(key: bytes, size: int) -> bytes:
    cipher = Cipher(algorithms.AES256(key), modes.CTR(bytes(16)))
    return cipher.encryptor().update(bytes(size))


def prf(key: bytes, data: bytes) -> bytes:
    return hashlib.blake2s(data, key=key).digest()


def hash256(key: bytes, message: bytes) -> bytes:
    return pseudo_dot_product(key_stream(key, padded_size(len(message))), message)


def auth256(key: bytes, message: bytes) -> bytes:
    return prf(key, b"\1" + hash256(prf(key, b"\0"), message))


def auth256wc(key: bytes, data: bytes) -> bytes:
    """data is the nonce and then the message."""
    if len(data) < NONCE_SIZE:
        raise ValueError("auth256wc's input starts with a 16-byte nonce")
    nonce, message = data[:NONCE_SIZE], data[NONCE_SIZE:]
    return add(hash256(prf(key, b"\2"), message), prf(key, b"\3" + nonce))


SHASHES = {"hash256": hash256, "auth256": auth256, "auth256wc": auth256wc}
