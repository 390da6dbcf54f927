/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Assembly macros for CWC-HASH with AVX-512 IFMA and VBMI.  cwc-ifma.h has the
 * mathematics.  They use vector registers 0 to 11, and masks 1 to 4.
 */
#ifndef _X86_CWC_IFMA_ASM_S
#define _X86_CWC_IFMA_ASM_S

#include "p127-asm.S"

// TABLE is a struct cwc_ifma_multipliers.
.set	VECTORS, 32			// in a stride
.set	VECTOR,	96			// bytes of text

.section .rodata
.balign	64
// Takes the low and then the high limb of each of four pieces.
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
// The mask of the lane before piece i of a vector.
.Llane_before:
	.word	0, 1, 4, 16, 64, 2, 8, 32, 128

	_set_vl	64
	// V0 to V7 sum the low and the high 52 bits of m0, m1, m2 and m3.
	.set	Y0,		V8
	.set	Y1,		V9
	.set	Y,		V10
	.set	LIMBS,		V11
	.set	LIMB_BYTES,	%k1

.macro	_hash_enter
	vmovdqa64 .Llimbs(%rip), LIMBS
	mov	$0x3f3f3f3f3f3f3f3f, %rax
	kmovq	%rax, LIMB_BYTES
.endm

// The sums start at -1, and _carry adds 2^127.
.macro	_clear_sums
	vpbroadcastq .Lminus1(%rip), V0
.irp i, 1,2,3,4,5,6,7
	vpxor	%xmm\i, %xmm\i, %xmm\i
.endr
.endm

// Splits the four pieces that begin \src into limbs.
.macro	_limbs	src, dst
	vpermb	\src, LIMBS, \dst{LIMB_BYTES}{z}
.endm

// Given the limbs of four pieces in Y and of the next four in Y0, sets Y0 and Y1 to the low
// and the high limbs of pieces 0, 4, 1, 5, 2, 6, 3 and 7.  Two VPERMT2B could do both steps,
// but on Zen 4 their third operands hold up the multiplications.
.macro	_gather
	vpunpckhqdq Y0, Y, Y1
	vpunpcklqdq Y0, Y, Y0
.endm

.macro	_product	x, y, lo, hi
	vpmadd52luq \x, \y, \lo
	vpmadd52huq \x, \y, \hi
.endm

// Adds the four products of Y0 and Y1 with the row at ENTRY, and meanwhile steps to the
// next vector.  If that is the \last, %k4 cuts it short.  Each product is below 2^100, so
// a stride's sums stay below 2^57, and those of the high halves below 2^53.
.macro	_dot	last=0
	add	$VECTOR, DATA
	_limbs	(DATA), Y
	_product IFMA_ROWS(ENTRY){1to8}, Y1, V0, V1
	vpaddq	Y0, Y1, Y1
	_product IFMA_ROWS+24(ENTRY){1to8}, Y0, V6, V7
	_product IFMA_ROWS+8(ENTRY){1to8}, Y1, V2, V3
	vpaddq	Y0, Y1, Y1
.if \last
	vmovdqu8 48(DATA), Y0{%k4}{z}
	_limbs	Y0, Y0
.else
	_limbs	48(DATA), Y0
.endif
	_product IFMA_ROWS+16(ENTRY){1to8}, Y1, V4, V5
	_gather
	sub	$IFMA_ROW_SIZE, ENTRY
.endm

// Turns m0, m1 and m2 into the signed c0, c1 and c2, which are at most 2 bits longer.
.macro	_combine_half	m0, m1, m2, m3
	vpsubq	\m1, \m2, \m1
	vpaddq	\m1, \m0, \m0
	vpaddq	\m2, \m1, \m1
	vpaddq	\m2, \m2, \m2
	vpsubq	\m3, \m1, \m3
	vpaddq	\m3, \m2, \m2
.endm

// Also adds the last vector, in Y0 and Y1, whose multiplier is 1.
.macro	_combine
	_combine_half V0, V2, V4, V6
	_combine_half V1, V3, V5, V7
	vpaddq	Y0, V0, Y0
	vpaddq	Y1, V2, Y1
.endm

// Reduces the words in Y0, Y1 and V4, at bits 0, 48 and 96, and in V1, V3 and V5, at bits
// 52, 100 and 148, which is 21.  That leaves a0 and a1 in the low 52 bits of Y0 and Y1,
// which are all that IFMA reads, and a2 in Y.  No word reaches 2^61, so the last carry
// is under 2^13 either way, and the 2^127 keeps a2 between 0 and 2^33.
.macro	_carry
	vpsllq	$4, V3, V3
	vpaddq	V3, V4, Y
	vpmadd52luq .Lbit21(%rip){1to8}, V5, Y0
	vpsraq	$31, V5, V5
	vpsraq	$31, Y, V4
	vpaddq	V5, V1, V1
	vpaddq	V4, Y0, Y0
	vpbroadcastq .Llow31(%rip), V4
	vpternlogq $0xea, .Lbit31(%rip){1to8}, V4, Y	// Y & V4 | 2^31
	vpsraq	$52, Y0, V4
	vpaddq	V4, V1, V1
	vpsllq	$4, V1, V1
	vpaddq	V1, Y1, Y1
	vpsraq	$52, Y1, V4
	vpsllq	$4, V4, V4
	vpaddq	V4, Y, Y
.endm

// Multiplies each lane's a by its own power of the key, into V0 to V5 as pairs of low
// and high halves.  X^3 is 2^17.  Each product is below 2^100.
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

// Adds up the four 16-byte lanes of vector number \n.  Clobbers vector \tmp.
.macro	_add_quarters	n, tmp
	vextracti64x4 $1, %zmm\n, %ymm\tmp
	vpaddq	%ymm\tmp, %ymm\n, %ymm\n
	vextracti128 $1, %ymm\n, %xmm\tmp
	vpaddq	%xmm\tmp, %xmm\n, %xmm\n
.endm

// Adds up the lanes, into a struct cwc_ifma_sums whose halves are %xmm0 and %xmm4.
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

// Hashes the SIZE bytes at DATA, as far as _weigh.  With \prefix, the piece whose limbs are
// at PACKET_ASSOC_LOW(JOB) and PACKET_ASSOC_HIGH(JOB) comes first.  That must make from one piece to a
// stride.  Clobbers DATA, %rax, and SIZE, ENTRY and SKIP, which the user names.
.macro	_hash	prefix
	_hash_enter
	// The last piece ends the last vector, and zeros before the first change nothing.
	lea	11(SIZE), %eax
	imul	$((1 << 16) / 12 + 1), %eax, %eax
	shr	$16, %eax		// pieces of the data
	lea	(%rax,%rax,2), SKIP
	neg	SIZE
	lea	16(SIZE,SKIP,4), SIZE	// 16 + the bytes of padding
	shrx	SIZE, .Lminus1(%rip), SIZE
	kmovq	SIZE, %k4		// the bytes of the last four pieces
	lea	\prefix-1(%rax), ENTRY
	and	$-8, ENTRY		// pieces after the first vector
	lea	8(ENTRY), SKIP
	sub	%rax, SKIP		// pieces of the first vector that precede the data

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
	test	ENTRY, ENTRY		// for two jumps
	jnz	.Lfirst\@
	kandq	%k4, %k3, %k3
.Lfirst\@:
	vmovdqu8 (DATA), Y{%k2}{z}
	vmovdqu8 48(DATA), Y0{%k3}{z}
	_limbs	Y, Y
	_limbs	Y0, Y0
	_gather
.if \prefix
	lea	.Llane_before(%rip), %rax
	kmovw	(%rax,SKIP,2), %k2
	vpbroadcastq PACKET_ASSOC_LOW(JOB), Y0{%k2}
	vpbroadcastq PACKET_ASSOC_HIGH(JOB), Y1{%k2}
.endif
	vpxor	%xmm10, %xmm10, %xmm10	// Y, for _weigh
	jz	.Lweigh\@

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
