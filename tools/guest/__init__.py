# SPDX-License-Identifier: GPL-2.0-or-later
"""Boots test kernels with the checkout's modules: see Guest."""

from tools.guest.cache import SetupError
from tools.guest.guest import Guest, GuestError, KernelWarning
from tools.guest.kernels import KERNELS

__all__ = ["KERNELS", "Guest", "GuestError", "KernelWarning", "SetupError"]
