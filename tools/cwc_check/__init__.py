# SPDX-License-Identifier: GPL-2.0-or-later
"""cwc-check(1).  It needs only the standard library of Python 3.9."""
