/* SPDX-License-Identifier: GPL-2.0-or-later */
//
// CWC-HASH with AVX and with AVX2, alone and stitched with counter mode.
//
// The message is taken as it lies, as 32-bit words, and the table has a
// multiplier for each word of a stride: Kh^i times 2^64, 2^32 or 1.  So nothing
// has to be gathered into 96-bit pieces, and one shuffle a vector is enough.

#include <linux/linkage.h>

#include "p127-asm.h"

// struct cwc_avx_table
.set	PIECES,	16
.set	STRIDE,	12 * PIECES
.set	POWERS,	0
.set	ROWS,	16 * PIECES

.section .rodata
.balign	32
.Lbswap32:
	.rept	2
	.byte	3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12
	.endr
// For counter blocks with each word's bytes reversed.
.Llane_numbers:
	.long	0, 0, 0, 0, 0, 0, 0, 1
.Lone_block:
	.long	0, 0, 0, 1
.Ltwo_blocks:
	.long	0, 0, 0, 2
// The 16 bytes from offset 16 - n move a vector's last n bytes to its front.
.Lshift:
	.byte	0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	.fill	16, 1, 0x80

.text

// Adds the vector at byte \at of a whole stride.  V7 reverses words.
.macro	_stride_vector	at
	vmovdqu	\at(DATA), V5
	vpshufb	V7, V5, V5
	_dot26	ROWS+\at, (TABLE), STRIDE, first=(\at==0)
.endm

.macro	_end_stride
	_p127_horner _fold26
	_store26
	lea	POWERS+16*(PIECES-1)(TABLE), STEP
	add	$STRIDE, DATA
	sub	$STRIDE, LEN
.endm

.macro	_cwc_hash	vl
	_set_vl	\vl
	_p127_enter
	vmovdqa	.Lbswap32(%rip), V7
	sub	$STRIDE, LEN
	jb	.Ltail\@

.Lstride\@:
	.set	at, 0
.rept STRIDE / VL
	_stride_vector at
	.set	at, at + VL
.endr
	_end_stride
	jae	.Lstride\@

.Ltail\@:
	add	$STRIDE, LEN
	jz	.Ldone\@

	// n pieces remain.  They use the end of each row, and Kh^n.
	.set	ENTRY, A0
	_tail_pieces ENTRY, 12, ROWS+STRIDE
.irp i, 0,1,2,3,4
	vpxor	%xmm\i, %xmm\i, %xmm\i
.endr

.Lvector\@:
	cmp	$VL, LEN
	jb	.Lpartial\@
	vmovdqu	(DATA), V5
.Lloaded\@:
	vpshufb	V7, V5, V5
	_dot26	0, (ENTRY), STRIDE
	add	$VL, DATA
	add	$VL, ENTRY
	sub	$VL, LEN
	ja	.Lvector\@

	_p127_horner _fold26
	_store26
	lea	POWERS-16(TABLE), STEP
.Ldone\@:
	_p127_horner _fold26
	_p127_leave

.Lpartial\@:
	// Load the message's last 16 bytes, and shift out those already hashed.
	mov	LEN, %rax
	and	$15, %eax
	lea	.Lshift+16(%rip), %rdx
	sub	%rax, %rdx
	vmovdqu	-16(DATA,LEN), %xmm5
	vpshufb	(%rdx), %xmm5, %xmm5
.if VL == 32
	cmp	$16, LEN
	jb	.Lloaded\@
	vmovdqu	(DATA), %xmm6
	vinserti128 $1, %xmm5, V6, V5
.endif
	jmp	.Lloaded\@
.endm

// The hash is bound by loads and AES by its own units, so together they take
// little longer than the hash alone.  The AES registers may be the narrower:
// W0 to W5 hold blocks, and W6 and W7 are the low parts of V6 and V7.
.set	JOB,		%r14
.set	LAST_KEY,	%r15
// struct cwc_ctr_job
.set	JOB_KEYS,	0
.set	JOB_ROUNDS,	8
.set	JOB_COUNTER,	16
.set	JOB_SRC,	32
.set	JOB_DST,	40

.macro	_set_aes_registers	reg, vl
	.set	AES_VL, \vl
	.set	W0, %\reg\()8
	.set	W1, %\reg\()9
	.set	W2, %\reg\()10
	.set	W3, %\reg\()11
	.set	W4, %\reg\()12
	.set	W5, %\reg\()13
	.set	W6, %\reg\()6
	.set	W7, %\reg\()7
	.set	COUNTERS, %\reg\()14
	.set	INCREMENT, %\reg\()15
.endm

.macro	_round	op, key
.if AES_VL == 16
	vmovdqu	\key, W6
.else
	vbroadcasti128 \key, W6
.endif
.irp i, 0,1,2,3,4,5
	\op	W6, W\i, W\i
.endr
.endm

// Encrypts six vectors from byte \from of the stride, and hashes as many bytes.
.macro	_stitched_batch	from
.irp i, 0,1,2,3,4,5
	vpshufb	W7, COUNTERS, W\i
	vpaddd	INCREMENT, COUNTERS, COUNTERS
.endr
	mov	JOB_KEYS(JOB), %rax
	_round	vpxor, (%rax)
	cmpl	$12, JOB_ROUNDS(JOB)
	jb	.Laes128\@
	je	.Laes192\@
	_round	vaesenc, -13*16(LAST_KEY)
	_round	vaesenc, -12*16(LAST_KEY)
.Laes192\@:
	_round	vaesenc, -11*16(LAST_KEY)
	_round	vaesenc, -10*16(LAST_KEY)
.Laes128\@:
	// The hash's vectors are spread evenly over the nine rounds of every key size.
	.set	at, \from
.irp round, 1,2,3,4,5,6,7,8,9
	_round	vaesenc, (\round-10)*16(LAST_KEY)
.if (at - (\from)) * 9 < \round * 6 * AES_VL
	_stride_vector at
	.set	at, at + VL
.endif
.endr
	_round	vaesenclast, (LAST_KEY)

	mov	JOB_SRC(JOB), %rax
	mov	JOB_DST(JOB), %rdx
.irp i, 0,1,2,3,4,5
	vpxor	\from+\i*AES_VL(%rax), W\i, W\i
	vmovdqu	W\i, \from+\i*AES_VL(%rdx)
.endr
.endm

.macro	_cwc_stitched	vl
	_set_vl	\vl
	mov	%r9, %rax
	_p127_enter spare=1
	mov	%rax, JOB
	mov	JOB_ROUNDS(JOB), %eax
	shl	$4, %eax
	mov	JOB_KEYS(JOB), LAST_KEY
	add	%rax, LAST_KEY
	vmovdqa	.Lbswap32(%rip), V7
	vmovq	JOB_COUNTER(JOB), %xmm14
	vmovhps	JOB_COUNTER+8(JOB), %xmm14, %xmm14
	vpshufd	$0x1b, %xmm14, %xmm14
.if AES_VL == 16
	vmovdqa	.Lone_block(%rip), INCREMENT
.else
	vinserti128 $1, %xmm14, COUNTERS, COUNTERS
	vpaddd	.Llane_numbers(%rip), COUNTERS, COUNTERS
	vbroadcasti128 .Ltwo_blocks(%rip), INCREMENT
.endif

.Lstride\@:
	_stitched_batch 0
.if AES_VL == 16
	_stitched_batch STRIDE/2
.endif
	addq	$STRIDE, JOB_SRC(JOB)
	addq	$STRIDE, JOB_DST(JOB)
	_end_stride
	jnz	.Lstride\@

	_p127_horner _fold26
	_p127_leave spare=1
.endm

// struct p127 cwc_hash_avx(const struct cwc_avx_table *table, const u8 *data,
//			    size_t len, struct p127 h);
//
// As cwc_hash_generic(), for a len of at least 16.
SYM_FUNC_START(cwc_hash_avx)
	_cwc_hash 16
SYM_FUNC_END(cwc_hash_avx)

// The same, with AVX2.
SYM_FUNC_START(cwc_hash_avx2)
	_cwc_hash 32
SYM_FUNC_END(cwc_hash_avx2)

// struct p127 cwc_stitched_*(const struct cwc_avx_table *table, const u8 *data,
//			      size_t len, struct p127 h, struct cwc_ctr_job *job);
//
// Hashes len bytes, one or more whole strides, while it encrypts as many for the
// job and advances the job's pointers.  Each byte is hashed before the one at the
// same offset is stored, so data may be the job's src, or lag its dst by a stride.
SYM_FUNC_START(cwc_stitched_avx)
	_set_aes_registers xmm, 16
	_cwc_stitched 16
SYM_FUNC_END(cwc_stitched_avx)

SYM_FUNC_START(cwc_stitched_avx2)
	_set_aes_registers xmm, 16
	_cwc_stitched 32
SYM_FUNC_END(cwc_stitched_avx2)

SYM_FUNC_START(cwc_stitched_vaes_avx2)
	_set_aes_registers ymm, 32
	_cwc_stitched 32
SYM_FUNC_END(cwc_stitched_vaes_avx2)
