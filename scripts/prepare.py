# SPDX-License-Identifier: GPL-2.0-or-later
"""Installs the host packages that the tests need, or those of some files in dependencies/."""

import sys

from scripts.guest import SetupError, host

try:
    host.install(*sys.argv[1:])
except SetupError as error:
    sys.exit(f"error: {error}")
