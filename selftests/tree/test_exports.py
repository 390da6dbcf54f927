# SPDX-License-Identifier: GPL-2.0-or-later
"""What the modules export."""

import re

import pytest

from scripts.guest.cache import CHECKOUT

EXPORTS = {
    "cwc": """p127_powers cwc_prepare cwc_seal cwc_open cwc_stream_init cwc_stream_ad
        cwc_stream_seal cwc_stream_open cwc_stream_tag cwc_stream_verify""",
    "hash127": "hash127_prepare hash127",
    "auth256": """auth256_mac auth256_wide_mac auth256_wide_init auth256_wide_update
        auth256_wide_final""",
    "panama": """panama_cipher_init panama_crypt panama_hash_init panama_hash_update
        panama_hash_final""",
}


@pytest.mark.kernels("uml")
@pytest.mark.parametrize("module", EXPORTS)
def test_exports_what_the_manual_lists(guest, module):
    content = guest.get(guest.sh(f"modinfo -n {module}").strip())
    exported = {name.decode() for name in re.findall(rb"__ksymtab_(\w+)\0", content)}
    assert exported - {"gpl", "strings"} == set(EXPORTS[module].split())
    manual = (CHECKOUT / "docs/api.md").read_text()
    assert all(f"`{name}()`" in manual for name in EXPORTS[module].split())
