# SPDX-License-Identifier: GPL-2.0-or-later
"""Every driver of the modules, what it needs of a CPU, and which guests have that."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from scripts.guest import Guest
from scripts.guest.kernels import IN_BOCHS, machine
from scripts.hosts.drivers import flags
from scripts.implementations import ARM64, X86
from selftests.harness.groups import only
from selftests.native import gfni


@dataclass(frozen=True)
class Impl:
    """One implementation in a module, the drivers that offer it, and its /proc/cpuinfo flags."""

    module: str
    name: str
    drivers: tuple[str, ...]
    needs: frozenset[str]


def family(module: str, prefixes: str, needs: dict[str, set[str]]) -> list[Impl]:
    return [
        Impl(module, name, tuple(f"{each}-{name}" for each in prefixes.split()), frozenset(needed))
        for name, needed in needs.items()
    ]


_PCLMUL = {"avx2", "pclmulqdq", "aes"}
_VPCLMUL = _PCLMUL | {"vpclmulqdq", "vaes"}
_AVX512 = {"avx512bw", "avx512vl"}

#: Within a module, from worst to best.
IMPLS = [
    Impl("cwc", "generic", ("cwc_base", "cwcesp(cwc_base)"), frozenset()),
    *family(
        "cwc",
        "cwc-aes cwcesp-cwc-aes",
        {name: set(row.flags) for name, row in reversed((ARM64 | X86).items())},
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
MODULES = tuple(dict.fromkeys(impl.module for impl in IMPLS))

#: The flags, of those above, that QEMU emulates on any host.
QEMU_FLAGS = frozenset("aes avx avx2 bmi2 pclmulqdq sse2 ssse3 vaes".split())
QEMU_ARM64_FLAGS = frozenset(["aes", "asimd"])


def impls(module: str) -> dict[str, Impl]:
    return {impl.name: impl for impl in IMPLS if impl.module == module}


def with_avx512(module: str) -> list[str]:
    return [name for name, impl in impls(module).items() if "avx512vl" in impl.needs]


def listed_name(driver: str) -> str:
    """A driver's name in IMPLS, where the cwc_base template stands for all its instances."""
    head, template, _ = driver.partition("cwc_base")
    return head + template + ")" * head.count("(") if template else driver


@functools.cache
def host_flags() -> frozenset[str]:
    return frozenset(Path("/proc/cpuinfo").read_text().split())


#: AVX-IFMA also suits this implementation, and /proc/cpuinfo has no flag for that.
UNLISTED = impls("cwc")["vaes-ifma256"]


def usable(guest: Guest, module: str) -> list[Impl]:
    return [impl for impl in impls(module).values() if impl.needs <= flags(guest)]


def needs_bochs(host: frozenset[str]) -> bool:
    """Whether some driver can run neither in QEMU nor, under UML, on a host with these flags."""
    offers = host, QEMU_FLAGS, QEMU_ARM64_FLAGS
    return not all(any(impl.needs <= offer for offer in offers) for impl in IMPLS)


def tested_on(kernel: str, impl: Impl) -> bool:
    """Whether an implementation can run in this guest, and is worth its time there."""
    if kernel in IN_BOCHS:  # which is kept for those that QEMU cannot run
        return not (impl.needs <= QEMU_FLAGS or impl.needs <= QEMU_ARM64_FLAGS)
    emulated = {"amd64": QEMU_FLAGS, "arm64": QEMU_ARM64_FLAGS, "i386": frozenset()}
    return impl.needs <= (host_flags() if kernel == "uml" else emulated[machine(kernel)])


def needing(impl: Impl) -> pytest.MarkDecorator:
    """A mark that leaves a case out of the guests that do not test this implementation."""
    return only(lambda kernel: tested_on(kernel, impl))


def params(named: Mapping[str, Impl]) -> list[Any]:
    """The names as parameters, each for the guests that test its implementation."""
    return [pytest.param(name, marks=needing(impl)) for name, impl in named.items()]


def every_impl() -> list[Any]:
    """The same for every module's implementations, which are themselves the parameters."""
    return [pytest.param(i, marks=needing(i), id=f"{i.module}-{i.name}") for i in IMPLS]


def load(guest: Guest, module: str) -> None:
    """Loads a module in such a way that all its usable drivers can pass their self-tests."""
    if module == "auth256":
        gfni.adjust_module(guest, module)
    guest.run(f"modprobe {module}")
