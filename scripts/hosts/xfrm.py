# SPDX-License-Identifier: GPL-2.0-or-later
"""Security associations, and the ip commands that give them to the kernel."""

import itertools
import os
import re
from dataclasses import dataclass
from typing import Literal

from scripts.hosts.network import Host, Network

SALT_SIZE = 3
GCM_SALT_SIZE = 4
AUTH256_KEY_SIZE = 32
AEADS = {"cwc": "cwc(aes)", "gcm": "rfc4106(gcm(aes))"}
SPIS = itertools.count(0x1000)


@dataclass(frozen=True)
class Suite:
    """Everything that two hosts agree on, but for SPIs and keys. Sizes are in bytes."""

    # ESP with CWC, ESP with AES-CBC and Auth256, AH with Auth256, or as a control ESP with GCM.
    transform: Literal["cwc", "cbc", "ah", "gcm"] = "cwc"
    version: int = 4
    mode: Literal["tunnel", "transport"] = "tunnel"
    key_size: int = 16
    icv_size: int = 16
    esn: bool = False
    udp: bool = False
    reqid: int = 0
    if_id: int = 0  # of an xfrm interface
    tfc_pad: int = 0
    esn_lead: int = 4  # with ESN, which of an SA's packets is numbered 2^32

    def __str__(self) -> str:
        options = "-esn" * self.esn + "-udp" * self.udp
        sizes = f"key{self.key_size}-icv{self.icv_size}"
        return f"{self.transform}-ipv{self.version}-{self.mode}-{sizes}{options}"

    @property
    def proto(self) -> str:
        return "ah" if self.transform == "ah" else "esp"

    @property
    def keymat_size(self) -> int:
        return {
            "cwc": self.key_size + SALT_SIZE,
            "cbc": self.key_size + AUTH256_KEY_SIZE,
            "ah": AUTH256_KEY_SIZE,
            "gcm": self.key_size + GCM_SALT_SIZE,
        }[self.transform]

    @property
    def first_seq(self) -> int:
        """New SAs start here."""
        return 2**32 - self.esn_lead if self.esn else 0

    def inner(self, host: Host) -> str:
        """Return the host's address whose traffic this suite protects."""
        return (host.site if self.mode == "tunnel" else host.address)[self.version]

    def new_sa(self, sender: Host, receiver: Host) -> "Sa":
        src, dst = sender.address[self.version], receiver.address[self.version]
        return Sa(self, src, dst, next(SPIS), os.urandom(self.keymat_size))

    def policy(self, sender: Host, receiver: Host, direction: str) -> str:
        return (
            f"xfrm policy update src {self.inner(sender)} dst {self.inner(receiver)}"
            f" dir {direction} if_id {self.if_id} tmpl src {sender.address[self.version]}"
            f" dst {receiver.address[self.version]} proto {self.proto} mode {self.mode}"
            f" reqid {self.reqid} priority 1"
        )


@dataclass(frozen=True)
class Sa:
    """One direction. keymat is in IKEv2's order: the cipher's, then the MAC's."""

    suite: Suite
    src: str
    dst: str
    spi: int
    keymat: bytes

    @property
    def id(self) -> str:
        return f"src {self.src} dst {self.dst} proto {self.suite.proto} spi {self.spi:#x}"

    @property
    def cipher_key(self) -> bytes:
        return self.keymat if self.suite.transform in AEADS else self.keymat[:-AUTH256_KEY_SIZE]

    @property
    def auth_key(self) -> bytes:
        return self.keymat[len(self.cipher_key) :]

    def add(self) -> str:
        """Return the ip command that adds this SA, for its sender and its receiver alike."""
        suite, icv_bits = self.suite, 8 * self.suite.icv_size
        words = [f"xfrm state add {self.id} mode {suite.mode} reqid {suite.reqid} replay-window 32"]
        if suite.transform in AEADS:
            words.append(f"aead {AEADS[suite.transform]} 0x{self.cipher_key.hex()} {icv_bits}")
        else:
            words.append(f"auth-trunc auth256 0x{self.auth_key.hex()} {icv_bits}")
        if suite.transform == "cbc":
            words.append(f"enc cbc(aes) 0x{self.cipher_key.hex()}")
        if suite.transform == "ah" and suite.version == 4:
            words.append("flag align4")  # RFC 4302's padding, which is not Linux's default
        high, low = divmod(suite.first_seq, 2**32)
        words.append(f"replay-seq {low} replay-oseq {low}")
        if suite.esn:
            words.append(f"flag esn replay-seq-hi {high} replay-oseq-hi {high}")
        if suite.if_id:
            words.append(f"if_id {suite.if_id}")
        if suite.tfc_pad:
            words.append(f"tfcpad {suite.tfc_pad}")
        if suite.udp:
            words.append(f"encap espinudp 4500 4500 {'0.0.0.0' if suite.version == 4 else '::'}")
        return " ".join(words)

    def delete(self) -> str:
        return f"xfrm state delete {self.id}"

    def packets(self, host: Host) -> int:
        """Return how many packets the host has put through this SA."""
        listing = host.sh(f"ip -s xfrm state list {self.id}")
        (count,) = re.findall(r"(\d+)\(packets\)\s+add", listing)
        return int(count)


def install(host: Host, other: Host, outbound: Sa, inbound: Sa) -> None:
    """Replace the host's SAs, and require them for its traffic with the other."""
    suite = outbound.suite
    # The outer UDP header would itself fall under a transport-mode policy.
    bypass = f"xfrm policy add src {inbound.src} dst {inbound.dst} proto udp dport 4500 dir in"
    host.ip(
        "xfrm state flush",
        "xfrm policy flush",
        outbound.add(),
        inbound.add(),
        suite.policy(host, other, "out"),
        suite.policy(other, host, "in"),
        *[bypass] * suite.udp,
    )


def connect(net: Network, suite: Suite) -> tuple[Sa, Sa]:
    """Protect the traffic between the two hosts. Return the eastbound and westbound SAs."""
    eastbound, westbound = (suite.new_sa(*hosts) for hosts in net.both_ways())
    install(net.west, net.east, eastbound, westbound)
    install(net.east, net.west, westbound, eastbound)
    return eastbound, westbound
