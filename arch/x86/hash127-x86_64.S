/* SPDX-License-Identifier: GPL-2.0-or-later */
//
// hash127 with AVX2 and with AVX-512 IFMA (Bernstein, "Guaranteed message
// authentication faster than MD5", 1999).
//
// The hash is a polynomial in r modulo 2^127 - 1, whose coefficients are the
// message's signed little-endian 32-bit words.  It is evaluated a stride at a
// time, as p127-asm.S describes.
//
// The multipliers take unsigned numbers.  Flipping a word's sign bit makes it
// unsigned, and 2^31 too large.  Over a stride of n words that adds a constant,
// which the table's bias takes off again:
//
//	bias = -2^31 (r + r^2 + ... + r^n)
//
// TABLE is a struct hash127_table:
//
//	HASH127_STEP	r^n, reduced
//	HASH127_BIAS	the bias, loose
//	HASH127_STRIDE	4 n, the stride: 128 or 256 bytes
//	HASH127_VECTORS	for each eight words, the limbs of their powers
//
// Word j of a stride has the power r^(n - j), loose.  Eight powers take
// HASH127_VECTOR_SIZE bytes in either form: five rows of eight 26-bit limbs in
// 32-bit entries and then padding, or three rows of eight 52-bit limbs in
// 64-bit entries.

#include <linux/cfi_types.h>

#include "p127-asm.S"

.text

// Adds the bias to A + 2^64 B.  Each grows by less than 2^64, for which both
// folds' bounds have room.
.macro	_add_bias
	add	HASH127_BIAS+WORD_LO(TABLE), A0
	adc	$0, A1
	add	HASH127_BIAS+WORD_HI(TABLE), B0
	adc	$0, B1
.endm

// Adds to V0 to V4 the eight words at \data(DATA) times the entries at
// \entry(%rax).  A stride has at most the 64 words that _dot26 can sum, and
// what that reads past the last row is padding.  Clobbers V5 and V6.
.macro	_dot_avx2	data, entry
	vpxor	\data(DATA), V9, V5
	_dot26	\entry, (%rax), 32
.endm

.macro	_fold_avx2
	_fold26
	_add_bias
.endm

// The same with IFMA, a word to a 64-bit lane.  A word times one of the first
// two limbs has 84 bits, and is summed in two parts.  The third limb is at most
// 2^23, so its products fit in a lane.  Over 64 words, and all lanes together:
//
//		sums			weight	each below	total below
//	V0	limb 0, low 52 bits	1	2^52		2^58
//	V1	limb 0, the rest	2^52	2^32		2^38
//	V2	limb 1, low 52 bits	2^52	2^52		2^58
//	V3	limb 1, the rest	2^104	2^32		2^38
//	V4	limb 2			2^104	2^55		2^61
//
// Clobbers V5 and V8.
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

// Adds up the sums of equal weight and their lanes, and stores 32 bytes at
// (%rsp): S0, S1 and S2, of weights 1, 2^52 and 2^104, and then S2 again.
// Clobbers V0, V1, V3 and V6.
.macro	_store_ifma
	vpaddq	V2, V1, V1
	vpaddq	V4, V3, V3
	_add_pairs V0, V1, V6
	_add_pairs V3, V3, V6
	// Each 16-byte lane has parts of (S0, S1) in V0, and of (S2, S2) in V3.
	// Four lanes of each become two, and then one.
	_add_lanes 0x44, 0xee, V0, V3, V6
	vshufi64x2 $0xd8, V0, V0, V0
	vextracti64x4 $1, V0, %ymm1
	vpaddq	%ymm1, %ymm0, %ymm0
	vmovdqa	%ymm0, (%rsp)
.endm

// The fold for _store_ifma.  As S0 < 2^58, S1 < 2^58 + 2^38 and
// S2 < 2^61 + 2^38:
//
//	A = S0 + 2^52 S1	< 2^111
//	B = 2^40 S2		< 2^102
.macro	_fold_ifma
	_mac	$(1<<52), 8(%rsp), A0, A1, 1
	_mac	$(1<<(104-64)), 16(%rsp), B0, B1, 1
	add	(%rsp), A0
	adc	$0, A1
	_add_bias
.endm

// The body of hash127_*().  The macro \dot adds eight words' products to V0 to
// V4, \store puts those sums at (%rsp), and \fold turns them into A and B.
.macro	_hash127	vl, dot, store, fold
	_set_vl	\vl
	_p127_enter
	// %ymm9 has the sign bit of each word.
	vpcmpeqd %ymm9, %ymm9, %ymm9
	vpslld	$31, %ymm9, %ymm9

.Lstride\@:
.irp i, 0,1,2,3,4
	vpxor	%xmm\i, %xmm\i, %xmm\i
.endr
	// %rax walks the table, 32 words at a time, until DATA reaches the
	// stride's end in %rdx.
	lea	HASH127_VECTORS(TABLE), %rax
	mov	HASH127_STRIDE(TABLE), %rdx
	sub	%rdx, LEN
	add	DATA, %rdx
.Lwords\@:
.irp i, 0,1,2,3
	\dot	32*\i, HASH127_VECTOR_SIZE*\i
.endr
	add	$4*HASH127_VECTOR_SIZE, %rax
	sub	$-128, DATA		// 128 would not fit in a signed byte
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
// Continues the loose h over the k = len / 4 signed words m[i], and returns a
// loose
//
//	h r^k + m[0] r^k + ... + m[k - 1] r
//
// len is a positive multiple of the table's stride, and the table has the limbs
// of the function's own form.  Nothing need be aligned, and no byte outside the
// words is read.
//
// hash127_avx2() needs AVX2, and hash127_ifma() AVX-512 F and IFMA as well.
// They clobber vector registers 0 to 9.
SYM_TYPED_FUNC_START(hash127_avx2)
	_hash127 32, _dot_avx2, _store26, _fold_avx2
SYM_FUNC_END(hash127_avx2)

SYM_TYPED_FUNC_START(hash127_ifma)
	_hash127 64, _dot_ifma, _store_ifma, _fold_ifma
SYM_FUNC_END(hash127_ifma)
