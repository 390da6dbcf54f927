/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#ifdef __ASSEMBLER__
/*
 * One object without a note turns CET or BTI off for the whole program.  So where the builder's
 * flags ask for them, each routine begins with a landing pad, and each object says so.
 */
#ifdef __x86_64__
#include <cet.h>
#define LANDING_PAD _CET_ENDBR
#elif defined(__ARM_FEATURE_BTI_DEFAULT) || defined(__ARM_FEATURE_PAC_DEFAULT)
#define LANDING_PAD hint 34	/* BTI C */
/*
 * GNU_PROPERTY_AARCH64_FEATURE_1_AND has BTI, PAC and GCS.  The last two hold because no routine
 * calls another or stores its return address.
 */
	.pushsection .note.gnu.property, "a", %note
	.balign	8
	.long	4, 16, 5
	.asciz	"GNU"
	.long	0xc0000000, 4, 7, 0
	.popsection
#else
#define LANDING_PAD
#endif

#define SYM_FUNC_START_LOCAL(name) .balign 64; .type name, @function; name:
#define SYM_FUNC_START(name) .globl name; .hidden name; SYM_FUNC_START_LOCAL(name) LANDING_PAD
#define SYM_FUNC_END(name) .size name, . - name
#define RET ret
#else
#define asmlinkage
#endif
