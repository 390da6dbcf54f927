/* SPDX-License-Identifier: GPL-2.0-or-later */
/* glibc's <errno.h> includes the real one.  musl's does not, and may come without it. */
#pragma once
#if __has_include_next(<linux/errno.h>)
#include_next <linux/errno.h>
#else
#include <errno.h>
#endif
