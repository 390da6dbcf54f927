# SPDX-License-Identifier: GPL-2.0-or-later
"""Boots test kernels with the checkout's modules: see Guest."""

from scripts.guest.cache import SetupError
from scripts.guest.guest import Guest, GuestError, KernelWarning
from scripts.guest.kernels import KERNELS

__all__ = ["KERNELS", "Guest", "GuestError", "KernelWarning", "SetupError"]
