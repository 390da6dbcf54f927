/* SPDX-License-Identifier: GPL-2.0-or-later */
//
// CWC-HASH with AVX and with AVX2, alone and stitched with counter mode.
//
// The message is taken as it lies, as 32-bit words, and the table has a
// multiplier for each word of a stride: Kh^i times 2^64, 2^32 or 1.  So nothing
// has to be gathered into 96-bit pieces, and one shuffle a vector is enough.

#include <linux/linkage.h>

#include "cwc-stitch-asm.S"

// struct cwc_avx_table
.set	PIECES,	16
.set	STRIDE,	12 * PIECES

.section .rodata
// The 16 bytes from offset 16 - n move a vector's last n bytes to its front.
.Lshift:
	.byte	0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	.fill	16, 1, 0x80

.text

// Adds the vector at byte \at of a whole stride.  V7 reverses words.
.macro	_stride_vector	at
	vmovdqu	\at(DATA), V5
	vpshufb	V7, V5, V5
	_dot26	TABLE_ROWS+\at, (TABLE), STRIDE, first=(\at==0)
.endm

.macro	_end_stride
	_p127_horner _fold26
	_store26
	lea	TABLE_POWERS+16*(PIECES-1)(TABLE), STEP
	add	$STRIDE, DATA
	sub	$STRIDE, LEN
.endm

.macro	_cwc_hash	vl
	_set_vl	\vl
	_p127_enter
	vmovdqa	.Lbswap32(%rip), V7
	sub	$STRIDE, LEN
	jb	.Ltail\@

.Lstride\@:
	.set	at, 0
.rept STRIDE / VL
	_stride_vector at
	.set	at, at + VL
.endr
	_end_stride
	jae	.Lstride\@

.Ltail\@:
	add	$STRIDE, LEN
	jz	.Ldone\@

	// n pieces remain.  They use the end of each row, and Kh^n.
	.set	ENTRY, A0
	_tail_pieces ENTRY, 12, TABLE_ROWS+STRIDE
.irp i, 0,1,2,3,4
	vpxor	%xmm\i, %xmm\i, %xmm\i
.endr

.Lvector\@:
	cmp	$VL, LEN
	jb	.Lpartial\@
	vmovdqu	(DATA), V5
.Lloaded\@:
	vpshufb	V7, V5, V5
	_dot26	0, (ENTRY), STRIDE
	add	$VL, DATA
	add	$VL, ENTRY
	sub	$VL, LEN
	ja	.Lvector\@

	_p127_horner _fold26
	_store26
	lea	TABLE_POWERS-16(TABLE), STEP
.Ldone\@:
	_p127_horner _fold26
	_p127_leave

.Lpartial\@:
	// Load the message's last 16 bytes, and shift out those already hashed.
	mov	LEN, %rax
	and	$15, %eax
	lea	.Lshift+16(%rip), %rdx
	sub	%rax, %rdx
	vmovdqu	-16(DATA,LEN), %xmm5
	vpshufb	(%rdx), %xmm5, %xmm5
.if VL == 32
	cmp	$16, LEN
	jb	.Lloaded\@
	vmovdqu	(DATA), %xmm6
	vinserti128 $1, %xmm5, V6, V5
.endif
	jmp	.Lloaded\@
.endm

// AES may have the narrower vectors.  It shares V6 and V7 with the hash.
.macro	_cwc_stitched	aes_vl, vl
	_set_vl	\vl
	_set_aes 1, \aes_vl, 8
	_stitched_enter key=6, bswap=7
.if VL > AES_VL
	vmovdqa	.Lbswap32(%rip), V7
.endif
.Lstride\@:
	_stitched_stride 6, _stride_vector, VL
	_end_stride
	jnz	.Lstride\@

	_p127_horner _fold26
	_p127_leave spare=1
.endm

// struct p127 cwc_hash_avx(const struct cwc_avx_table *table, const u8 *data,
//			    size_t len, struct p127 h);
//
// As cwc_hash_generic(), for a len of at least 16.
SYM_FUNC_START(cwc_hash_avx)
	_cwc_hash 16
SYM_FUNC_END(cwc_hash_avx)

// The same, with AVX2.
SYM_FUNC_START(cwc_hash_avx2)
	_cwc_hash 32
SYM_FUNC_END(cwc_hash_avx2)

// cwc-stitch-asm.S has the prototype of these.
SYM_FUNC_START(cwc_stitched_avx)
	_cwc_stitched 16, 16
SYM_FUNC_END(cwc_stitched_avx)

SYM_FUNC_START(cwc_stitched_avx2)
	_cwc_stitched 16, 32
SYM_FUNC_END(cwc_stitched_avx2)

SYM_FUNC_START(cwc_stitched_vaes_avx2)
	_cwc_stitched 32, 32
SYM_FUNC_END(cwc_stitched_vaes_avx2)
