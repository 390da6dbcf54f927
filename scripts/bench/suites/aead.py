# SPDX-License-Identifier: GPL-2.0-or-later
"""CWC against AES-GCM, and against the modes of the CWC paper's Table 1."""

import dataclasses
import functools

from cryptography.hazmat.primitives.ciphers import Cipher, aead, algorithms, modes

from scripts.bench.tables import ASSOC, IMIX, IV, Contender, Row, Table
from scripts.reference.cwc import Cwc, CwcEsp

SIZES = (64, 128, 256, 512, 1420, 2048, 8192, 16384, IMIX, 100 * 1024, 2**20)
ISAS = ("vaes-avx512", "vaes-ifma256", "vaes-avx2", "aesni-avx2", "aesni-avx", "aesni")
LINUX_IMPLS = ("vaes-avx512", "vaes-avx2")


@functools.cache
def cwc(key: bytes, message: bytes) -> bytes:
    return Cwc(key).encrypt(IV[:11], ASSOC, message)


@functools.cache
def cwcesp(key: bytes, message: bytes) -> bytes:
    return CwcEsp(key).encrypt(IV[:8], ASSOC, message)


def gcm(key: bytes, message: bytes) -> bytes:
    return aead.AESGCM(key).encrypt(IV[:12], message, ASSOC)


def rfc4106(key: bytes, message: bytes) -> bytes:
    return aead.AESGCM(key[:-4]).encrypt(key[-4:] + IV[:8], message, ASSOC)


def ccm(key: bytes, message: bytes) -> bytes:
    return aead.AESCCM(key).encrypt(IV[:11], message, ASSOC)


def chacha20_poly1305(key: bytes, message: bytes) -> bytes:
    return aead.ChaCha20Poly1305(key).encrypt(IV[:12], message, ASSOC)


def ctr(key: bytes, message: bytes) -> bytes:
    return Cipher(algorithms.AES(key), modes.CTR(IV[:16])).encryptor().update(message)


ROWS = [
    row
    for bits in (128, 256)
    for row in (
        Row(64, "setkey", bits),
        *(Row(size, "encrypt", bits) for size in SIZES),
        *(Row(size, "decrypt", bits) for size in SIZES),
        *(Row(size, "forged", bits) for size in SIZES),
        Row(1420, "encrypt", bits, keys=10000),
        Row(1420, "decrypt", bits, keys=10000),
    )
]

# The GCM driver that each of ours meets on the CPUs where it is the best one. Linux 6.12 and
# 7.3 name them differently, and only 7.3 has one for VAES with AVX2.
KERNEL_PEERS = {
    "vaes-avx512": ("vaes-avx10_512", "vaes-avx512"),
    "vaes-ifma256": ("vaes-avx10_256", "vaes-avx2"),
    "vaes-avx2": ("vaes-avx2", "vaes-avx10_256", "aesni-avx"),
    "aesni-avx2": ("aesni-avx",),
    "aesni-avx": ("aesni-avx",),
    "aesni": ("aesni",),
}
IMPLS = [Contender(f"cwc {isa}", f"cwc:cwc-aes-{isa}", cwc) for isa in ISAS]

KERNEL = Table(
    "cwc-kernel",
    "cwcesp(cwc(aes)) and rfc4106(gcm(aes)), through the crypto API",
    "kernel",
    [
        Contender("cwc", "aead:cwcesp(cwc(aes))", cwcesp, salt=3),
        Contender("gcm", "aead:rfc4106(gcm(aes))", rfc4106, salt=4),
        *(Contender(f"cwc {i}", f"aead:cwcesp-cwc-aes-{i}", cwcesp, salt=3) for i in ISAS),
        *(
            Contender(f"gcm {isa}", f"aead:rfc4106-gcm-{isa}", rfc4106, salt=4)
            for isa in dict.fromkeys(isa for peers in KERNEL_PEERS.values() for isa in peers)
        ),
    ],
    ROWS,
    [("cwc", "gcm")]
    + [(f"cwc {isa}", f"gcm {peer}") for isa, peers in KERNEL_PEERS.items() for peer in peers],
)

TABLES = [
    KERNEL,
    dataclasses.replace(
        KERNEL, name="cwc-kernel-7.3", title="The same in Linux 7.3", place="kernel-7.3"
    ),
    Table(
        "cwc-impls",
        "CWC's bare implementations and other libraries' AES-GCM, in user space",
        "user",
        [
            *IMPLS[:4],
            Contender("ipsec-mb", "ipsec-mb-gcm", gcm),
            Contender("openssl", "openssl-aead:aes-{bits}-gcm", gcm),
            *(Contender(f"linux-7.3 {isa}", f"linux-gcm:{isa}", gcm) for isa in LINUX_IMPLS),
        ],
        ROWS,
        [
            (f"cwc {isa}", peer)
            for isa in ISAS[:4]
            for peer in ("ipsec-mb", "openssl", f"linux-7.3 {LINUX_IMPLS[isa != ISAS[0]]}")
        ],
    ),
    Table(
        "libcwc",
        "libcwc's public calls, its bare implementation, and the AES-GCM of other libraries",
        "user",
        [
            Contender("libcwc", "libcwc", cwc),
            Contender("impl", "cwc", cwc),
            Contender("openssl", "openssl-aead:aes-{bits}-gcm", gcm),
            Contender("ipsec-mb", "ipsec-mb-gcm", gcm),
        ],
        [row for row in ROWS if row.size in (64, 1420, 16384) and row.operation != "forged"],
        [("libcwc", peer) for peer in ("impl", "openssl", "ipsec-mb")],
    ),
    Table(
        "cwc-modes",
        "The CWC paper's Table 1, which counts key set-up ('both'), and bare counter mode",
        "user",
        [
            *IMPLS[:4],
            Contender("ccm", "openssl-seal:aes-128-ccm", ccm),
            Contender("eax", "nettle-eax"),
            Contender("chacha20-poly1305", "openssl-aead:chacha20-poly1305", chacha20_poly1305, 32),
            *(Contender(f"ctr {isa}", f"ctr:cwc-aes-{isa}", ctr) for isa in ISAS[:4]),
        ],
        [Row(size, "both") for size in (128, 256, 512, 2048, 8192)]
        + [Row(size) for size in (128, 256, 512, 2048, 8192)],
        [
            (f"cwc {isa}", peer)
            for isa in ISAS[:4]
            for peer in ("ccm", "eax", "chacha20-poly1305", f"ctr {isa}")
        ],
    ),
]
