# SPDX-License-Identifier: GPL-2.0-or-later
"""Groups of kernels, for the tests' marks.  CI takes the first of a group, or uml."""

import re
from collections.abc import Callable
from pathlib import Path

import pytest

from scripts.guest import stock
from scripts.guest.kernels import IN_BOCHS, KERNELS, is_tree, version

#: What a test suits if it does not say.
USUAL = tuple(name for name in KERNELS if name not in IN_BOCHS)
#: Those that can run a test in reasonable time.
NOT_NESTED = tuple(name for name in KERNELS if name != "uml-bochs")
#: Debian's own, with a whole suite.
STOCK = ("6.12", "7.3", "6.1", "7.2", "5.10", "arm64", "i386")
#: Those that can load a drop rule.  The other kernels that we build have no netfilter.
WITH_NFTABLES = ("uml", *STOCK)
#: Those that CI boots: all of Debian's own, and three more.
IN_CI = ("debug", "bochs", *stock.RELEASES, "uml")


def has_panamahash(kernel: str) -> bool:
    """Whether a kernel has room for the state of PANAMA's hash.  A vendor's version cannot tell."""
    if not is_tree(kernel):
        return version(kernel) == (6, 12)
    header = Path(kernel, "include/crypto/hash.h").read_bytes()
    return not re.search(rb"define\s+(HASH_MAX_STATESIZE|MAX_SYNC_HASH_REQSIZE)", header)


WITH_PANAMAHASH = tuple(filter(has_panamahash, NOT_NESTED))
#: These never refuse the FPU outside a hard interrupt.
ALWAYS_WITH_FPU = ("uml", "uml-bochs", "arm64-7.3", "rt", "rt-6.1")


def only(applies: Callable[[str], object]) -> pytest.MarkDecorator:
    """A mark for a test or a parameter: on the other kernels, the case is not collected."""
    return pytest.mark.only.with_args(applies)


#: The contexts of a request, as parameters.
EACH_CONTEXT = (
    "process",
    "softirq",
    pytest.param("no-fpu", marks=only(lambda kernel: kernel not in ALWAYS_WITH_FPU)),
)
