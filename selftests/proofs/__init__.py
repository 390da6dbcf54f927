# SPDX-License-Identifier: GPL-2.0-or-later
"""The machinery of 'make prove'.  docs/security.md says what it proves."""
