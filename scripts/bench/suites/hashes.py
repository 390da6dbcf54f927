# SPDX-License-Identifier: GPL-2.0-or-later
"""Auth256, Hash256 and hash127 against the standard hashes and NESSIE's two MACs."""

import functools
import hashlib
import hmac
from collections.abc import Callable

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.poly1305 import Poly1305

from scripts.bench.suites.aead import gcm
from scripts.bench.tables import IV, Contender, Oracle, Row, Table
from scripts.reference import auth256, hash127

ROWS = [Row(64, "setkey"), *(Row(size) for size in (64, 256, 1420, 8192, 2**20))]
HASH256_ISAS = ("gfni-avx512", "vpclmul-avx2", "pclmul-avx2")
GCM_ISAS = ("vaes-avx512", "vaes-avx2")


def digest(function: Callable[[bytes, bytes], bytes]) -> Oracle:
    """A hash leaves the message as it is, and its digest after it."""
    return functools.cache(lambda key, message: message + function(key, message))


@digest
def prepared_hash127(key: bytes, message: bytes) -> bytes:
    return hash127.hash127(hash127.words(key), hash127.words(IV[:16]), hash127.words(message))


ORACLES = {name: digest(each) for name, each in auth256.SHASHES.items()}
HASH127 = digest(lambda _, message: hash127.shash(message))
GMAC = digest(lambda key, message: AESGCM(key).encrypt(IV[:12], b"", message))
POLY1305 = digest(Poly1305.generate_tag)
HMAC_SHA256 = digest(lambda key, message: hmac.digest(key, message, "sha256"))
MD5 = digest(lambda _, message: hashlib.md5(message).digest())
HMAC_SHA1 = digest(lambda key, message: hmac.digest(key, message, "sha1"))
# The width of each implementation's circuit.
# With b = 1, the last two multiply without carries instead.
CIRCUITS = {64: "generic", 128: "sse2", 256: "pclmul-avx2", 512: "gfni-avx512"}


def explicit(b: int) -> Oracle:
    r = bytes(range(251)) * 600
    return digest(lambda _, message: auth256.one_time(r, r[:32], message, b))


B1, B256 = explicit(1), explicit(256)

TABLES = [
    Table(
        "hashes-kernel",
        "The keyed hashes and whole AES-128-GCM encryption, through the crypto API",
        "kernel",
        [
            *(Contender(name, f"shash:{name}", each, 32) for name, each in ORACLES.items()),
            *(
                Contender(f"hash256 {isa}", f"shash:hash256-{isa}", ORACLES["hash256"], 32)
                for isa in (*HASH256_ISAS[1:], "sse2", "generic")
            ),
            Contender("hash127()", "hash127", prepared_hash127, 16),
            Contender("hash127", "shash:hash127", HASH127, 0),
            Contender("gcm", "aead:gcm(aes)", gcm),
            Contender("hmac-sha256", "shash:hmac(sha256)", HMAC_SHA256, 32),
            Contender("md5", "shash:md5", MD5, 0),
        ],
        ROWS,
        [
            *((ours, "gcm") for ours in ("hash256", "auth256", "hash127()", "hash127")),
            ("auth256", "hmac-sha256"),
            ("hash127", "md5"),
        ],
    ),
    Table(
        "hashes-ghash",
        "Hash256's implementations and GHASH (as GMAC), in user space",
        "user",
        [
            *(Contender(isa, f"hash256:{isa}", ORACLES["hash256"], 32) for isa in HASH256_ISAS),
            Contender("ipsec-mb", "ipsec-mb-gmac", GMAC),
            *(Contender(f"linux-7.3 {isa}", f"linux-gmac-{isa}:{isa}", GMAC) for isa in GCM_ISAS),
        ],
        ROWS,
        [
            *((isa, "ipsec-mb") for isa in HASH256_ISAS),
            *zip(HASH256_ISAS, (f"linux-7.3 {isa}" for isa in GCM_ISAS), strict=False),
        ],
    ),
    Table(
        "hashes-circuit",
        "The Auth256 paper's circuit with b = 256, and peers that also use no special instruction",
        "user",
        [
            *(Contender(f"{n} bits", f"auth256-b256:{impl}", B256) for n, impl in CIRCUITS.items()),
            Contender("ctmul64", "bearssl-ctmul64"),
            Contender("hmac-sha1", "openssl-hmac-sha1", HMAC_SHA1),
        ],
        [Row(16383), Row(2**17)],
        [(f"{n} bits", peer) for peer in ("ctmul64", "hmac-sha1") for n in CIRCUITS],
    ),
    Table(
        "hashes-batches",
        "That circuit with b = 1, and the portable code that takes a pair at a time",
        "user",
        [
            *(Contender(f"{n} bits", f"auth256-b1:{CIRCUITS[n]}", B1) for n in (64, 128)),
            Contender("pairwise", "auth256-pairwise:generic", B1),
        ],
        [Row(size) for size in (3008, 3072, 4096, 8192, 65536)],
        [("64 bits", "pairwise"), ("128 bits", "pairwise")],
    ),
    Table(
        "hashes-macs",
        "Auth256's and hash127's best implementations and other libraries' MACs, in user space",
        "user",
        [
            Contender("auth256", "auth256", ORACLES["auth256"], 32),
            Contender("hash127()", "hash127", prepared_hash127, 16),
            Contender("poly1305 ipsec-mb", "ipsec-mb-poly1305", POLY1305, 32),
            Contender("poly1305 openssl", "openssl-poly1305", POLY1305, 32),
            Contender("hmac-sha256", "nettle-hmac-sha256", HMAC_SHA256, 32),
            Contender("umac64", "nettle-umac64"),
            Contender("umac128", "nettle-umac128"),
            Contender("ttmac", "cryptopp-ttmac", key_size=20),
        ],
        ROWS,
        [
            *(("auth256", peer) for peer in ("hmac-sha256", "umac128", "ttmac")),
            *(("hash127()", f"poly1305 {library}") for library in ("ipsec-mb", "openssl")),
        ],
    ),
]
