# SPDX-License-Identifier: GPL-2.0-or-later
"""What make test runs.  make test-matrix runs all else that CI does.

These tests build no kernel, and need only the packages that the Makefile names for them.
"""

KERNEL = "6.12"

#: Files below selftests/, each with the names of some of its tests, or none to mean them all.
TESTS: dict[str, tuple[str, ...]] = {
    "libcwc/test_libcwc.py": (),
    "modules/test_short_pass.py": (),
}


def includes(file: str, test: str) -> bool:
    return file in TESTS and (not TESTS[file] or test in TESTS[file])
