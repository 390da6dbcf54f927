/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reached only before 5.12, where the single-block cipher has no header of its own. */
#include <crypto/algapi.h>
