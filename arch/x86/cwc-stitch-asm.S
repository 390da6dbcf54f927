/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Assembly macros that stitch counter mode into a loop of CWC-HASH.  The two keep
 * different units busy, so together they take less time than one after the other.
 *
 * Every function built from these macros has the prototype
 *
 *	struct p127 f(const void *table, const u8 *data, size_t len, struct p127 h,
 *		      struct cwc_ctr_job *job);
 *
 * It hashes len bytes, one or more whole strides, while it encrypts as many for the
 * job and advances the job's pointers.  Each byte is hashed before the one at the
 * same offset is stored, so data may be the job's src, or lag its dst by a stride.
 */
#ifndef _X86_CWC_STITCH_ASM_S
#define _X86_CWC_STITCH_ASM_S

#include "aes-asm.S"
#include "p127-asm.S"

.section .rodata
.balign	32
.Lbswap32:
	.rept	2
	.byte	3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12
	.endr
// For counter blocks with each word's bytes reversed.
.Llane_numbers:
.irp i, 0,1
	.long	0, 0, 0, \i
.endr
.Lblocks_per_vector:			// at offset AES_VL - 16
.irp i, 1,2
	.long	0, 0, 0, \i
.endr

.set	JOB,		%r14
.set	LAST_KEY,	%r15

// After _set_aes.  Takes vector registers 14 and 15, and those numbered \key and \bswap.
.macro	_stitched_enter	key, bswap
	_name_vector ROUND_KEY, AES_VL, \key
	_name_vector BSWAP, AES_VL, \bswap
	_name_vector COUNTERS, AES_VL, 14
	_name_vector INCREMENT, AES_VL, 15
	mov	%r9, %rax
	_p127_enter spare=1
	mov	%rax, JOB
	mov	JOB_ROUNDS(JOB), %eax
	shl	$4, %eax
	mov	JOB_KEYS(JOB), LAST_KEY
	add	%rax, LAST_KEY
	_mov	.Lbswap32(%rip), BSWAP
	_broadcast .Lblocks_per_vector+AES_VL-16(%rip), INCREMENT
	_same	movq, JOB_COUNTER(JOB), %xmm14
	_op	movhps, JOB_COUNTER+8(JOB), %xmm14
	_same	pshufd, $0x1b, %xmm14, %xmm14
.if AES_VL > 16
	_spread	14
	vpaddd	.Llane_numbers(%rip), COUNTERS, COUNTERS
.endif
.endm

// Encrypts \n vectors from byte \from of the stride, and hashes as many bytes.
// The macro \hash takes the \step bytes at its argument, and may clobber
// ROUND_KEY, %rax and %rdx.
.macro	_stitched_batch	from, n, hash, step
	_counter_blocks \n
	mov	JOB_KEYS(JOB), %rax
	_round	xor, (%rax), \n
	cmpl	$12, JOB_ROUNDS(JOB)
	jb	.Laes128\@
	je	.Laes192\@
	_round	aesenc, -13*16(LAST_KEY), \n
	_round	aesenc, -12*16(LAST_KEY), \n
.Laes192\@:
	_round	aesenc, -11*16(LAST_KEY), \n
	_round	aesenc, -10*16(LAST_KEY), \n
.Laes128\@:
	// The hash's steps are spread evenly over the nine rounds of every key size.
	.set	at, \from
.irp round, 1,2,3,4,5,6,7,8,9
	_round	aesenc, (\round-10)*16(LAST_KEY), \n
.if (at - (\from)) * 9 < \round * \n * AES_VL
	\hash	at
	.set	at, at + \step
.endif
.endr
	_round	aesenclast, (LAST_KEY), \n

	mov	JOB_SRC(JOB), %rax
	mov	JOB_DST(JOB), %rdx
.irp i, 0,1,2,3,4,5
.if \i < \n
	_xor_vector W\i, \from+\i*AES_VL(%rax), \from+\i*AES_VL(%rdx)
.endif
.endr
.endm

// A whole stride, in one or two batches of \n vectors.
.macro	_stitched_stride	n, hash, step
	_stitched_batch 0, \n, \hash, \step
.if \n * AES_VL < STRIDE
	_stitched_batch STRIDE/2, \n, \hash, \step
.endif
	addq	$STRIDE, JOB_SRC(JOB)
	addq	$STRIDE, JOB_DST(JOB)
.endm

#endif /* _X86_CWC_STITCH_ASM_S */
