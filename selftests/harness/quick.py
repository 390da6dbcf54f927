# SPDX-License-Identifier: GPL-2.0-or-later
"""What make test runs.  make test-matrix runs all else that CI does.

These tests build no kernel, and need only the packages that the Makefile names for them.
"""

KERNEL = "6.12"

#: Files below selftests/, each with the names of some of its tests, or none to mean them all.
TESTS: dict[str, tuple[str, ...]] = {
    "libcwc/test_libcwc.py": (),
    "modules/test_short_pass.py": (),
    "ipsec/test_esp.py": ("test_wire_format",),
    "af_alg/test_libkcapi.py": ("test_kcapi_enc", "test_kcapi_dgst"),
    "strongswan/test_strongswan.py": ("test_site_to_site_example_carries_tcp_across_rekeying",),
}


def includes(file: str, test: str) -> bool:
    return file in TESTS and (not TESTS[file] or test in TESTS[file])
