/* SPDX-License-Identifier: GPL-2.0-or-later */
//
// Assembly macros for CWC-HASH with IFMA, on vectors of 32 or 64 bytes.  They use
// vector registers 0 to 10, and with 32 bytes also 12.  cwc-ifma.h derives the
// multiplication; this file has the order of the work, and the bounds.
//
// Everything is modulo p = 2^127 - 1.  With X = 2^48, X^3 is 2^17.  A 12-byte
// piece is the big-endian number y0 + y1 X, and a "vector" of text is L pieces,
// four or eight, one to a 64-bit lane.  A stride of v vectors, numbered from 0,
// is hashed as
//
//	a(j) = the sum over i of (piece j of vector i) * Kh^(L (v - 1 - i))
//	hash = the sum over j of a(j) * Kh^(L - j)
//
// in these stages:
//
//	_dot		multiplies a vector by its power of Kh^L, as four
//			products m0 to m3, and adds them to eight sums
//	_combine	turns the sums into the three coefficients of a(j) in X,
//			and adds the last vector, whose power is 1
//	_carry		shortens those to limbs that IFMA can multiply
//	_weigh		multiplies each lane by its Kh^(L - j)
//	_total		adds up the lanes, into a struct cwc_ifma_sums
//
// IFMA reads only the low 52 bits of each factor, and adds either the low or
// the high 52 bits of the product to a 64-bit sum.  So each sum of products is
// a pair of registers, its low and its high "half", and the high half has 2^52
// times the weight.  A word "at bit n" has the weight 2^n.  All bounds are for
// one lane, unless they say otherwise.

#ifndef _X86_CWC_IFMA_ASM_S
#define _X86_CWC_IFMA_ASM_S

#include "cwc-packet-asm.S"
#include "p127-asm.S"

// TABLE is a struct cwc_ifma_multipliers:
//
//	IFMA_LANES		three vectors before it: the limbs k0, k1 < 2^48
//				and k2 < 2^31 of each lane's Kh^(L - j)
//	IFMA_ROWS		row i has t0 to t3 for Kh^(L (i + 1))
//	IFMA_STRIDE_POWER	Kh^(L VECTORS), reduced
.set	VECTORS, 32			// in a stride

// _carry has no arithmetic shift, which AVX2 lacks.  So four of its words have a
// bias that keeps them positive.  At bits 0, 48, 96 and 21, these add up to
// 2^156 - 2^29, which is a multiple of p.
.set	BIAS0,	(1 << 60) - (1 << 29)
.set	BIAS48,	(1 << 60) - (1 << 28) - (1 << 12)
.set	BIAS96,	(1 << 60) - (1 << 12)
.set	BIAS21,	1 << 55

.section .rodata
.balign	8
// What _combine turns into those: the low halves of m0, m2 and m3, and the high
// half of m3.
.Lbiases:
	.quad	BIAS0 - BIAS48 / 2, BIAS48 / 2, 2 * BIAS48 - BIAS96, -BIAS21
.Lbit21:
	.quad	1 << 21
.Llow31:
	.quad	(1 << 31) - 1

// Selects the vector length.  V0 to V7 sum the low and the high halves of m0,
// m1, m2 and m3.  Y0 and Y1 have the limbs of the vector that is next to be
// multiplied.
//
// The user defines the macros _half_one and _half_two, which take the argument
// of _dot.  Each loads half the pieces of the vector at DATA, the first to Y and
// the second to Y0, with a piece's y0 and y1 in each 16-byte lane.
.macro	_set_ifma	vl
	_set_vl	\vl
	_name_vector Y0, \vl, 8
	_name_vector Y1, \vl, 9
	_name_vector Y, \vl, 10
	.set	LANES, \vl / 8
	.set	VECTOR, 12 * LANES	// bytes of text
	.set	VEX_IFMA, 0
.endm

// Starts the sums, at zero but for the biases.
.macro	_clear_sums
	vpbroadcastq .Lbiases(%rip), V0
	vpbroadcastq .Lbiases+8(%rip), V4
	vpbroadcastq .Lbiases+16(%rip), V6
	vpbroadcastq .Lbiases+24(%rip), V7
.irp i, 1,2,3,5
	vpxor	%xmm\i, %xmm\i, %xmm\i
.endr
.endm

// After both halves, sets Y0 and Y1 to the low and the high limbs.  Even lanes
// have the first half's pieces, and odd lanes the second's.
.macro	_gather
	vpunpckhqdq Y0, Y, Y1
	vpunpcklqdq Y0, Y, Y0
.endm

// Adds to \sum the low or the high half of \x * \y, as \half is l or h.  Only
// the low 52 bits of \x and of \y count.
//
// With VEX_IFMA that is AVX-IFMA's VEX.256.66.0F38.W1 B4 or B5, on three named
// registers.  Assemblers before binutils 2.40 and LLVM 16 do not know it.
.macro	_madd	half, x, y, sum
.if VEX_IFMA
	.byte	0xc4, 0xe2 ^ (\sum\()_NUMBER / 8 * 0x80) ^ (\x\()_NUMBER / 8 * 0x20)
	.byte	0xfd ^ (\y\()_NUMBER * 8)
.ifc \half, l
	.byte	0xb4
.else
	.byte	0xb5
.endif
	.byte	0xc0 + (\sum\()_NUMBER & 7) * 8 + (\x\()_NUMBER & 7)
.else
	vpmadd52\half\()uq \x, \y, \sum
.endif
.endm

// Adds \x * \y to the sum whose halves are \lo and \hi.
.macro	_product	x, y, lo, hi
	_madd	l, \x, \y, \lo
	_madd	h, \x, \y, \hi
.endm

// The same, where every lane's x is the word at \address.
.macro	_by_word	address, y, lo, hi
.if VL == 64
	_product \address{1to8}, \y, \lo, \hi
.else
	vpbroadcastq \address, V12
	_product V12, \y, \lo, \hi
.endif
.endm

// The same, where each lane's x is limb \limb of its own power.
.macro	_by_limb	limb, y, lo, hi
.if VL == 64
	_product IFMA_LANES+\limb*VL(TABLE), \y, \lo, \hi
.else
	vmovdqu	IFMA_LANES+\limb*VL(TABLE), V12
	_product V12, \y, \lo, \hi
.endif
.endm

// Adds to V0 to V7 the four products of the vector at DATA, which is in Y0 and
// Y1, with the row at IFMA_ROWS(ENTRY).  Meanwhile steps DATA, Y0 and Y1 to the
// next vector, and ENTRY to the row before.  Only the \last vector may be cut
// short by the end of the data.  Without \loads, the user loads the next vector
// afterwards.  Clobbers Y.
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
	_half_one \last
.endif
	_by_word IFMA_ROWS(ENTRY), Y1, V0, V1
	vpaddq	Y0, Y1, Y1		// y0 + y1
	_by_word IFMA_ROWS+24(ENTRY), Y0, V6, V7
	_by_word IFMA_ROWS+8(ENTRY), Y1, V2, V3
	vpaddq	Y0, Y1, Y1		// 2 y0 + y1
.if \loads
	_half_two \last
.endif
	_by_word IFMA_ROWS+16(ENTRY), Y1, V4, V5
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
// for the low halves, and 31 * 2^48 for the high, that leaves six signed words.
// Apart from their biases:
//
//		low half			high half
//	c0	|Y0| < 2^58, at bit 0		|V1| < 2^54, at bit 52
//	c1	|Y1| < 2^58, at bit 48		|V3| < 2^54, at bit 100
//	c2	|V4| < 2^59, at bit 96		|V5| < 2^55, at bit 148 = 21
//
// 2 M is 2^53 short of 2^58, which is room for a limb.
.macro	_combine
	_combine_half V0, V2, V4, V6
	_combine_half V1, V3, V5, V7
	vpaddq	Y0, V0, Y0
	vpaddq	Y1, V2, Y1
.endm

// Turns _combine's six words into a0 + a1 X + a2 X^2, congruent to their total.
// a0 and a1 are the low 52 bits of Y0 and Y1, which are all that IFMA reads, so
// the bits above are carried away but never cleared.  a2 is in Y, and is below
// 2^32.  Clobbers V1 and V3 to V5.
//
// Each word that is shifted right lies between 0 and twice its bias.  The bounds
// below leave the biases out, but for those on a word's rest.
.macro	_carry
	// Y = V4 + 16 V3, at bit 96, with |Y| < 2^59 + 2^58.
	vpsllq	$4, V3, V3
	vpaddq	V3, V4, Y
	// V5's low 31 bits, shifted up by 21, are under 2^52 and go to Y0.  Its
	// rest, under 2^25, is at bit 52 and goes to V1.  Y's bits from 31 up,
	// under 2^30, are at bit 127 = 0 and go to Y0.  So |Y0| < 2^59.
	vpbroadcastq .Lbit21(%rip), V3
	_madd	l, V3, V5, Y0
	vpsrlq	$31, V5, V5
	vpsrlq	$31, Y, V4
	vpaddq	V5, V1, V1
	vpaddq	V4, Y0, Y0
	vpbroadcastq .Llow31(%rip), V4
.if VL == 64
	vpandq	V4, Y, Y
.else
	vpand	V4, Y, Y
.endif
	// Y0's rest, under 2^9, joins V1, which goes to Y1 at bit 48.  V1 began
	// within 62 * 2^48 and is still under 2^54, so |Y1| < 2^59.
	vpsrlq	$52, Y0, V4
	vpaddq	V4, V1, V1
	vpsllq	$4, V1, V1
	vpaddq	V1, Y1, Y1
	// Y1's rest, under 2^9, is at bit 100.  So Y < 2^31 + 2^13.
	vpsrlq	$52, Y1, V4
	vpsllq	$4, V4, V4
	vpaddq	V4, Y, Y
.endm

// Sets %rax to the pieces in \size bytes, dividing by 12 as _tail_pieces does.
.macro	_count_pieces	size
	lea	11(\size), %eax
	imul	$((1 << 16) / 12 + 1), %eax, %eax
	shr	$16, %eax
.endm

// Takes a stride of two or more vectors as far as _carry.  The first is at DATA,
// and in Y0 and Y1.  ENTRY is the number of pieces after it, L (v - 1).  Reads
// the first v - 1 rows, and clobbers DATA and ENTRY.
.macro	_rows
	// The first vector takes row v - 2, and the last but one row 0, where
	// ENTRY equals TABLE.
	_clear_sums
	lea	-IFMA_ROW_SIZE(TABLE,ENTRY,IFMA_ROW_SIZE/LANES), ENTRY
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
.endm

// Multiplies each lane's a, in Y0, Y1 and Y, by its own power of the key.  As
// X^3 is 2^17, the product is d0 + d1 X + d2 X^2, with
//
//	d0 = a0 k0 + a1 (2^17 k2) + (2^17 a2) k1	halves in V0 and V1
//	d1 = a0 k1 + a1 k0 + (2^17 a2) k2		halves in V2 and V3
//	d2 = a0 k2 + a1 k1 + a2 k0			halves in V4 and V5
//
// In each product, the factor from the key is below 2^48, and the other below
// 2^52; 2^17 a2 is below 2^49.  So a low half is below 3 * 2^52, and a high
// half below 3 * 2^48.  Clobbers V6 and V7.
.macro	_weigh
.irp i, 0,1,2,3,4,5
	vpxor	%xmm\i, %xmm\i, %xmm\i
.endr
.if VL == 64
	vpsllq	$17, IFMA_LANES+2*VL(TABLE), V6
.else
	vmovdqu	IFMA_LANES+2*VL(TABLE), V6	// only EVEX shifts from memory
	vpsllq	$17, V6, V6
.endif
	_by_limb 0, Y0, V0, V1
	_by_limb 1, Y0, V2, V3
	_by_limb 2, Y0, V4, V5
	_product V6, Y1, V0, V1
	_by_limb 0, Y1, V2, V3
	_by_limb 1, Y1, V4, V5
	vpsllq	$17, Y, V7
	_by_limb 0, Y, V4, V5
	_by_limb 1, V7, V0, V1
	_by_limb 2, V7, V2, V3
.endm

// Adds up the 16-byte lanes of vector number \n, as 64-bit words, into its
// first.  Clobbers vector number \tmp.
.macro	_add_blocks	n, tmp
.if VL == 64
	vextracti64x4 $1, %zmm\n, %ymm\tmp
	vpaddq	%ymm\tmp, %ymm\n, %ymm\n
.endif
	vextracti128 $1, %ymm\n, %xmm\tmp
	vpaddq	%xmm\tmp, %xmm\n, %xmm\n
.endm

// Adds up the lanes of _weigh's result, into a struct cwc_ifma_sums whose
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
	_add_blocks 0, 1
	_add_blocks 4, 5
.endm

// After _total, stores the struct cwc_ifma_sums at (\base).
.macro	_store_sums	base
	vmovdqu	%xmm0, SUMS_BIT0(\base)
	vmovdqu	%xmm4, SUMS_BIT96(\base)
.endm

// Adds \word * 2^\bits to \low + 2^64 \high, where it must fit.  \bits is from
// 1 to 63.  Clobbers \word and \tmp.
.macro	_add_shifted	word, bits, low, high, tmp
	mov	\word, \tmp
	shl	$\bits, \tmp
	shr	$64-\bits, \word
	add	\tmp, \low
	adc	\word, \high
.endm

// Ends a packet's hash after _weigh: adds the lengths of the message at \msg, and
// leaves R in \low and \high as _reduce_fully does.  Clobbers the other three
// registers, and the vectors that _total does.
.macro	_reduce	msg, low, high, bit48, bit21, tmp
	_total
	vmovq	%xmm0, \low
	vmovq	%xmm4, \high
	vpextrq	$1, %xmm0, \bit48
	vpextrq	$1, %xmm4, \bit21
	add	MSG_LEN(\msg), \low

	// From its bit 31 up, bit96 has the weight 2^127 = 1, and joins \low,
	// which stays below 2^57 + 2^12 + 2^27.  The rest makes \high at most
	// 2^63 - 2^32, which leaves room for ad_len.
	mov	\high, \tmp
	shr	$31, \tmp
	add	\tmp, \low
	shl	$33, \high
	shr	$1, \high
	add	MSG_AD_LEN(\msg), \high
	// These are below 2^106 and 2^74, so the total is below 2^127 + 2^107.
	_add_shifted \bit48, 48, \low, \high, \tmp
	_add_shifted \bit21, 21, \low, \high, \tmp
	_reduce_fully \low, \high, \tmp
.endm

#endif /* _X86_CWC_IFMA_ASM_S */
