# SPDX-License-Identifier: GPL-2.0-or-later
"""Which driver should carry an SA, which one does, and how to make it another."""

import functools
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from scripts.guest import Guest
from scripts.hosts.network import wait_until
from scripts.implementations import ARM64, X86

# What ESP asks the crypto API for.
ESP_ALGORITHM = "cwciv(cwcesp(cwc(aes)))"

# What begins the name of each accelerated driver for ESP.
ESP_PREFIX = "cwcesp-cwc-aes-"


@dataclass(frozen=True)
class Algorithm:
    """An entry of /proc/crypto. fields has all its lines, such as "type" and "async"."""

    name: str
    driver: str
    module: str
    priority: int
    refcnt: int
    fields: dict[str, str]


def drivers(guest: Guest, name: str) -> list[Algorithm]:
    """The drivers now registered for an algorithm's name, the preferred one first."""
    found = []
    for entry in guest.sh("cat /proc/crypto").split("\n\n"):
        lines = (line.partition(":") for line in entry.splitlines())
        fields = {key.strip(): value.strip() for key, _, value in lines}
        if fields.get("name") == name:
            numbers = int(fields["priority"]), int(fields["refcnt"])
            found.append(Algorithm(name, fields["driver"], fields["module"], *numbers, fields))
    return sorted(found, key=lambda algorithm: -algorithm.priority)


@functools.cache
def flags(guest: Guest) -> frozenset[str]:
    """Return the CPU's flags. A 32-bit kernel has no implementation that could use one."""
    words = guest.sh("grep -Em1 '^(flags|Features)' /proc/cpuinfo").split()
    return frozenset(words if guest.machine != "i386" else ())


def supported_drivers(guest: Guest) -> list[str]:
    """Return the accelerated drivers that the guest's CPU flags allow, from worst to best."""
    rows = (ARM64 if guest.machine == "arm64" else X86).items()
    return [ESP_PREFIX + name for name, row in reversed(rows) if row.flags <= flags(guest)]


def best_driver(guest: Guest) -> str:
    supported = supported_drivers(guest)
    if not supported:
        guest.run("modprobe cwc")
        return drivers(guest, "cwcesp(cwc(aes))")[0].driver
    # Bochs plays a Tiger Lake, which slows down for zmm registers, so they are not the default.
    slow = {ESP_PREFIX + name for name, row in X86.items() if "AVX512" in row.needs}
    return [name for name in supported if guest.kernel != "bochs" or name not in slow][-1]


def load_as_udev_would(guest: Guest) -> None:
    """Load the kernel's AES drivers for this CPU, as a real machine does at boot.

    Otherwise some later lookup loads them. That replaces the instances made before it, and can
    leave ESP with a template over the plain GCM.
    """
    if not guest.kernel.startswith("uml"):
        modules = "aes-ce-blk ghash-ce" if guest.machine == "arm64" else "aesni-intel"
        guest.run(f"modprobe -a {modules}")


def plain_aes(guest: Guest) -> str:
    """Return the driver name of the kernel's plain C AES."""
    guest.run("grep -q '^name *: aes$' /proc/crypto || modprobe aes_generic")
    return drivers(guest, "aes")[-1].driver


def generic_driver(guest: Guest) -> str:
    """Return the driver name of the templates over that."""
    aes = plain_aes(guest)
    return f"cwcesp(cwc_base(ctr({aes}),{aes}))"


def carriers(guest: Guest, algorithm: str = ESP_ALGORITHM) -> dict[str, int]:
    """Return how many SAs use each driver: each holds a reference, and the registry one more."""
    return {each.driver: each.refcnt - 1 for each in drivers(guest, algorithm) if each.refcnt > 1}


def expect_carriers(guest: Guest, expected: dict[str, int], algorithm: str = ESP_ALGORITHM) -> None:
    """Raise unless these are the drivers in use. A deleted SA lets go of its own a little late."""
    try:
        wait_until(lambda: carriers(guest, algorithm) == expected, "drivers")
    except TimeoutError:
        raise AssertionError(f"{carriers(guest, algorithm)} in use, not {expected}") from None


@contextmanager
def preferred(guest: Guest, instance: str, priority: int) -> Iterator[None]:
    """Give new SAs this instance, by its priority. Its SAs must be deleted within the block."""
    guest.run(f"nettool remove '{instance}'; nettool instantiate '{instance}' {priority}")
    yield
    guest.run(f"nettool remove '{instance}'")
