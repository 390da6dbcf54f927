# SPDX-License-Identifier: GPL-2.0-or-later
"""`make bench`: our drivers against their peers, in a kernel and in user space."""
