/* SPDX-License-Identifier: GPL-2.0-or-later */
//
// Whole packets with AVX2, for AES-NI and for VAES.  cwc-packet-asm.S defines a
// packet and its tag, and cwc-hash-avx.S has the hash's method and its table.
//
// The text is whole strides of 192 bytes, and then a tail of 4 to 192.  Each
// whole stride is hashed while the key stream for a stride is made: for the next
// one when sealing, and for the same one when opening.  The tail is hashed from
// registers, because a load that a store cannot be forwarded to waits until all
// that came before it is done.

#include <linux/linkage.h>

#include "aes-asm.S"
#include "cwc-packet-asm.S"
#include "p127-asm.S"

.set	PIECES,	16
.set	STRIDE,	12 * PIECES

.section .rodata
.balign	64
// What turns counter block 0 into the block for each 16 bytes of text, by xor.
// That commutes with round key 0, so a vector reaches round 1 in one instruction.
.Lnumbers:
	.set	number, 0
.rept AVX2_PACKET_MAX / 16
	.set	number, number + 1
	.quad	0, number << 56
.endr
// The 32 bytes that begin n before .Lzeros are the mask of a vector's first n.
	.fill	32, 1, 0xff
.Lzeros:
	.fill	32, 1, 0
.Lbswap32:
	.rept	2
	.byte	3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12
	.endr

.text

// TABLE, H and STEP are as in p127-asm.S.  DATA is the next stride to be hashed.
.set	AT,		%r14		// the bytes that have been stored
.set	LAST_KEY,	%r15		// LEN is the bytes that have not

// The frame, after the 64 bytes of sums.
.set	NONCE,		64		// from _whitened_counter
.set	FIRST_KEY,	80
.set	MSG,		88
.set	TAG,		96
.set	ROUNDS,		104
.set	SEALING,	108		// 32 ones, or zeros
.set	LOCALS,		48

// V0 to V6 are _dot26's, and between its uses V6 is ROUND_KEY.  V7 holds
// .Lbswap32, and V8 to V13 a stride of key stream.
	_set_vl	32

// Adds to V0 to V4 the products of the vector at byte \at of a whole stride.
// The first vector sets them instead.
.macro	_stride_vector	at
	vmovdqu	\at(DATA), V5
	vpshufb	V7, V5, V5
	_dot26	TABLE_ROWS+\at, (TABLE), STRIDE, first=(\at==0)
.endm

// Makes vectors \from to \to - 1 of the key stream for the stride at AT.  With
// \hash, also hashes the same vectors of the stride at DATA, among the nine
// rounds that every key has.  Clobbers V5, V6, %rax, and without VAES as many
// vectors again after those.
.macro	_batch	from, to, hash=0
	_set_aes 1, AES_VL, (8+\from)
	_name_vector ROUND_KEY, AES_VL, 6
	.set	count, (\to - \from) * 32 / AES_VL
	lea	.Lnumbers+32*\from(%rip), %rax
	add	AT, %rax
	_broadcast NONCE(%rsp), ROUND_KEY
.irp i, 0,1,2,3,4,5,6,7
.if \i < count
	vpxor	\i*AES_VL(%rax), ROUND_KEY, W\i
.endif
.endr
	cmpl	$12, ROUNDS(%rsp)
	jb	.Laes128\@
	je	.Laes192\@
	_round	aesenc, -13*16(LAST_KEY), count
	_round	aesenc, -12*16(LAST_KEY), count
.Laes192\@:
	_round	aesenc, -11*16(LAST_KEY), count
	_round	aesenc, -10*16(LAST_KEY), count
.Laes128\@:
	.set	at, 32 * \from
.irp round, 1,2,3,4,5,6,7,8,9
	_round	aesenc, (\round-10)*16(LAST_KEY), count
.if \hash && (at / 32 - \from) * 9 < \round * (\to - \from)
	_stride_vector at
	.set	at, at + 32
.endif
.endr
	_round	aesenclast, (LAST_KEY), count
.if AES_VL == 16
.irp i, 0,1,2,3
.if 2 * \i < count
	_name_vector EVEN, 32, (8+\from+2*\i)
	_name_vector ODD, 16, (9+\from+2*\i)
	_name_vector PAIR, 32, (8+\from+\i)
	vinserti128 $1, ODD, EVEN, PAIR
.endif
.endr
.endif
.endm

// The same for a whole stride.  Twelve blocks do not fit the registers at once.
.macro	_stride	hash
.if AES_VL == 16
	_batch	0, 4, \hash
	_batch	4, 6, \hash
.else
	_batch	0, 6, \hash
.endif
.endm

// Points %rax and %rdx at byte AT of the input and of the output.
.macro	_find_text
	mov	MSG(%rsp), %rdx
	mov	MSG_IN(%rdx), %rax
	mov	MSG_OUT(%rdx), %rdx
	add	AT, %rax
	add	AT, %rdx
.endm

// Makes STEP the power for a stride, given \entry, the place of Kh^n for its n
// pieces.  H starts as the associated data, one power short of a hash.  So the
// first step, which is the one that finds STEP at 0, is by Kh^(n + 1).
.macro	_next_step	entry
	cmp	$1, STEP
	sbb	STEP, STEP
	and	$16, STEP
	lea	\entry(TABLE,STEP), STEP
.endm

// Encrypts the LEN % 16 bytes, which are 4, 8 or 12, at byte \at of the text
// that %rax and %rdx point to, with the key stream in %xmm\stream.  That must be
// zero beyond them.  Leaves their input in %xmm6 and their output in
// %xmm\stream, each followed by zeros.
.macro	_words	at, stream
	vmovd	\at(%rax), %xmm6
	cmp	$\at+8, LEN
	jb	.Lloaded\@
	vpinsrd	$1, \at+4(%rax), %xmm6, %xmm6
	je	.Lloaded\@
	vpinsrd	$2, \at+8(%rax), %xmm6, %xmm6
.Lloaded\@:
	vpxor	%xmm6, %xmm\stream, %xmm\stream
	vmovd	%xmm\stream, \at(%rdx)
	jb	.Lstored\@
	vpextrd	$1, %xmm\stream, \at+4(%rdx)
	je	.Lstored\@
	vpextrd	$2, %xmm\stream, \at+8(%rdx)
.Lstored\@:
.endm

// The body of cwc_packet_*(), with AES on vectors of \aes_vl bytes.
.macro	_packet	aes_vl
	.set	AES_VL, \aes_vl
	movzbl	%r9b, %eax
	_p127_enter spare=1, locals=LOCALS
	neg	%eax
	mov	%eax, SEALING(%rsp)
	mov	%edx, ROUNDS(%rsp)
	mov	%rsi, FIRST_KEY(%rsp)
	mov	%rcx, MSG(%rsp)
	mov	%r8, TAG(%rsp)
	shl	$4, %edx
	lea	(%rsi,%rdx), LAST_KEY
	_whitened_counter %rcx, %rsi, %xmm0
	vmovdqa	%xmm0, NONCE(%rsp)
	vmovdqa	.Lbswap32(%rip), V7
	xor	AT, AT
	mov	MSG_LEN(%rcx), LEN

	// H is the associated data, as a big-endian number of 12 bytes.
	mov	%rcx, %rdx
	mov	MSG_AD(%rdx), A0
	xor	%ecx, %ecx
	cmpl	$12, MSG_AD_LEN(%rdx)
	jne	.Lheader\@
	mov	8(A0), %ecx
	shl	$32, H0
.Lheader\@:
	mov	4(A0), %r8d
	or	H1, H0
	bswap	H0
	mov	(A0), %r8d
	bswap	%r8d

	cmp	$STRIDE, LEN
	jbe	.Ltail_stream\@
	// With many keys, the lines of this one then arrive together.
.irp line, 0,1,2,3
	prefetcht0 64*\line(%rsi)
.endr
.irp line, -1,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14
	prefetcht0 TABLE_ROWS+64*\line(TABLE)
.endr
	mov	MSG_IN(%rdx), DATA
	test	%eax, %eax
	jz	.Lhash\@
	mov	MSG_OUT(%rdx), DATA
.Lstream\@:
	_stride	hash=0
	cmp	$STRIDE, LEN
	jbe	.Ltail\@

.Lstore\@:
	_find_text
.irp i, 8,9,10,11,12,13
	vpxor	32*(\i-8)(%rax), V\i, V\i
	vmovdqu	V\i, 32*(\i-8)(%rdx)
.endr
	add	$STRIDE, AT
	sub	$STRIDE, LEN
	cmp	$STRIDE, LEN
	ja	.Lhash\@
	// Opening has hashed what it has stored.  Sealing is a stride behind.
	cmpl	$0, SEALING(%rsp)
	je	.Ltail_stream\@
.Lhash\@:
	_stride	hash=1
	_p127_horner _fold26
	_store26
	_next_step TABLE_POWERS+16*(PIECES-1)
	add	$STRIDE, DATA
	cmp	$STRIDE, LEN
	ja	.Lstore\@
	jmp	.Ltail\@

.Ltail_stream\@:
	cmp	$2*32, LEN
	jbe	.Ltwo\@
	cmp	$4*32, LEN
	ja	.Lstream\@
	_batch	0, 4
	jmp	.Ltail\@

.Lpartial\@:
	// From 4 to 28 bytes remain.  Sets V5 and V8 as the loop would, but with
	// zeros beyond those.
	lea	.Lzeros(%rip), A1
	sub	LEN, A1
	vpand	(A1), V8, V8
	cmp	$16, LEN
	jae	.Lblock\@
	_words	0, 8
	vmovdqa	%xmm6, %xmm5
	jmp	.Lstored\@
.Lblock\@:
	vextracti128 $1, V8, %xmm9
	vmovdqu	(%rax), %xmm5
	vpxor	%xmm5, %xmm8, %xmm8
	vmovdqu	%xmm8, (%rdx)
	je	.Lstored\@
	_words	16, 9
	vinserti128 $1, %xmm6, V5, V5
	vinserti128 $1, %xmm9, V8, V8
	jmp	.Lstored\@

.Ltwo\@:
	_batch	0, 2
.Ltail\@:
	// The tail is a short stride, as in cwc-hash-avx.S.  Each vector of its
	// key stream moves down to V8 in its turn.
	.set	ENTRY, A0
	_tail_pieces ENTRY, 12, TABLE_ROWS+STRIDE
	_find_text
	vpbroadcastd SEALING(%rsp), V14
.irp i, 0,1,2,3,4
	vpxor	%xmm\i, %xmm\i, %xmm\i
.endr
.Lvector\@:
	cmp	$32, LEN
	jb	.Lpartial\@
	vmovdqu	(%rax), V5
	vpxor	V5, V8, V8
	vmovdqu	V8, (%rdx)
.Lstored\@:
	vblendvps V14, V8, V5, V5	// the ciphertext
	vpshufb	V7, V5, V5
	_dot26	0, (ENTRY), STRIDE
	sub	$32, LEN
	jbe	.Lsummed\@
	vmovdqa	V9, V8
	vmovdqa	V10, V9
	vmovdqa	V11, V10
	vmovdqa	V12, V11
	vmovdqa	V13, V12
	add	$32, %rax
	add	$32, %rdx
	add	$32, ENTRY
	jmp	.Lvector\@

.Lsummed\@:
	_p127_horner _fold26
	_store26
	// TABLE has moved on by n powers.
	_next_step (TABLE_POWERS-16)
	_p127_horner _fold26

	// The lengths leave a loose H far below 2 p.
	mov	MSG(%rsp), %rdx
	add	MSG_LEN(%rdx), H0
	adc	MSG_AD_LEN(%rdx), H1
	_reduce_fully H0, H1, %rax
	vmovdqa	NONCE(%rsp), %xmm1
	mov	FIRST_KEY(%rsp), %rax
	_tag_block H0, H1, %rax, LAST_KEY, ROUNDS(%rsp)
	mov	TAG(%rsp), %rax
	vmovdqu	%xmm0, (%rax)
	vmovdqa	%xmm2, NONCE(%rsp)	// zeros
	_p127_leave spare=1
.endm

// void cwc_packet_*(const struct cwc_rows_table *table, const u32 *round_keys,
//		     u32 rounds, const struct cwc_message *msg, u8 tag[16],
//		     bool seal);
//
// Encrypts or decrypts the message's text, and sets all 16 bytes of tag to the
// tag of its ciphertext.  The message's own tag is not used.
//
// Its len is a multiple of 4, as ESP makes it, from 4 to AVX2_PACKET_MAX.  Its
// in and out are equal or do not overlap.  Nothing need be aligned, and no byte
// outside a buffer is touched.  Branches and addresses depend only on the
// lengths, the number of rounds and the direction.
//
// These clobber vector registers 0 to 15, and need AES-NI and AVX2.  The second
// also needs VAES.
SYM_FUNC_START(cwc_packet_avx2)
	_packet	16
SYM_FUNC_END(cwc_packet_avx2)

SYM_FUNC_START(cwc_packet_vaes_avx2)
	_packet	32
SYM_FUNC_END(cwc_packet_vaes_avx2)
