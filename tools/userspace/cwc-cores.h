/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The names of the x86 CWC cores, and which of them this CPU runs. */
#pragma once
#include "arch/x86/cwc-core.h"

static const char *const cwc_isa_names[CWC_ISAS] = {
	"cwc-aes-aesni", "cwc-aes-aesni-avx", "cwc-aes-aesni-avx2", "cwc-aes-vaes-avx2",
	"cwc-aes-vaes-avx512",
};

static inline bool cwc_isa_usable(enum cwc_isa isa)
{
	const bool adds[CWC_ISAS] = {
		__builtin_cpu_supports("aes"),
		__builtin_cpu_supports("avx"),
		__builtin_cpu_supports("avx2"),
		__builtin_cpu_supports("vaes"),
		__builtin_cpu_supports("avx512ifma") && __builtin_cpu_supports("avx512vbmi"),
	};

	return adds[isa] && (isa == CWC_AESNI || cwc_isa_usable(isa - 1));
}
