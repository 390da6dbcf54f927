/* SPDX-License-Identifier: GPL-2.0-or-later */
//
// Assembly macros that follow a text through an array of struct cwc_segment, with
// AVX-512.  A vector that crosses from one run to the next is loaded and stored
// once for each, under a mask, so nothing is copied.
//
//		|<------- the vector ------->|
//		|<- FROM ->|  this run's bytes ...  |
//		|<------------- LEFT -------------->|
//		^ the pointers
//
// The pointers are where the vector would begin if it were all in this run.
// The user names these registers:
//
//	RUN	points to the run
//	FROM	the bytes of the vector that come before it, below 256
//	LEFT	the bytes from the vector's start to the run's end
//	REST	the bytes of text after that

#ifndef _X86_CWC_RUNS_ASM_S
#define _X86_CWC_RUNS_ASM_S

#include "offsets.h"

// Given a byte's offset in the whole text in \at, steps RUN to the run that has
// it, and leaves its offset there.  Sets LEFT to the bytes from there to the end
// of the run, or to the end of the REST bytes that are wanted, and takes them
// off REST.
.macro	_first_run	at
	sub	$RUN_SIZE, RUN
.Lskip\@:
	add	$RUN_SIZE, RUN
	sub	RUN_LEN(RUN), \at
	jae	.Lskip\@
	mov	\at, LEFT
	neg	LEFT
	add	RUN_LEN(RUN), \at
	cmp	REST, LEFT
	cmova	REST, LEFT
	sub	LEFT, REST
.endm

// The run has ended within the vector, or with it, and REST is above 0.  Steps
// to the next.  The user's pointers are then that run's, less FROM.  Clobbers
// %rax.
.macro	_next_run
	add	$RUN_SIZE, RUN
	mov	LEFT, FROM
	mov	RUN_LEN(RUN), %rax
	cmp	REST, %rax
	cmova	REST, %rax
	sub	%rax, REST
	add	%rax, LEFT
.endm

// Sets %k2 to this run's bytes among the vector's first \size, if there are
// any.  Clobbers %rax and \tmp.
.macro	_run_mask	size, tmp
	mov	$\size, %eax
	cmp	%rax, LEFT
	cmovb	LEFT, %rax
	bzhi	%rax, .Lminus1(%rip), %rax
	bzhi	FROM, %rax, \tmp
	xor	\tmp, %rax
	kmovq	%rax, %k2
.endm

#endif /* _X86_CWC_RUNS_ASM_S */
