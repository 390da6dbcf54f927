/* SPDX-License-Identifier: GPL-2.0-or-later */
//
// Assembly macros that stitch counter mode into a loop of CWC-HASH, from SSE to
// AVX2.  The two keep different units busy, so together they take less time
// than one after the other.
//
// Every function built from these macros has the prototype
//
//	struct p127 f(const void *table, const u8 *data, size_t len,
//		      struct p127 h, struct cwc_ctr_job *job);
//
// It does two things at once.  It returns the loose h continued over the len
// bytes at data, as the portable hash in lib/cwc-hash.c would.  And it encrypts
// len bytes from the job's src to its dst, as cwc_ctr_*() would from the job's
// keys and counter.  It advances the job's src and dst by len, but leaves its
// counter as it is.
//
// len is a positive multiple of the stride.  Nothing need be aligned, and no
// byte outside the three buffers of len bytes is touched.  src and dst are
// equal or do not overlap.
//
// The hash is of the ciphertext, so it must read before counter mode stores
// when decrypting, and after when encrypting.  The work goes in batches of at
// most a stride, and a batch hashes all of its bytes before it stores any.  So
// both of these are safe:
//
//	decrypting	data is src, even if that is also dst
//	encrypting	data lags dst by a stride or more, and the caller has
//			already encrypted the bytes between

#ifndef _X86_CWC_STITCH_ASM_S
#define _X86_CWC_STITCH_ASM_S

#include "aes-asm.S"
#include "p127-asm.S"

.section .rodata
.balign	32
// Reverses the bytes of each 32-bit word: for counter blocks, and for the hash.
.Lbswap32:
	.rept	2
	.byte	3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12
	.endr
// What each lane adds to the first counter, and then to each later one.  A
// block is kept with each word's bytes reversed, so its counter is the last
// word.
.Llane_numbers:
.irp i, 0,1
	.long	0, 0, 0, \i
.endr
.Lblocks_per_vector:			// at offset AES_VL - 16
.irp i, 1,2
	.long	0, 0, 0, \i
.endr

// The hash leaves only these two registers free, so the job's src and dst stay
// in memory.
.set	JOB,		%r14
.set	LAST_KEY,	%r15

// The prologue, after _set_aes: _p127_enter with spare=1, and then JOB,
// LAST_KEY and what _counter_blocks needs.  Takes vector registers 14 and 15
// for COUNTERS and INCREMENT, and those numbered \key and \bswap for ROUND_KEY
// and BSWAP.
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
	// The counter's four words, most significant first.
	_same	movq, JOB_COUNTER+WORD_LO(JOB), %xmm14
	_op	movhps, JOB_COUNTER+WORD_HI(JOB), %xmm14
	_same	pshufd, $0x1b, %xmm14, %xmm14
.if AES_VL > 16
	_spread	14
	vpaddd	.Llane_numbers(%rip), COUNTERS, COUNTERS
.endif
.endm

// Encrypts a batch of \n vectors, at most 6, from byte \from of the stride, and
// hashes as many bytes.  Advances COUNTERS, but no pointer.  Clobbers those
// vectors, ROUND_KEY, %rax and %rdx.
//
// The macro \hash takes the \step bytes at the offset that is its argument, and
// may clobber ROUND_KEY, %rax and %rdx.  It comes at most once a round, so
// \step must divide the batch into at most nine parts.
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
	// Every key size has these nine rounds.  A part of the hash follows a
	// round whenever the hash's share of the batch has fallen behind
	// theirs.
	.set	at, \from
.irp round, 1,2,3,4,5,6,7,8,9
	_round	aesenc, (\round-10)*16(LAST_KEY), \n
.if (at - (\from)) * 9 < \round * \n * AES_VL
	\hash	at
	.set	at, at + \step
.endif
.endr
	_round	aesenclast, (LAST_KEY), \n

	// Only now, with the whole batch hashed, is any of it stored.
	mov	JOB_SRC(JOB), %rax
	mov	JOB_DST(JOB), %rdx
.irp i, 0,1,2,3,4,5
.if \i < \n
	_xor_vector W\i, \from+\i*AES_VL(%rax), \from+\i*AES_VL(%rdx)
.endif
.endr
.endm

// A whole stride of STRIDE bytes, which must be one or two batches of \n
// vectors.  Advances the job's src and dst, and leaves DATA and LEN to the
// user.
.macro	_stitched_stride	n, hash, step
	_stitched_batch 0, \n, \hash, \step
.if \n * AES_VL < STRIDE
	_stitched_batch STRIDE/2, \n, \hash, \step
.endif
	addq	$STRIDE, JOB_SRC(JOB)
	addq	$STRIDE, JOB_DST(JOB)
.endm

#endif /* _X86_CWC_STITCH_ASM_S */
