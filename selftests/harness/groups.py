# SPDX-License-Identifier: GPL-2.0-or-later
"""Groups of kernels, for the "kernels" mark.  make test takes the first of a group, or uml."""

from scripts.guest.kernels import BRIEF, IN_BOCHS, KERNELS, version

#: What a test suits if it does not say.
USUAL = tuple(name for name in KERNELS if name not in IN_BOCHS)
#: Those that can run a test in reasonable time.
NOT_NESTED = tuple(name for name in KERNELS if name != "uml-bochs")
#: Debian's own, with a whole suite.
STOCK = ("6.12", "7.3", "6.1", "7.2", "5.10", "arm64", "i386")
#: Those that make test boots.
DAILY = ("debug", "bochs", "arm64", "6.12", "7.3", "6.1", "5.10", "uml")
EVERY = (*KERNELS, *BRIEF)

#: The others have no room for the state of PANAMA's hash.
WITH_PANAMAHASH = tuple(name for name in NOT_NESTED if version(name) == (6, 12))
