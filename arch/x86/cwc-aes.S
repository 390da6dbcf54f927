/* SPDX-License-Identifier: GPL-2.0-or-later */
//
// CWC's two uses of AES, counter mode and the tag, from SSE to AVX2.

#include <linux/linkage.h>

#include "aes-asm.S"

.section .rodata
.balign	32
.Llane_numbers:
	.octa	0, 1
.Lblocks_per_vector:			// at offset VL - 16
	.octa	1, 2
.Lbswap128:
	.octa	0x000102030405060708090a0b0c0d0e0f

.text

.set	KEYS,	%rdi
.set	ROUNDS,	%esi
.set	CTR,	%rdx
.set	LAST,	%rax	// the last round key
.set	SRC,	%rcx
.set	DST,	%r8
.set	LEN,	%r9

// W0 to W7 hold blocks.
.macro	_set_isa	vex, vl
	_set_aes \vex, \vl, 0
	.set	VL,		AES_VL
	.set	ROUND_KEY,	W8
	.set	COUNTERS,	W9
	.set	INCREMENT,	W10
	.set	BSWAP,		W11
.endm

// Loads a struct cwc_counter word by word, as the caller has just stored it.
.macro	_load_counter	dst
	_same	movq, (CTR), \dst
	_op	movhps, 8(CTR), \dst
.endm

.macro	_find_last_key
	mov	ROUNDS, %eax
	shl	$4, %eax
	add	KEYS, LAST
.endm

// Encrypts the first \n vectors.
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

// Puts the next \n vectors of key stream in W0 and up.
.macro	_key_stream	n
	_counter_blocks \n
	_aes	\n
.endm

// If LEN has the bit \size, uses up that many bytes of key stream in \reg.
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

// Encrypts the last LEN bytes, fewer than VL, with the key stream in W0.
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
	// Eight vectors keep the AES units busy.  The tail takes no more than it needs.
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

.macro	_tag	vex
	_set_isa \vex, 16
	_find_last_key
	_load_counter W0
	_same	movq, %rcx, W1
	_same	movq, %r8, W2
	_op	punpcklqdq, W2, W1
	_op	pshufb, .Lbswap128(%rip), W0
	_op	pshufb, .Lbswap128(%rip), W1
	_aes	2
	_xor	W1, W0
	_mov	W0, (%r9)
	RET
.endm

// void cwc_ctr_*(const u32 *round_keys, u32 rounds, const struct cwc_counter *counter,
//		  const u8 *src, u8 *dst, size_t len);
//
// XORs len bytes with the key stream that begins at *counter.  src and dst are
// equal or do not overlap.
SYM_FUNC_START(cwc_ctr_sse)
	_ctr	0, 16
SYM_FUNC_END(cwc_ctr_sse)

SYM_FUNC_START(cwc_ctr_avx)
	_ctr	1, 16
SYM_FUNC_END(cwc_ctr_avx)

SYM_FUNC_START(cwc_ctr_vaes_avx2)
	_ctr	1, 32
SYM_FUNC_END(cwc_ctr_vaes_avx2)

// void cwc_tag_*(const u32 *round_keys, u32 rounds, const struct cwc_counter *counter,
//		  struct p127 hash, u8 tag[16]);
//
// Sets tag to E(hash) xor E(*counter).
SYM_FUNC_START(cwc_tag_sse)
	_tag	0
SYM_FUNC_END(cwc_tag_sse)

SYM_FUNC_START(cwc_tag_avx)
	_tag	1
SYM_FUNC_END(cwc_tag_avx)
