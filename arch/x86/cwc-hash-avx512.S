/* SPDX-License-Identifier: GPL-2.0-or-later */
//
// CWC-HASH with AVX-512 IFMA and VBMI.
//
// With X = 2^48, a piece is y0 + y1 X and a power of the key is k0 + k1 X + k2 X^2.
// Their product is a cubic in X, so its values at 0, 1, 2 and infinity determine
// it: four multiplications where the schoolbook method takes six (Toom-Cook).
// The factors stay below 2^50, which fits IFMA's 52 bits.  Evaluation is linear,
// so the products are summed at each point and interpolated once a stride.

#include <linux/linkage.h>

#include "p127-asm.S"

// struct cwc_ifma_table
.set	PIECES,	64
.set	STRIDE,	12 * PIECES
.set	POWERS,	0
.set	ROWS,	16 * PIECES
.set	ROW,	8 * PIECES

.section .rodata
.balign	64
// Permutations that take the big-endian limb at byte \at of each of eight pieces.
.macro	_limb_index	at
.irp piece, 0,1,2,3,4,5,6,7
	.quad	0x000102030405 + (12 * \piece + \at) * 0x010101010101
.endr
.endm
.Llimbs:
.irp at, 6, 0, 32+6, 32
	_limb_index \at
.endr

// Lagrange's polynomial for each point at X = 2^48, and then times 2^52, which is
// the weight of the products' high halves, all modulo p:
// (X - 1)(X - 2) / 2, -X (X - 2), X (X - 1) / 2 and X (X - 1)(X - 2).
.Lweights:
	.octa	0x000000007ffffffffffe800000000001
	.octa	0x7fffffe80000000000100000000fffff
	.octa	0x7fffffff000000000001ffffffffffff
	.octa	0x0000001fffffffffffffffffffe00000
	.octa	0x000000007fffffffffff800000000000
	.octa	0x7ffffff80000000000000000000fffff
	.octa	0x7ffffffd00000000000200000001ffff
	.octa	0x000000200000001fffffffffffa00000

.text

	_set_vl	64
	// V0 to V7 sum the low and high 52 bits of the products at each point.  A
	// stride's 64 terms stay below 2^58.
	.set	Y0,		V8
	.set	Y1,		V9
	.set	Y,		V10
	.set	POWER,		V11
	// For pieces that start at byte 0 of a pair of vectors, and at byte 32.
	.set	LOW_LIMBS0,	V12
	.set	HIGH_LIMBS0,	V13
	.set	LOW_LIMBS32,	V14
	.set	HIGH_LIMBS32,	V15
	.set	LIMB_BYTES,	%k1

.macro	_clear_sums
.irp i, 0,1,2,3,4,5,6,7
	vpxor	%xmm\i, %xmm\i, %xmm\i
.endr
.endm

.macro	_product	entry, y, lo, hi
	vmovdqu64 \entry, POWER
	vpmadd52luq POWER, \y, \lo
	vpmadd52huq POWER, \y, \hi
.endm

// Adds the eight pieces from byte \start of Y0 and Y, times the entries at \offset\base.
.macro	_dot	offset, base, start=0
	vmovdqa64 Y0, Y1
	vpermt2b Y, LOW_LIMBS\start, Y0{LIMB_BYTES}{z}
	vpermt2b Y, HIGH_LIMBS\start, Y1{LIMB_BYTES}{z}
	_product \offset\base, Y0, V0, V1
	_product \offset+3*ROW\base, Y1, V6, V7
	vpaddq	Y1, Y0, Y0
	_product \offset+ROW\base, Y0, V2, V3
	vpaddq	Y1, Y0, Y0
	_product \offset+2*ROW\base, Y0, V4, V5
.endm

// Stores the total of each of V0 to V7 at (%rsp).
.macro	_store
	_add_pairs V0, V1, Y
	_add_pairs V2, V3, Y
	_add_pairs V4, V5, Y
	_add_pairs V6, V7, Y
	_add_lanes 0x44, 0xee, V0, V2, Y
	_add_lanes 0x44, 0xee, V4, V6, Y
	_add_lanes 0x88, 0xdd, V0, V4, Y
	vmovdqa64 V0, (%rsp)
.endm

// Interpolates into A and B, each of which is below 8 * 2^58 * 2^64.
.macro	_fold
.irp i, 0,1,2,3,4,5,6,7
	_mac	8*\i(%rsp), .Lweights+16*\i(%rip), A0, A1, first=(\i==0)
	_mac	8*\i(%rsp), .Lweights+16*\i+8(%rip), B0, B1, first=(\i==0)
.endr
.endm

// Adds the eight pieces at byte \at of a whole stride.  No load straddles two of
// counter mode's stores, which would make it wait until both had reached the cache.
.macro	_stride_pieces	at
.if \at == 0
	_clear_sums
.endif
	vmovdqu64 (\at&~63)(DATA), Y0
	vmovdqu64 (\at&~63)+64(DATA), Y
.if \at & 63
	_dot	ROWS+\at/12*8, (TABLE), 32
.else
	_dot	ROWS+\at/12*8, (TABLE)
.endif
.if \at == 5 * 96
	_p127_horner _fold
.endif
.endm

// struct p127 cwc_hash_avx512(const struct cwc_ifma_table *table, const u8 *data,
//			       size_t len, struct p127 h);
//
// As cwc_hash_generic().
SYM_FUNC_START(cwc_hash_avx512)
	_p127_enter
	vmovdqa64 .Llimbs(%rip), LOW_LIMBS0
	vmovdqa64 .Llimbs+64(%rip), HIGH_LIMBS0
	vmovdqa64 .Llimbs+128(%rip), LOW_LIMBS32
	vmovdqa64 .Llimbs+192(%rip), HIGH_LIMBS32
	mov	$0x3f3f3f3f3f3f3f3f, %rax
	kmovq	%rax, LIMB_BYTES
	sub	$STRIDE, LEN
	jb	.Ltail

.Lstride:
.irp i, 0,1,2,3,4,5,6,7
	_stride_pieces (96*\i)
.endr
	_store
	lea	POWERS+16*(PIECES-1)(TABLE), STEP
	add	$STRIDE, DATA
	sub	$STRIDE, LEN
	jae	.Lstride

.Ltail:
	add	$STRIDE, LEN
	jz	.Ldone

	// n pieces remain.  They use the end of each row, and Kh^n.
	.set	ENTRY, A0
	_tail_pieces ENTRY, 8, ROWS+ROW
	_clear_sums

.Lvector:
	cmp	$96, LEN
	jb	.Lpartial
	vmovdqu64 (DATA), Y0
	vmovdqu	64(DATA), %ymm10
.Lloaded:
	_dot	0, (ENTRY)
	add	$96, DATA
	add	$64, ENTRY
	sub	$96, LEN
	ja	.Lvector

	_p127_horner _fold
	_store
	lea	POWERS-16(TABLE), STEP
.Ldone:
	_p127_horner _fold
	_p127_leave

.Lpartial:
	mov	$-1, %rax
	bzhi	LEN, %rax, %rdx		// all ones from 64 bytes on
	kmovq	%rdx, %k2
	vmovdqu8 (DATA), Y0{%k2}{z}
	vpxor	%xmm10, %xmm10, %xmm10
	mov	LEN, %rdx
	sub	$64, %rdx
	jbe	.Lloaded
	bzhi	%rdx, %rax, %rdx
	kmovd	%edx, %k2
	vmovdqu8 64(DATA), %ymm10{%k2}{z}
	jmp	.Lloaded
SYM_FUNC_END(cwc_hash_avx512)
