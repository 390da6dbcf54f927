/* SPDX-License-Identifier: GPL-2.0-or-later */
#define X86_VEX_IFMA 1
