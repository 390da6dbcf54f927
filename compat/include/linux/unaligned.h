/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reached only before 6.12, where the header is under asm/. */
#include <asm/unaligned.h>
