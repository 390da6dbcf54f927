# SPDX-License-Identifier: GPL-2.0-or-later
"""Every driver of the modules, what it needs of a CPU, and which guests have that."""

import functools
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import pytest

from selftests import gfni
from selftests.ipsec.drivers import ARM64_DRIVERS, X86_DRIVERS, flags
from tools.guest import Guest
from tools.guest.kernels import IN_BOCHS


@dataclass(frozen=True)
class Core:
    """One implementation in a module, the drivers that offer it, and its /proc/cpuinfo flags."""

    module: str
    name: str
    drivers: tuple[str, ...]
    needs: frozenset[str]


def family(module: str, prefixes: str, needs: dict[str, set[str]]) -> list[Core]:
    return [
        Core(module, name, tuple(f"{each}-{name}" for each in prefixes.split()), frozenset(needed))
        for name, needed in needs.items()
    ]


_CWC = zip(X86_DRIVERS, accumulate(X86_DRIVERS.values(), lambda a, b: a | b), strict=True)
_ARM64 = ARM64_DRIVERS.items()
_PCLMUL = {"avx2", "pclmulqdq", "aes"}
_VPCLMUL = _PCLMUL | {"vpclmulqdq", "vaes"}
_AVX512 = {"avx512bw", "avx512vl"}

#: Within a module, from worst to best.
CORES = [
    Core("cwc", "generic", ("cwc_base", "cwcesp(cwc_base)"), frozenset()),
    *family(
        "cwc",
        "cwc-aes cwcesp-cwc-aes",
        {name.removeprefix("cwcesp-cwc-aes-"): needs for name, needs in (*_CWC, *_ARM64)},
    ),
    *family(
        "hash127",
        "hash127",
        {"generic": set(), "avx2": {"avx2"}, "ifma-avx512": _AVX512 | {"avx512ifma"}},
    ),
    *family(
        "auth256",
        "hash256 auth256 auth256wc",
        {
            "generic": set(),
            "neon": {"asimd"},
            "sse2": {"sse2"},
            "pclmul-avx2": _PCLMUL,
            "vpclmul-avx2": _VPCLMUL,
            "gfni-avx512": _VPCLMUL | _AVX512 | {"gfni", "avx512vbmi", "bmi2"},
        },
    ),
    *family(
        "panama", "panama panamahash", {"generic": set(), "avx2": {"avx2"}, "avx512": {"avx512vl"}}
    ),
]
MODULES = tuple(dict.fromkeys(core.module for core in CORES))

#: The flags, of those above, that QEMU emulates on any host.
QEMU_FLAGS = frozenset("aes avx avx2 bmi2 pclmulqdq sse2 sse4_1 ssse3 vaes".split())
QEMU_ARM64_FLAGS = frozenset(["aes", "asimd"])


def cores(module: str) -> dict[str, Core]:
    return {core.name: core for core in CORES if core.module == module}


def listed_name(driver: str) -> str:
    """A driver's name in CORES, where the cwc_base template stands for all its instances."""
    head, template, _ = driver.partition("cwc_base")
    return head + template + ")" * head.count("(") if template else driver


def host_flags() -> frozenset[str]:
    return frozenset(Path("/proc/cpuinfo").read_text().split())


def usable(guest: Guest, module: str) -> list[Core]:
    return [core for core in cores(module).values() if core.needs <= flags(guest)]


def needs_bochs(host: frozenset[str]) -> bool:
    """Whether some core can run neither in QEMU nor, under UML, on a host with these flags."""
    offers = host, QEMU_FLAGS, QEMU_ARM64_FLAGS
    return not all(any(core.needs <= offer for offer in offers) for core in CORES)


def why_not(guest: Guest, core: Core) -> str | None:
    """The reason, if there is one, not to test a core in this guest."""
    if missing := core.needs - flags(guest):
        return f"the {guest.kernel} guest's CPU lacks {' '.join(sorted(missing))}"
    if guest.kernel in IN_BOCHS and core.needs <= QEMU_FLAGS:
        return "Bochs is kept for the drivers that QEMU cannot run"
    return None


def require(guest: Guest, core: Core) -> None:
    if reason := why_not(guest, core):
        pytest.skip(reason)


@functools.cache
def _mend_auth256(guest: Guest) -> None:
    if gfni.is_faulty(guest):
        path = guest.sh("modinfo -n auth256").strip()
        guest.put(path, gfni.for_guest(guest, guest.get(path)))
        guest.run("modprobe -r auth256")


def load(guest: Guest, module: str) -> None:
    """Loads a module in such a way that all its usable cores can pass their self-tests."""
    if module == "auth256":
        _mend_auth256(guest)
    guest.run(f"modprobe {module}")
