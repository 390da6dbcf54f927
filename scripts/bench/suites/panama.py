# SPDX-License-Identifier: GPL-2.0-or-later
"""PANAMA against Crypto++'s, and beside ChaCha20 and SHA-256."""

import functools
import hashlib

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms

from scripts.bench.tables import IV, Contender, Row, Table
from scripts.reference.panama import panama_crypt, panama_hash

IMPLS = ("avx512", "avx2", "generic")
ROWS = [Row(size, bits=256) for size in (32, 1420, 16384, 100 * 1024)]
SET_UP = "every message pays for set-up, which is nearly all of the 32-byte row"


@functools.cache
def stream(key: bytes, message: bytes) -> bytes:
    return panama_crypt(key, IV, message)


@functools.cache
def digest(key: bytes, message: bytes) -> bytes:
    return message + panama_hash(message)


def chacha20(key: bytes, message: bytes) -> bytes:
    return Cipher(algorithms.ChaCha20(key, IV[:16]), None).encryptor().update(message)


def sha256(key: bytes, message: bytes) -> bytes:
    return message + hashlib.sha256(message).digest()


TABLES = [
    Table(
        "panama-cipher",
        f"The PANAMA cipher, in user space; {SET_UP}",
        "user",
        [
            *(Contender(impl, f"panama:{impl}", stream) for impl in IMPLS),
            Contender("crypto++", "cryptopp-panama", stream),
            Contender("chacha20", "openssl-stream:chacha20", chacha20),
        ],
        ROWS,
        [(impl, peer) for peer in ("crypto++", "chacha20") for impl in IMPLS],
    ),
    Table(
        "panama-hash",
        f"The PANAMA hash, in user space; {SET_UP}",
        "user",
        [
            *(Contender(impl, f"panamahash:{impl}", digest) for impl in IMPLS),
            Contender("crypto++", "cryptopp-panamahash", digest),
            Contender("sha256", "cryptopp-sha256", sha256),
        ],
        ROWS,
        [(impl, peer) for peer in ("crypto++", "sha256") for impl in IMPLS],
    ),
    Table(
        "panama-kernel",
        "panama and panamahash, through the crypto API",
        "kernel",
        [
            *(Contender(f"cipher {impl}", f"skcipher:panama-{impl}", stream) for impl in IMPLS),
            *(Contender(f"hash {impl}", f"ahash:panamahash-{impl}", digest, 0) for impl in IMPLS),
            Contender("sha256", "ahash:sha256", sha256, 0),
        ],
        ROWS,
        [(f"cipher {impl}", "cipher generic") for impl in IMPLS[:2]]
        + [(f"hash {impl}", "sha256") for impl in IMPLS],
    ),
]
