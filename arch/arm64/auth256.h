/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The arm64 implementations, for lib/auth256.c. */
#ifndef _CWC_ARM64_AUTH256_H
#define _CWC_ARM64_AUTH256_H

#include "../../lib/auth256.h"

const struct auth256_impl auth256_impls[] = {
	PORTABLE_IMPL,
	{ { "neon", 200, NEEDS_NEON }, SLICED(128) },
	{}
};

#endif /* _CWC_ARM64_AUTH256_H */
