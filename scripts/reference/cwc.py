# SPDX-License-Identifier: GPL-2.0-or-later
"""CWC (Kohno, Viega and Whiting, FSE 2004, section 3), and its layout in ESP."""

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

P = 2**127 - 1
CIPHERS = {"aes": algorithms.AES, "camellia": algorithms.Camellia}


class ForgeryError(Exception):
    """The tag does not belong to the message."""


def xor(a: bytes, b: bytes) -> bytes:
    """Return a xor the first len(a) bytes of b."""
    return (int.from_bytes(a) ^ int.from_bytes(b[: len(a)])).to_bytes(len(a))


def cwc_hash(hash_key: int, assoc: bytes, ciphertext: bytes) -> int:
    """CWC-HASH: the 96-bit pieces and the lengths, as a polynomial at hash_key."""
    total = 0
    for part in (assoc, ciphertext):
        for i in range(0, len(part), 12):
            piece = int.from_bytes(part[i : i + 12].ljust(12, b"\0"))
            total = (total + piece) * hash_key % P
    return (total + 2**64 * len(assoc) + len(ciphertext)) % P


class Cwc:
    """CWC under one key. Nonces are 11 bytes."""

    def __init__(self, key: bytes, cipher: str = "aes", tag_size: int = 16) -> None:
        self.block = Cipher(CIPHERS[cipher](key), modes.ECB()).encryptor().update
        self.hash_key = int.from_bytes(self.block(b"\xc0" + bytes(15))) % 2**127
        self.tag_size = tag_size

    def stream(self, nonce: bytes, first: int, size: int) -> bytes:
        """S(first), S(first + 1), ...: enough of them to cover size bytes."""
        if len(nonce) != 11:
            raise ValueError("a CWC nonce is 11 bytes")
        counters = range(first, first + (size + 15) // 16)
        return self.block(b"".join(b"\x80" + nonce + i.to_bytes(4) for i in counters))

    def tag(self, nonce: bytes, assoc: bytes, ciphertext: bytes) -> bytes:
        digest = cwc_hash(self.hash_key, assoc, ciphertext).to_bytes(16)
        return xor(self.block(digest), self.stream(nonce, 0, 16))[: self.tag_size]

    def encrypt(self, nonce: bytes, assoc: bytes, message: bytes) -> bytes:
        """Return the ciphertext and then the tag."""
        ciphertext = xor(message, self.stream(nonce, 1, len(message)))
        return ciphertext + self.tag(nonce, assoc, ciphertext)

    def decrypt(self, nonce: bytes, assoc: bytes, sealed: bytes) -> bytes:
        ciphertext, tag = sealed[: -self.tag_size], sealed[-self.tag_size :]
        if tag != self.tag(nonce, assoc, ciphertext):
            raise ForgeryError
        return xor(ciphertext, self.stream(nonce, 1, len(ciphertext)))


class CwcEsp:
    """CWC in ESP: the key ends in a 3-byte salt, and assoc is SPI and sequence number."""

    def __init__(self, key: bytes, cipher: str = "aes", tag_size: int = 16) -> None:
        self.cwc = Cwc(key[:-3], cipher, tag_size)
        self.salt = key[-3:]

    def encrypt(self, iv: bytes, assoc: bytes, message: bytes) -> bytes:
        return self.cwc.encrypt(self.salt + iv, assoc, message)

    def decrypt(self, iv: bytes, assoc: bytes, sealed: bytes) -> bytes:
        return self.cwc.decrypt(self.salt + iv, assoc, sealed)
