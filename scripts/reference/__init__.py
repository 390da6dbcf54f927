# SPDX-License-Identifier: GPL-2.0-or-later
"""Slow, literal models of the papers. They share nothing with the C code."""
