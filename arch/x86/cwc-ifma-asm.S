/* SPDX-License-Identifier: GPL-2.0-or-later */
//
// Assembly macros for CWC-HASH with AVX-512 IFMA and VBMI.  They use vector
// registers 0 to 11, and masks 1 to 4.  cwc-ifma.h derives the multiplication;
// this file has the order of the work, and the bounds.
//
// Everything is modulo p = 2^127 - 1.  With X = 2^48, X^3 is 2^17.  A 12-byte
// piece is the big-endian number y0 + y1 X, and a "vector" of text is eight
// pieces, one to a 64-bit lane.  A stride of v vectors, numbered from 0, is
// hashed as
//
//	a(j) = the sum over i of (piece j of vector i) * Kh^(8 (v - 1 - i))
//	hash = the sum over j of a(j) * Kh^(8 - j)
//
// in these stages:
//
//	_dot		multiplies a vector by its power of Kh^8, as four
//			products m0 to m3, and adds them to eight sums
//	_combine	turns the sums into the three coefficients of a(j) in X,
//			and adds the last vector, whose power is 1
//	_carry		shortens those to limbs that IFMA can multiply
//	_weigh		multiplies each lane by its Kh^(8 - j)
//	_total		adds up the lanes, into a struct cwc_ifma_sums
//
// IFMA reads only the low 52 bits of each factor, and adds either the low or
// the high 52 bits of the product to a 64-bit sum.  So each sum of products is
// a pair of registers, its low and its high "half", and the high half has 2^52
// times the weight.  A word "at bit n" has the weight 2^n.  All bounds are for
// one lane, unless they say otherwise.

#ifndef _X86_CWC_IFMA_ASM_S
#define _X86_CWC_IFMA_ASM_S

#include "p127-asm.S"

// TABLE is a struct cwc_ifma_multipliers:
//
//	IFMA_LANES		three vectors: the limbs k0, k1 < 2^48 and
//				k2 < 2^31 of each lane's Kh^(8 - j)
//	IFMA_ROWS		row i has t0 to t3 for Kh^(8 (i + 1))
//	IFMA_STRIDE_POWER	Kh^(8 VECTORS), reduced
.set	VECTORS, 32			// in a stride
.set	VECTOR,	96			// bytes of text

.section .rodata
.balign	64
// For vpermb: takes the low and then the high limb of each of four pieces, each
// to a 64-bit word, and makes it little-endian.  LIMB_BYTES zeroes the two
// bytes that are left over in a word.
.Llimbs:
.irp at, 6, 0, 18, 12, 30, 24, 42, 36
	.quad	0x000102030405 + \at * 0x010101010101
.endr
.Lminus1:
	.quad	-1
.Lbit21:
	.quad	1 << 21
.Lbit31:
	.quad	1 << 31
.Llow31:
	.quad	(1 << 31) - 1
// Entry i is the mask of the lane that has piece i - 1 of a vector, in the
// order of _gather.
.Llane_before:
	.word	0, 1, 4, 16, 64, 2, 8, 32, 128

	_set_vl	64
	// V0 to V7 sum the low and the high halves of m0, m1, m2 and m3.  Y0
	// and Y1 have the limbs of the vector that is next to be multiplied.
	.set	Y0,		V8
	.set	Y1,		V9
	.set	Y,		V10
	.set	LIMBS,		V11

// LLVM's assembler takes no name from .set as a mask.
#define LIMB_BYTES	%k1

// Sets LIMBS and LIMB_BYTES, which _limbs needs.  Clobbers %rax.
.macro	_hash_enter
	vmovdqa64 .Llimbs(%rip), LIMBS
	mov	$0x3f3f3f3f3f3f3f3f, %rax
	kmovq	%rax, LIMB_BYTES
.endm

// Starts the sums at -1 in each lane, by way of m0's low half, which enters
// only c0.  That cancels the 2^127, which is 1, that _carry adds to keep its
// result positive.
.macro	_clear_sums
	vpbroadcastq .Lminus1(%rip), V0
.irp i, 1,2,3,4,5,6,7
	vpxor	%xmm\i, %xmm\i, %xmm\i
.endr
.endm

// Splits the four pieces that begin \src into limbs: 16-byte lane i of \dst
// gets y0 and y1 of piece i.  From memory, that reads 64 bytes and uses 48.
.macro	_limbs	src, dst
	vpermb	\src, LIMBS, \dst{LIMB_BYTES}{z}
.endm

// Given the limbs of four pieces in Y and of the next four in Y0, sets Y0 and
// Y1 to the low and the high limbs of pieces 0, 4, 1, 5, 2, 6, 3 and 7.  Two
// VPERMT2B could do both steps, but on Zen 4 their third operands hold up the
// multiplications.
.macro	_gather
	vpunpckhqdq Y0, Y, Y1
	vpunpcklqdq Y0, Y, Y0
.endm

// Adds \x * \y to the sum whose halves are \lo and \hi.  Only the low 52 bits
// of \x and of \y count.
.macro	_product	x, y, lo, hi
	vpmadd52luq \x, \y, \lo
	vpmadd52huq \x, \y, \hi
.endm

// Adds to V0 to V7 the four products of the vector at DATA, which is in Y0 and
// Y1, with the row at IFMA_ROWS(ENTRY).  Meanwhile steps DATA, Y0 and Y1 to the
// next vector, and ENTRY to the row before.  Clobbers Y.
//
// The loads reach 16 bytes past that next vector, unless it is the \last.  Then
// %k4 selects among its second 48 bytes, and the rest are taken as zeros and
// not read.  Its first 64 bytes must exist.  Without \loads, only DATA and ENTRY
// step, and the user loads the vector.
//
// A row is made from limbs that have borrowed from each other, so that
// -2 X <= k0 < 0, X < k1 <= 2 X + 1, -1 <= k2 < 2^31, and k1 - k0 is even.  By
// the formulas of cwc-ifma.h, each t is then a positive whole number.  With y0
// and y1 below X:
//
//	m0 = t0 y1		t0 < 5 X	m0 < 5 X^2
//	m1 = t1 (y0 + y1)	t1 < 7 X	m1 < 14 X^2
//	m2 = t2 (2 y0 + y1)	t2 <= 2 X	m2 < 6 X^2
//	m3 = t3 y0		t3 < 11 X	m3 < 11 X^2
//
// So each factor is below 16 X = 2^52, and each product below 2^100.  A stride
// has at most 31 rows.  So a low half stays below 31 * 2^52 < 2^57, and a high
// half below 31 * 2^48 < 2^53.
.macro	_dot	last=0, loads=1
	add	$VECTOR, DATA
.if \loads
	_limbs	(DATA), Y
.endif
	_product IFMA_ROWS(ENTRY){1to8}, Y1, V0, V1
	vpaddq	Y0, Y1, Y1		// y0 + y1
	_product IFMA_ROWS+24(ENTRY){1to8}, Y0, V6, V7
	_product IFMA_ROWS+8(ENTRY){1to8}, Y1, V2, V3
	vpaddq	Y0, Y1, Y1		// 2 y0 + y1
.if \last
	vmovdqu8 48(DATA), Y0{%k4}{z}
	_limbs	Y0, Y0
.elseif \loads
	_limbs	48(DATA), Y0
.endif
	_product IFMA_ROWS+16(ENTRY){1to8}, Y1, V4, V5
.if \loads
	_gather
.endif
	sub	$IFMA_ROW_SIZE, ENTRY
.endm

// Turns one half of m0, m1 and m2 into that of c0, c1 and c2, which are signed.
// Clobbers \m3.  If each m is below M, then
//
//	c0 = m0 - m1 + m2	|c0| < 2 M
//	c1 = 2 m2 - m1		|c1| < 2 M
//	c2 = 4 m2 - m1 - m3	|c2| < 4 M
.macro	_combine_half	m0, m1, m2, m3
	vpsubq	\m1, \m2, \m1
	vpaddq	\m1, \m0, \m0
	vpaddq	\m2, \m1, \m1
	vpaddq	\m2, \m2, \m2
	vpsubq	\m3, \m1, \m3
	vpaddq	\m3, \m2, \m2
.endm

// Turns the sums into c0 + c1 X + c2 X^2, and adds the last vector, in Y0 and
// Y1, whose multiplier is 1.  Clobbers V0, V2, V6 and V7.  With M = 31 * 2^52
// for the low halves, and 31 * 2^48 for the high, that leaves six signed words:
//
//		low half			high half
//	c0	|Y0| < 2^58, at bit 0		|V1| < 2^54, at bit 52
//	c1	|Y1| < 2^58, at bit 48		|V3| < 2^54, at bit 100
//	c2	|V4| < 2^59, at bit 96		|V5| < 2^55, at bit 148 = 21
//
// 2 M is 2^53 short of 2^58, which is room for a limb and for _clear_sums' -1.
.macro	_combine
	_combine_half V0, V2, V4, V6
	_combine_half V1, V3, V5, V7
	vpaddq	Y0, V0, Y0
	vpaddq	Y1, V2, Y1
.endm

// Turns _combine's six words into a0 + a1 X + a2 X^2, congruent to their total
// plus 2^127.  a0 and a1 are the low 52 bits of Y0 and Y1, which are all that
// IFMA reads, so the bits above are carried away but never cleared.  a2 is in
// Y, with 0 < a2 < 2^33.  Clobbers V1 and V3 to V5.
//
// All right shifts are arithmetic, so a word is exactly its low bits, which are
// not negative, plus its shifted rest.
.macro	_carry
	// Y = V4 + 16 V3, at bit 96, with |Y| < 2^59 + 2^58.
	vpsllq	$4, V3, V3
	vpaddq	V3, V4, Y
	// V5's low 31 bits, shifted up by 21, are under 2^52 and go to Y0.  Its
	// rest, at most 2^24, is at bit 52 and goes to V1.  Y's bits from 31
	// up, at most 2^29, are at bit 127 = 0 and go to Y0.  So |Y0| < 2^59.
	vpmadd52luq .Lbit21(%rip){1to8}, V5, Y0
	vpsraq	$31, V5, V5
	vpsraq	$31, Y, V4
	vpaddq	V5, V1, V1
	vpaddq	V4, Y0, Y0
	// Y keeps 31 bits, and gains the 2^127.  So 2^31 <= Y < 2^32.
	vpbroadcastq .Llow31(%rip), V4
	vpternlogq $0xea, .Lbit31(%rip){1to8}, V4, Y	// Y & V4 | 2^31
	// Y0's rest, at most 2^7, joins V1, which goes to Y1 at bit 48.  V1
	// began within 62 * 2^48 and is still under 2^54, so |Y1| < 2^59.
	vpsraq	$52, Y0, V4
	vpaddq	V4, V1, V1
	vpsllq	$4, V1, V1
	vpaddq	V1, Y1, Y1
	// Y1's rest, at most 2^7, is at bit 100.  It moves Y by at most 2^11
	// either way, which leaves it positive.
	vpsraq	$52, Y1, V4
	vpsllq	$4, V4, V4
	vpaddq	V4, Y, Y
.endm

// Multiplies each lane's a, in Y0, Y1 and Y, by its own power of the key.  As
// X^3 is 2^17, the product is d0 + d1 X + d2 X^2, with
//
//	d0 = a0 k0 + a1 (2^17 k2) + (2^17 a2) k1	halves in V0 and V1
//	d1 = a0 k1 + a1 k0 + (2^17 a2) k2		halves in V2 and V3
//	d2 = a0 k2 + a1 k1 + a2 k0			halves in V4 and V5
//
// In each product, the factor from the key is below 2^48, and the other below
// 2^52; 2^17 a2 is below 2^50.  So a low half is below 3 * 2^52, and a high
// half below 3 * 2^48.  Clobbers V6 and V7.
.macro	_weigh
.irp i, 0,1,2,3,4,5
	vpxor	%xmm\i, %xmm\i, %xmm\i
.endr
	vpsllq	$17, IFMA_LANES+128(TABLE), V6
	_product IFMA_LANES(TABLE), Y0, V0, V1
	_product IFMA_LANES+64(TABLE), Y0, V2, V3
	_product IFMA_LANES+128(TABLE), Y0, V4, V5
	_product V6, Y1, V0, V1
	_product IFMA_LANES(TABLE), Y1, V2, V3
	_product IFMA_LANES+64(TABLE), Y1, V4, V5
	vpsllq	$17, Y, V7
	_product IFMA_LANES(TABLE), Y, V4, V5
	_product IFMA_LANES+64(TABLE), V7, V0, V1
	_product IFMA_LANES+128(TABLE), V7, V2, V3
.endm

// Adds up the four 16-byte lanes of vector number \n, as 64-bit words, into its
// first.  Clobbers vector number \tmp.
.macro	_add_quarters	n, tmp
	vextracti64x4 $1, %zmm\n, %ymm\tmp
	vpaddq	%ymm\tmp, %ymm\n, %ymm\n
	vextracti128 $1, %ymm\n, %xmm\tmp
	vpaddq	%xmm\tmp, %xmm\n, %xmm\n
.endm

// Adds up the eight lanes of _weigh's result, into a struct cwc_ifma_sums whose
// first 16 bytes are %xmm0 and whose last are %xmm4.  A high half lies 4 bits
// above the next low half; the last is at bit 148, which is 21.
//
//	bit0  = the total of V0			< 8 * 3 * 2^52 < 2^57
//	bit48 = the total of V2 + 16 V1		< 8 * 6 * 2^52 < 2^58
//	bit96 = the total of V4 + 16 V3		< 8 * 6 * 2^52 < 2^58
//	bit21 = the total of V5			< 8 * 3 * 2^48 < 2^53
//
// Clobbers V0 to V5, Y and Y0.
.macro	_total
	vpsllq	$4, V1, V1
	vpsllq	$4, V3, V3
	vpaddq	V1, V2, V2
	vpaddq	V3, V4, V4
	_add_pairs V0, V2, Y
	_add_pairs V4, V5, Y0
	_add_quarters 0, 1
	_add_quarters 4, 5
.endm

// Sets %rax to the pieces in \size bytes, dividing by 12 as _tail_pieces does.
.macro	_count_pieces	size
	lea	11(\size), %eax
	imul	$((1 << 16) / 12 + 1), %eax, %eax
	shr	$16, %eax
.endm

// Hashes the SIZE bytes at DATA, at least one, as far as _weigh.  Before them
// comes a prefix: the piece whose limbs are at PACKET_ASSOC_LOW(JOB) and
// PACKET_ASSOC_HIGH(JOB).  Together they must fit in a stride.
//
// The last piece must have the power Kh, so the vectors are aligned with the
// end of the pieces.  Leading zeros change nothing, and fill the first vector:
//
//	|<--- SKIP pieces --->|<----- SIZE bytes ----->|
//	| zeros      | prefix | data                   | 0 to 11 zeros |
//	|<------------------- v vectors, 1 to 32 --------------------->|
//
// Masks keep every load within the data.  Of the table, this reads the lanes
// and the first v - 1 rows.  Clobbers DATA, %rax, and SIZE, ENTRY and SKIP,
// which the user names.
.macro	_hash
	_hash_enter
	// The padding is under 12 bytes, so the last vector has at least 85
	// bytes unless it is also the first, and only its load at 48 needs a
	// mask.
	_count_pieces SIZE
	lea	(%rax,%rax,2), SKIP
	neg	SIZE
	lea	16(SIZE,SKIP,4), SIZE	// 16 + the bytes of padding
	shrx	SIZE, .Lminus1(%rip), SIZE
	kmovq	SIZE, %k4		// the bytes of the last four pieces
	mov	%rax, ENTRY
	and	$-8, ENTRY		// pieces after the first vector
	lea	8(ENTRY), SKIP
	sub	%rax, SKIP		// pieces of the first vector that precede the data

	// DATA moves back to where the first vector would begin.  %k2 and %k3
	// drop the 12 SKIP bytes before the data from its loads at 0 and 48.
	// SKIP is at most 8, and from 64 bytes up bzhi makes %k2 empty.
	imul	$12, SKIP, SIZE
	sub	SIZE, DATA
	bzhi	SIZE, .Lminus1(%rip), %rax
	not	%rax
	kmovq	%rax, %k2
	xor	%eax, %eax
	sub	$48, SIZE
	cmovb	%rax, SIZE
	shlx	SIZE, .Lminus1(%rip), %rax
	kmovq	%rax, %k3
	// If the first vector is also the last, it is cut at both ends.
	// Nothing changes the flags before the second jump on them.
	test	ENTRY, ENTRY
	jnz	.Lfirst\@
	kandq	%k4, %k3, %k3
.Lfirst\@:
	vmovdqu8 (DATA), Y{%k2}{z}
	vmovdqu8 48(DATA), Y0{%k3}{z}
	_limbs	Y, Y
	_limbs	Y0, Y0
	_gather
	// The prefix replaces the last piece of zeros.  SKIP is at least 1.
	lea	.Llane_before(%rip), %rax
	kmovw	(%rax,SKIP,2), %k2
	vpbroadcastq PACKET_ASSOC_LOW(JOB), Y0{%k2}
	vpbroadcastq PACKET_ASSOC_HIGH(JOB), Y1{%k2}
	// A lone vector needs no row: its limbs are a0 and a1, and a2 is 0.
	vpxor	%xmm10, %xmm10, %xmm10	// Y, for _weigh
	jz	.Lweigh\@

	// ENTRY is 8 (v - 1).  The first vector takes row v - 2, and the last
	// but one row 0, where ENTRY equals TABLE.
	_clear_sums
	lea	-IFMA_ROW_SIZE(TABLE,ENTRY,IFMA_ROW_SIZE/8), ENTRY
	cmp	TABLE, ENTRY
	je	.Llast\@
.Lvector\@:
	_dot
	cmp	TABLE, ENTRY
	jne	.Lvector\@
.Llast\@:
	_dot	last=1
	_combine
	_carry
.Lweigh\@:
	_weigh
.endm

#endif /* _X86_CWC_IFMA_ASM_S */
