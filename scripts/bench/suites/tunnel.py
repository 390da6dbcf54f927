# SPDX-License-Identifier: GPL-2.0-or-later
"""Whole tunnels, and the requests that ESP makes of their ciphers."""

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from scripts.bench.tables import ASSOC, IMIX, Contender, Row, Table
from scripts.bench.tunnel.network import CIPHERS, FAMILIES, PREFIX, label
from scripts.reference.cwc import CwcEsp

TRAFFIC = {
    "Bulk TCP": (2**20, "tcp"),
    "UDP, 1,380 bytes": (1380, "udp"),
    "UDP, 64 bytes": (64, "udp"),
    "Forwarded IMIX": (IMIX, "forward"),
}
NARROW = "esp:{shape}:cwciv(cwcesp-cwc-aes-vaes"
OFFLOAD = (False, True)
EITHER_WAY = (("linear", 64), ("linear", 1420), ("linear", 8960), ("pages", 2**16))
SENT = (*EITHER_WAY, ("segment", 1420), ("forwarded", 1420))
RECEIVED = (*EITHER_WAY, ("fragment", 1420), ("split", 1420), ("jumbo", 8960))


def cwc(key: bytes, message: bytes, iv: bytes) -> bytes:
    return CwcEsp(key).encrypt(iv, ASSOC, message)


def gcm(key: bytes, message: bytes, iv: bytes) -> bytes:
    return AESGCM(key[:-4]).encrypt(key[-4:] + iv, message, ASSOC)


TABLES = [
    Table(
        "tunnel",
        "Tunnels with both ends on one core; +offload is with GSO and GRO",
        "tunnel",
        [
            Contender(name, f"{PREFIX}-{name}-{{shape}}")
            for name in (label(cipher, offload) for offload in OFFLOAD for cipher in CIPHERS)
        ],
        [Row(*traffic, shape=family.name) for family in FAMILIES for traffic in TRAFFIC.values()],
        [
            *(
                (label("cwc", offload), label(peer, offload))
                for offload in OFFLOAD
                for peer in CIPHERS
                if peer != "cwc"
            ),
            *((label(cipher, True), cipher) for cipher in ("cwc", "gcm")),
        ],
        rounds=24,
        passes=12,
    ),
    Table(
        "cwc-esp",
        "cwciv and seqiv, on the scatterlists that ESP builds",
        "kernel",
        [
            Contender("cwc", "esp:{shape}:cwciv(cwcesp(cwc(aes)))", salt=3, iv_oracle=cwc),
            Contender("gcm", "esp:{shape}:seqiv(rfc4106(gcm(aes)))", salt=4, iv_oracle=gcm),
            *(
                Contender(f"cwc {isa}", f"{NARROW}-{isa})", salt=3, iv_oracle=cwc)
                for isa in ("ifma256", "avx2")
            ),
            Contender(
                "gcm 256", "esp:{shape}:seqiv(rfc4106-gcm-vaes-avx10_256)", salt=4, iv_oracle=gcm
            ),
        ],
        [
            *(Row(size, shape=shape) for shape, size in SENT),
            *(Row(size, "decrypt", shape=shape) for shape, size in RECEIVED),
        ],
        [("cwc", "gcm"), ("cwc ifma256", "gcm 256"), ("cwc avx2", "gcm 256")],
        passes=3,
    ),
]
