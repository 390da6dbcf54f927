# SPDX-License-Identifier: GPL-2.0-or-later
"""What the IPsec tests and the demo share: a network in a guest, SAs, and an independent peer."""
