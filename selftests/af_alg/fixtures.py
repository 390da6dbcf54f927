# SPDX-License-Identifier: GPL-2.0-or-later
"""A pytest plugin, for tests that use AF_ALG."""

from collections.abc import Iterator

import pytest

from scripts.guest import Guest


@pytest.fixture
def af_alg(guest: Guest) -> Iterator[Guest]:
    """The guest, with AF_ALG open to algorithms outside the list that 7.3 has."""
    setting = "/proc/sys/crypto/af_alg_restrict"
    before = guest.sh(f"modprobe af_alg; ! test -e {setting} || cat {setting}").strip()
    if before:
        guest.sh(f"echo 0 >{setting}")
    yield guest
    if before:
        guest.sh(f"echo {before} >{setting}")
