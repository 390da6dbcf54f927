# SPDX-License-Identifier: GPL-2.0-or-later
"""What this network namespace has, and ip(8) may not show.  No part of a key leaves this file."""

from __future__ import annotations

import array
import contextlib
import fcntl
import os
import re
import socket
import struct
from collections.abc import Iterator

from .system import program, run

SIOCETHTOOL, ETHTOOL_GGRO = 0x8946, 0x2B
IFREQ = struct.Struct("16sP16x")

NETLINK_XFRM, XFRM_MSG_NEWSA, XFRM_MSG_GETSA = 6, 0x10, 0x12
REQUEST_DUMP = 0x301
NLMSGHDR, NLATTR = struct.Struct("IHHII"), struct.Struct("HH")
XFRM_USERSA_INFO_SIZE = struct.calcsize("217x0Q")
XFRMA_ALG_AEAD, XFRMA_SA_PCPU = 18, 35


def devices_without_gro() -> list[str]:
    """Of those that are up, and are hardware or have an address.  Containers' ports are neither."""

    def names(listing: str) -> list[str]:
        return re.findall(r"^\d+: ([^\s:@]+)", run(program("ip"), *listing.split()).stdout, re.M)

    addressed = names("-oneline address show up scope global")
    devices = []
    for name in names("link show up"):
        if name not in addressed and not os.path.exists(f"/sys/class/net/{name}/device"):
            continue
        value = array.array("I", [ETHTOOL_GGRO, 0])
        with contextlib.suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as handle:
            fcntl.ioctl(handle, SIOCETHTOOL, IFREQ.pack(name.encode(), value.buffer_info()[0]))
            if not value[1]:
                devices.append(name)
    return devices


def records(data: bytes, header: struct.Struct) -> Iterator[tuple[int, bytes]]:
    """Yields the type and content of each netlink message, or of each attribute."""
    at = 0
    while at < len(data):
        length, type = header.unpack_from(data, at)[:2]
        yield type, data[at + header.size : at + length]
        at += length + -length % 4


def sa_attributes() -> Iterator[dict[int, bytes]]:
    """Yields each SA's attributes.  Without root, there are none."""
    with contextlib.suppress(OSError):
        with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, NETLINK_XFRM) as link:
            link.send(NLMSGHDR.pack(NLMSGHDR.size, XFRM_MSG_GETSA, REQUEST_DUMP, 0, 0))
            while True:
                for type, content in records(link.recv(1 << 16), NLMSGHDR):
                    if type != XFRM_MSG_NEWSA:  # the end, or an error
                        return
                    yield dict(records(content[XFRM_USERSA_INFO_SIZE:], NLATTR))


def cwc_sas_per_cpu() -> list[bool]:
    """For each SA with AES-CWC, returns whether it belongs to one CPU."""
    sas = (sa for sa in sa_attributes() if sa.get(XFRMA_ALG_AEAD, b"").startswith(b"cwcesp("))
    return [XFRMA_SA_PCPU in sa for sa in sas]
