/* SPDX-License-Identifier: GPL-2.0-or-later */
//
// CWC-HASH with AVX-512 IFMA and VBMI, alone and stitched with counter mode.
// cwc-ifma.h has the mathematics and the table's layout.

#include <linux/linkage.h>

#include "cwc-ctr512-asm.S"
#include "p127-asm.S"

// struct cwc_ifma_table
.set	LANES,	256
.set	ROWS,	LANES + 3 * 64
.set	ROW,	32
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

.text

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

// Sets Y0 and Y1 to the limbs of the four pieces that begin \first and the four that
// begin \second.  The lanes have pieces 0, 4, 1, 5, 2, 6, 3 and 7.  VPERMT2B would need
// two instructions, but on Zen 4 their third operands hold up the multiplications.
.macro	_limbs	first, second
	vpermb	\first, LIMBS, Y{LIMB_BYTES}{z}
	vpermb	\second, LIMBS, Y1{LIMB_BYTES}{z}
	vpunpcklqdq Y1, Y, Y0
	vpunpckhqdq Y1, Y, Y1
.endm

.macro	_product	x, y, lo, hi
	vpmadd52luq \x, \y, \lo
	vpmadd52huq \x, \y, \hi
.endm

// Adds the four products of Y0 and Y1 with the row at \offset\base.  Each is below
// 2^102, so the sums of a stride stay below 2^57, and their high halves below 2^53.
.macro	_dot	offset, base
	_product \offset\base{1to8}, Y1, V0, V1
	_product \offset+24\base{1to8}, Y0, V6, V7
	vpaddq	Y0, Y1, Y1
	_product \offset+8\base{1to8}, Y1, V2, V3
	vpaddq	Y0, Y1, Y1
	_product \offset+16\base{1to8}, Y1, V4, V5
.endm

// Turns m0, m1 and m2 into the signed c0, c1 and c2, which grow by under 3 bits.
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
	vpsllq	$17, LANES+128(TABLE), V6
	_product LANES(TABLE), Y0, V0, V1
	_product LANES+64(TABLE), Y0, V2, V3
	_product LANES+128(TABLE), Y0, V4, V5
	_product V6, Y1, V0, V1
	_product LANES(TABLE), Y1, V2, V3
	_product LANES+64(TABLE), Y1, V4, V5
	vpsllq	$17, Y, V7
	_product LANES(TABLE), Y, V4, V5
	_product LANES+64(TABLE), V7, V0, V1
	_product LANES+128(TABLE), V7, V2, V3
.endm

// Adds up the lanes, and stores a struct cwc_ifma_sums at \dst.
.macro	_total	dst
	vpsllq	$4, V1, V1
	vpsllq	$4, V3, V3
	vpaddq	V1, V2, V2
	vpaddq	V3, V4, V4
	_add_pairs V0, V2, Y
	_add_pairs V4, V5, Y0
	_add_lanes 0x44, 0xee, V0, V4, Y
	_add_lanes 0x08, 0x0d, V0, V0, Y
	vmovdqu	%ymm0, \dst
.endm

// void cwc_dot_avx512(const struct cwc_ifma_table *table, const u8 *data, size_t len,
//		       const u64 prefix[2], struct cwc_ifma_sums *sums);
//
// Hashes the piece whose limbs are at prefix, unless that is NULL, and then len bytes.
// That must make from one piece to a stride.
SYM_FUNC_START(cwc_dot_avx512)
	.set	PREFIX,	%rcx
	.set	SUMS,	%r8
	.set	ONES,	%r9
	.set	ENTRY,	%r10
	.set	SKIP,	%r11		// pieces of the first vector that precede the data
	.set	SIZE,	%rdx
	_hash_enter
	// The last piece ends the last vector, and zeros before the first change nothing.
	lea	11(SIZE), %eax
	imul	$((1 << 16) / 12 + 1), %eax, %eax
	shr	$16, %eax		// pieces
	lea	(%rax,%rax,2), %r9
	neg	SIZE
	lea	16(SIZE,%r9,4), SIZE	// 16 + the bytes of padding
	mov	$-1, ONES
	shrx	SIZE, ONES, SIZE
	kmovq	SIZE, %k4		// the bytes of the last four pieces
	cmp	$1, PREFIX
	mov	%rax, ENTRY
	sbb	$0, ENTRY
	and	$-8, ENTRY		// pieces in the vectors after the first
	lea	8(ENTRY), SKIP
	sub	%rax, SKIP

	imul	$12, SKIP, SIZE
	sub	SIZE, DATA
	bzhi	SIZE, ONES, %rax
	not	%rax
	kmovq	%rax, %k2
	xor	%eax, %eax
	sub	$48, SIZE
	cmovb	%rax, SIZE
	shlx	SIZE, ONES, %rax
	kmovq	%rax, %k3
	shl	$2, ENTRY		// ROW / 8
	jnz	.Lfirst
	kandq	%k4, %k3, %k3
.Lfirst:
	vmovdqu8 (DATA), Y{%k2}{z}
	vmovdqu8 48(DATA), Y1{%k3}{z}
	_limbs	Y, Y1
	test	PREFIX, PREFIX
	jz	.Lno_prefix
	lea	.Llane_before(%rip), %rax
	kmovw	(%rax,SKIP,2), %k2
	vpbroadcastq (PREFIX), Y0{%k2}
	vpbroadcastq 8(PREFIX), Y1{%k2}
.Lno_prefix:
	vpxor	%xmm10, %xmm10, %xmm10
	test	ENTRY, ENTRY
	jz	.Lweigh

	_clear_sums
	add	TABLE, ENTRY
	jmp	.Ldot
.Lvector:
	_limbs	(DATA), 48(DATA)
.Ldot:
	sub	$ROW, ENTRY
	_dot	ROWS, (ENTRY)
	add	$VECTOR, DATA
	cmp	TABLE, ENTRY
	jne	.Lvector

	vmovdqu8 48(DATA), Y1{%k4}{z}
	_limbs	(DATA), Y1
	_combine
	_carry
.Lweigh:
	_weigh
	_total	(SUMS)
	vzeroupper
	RET
SYM_FUNC_END(cwc_dot_avx512)

// Encrypts a group, with three steps of the hash among its rounds.
.macro	_stitched_group	name, first, second, third
	_group_start \name
	_longer_keys _round_back, 4
	\first
	_round_back 7
	_round_back 6
	_round_back 5
	\second
	_round_back 4
	_round_back 3
	_round_back 2
	\third
	_round_back 1
	_round_back 0
	_group_xor SRC, DST
.endm

.macro	_next_vector
	_limbs	(DATA), 48(DATA)
	sub	$ROW, ENTRY
	_dot	ROWS, (ENTRY)
	add	$VECTOR, DATA
.endm

.macro	_last_vector
	vmovdqu8 48(DATA), Y1{%k4}{z}
	_limbs	(DATA), Y1
	add	$VECTOR, DATA
.endm

.macro	_next_total
	_total	(SUMS)
	add	$32, SUMS
.endm

// void cwc_stitched_avx512(const struct cwc_ifma_table *table, const u8 *data,
//			    size_t strides, const struct cwc_ctr_job *job,
//			    struct cwc_ifma_sums sums[strides]);
//
// Hashes one or more strides, each by itself, while it encrypts as many bytes for the
// job.  The hash runs up to 320 bytes ahead of counter mode's loads, and never behind.
// So data may be the job's src, or lag its dst by 576 bytes or more.
SYM_FUNC_START(cwc_stitched_avx512)
	.set	STRIDES, %rdx
	.set	NONCE,	%rcx
	.set	KEYS,	%r9
	.set	SRC,	%r11
	.set	DST,	%rbx
	.set	ROUNDS,	%r12d
	.set	BLOCK,	%r13d
	push	%rbx
	push	%r12
	push	%r13
	mov	(%rcx), KEYS
	mov	8(%rcx), ROUNDS
	mov	32(%rcx), SRC
	mov	40(%rcx), DST
	add	$16, NONCE
	_ctr_enter
	_groups_enter
	_hash_enter
	mov	$(1 << 48) - 1, %rax
	kmovq	%rax, %k4

	// A stride is twelve groups.
.Lstride:
	_clear_sums
	lea	(VECTORS-1)*ROW(TABLE), ENTRY
.Lgroup:
	_stitched_group a, _next_vector, _next_vector, _next_vector
	lea	ROW(TABLE), %rax
	cmp	%rax, ENTRY
	jne	.Lgroup
	_stitched_group b, _next_vector, _last_vector, _combine
	_stitched_group c, _carry, _weigh, _next_total
	dec	STRIDES
	jnz	.Lstride

	vzeroupper
	pop	%r13
	pop	%r12
	pop	%rbx
	RET

.irp name, a,b,c
	_wrapping_group \name, Y
.endr
SYM_FUNC_END(cwc_stitched_avx512)
