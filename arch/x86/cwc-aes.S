/* SPDX-License-Identifier: GPL-2.0-or-later */
//
// CWC's two uses of AES, from SSE to AVX2 (Kohno, Viega and Whiting, "CWC: A
// high-performance conventional authenticated encryption mode", FSE 2004).
// With E the block cipher, N the 11-byte nonce and R the hash:
//
//	S(i)       = E(80 || N || be32(i))
//	ciphertext = message xor S(1) || S(2) || ...
//	tag        = E(be128(R)) xor S(0)
//
// A struct cwc_counter is the block 80 || N || be32(i) read as a big-endian
// number, so i is the low half of its low word.
//
// The functions need these CPU features:
//
//	*_sse		AES-NI and SSSE3
//	*_avx		AES-NI and AVX
//	*_vaes_avx2	VAES and AVX2
//
// They use no stack.  Their branches and addresses depend only on the length
// and the number of rounds.

#include <linux/linkage.h>

#include "aes-asm.S"
#include "offsets.h"

.section .rodata
.balign	32
// What each lane adds to the first counter, and then to each later one.
.Llane_numbers:
	.octa	0, 1
.Lblocks_per_vector:			// at offset VL - 16
	.octa	1, 2
.Lbswap128:
	.octa	0x000102030405060708090a0b0c0d0e0f

.text

// The arguments of cwc_ctr_*(), and LAST.  cwc_tag_*() has the same first
// three.
.set	KEYS,	%rdi
.set	ROUNDS,	%esi
.set	CTR,	%rdx
.set	LAST,	%rax	// the last round key
.set	SRC,	%rcx
.set	DST,	%r8
.set	LEN,	%r9

// W0 to W7 hold blocks, and the next four registers what aes-asm.S asks for.
.macro	_set_isa	vex, vl
	_set_aes \vex, \vl, 0
	.set	VL,		AES_VL
	.set	ROUND_KEY,	W8
	.set	COUNTERS,	W9
	.set	INCREMENT,	W10
	.set	BSWAP,		W11
.endm

// Loads the struct cwc_counter at CTR into the 16-byte \dst.  The caller has
// just stored it word by word, and one wide load could not be forwarded from
// two stores.
.macro	_load_counter	dst
	_same	movq, WORD_LO(CTR), \dst
	_op	movhps, WORD_HI(CTR), \dst
.endm

// LAST = KEYS + 16 * ROUNDS
.macro	_find_last_key
	mov	ROUNDS, %eax
	shl	$4, %eax
	add	KEYS, LAST
.endm

// Encrypts the first \n vectors, with 10, 12 or 14 ROUNDS.  Round keys are
// counted back from LAST, so a shorter key just enters the same code later.
// Clobbers ROUND_KEY.
.macro	_aes	n
	_round	xor, (KEYS), \n
	cmp	$12, ROUNDS
	jb	.Laes128\@
	je	.Laes192\@
.irp back, 13,12,11,10,9,8,7,6,5,4,3,2,1
.if \back == 11
.Laes192\@:
.elseif \back == 9
.Laes128\@:
.endif
	_round	aesenc, -16*\back(LAST), \n
.endr
	_round	aesenclast, (LAST), \n
.endm

// Puts the next \n vectors of key stream in W0 and up, and advances COUNTERS.
.macro	_key_stream	n
	_counter_blocks \n
	_aes	\n
.endm

// If LEN has the bit \size, encrypts that many bytes with \reg, the low bytes
// of %rax.  Then advances SRC and DST, and leaves the next bytes of key stream
// in %rax.
//
// For sizes 8, 4, 2 and 1, in that order.  The first two find those next bytes
// in %xmm0, whose low word %rax must equal on entry.
.macro	_xor_scalar	size, reg
	test	$\size, LEN
	jz	.Lskip\@
	xor	(SRC), \reg
	mov	\reg, (DST)
	add	$\size, SRC
	add	$\size, DST
.if \size == 8
	_op	punpckhqdq, %xmm0, %xmm0
	_same	movq, %xmm0, %rax
.elseif \size == 4
	_same	movq, %xmm0, %rax
	shr	$32, %rax
.elseif \size == 2
	shr	$16, %eax
.endif
.Lskip\@:
.endm

// Encrypts the last LEN bytes, from 0 to VL - 1, with the key stream in W0.
// Without byte masks, that takes an access for each bit of LEN, but it touches
// nothing past the text and puts no key stream in memory.  Clobbers W0, W1,
// SRC, DST and %rax, which is LAST.
.macro	_xor_partial
.if VL == 32
	test	$16, LEN
	jz	.Lunder16\@
	vpxor	(SRC), %xmm0, %xmm1
	vmovdqu	%xmm1, (DST)
	vextracti128 $1, W0, %xmm0
	add	$16, SRC
	add	$16, DST
.Lunder16\@:
.endif
	_same	movq, %xmm0, %rax
	_xor_scalar 8, %rax
	_xor_scalar 4, %eax
	_xor_scalar 2, %ax
	_xor_scalar 1, %al
.endm

// The body of cwc_ctr_*().  The loop takes batches of eight vectors while more
// than that remains.  The last batch, whole or not, goes to .Lfinish, which
// alone looks at the exact length.
.macro	_ctr	vex, vl
	_set_isa \vex, \vl
	_find_last_key
	_load_counter %xmm9
.if VL > 16
	_spread	9
	vpaddd	.Llane_numbers(%rip), COUNTERS, COUNTERS
.endif
	_broadcast .Lblocks_per_vector+VL-16(%rip), INCREMENT
	_broadcast .Lbswap128(%rip), BSWAP

.Lnext\@:
	// Eight vectors keep the AES units busy.  The last batch is the
	// smallest of 1, 2, 4, 6 and 8 vectors that covers the rest of the
	// text.
.irp n, 1,2,4,6
	cmp	$\n*VL, LEN
	jbe	.Llast\@_\n
.endr
.Lloop\@:
	_key_stream 8
	cmp	$8*VL, LEN
	jbe	.Lfinish\@
.irp i, 0,1,2,3,4,5,6,7
	_xor_vector W\i, \i*VL(SRC), \i*VL(DST)
.endr
	add	$8*VL, SRC
	add	$8*VL, DST
	sub	$8*VL, LEN
	cmp	$6*VL, LEN
	ja	.Lloop\@
	jmp	.Lnext\@

.irp n, 1,2,4,6
.Llast\@_\n:
	_key_stream \n
.if \n < 6
	jmp	.Lfinish\@
.endif
.endr

.Lfinish\@:
	// W0 and up have key stream for all LEN bytes that remain.  Each vector
	// moves to W0 in its turn, so one copy of _xor_partial serves them all.
.irp i, 0,1,2,3,4,5,6,7
.if \i
	_mov	W\i, W0
	add	$VL, SRC
	add	$VL, DST
.endif
	cmp	$VL, LEN
	jb	.Lpartial\@
	_xor_vector W0, (SRC), (DST)
	sub	$VL, LEN
	jz	.Ldone\@
.endr
.Lpartial\@:
	_xor_partial
.Ldone\@:
.if VL > 16
	vzeroupper
.endif
	RET
.endm

// The body of cwc_tag_*().  The hash arrives in %rcx (low) and %r8 (high), and
// the tag's address in %r9.
.macro	_tag	vex
	_set_isa \vex, 16
	_find_last_key
	_load_counter W0
	_same	movq, %rcx, W1
	_same	movq, %r8, W2
	_op	punpcklqdq, W2, W1
	// Both numbers become big-endian blocks, and go through AES together.
	_op	pshufb, .Lbswap128(%rip), W0
	_op	pshufb, .Lbswap128(%rip), W1
	_aes	2
	_xor	W1, W0
	_mov	W0, (%r9)
	RET
.endm

// void cwc_ctr_*(const u32 *round_keys, u32 rounds,
//		  const struct cwc_counter *counter,
//		  const u8 *src, u8 *dst, size_t len);
//
// Sets the len bytes at dst to those at src xor S(i) || S(i + 1) || ..., where
// i is the number in *counter and runs modulo 2^32.  *counter is left as it is.
//
// rounds is 10, 12 or 14, and round_keys has rounds + 1 keys.  len may be
// anything, 0 included.  src and dst are equal or do not overlap.  Nothing need
// be aligned, and no byte outside the two buffers is touched.
//
// Clobbers vector registers 0 to 11, which keep key stream and a round key.
SYM_FUNC_START(cwc_ctr_sse)
	_ctr	0, 16
SYM_FUNC_END(cwc_ctr_sse)

SYM_FUNC_START(cwc_ctr_avx)
	_ctr	1, 16
SYM_FUNC_END(cwc_ctr_avx)

SYM_FUNC_START(cwc_ctr_vaes_avx2)
	_ctr	1, 32
SYM_FUNC_END(cwc_ctr_vaes_avx2)

// void cwc_tag_*(const u32 *round_keys, u32 rounds,
//		  const struct cwc_counter *counter, struct p127 hash,
//		  u8 tag[16]);
//
// Sets all 16 bytes of tag to E(be128(hash)) xor E(*counter).  That is CWC's
// tag if *counter is number 0, and hash has the lengths added and is reduced.
// The keys are as for cwc_ctr_*(), and nothing need be aligned.
//
// Clobbers %xmm0 to %xmm2 and %xmm8.
SYM_FUNC_START(cwc_tag_sse)
	_tag	0
SYM_FUNC_END(cwc_tag_sse)

SYM_FUNC_START(cwc_tag_avx)
	_tag	1
SYM_FUNC_END(cwc_tag_avx)
