/* SPDX-License-Identifier: GPL-2.0-or-later */
//
// Assembly macros that load text for cwc-ifma-asm.S with AVX-512 VBMI, eight
// pieces to a vector.  They add vector register 11, and masks 1 to 4.

#ifndef _X86_CWC_IFMA512_ASM_S
#define _X86_CWC_IFMA512_ASM_S

#include "cwc-ifma-asm.S"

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
// Entry i is the mask of the lane that has piece i - 1 of a vector.
.Llane_before:
	.word	0, 1, 4, 16, 64, 2, 8, 32, 128

	_set_ifma 64
	.set	LIMBS,		V11

// LLVM's assembler takes no name from .set as a mask.
#define LIMB_BYTES	%k1

// Sets LIMBS and LIMB_BYTES, which _limbs needs.  Clobbers %rax.
.macro	_hash_enter
	vmovdqa64 .Llimbs(%rip), LIMBS
	mov	$0x3f3f3f3f3f3f3f3f, %rax
	kmovq	%rax, LIMB_BYTES
.endm

// Splits the four pieces that begin \src into limbs: 16-byte lane i of \dst
// gets y0 and y1 of piece i.  From memory, that reads 64 bytes and uses 48.
.macro	_limbs	src, dst
	vpermb	\src, LIMBS, \dst{LIMB_BYTES}{z}
.endm

// The two loads of _dot, after which the lanes have pieces 0, 4, 1, 5, 2, 6, 3
// and 7.  Two VPERMT2B could do _gather's work too, but on Zen 4 their third
// operands hold up the multiplications.
//
// They reach 16 bytes past the vector, unless it is the \last.  Then %k4 selects
// among its second 48 bytes, and the rest are taken as zeros and not read.  Its
// first 64 bytes must exist.
.macro	_half_one	last
	_limbs	(DATA), Y
.endm

.macro	_half_two	last
.if \last
	vmovdqu8 48(DATA), Y0{%k4}{z}
	_limbs	Y0, Y0
.else
	_limbs	48(DATA), Y0
.endif
.endm

// Sets \low and \high to the limbs of the associated data of the message at JOB.
// Its words are loaded as ESP has just stored them.  \low must be %rax.
// Clobbers \tmp.
.macro	_header_limbs	low, high, tmp
	mov	MSG_AD(JOB), \tmp
	mov	(\tmp), %eax
	bswap	%eax
	imul	$1 << 16, %rax, \high
	mov	4(\tmp), %eax
	cmpl	$12, MSG_AD_LEN(JOB)
	jne	.Lheader\@
	mov	4(\tmp), %rax
.Lheader\@:
	bswap	%rax
	rorx	$48, %rax, \tmp
	and	$0xffff, \tmp
	or	\tmp, \high
	shl	$16, %rax
	shr	$16, %rax
.endm

// Hashes the SIZE bytes at DATA, at least one, as far as _weigh.  Before them
// comes a prefix: the associated data of the message at JOB.  Together they must
// fit in a stride.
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
// which the user names.  \name is for _hash_register.
.macro	_hash	name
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
	test	ENTRY, ENTRY
	jnz	.Lfirst\@
	kandq	%k4, %k3, %k3
.Lfirst\@:
	vmovdqu8 (DATA), Y{%k2}{z}
	vmovdqu8 48(DATA), Y0{%k3}{z}
	_limbs	Y, Y
	_limbs	Y0, Y0
.Llimbs_\name:
	_gather
	// The prefix replaces the last piece of zeros.  SKIP is at least 1.
	lea	.Llane_before(%rip), %rax
	kmovw	(%rax,SKIP,2), %k2
	_header_limbs %rax, SIZE, SKIP
	vpbroadcastq %rax, Y0{%k2}
	vpbroadcastq SIZE, Y1{%k2}
	// A lone vector needs no row: its limbs are a0 and a1, and a2 is 0.
	vpxor	%xmm10, %xmm10, %xmm10	// Y, for _weigh
	test	ENTRY, ENTRY
	jz	.Lweigh\@
	_rows
.Lweigh\@:
	_weigh
.endm

// The same for SIZE bytes, at most 64, that are in \text, followed by zeros.  It
// goes on in "_hash \name".  Text that has just been stored could not be
// forwarded to _hash's loads, which would wait until all before them was done.
.macro	_hash_register	text, name
	_hash_enter
	_count_pieces SIZE
	mov	$8, SKIP
	sub	%rax, SKIP
	xor	ENTRY, ENTRY
	// Byte i of the vector is byte i - 12 SKIP of the text, if that is from 0
	// to 63.  Those indices run from -84 to 71, so the rest have bit 6 or 7.
	mov	$0xc0, %eax
	vpbroadcastb %eax, V0
	imul	$-12, SKIP, %rax
.irp half, Y, Y0
	vpbroadcastb %eax, V1
	vpaddb	LIMBS, V1, V1
	vptestnmb V0, V1, %k2{LIMB_BYTES}
	vpermb	\text, V1, \half{%k2}{z}
	add	$48, %eax
.endr
	jmp	.Llimbs_\name
.endm

#endif /* _X86_CWC_IFMA512_ASM_S */
