# SPDX-License-Identifier: GPL-2.0-or-later
"""Installs the host packages that the tests need."""

import sys

from tools.guest import SetupError, host

try:
    host.install()
except SetupError as error:
    sys.exit(f"error: {error}")
