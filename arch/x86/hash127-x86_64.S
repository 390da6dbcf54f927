/* SPDX-License-Identifier: GPL-2.0-or-later */
//
// hash127 with AVX2 and with AVX-512 IFMA.

#include <linux/linkage.h>

#include "p127-asm.S"

.text

.macro	_add_bias
	add	HASH127_BIAS(TABLE), A0
	adc	$0, A1
	add	HASH127_BIAS+8(TABLE), B0
	adc	$0, B1
.endm

// Adds the eight words at \data(DATA) times the entries at \entry(%rax).
.macro	_dot_avx2	data, entry
	vpxor	\data(DATA), V9, V5
	_dot26	\entry, (%rax), 32
.endm

.macro	_fold_avx2
	_fold26
	_add_bias
.endm

// V0 to V3 sum the low and high 52 bits of the products with the first two limbs.
// The third is at most 2^23, so V4 sums whole products: a stride's 64 stay below 2^61.
.macro	_dot_ifma	data, entry
	vpxor	\data(DATA), %ymm9, %ymm8
	vpmovzxdq %ymm8, V8
	vpmadd52luq \entry(%rax), V8, V0
	vpmadd52huq \entry(%rax), V8, V1
	vpmadd52luq \entry+64(%rax), V8, V2
	vpmadd52huq \entry+64(%rax), V8, V3
	vpmuludq \entry+128(%rax), V8, V5
	vpaddq	V5, V4, V4
.endm

// A limb's high half has the weight of the next one's low half.  The three sums
// are at 1, 2^52 and 2^104.
.macro	_store_ifma
	vpaddq	V2, V1, V1
	vpaddq	V4, V3, V3
	_add_pairs V0, V1, V6
	_add_pairs V3, V3, V6
	_add_lanes 0x44, 0xee, V0, V3, V6
	vshufi64x2 $0xd8, V0, V0, V0
	vextracti64x4 $1, V0, %ymm1
	vpaddq	%ymm1, %ymm0, %ymm0
	vmovdqa	%ymm0, (%rsp)
.endm

.macro	_fold_ifma
	_mac	$(1<<52), 8(%rsp), A0, A1, 1
	_mac	$(1<<(104-64)), 16(%rsp), B0, B1, 1
	add	(%rsp), A0
	adc	$0, A1
	_add_bias
.endm

.macro	_hash127	vl, dot, store, fold
	_set_vl	\vl
	_p127_enter
	vpcmpeqd %ymm9, %ymm9, %ymm9
	vpslld	$31, %ymm9, %ymm9

.Lstride\@:
.irp i, 0,1,2,3,4
	vpxor	%xmm\i, %xmm\i, %xmm\i
.endr
	lea	HASH127_VECTORS(TABLE), %rax
	mov	HASH127_STRIDE(TABLE), %rdx
	sub	%rdx, LEN
	add	DATA, %rdx
.Lwords\@:
.irp i, 0,1,2,3
	\dot	32*\i, HASH127_VECTOR_SIZE*\i
.endr
	add	$4*HASH127_VECTOR_SIZE, %rax
	sub	$-128, DATA
	cmp	%rdx, DATA
	jne	.Lwords\@

	_p127_horner \fold
	\store
	lea	HASH127_STEP(TABLE), STEP
	test	LEN, LEN
	jnz	.Lstride\@
	_p127_horner \fold
	_p127_leave
.endm

// struct p127 hash127_*(const struct hash127_table *table, const u8 *words,
//			 size_t len, struct p127 h);
//
// len is a non-zero multiple of the table's stride.
SYM_FUNC_START(hash127_avx2)
	_hash127 32, _dot_avx2, _store26, _fold_avx2
SYM_FUNC_END(hash127_avx2)

SYM_FUNC_START(hash127_ifma)
	_hash127 64, _dot_ifma, _store_ifma, _fold_ifma
SYM_FUNC_END(hash127_ifma)
