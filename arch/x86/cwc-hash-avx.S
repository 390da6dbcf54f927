/* SPDX-License-Identifier: GPL-2.0-or-later */
//
// CWC-HASH with AVX and with AVX2, alone and stitched with counter mode.
//
// lib/cwc-rows.h has the method, which needs only one shuffle a vector.
//
// A stride is 16 pieces, or 192 bytes, which is also a whole number of AES
// blocks and of vectors.  Its 48 words are within the 64 that _dot26 can sum.

#include <linux/linkage.h>

#include "cwc-stitch-asm.S"

// TABLE is a struct cwc_rows_table.  TABLE_POWERS has Kh to Kh^PIECES, reduced.
// TABLE_ROWS has _dot26's five rows, of STRIDE bytes each.  The last must be
// followed by 32 readable bytes, whose values do not matter.
.set	PIECES,	16
.set	STRIDE,	12 * PIECES

.section .rodata
// As a vpshufb control, the 16 bytes from offset 16 - n move a vector's last n
// bytes to its front, and zero the rest.
.Lshift:
	.byte	0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	.fill	16, 1, 0x80

.text

// Adds to V0 to V4 the products of the vector at byte \at of a whole stride.
// The first vector sets them instead.  V7 must hold .Lbswap32.  Clobbers V5 and
// V6.
.macro	_stride_vector	at
	vmovdqu	\at(DATA), V5
	vpshufb	V7, V5, V5
	_dot26	TABLE_ROWS+\at, (TABLE), STRIDE, first=(\at==0)
.endm

// Ends a whole stride: takes the step of the one before, and stores this one's
// sums for a step by Kh^PIECES.  Advances DATA, and leaves the flags of
// subtracting STRIDE from LEN.
.macro	_end_stride
	_p127_horner _fold26
	_store26
	lea	TABLE_POWERS+16*(PIECES-1)(TABLE), STEP
	add	$STRIDE, DATA
	sub	$STRIDE, LEN
.endm

// The body of cwc_hash_avx() and cwc_hash_avx2().  In the first loop LEN is a
// stride less than what remains, so it borrows when no whole stride is left.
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

	// From 1 to 191 bytes remain: a short stride of n pieces, the last
	// perhaps padded with zeros.  Their multipliers are the last 12 n bytes
	// of each row, and their step is by Kh^n.
	//
	// The last vector may reach past the pieces, and _dot26 then reads up
	// to VL bytes past the end of each row.  The words that it multiplies
	// by those are zero.
	.set	ENTRY, A0
	_tail_pieces ENTRY, 12, TABLE_ROWS+STRIDE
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
	// TABLE has moved on by n powers, so this is Kh^n.
	lea	TABLE_POWERS-16(TABLE), STEP
.Ldone\@:
	_p127_horner _fold26
	_p127_leave

.Lpartial\@:
	// Fewer than VL bytes remain, and V5 is to have them and then zeros.
	// So as not to read past the message, load its last 16 bytes, and shift
	// out all but the last LEN % 16.
	mov	LEN, %rax
	and	$15, %eax
	lea	.Lshift+16(%rip), %rdx
	sub	%rax, %rdx
	vmovdqu	-16(DATA,LEN), %xmm5
	vpshufb	(%rdx), %xmm5, %xmm5
.if VL == 32
	// If 16 whole bytes precede those, they make the low lane.
	cmp	$16, LEN
	jb	.Lloaded\@
	vmovdqu	(DATA), %xmm6
	vinserti128 $1, %xmm5, V6, V5
.endif
	jmp	.Lloaded\@
.endm

// The body of cwc_stitched_*(), with vectors of \aes_vl bytes for AES and of
// \vl, which is no less, for the hash.
//
//	0 to 4		the hash's sums
//	5		the hash's words
//	6		the hash's products, and ROUND_KEY between them
//	7		.Lbswap32, for both
//	8 to 13		a batch of blocks
//	14, 15		COUNTERS and INCREMENT
.macro	_cwc_stitched	aes_vl, vl
	_set_vl	\vl
	_set_aes 1, \aes_vl, 8
	_stitched_enter key=6, bswap=7
.if VL > AES_VL
	vmovdqa	.Lbswap32(%rip), V7
.endif
.Lstride\@:
	_stitched_stride 6, _stride_vector, VL
	_end_stride
	jnz	.Lstride\@

	_p127_horner _fold26
	_p127_leave spare=1
.endm

// struct p127 cwc_hash_avx(const struct cwc_rows_table *table, const u8 *data,
//			    size_t len, struct p127 h);
//
// Continues the loose h over len bytes, as lib/cwc-hash.c does.  With Y1 to Yn
// their pieces, the last padded with zeros, returns a loose
//
//	h Kh^n + Y1 Kh^n + ... + Yn Kh
//
// len is at least 16, because a partial vector is loaded backwards from the
// end.  Nothing need be aligned, and no byte outside the data is read.
//
// Needs AVX.  Clobbers vector registers 0 to 7.
SYM_FUNC_START(cwc_hash_avx)
	_cwc_hash 16
SYM_FUNC_END(cwc_hash_avx)

// The same, with AVX2.
SYM_FUNC_START(cwc_hash_avx2)
	_cwc_hash 32
SYM_FUNC_END(cwc_hash_avx2)

// struct p127 cwc_stitched_*(const struct cwc_rows_table *table, const u8 *data,
//			      size_t len, struct p127 h,
//			      struct cwc_ctr_job *job);
//
// The contract is in cwc-stitch-asm.S, with a stride of 192 bytes.  These
// clobber vector registers 0 to 15, and need:
//
//	cwc_stitched_avx	AES-NI and AVX
//	cwc_stitched_avx2	AES-NI and AVX2
//	cwc_stitched_vaes_avx2	VAES and AVX2
SYM_FUNC_START(cwc_stitched_avx)
	_cwc_stitched 16, 16
SYM_FUNC_END(cwc_stitched_avx)

SYM_FUNC_START(cwc_stitched_avx2)
	_cwc_stitched 16, 32
SYM_FUNC_END(cwc_stitched_avx2)

SYM_FUNC_START(cwc_stitched_vaes_avx2)
	_cwc_stitched 32, 32
SYM_FUNC_END(cwc_stitched_vaes_avx2)
