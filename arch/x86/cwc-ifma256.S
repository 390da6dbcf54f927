/* SPDX-License-Identifier: GPL-2.0-or-later */
//
// CWC-HASH with IFMA on 256-bit registers.  cwc-ifma-asm.S has the method.  A
// vector is four pieces, and a stride 1536 bytes.
//
// Apart from IFMA this is AVX2, with no mask and 16 registers.  So each function
// has two forms, which differ only in how that instruction is encoded:
//
//	*_evex		needs AVX-512 VL and IFMA
//	*_vex		needs AVX-IFMA
//
// No argument need be aligned, and no byte outside a buffer is touched.  Branches
// and addresses depend only on lengths and the number of rounds.

#include <compat/avx-ifma.h>
#include <linux/linkage.h>

#include "cwc-ifma-asm.S"

	_set_ifma 32
	// _half_* leave pieces 0 and 3 in Y, and pieces 1 and 2 in Y0.  So the
	// lanes of a vector have pieces 0, 1, 3 and 2.
	.set	OUTER,	V11		// .Louter
	.set	INNER,	V13		// .Linner

.section .rodata
// For vpshufb: makes a 16-byte lane the low and the high limb, little-endian,
// of the piece at its byte \at.
.macro	_limb_bytes	at
	.quad	0x8080000102030405 + (\at + 6) * 0x010101010101
	.quad	0x8080000102030405 + \at * 0x010101010101
.endm
.balign	32
.Louter:
	_limb_bytes 0
	_limb_bytes 4
.Linner:
	_limb_bytes 4
	_limb_bytes 0
// Entry i moves each piece of a vector i places on, modulo 4, as a vpermd
// control.  Piece j and lane j ^ j / 2 each give the other.
.Lrotations:
.irp i, 0,1,2,3
.irp piece, 0,1,3,2
	.set	from, (\piece - \i) & 3
	.long	2 * (from ^ (from / 2)), 2 * (from ^ (from / 2)) + 1
.endr
.endr
// Entry i is the mask of all but the first i pieces.
.Lall_but:
.irp i, 0,1,2,3
.irp piece, 0,1,3,2
.if \piece < \i
	.quad	0
.else
	.quad	-1
.endif
.endr
.endr
// As a vpshufb control, the 16 bytes from offset n move a block down by n bytes,
// and fill it with zeros.
.Lshift:
	.byte	0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	.fill	16, 1, 0x80

.text

// The two loads of _dot.  vpshufb stays within a 16-byte lane, so each piece
// must be loaded into one.  In the \last vector, piece 3 lacks PADDING bytes,
// and is taken from the 16 that end the data.
.macro	_half_one	last
.if \last
	mov	DATA, %rax
	sub	PADDING, %rax
	vmovdqu	32(%rax), %xmm10
	lea	.Lshift(%rip), %rax
	vpshufb	(%rax,PADDING), %xmm10, %xmm10
	vperm2i128 $0x02, (DATA), Y, Y
.else
	vmovdqu	(DATA), Y
	vpblendd $0xf0, 16(DATA), Y, Y
.endif
	vpshufb	OUTER, Y, Y
.endm

.macro	_half_two	last
.if \last
	vmovdqu	12(DATA), %xmm8
	vinserti128 $1, 20(DATA), Y0, Y0
	vpshufb	OUTER, Y0, Y0
.else
	vmovdqu	8(DATA), Y0
	vpshufb	INNER, Y0, Y0
.endif
.endm

// Hashes the SIZE bytes at DATA as far as _weigh.  With \prefix, which is 0 or 1,
// the associated data of the message at MSG comes first.  Together they must make
// more than one vector, and fit in a stride.  The first vector's loads take 48
// bytes of the data, or 40 with a prefix.
//
// The vectors are aligned with the end of the pieces, and the first begins with
// zeros.  Clobbers DATA, SIZE, ENTRY, PADDING and %rax.
.macro	_hash	prefix
	vmovdqa	.Louter(%rip), OUTER
	vmovdqa	.Linner(%rip), INNER
	_count_pieces SIZE
	imul	$12, %rax, PADDING
	sub	SIZE, PADDING
	lea	\prefix-1(%rax), ENTRY
	and	$-4, ENTRY		// pieces after the first vector
	lea	4-\prefix(ENTRY), SIZE
	sub	%rax, SIZE		// pieces of zeros, from 0 to 3

	// The first vector is the data's first four pieces, rotated into place.
	// Those that come round to the front are cleared, but for a prefix,
	// which takes the place of the fourth.
.if \prefix
	mov	MSG_AD(MSG), %rax
	vmovq	(%rax), %xmm10
	cmpl	$12, MSG_AD_LEN(MSG)
	jne	.Lheader\@
	vpinsrd	$2, 8(%rax), %xmm10, %xmm10
.Lheader\@:
	vpslldq	$4, %xmm10, %xmm10
	vperm2i128 $0x02, (DATA), Y, Y
	vpshufb	OUTER, Y, Y
.else
	_half_one 0
.endif
	_half_two 0
	_gather
	imul	$-12, SIZE, %rax
	lea	-12*\prefix(DATA,%rax), DATA
	shl	$5, SIZE
	lea	.Lall_but(%rip), %rax
	vmovdqa	(%rax,SIZE), V1
.if \prefix
	add	$32, SIZE
	and	$3*32, SIZE
.endif
	vmovdqa	.Lrotations-.Lall_but(%rax,SIZE), V0
	vpermd	Y0, V0, Y0
	vpermd	Y1, V0, Y1
	vpand	V1, Y0, Y0
	vpand	V1, Y1, Y1
	_rows
	_weigh
.endm

// The body of cwc_dot_ifma256_*().
.macro	_dot_product	vex
	.set	VEX_IFMA, \vex
	.set	DATA,	%rsi
	.set	SIZE,	%rdx
	.set	ENTRY,	%r8
	.set	PADDING, %r9
	_hash	prefix=0
	_total
	_store_sums %rcx
	vzeroupper
	RET
.endm

// The body of cwc_tag_ifma256_*().
.macro	_packet_tag	vex
	.set	VEX_IFMA, \vex
	.set	KEYS,	%rsi
	.set	ROUNDS,	%edx
	.set	MSG,	%rcx
	.set	TAG,	%r8
	.set	DATA,	%r9
	.set	SIZE,	%r10
	.set	ENTRY,	%r11
	.set	PADDING, %rbx
	push	%rbx
	mov	MSG_LEN(MSG), SIZE
	_hash	prefix=1
	_reduce	MSG, %rax, %r9, %r10, %r11, %rbx
	_whitened_counter MSG, KEYS, %xmm1
	imul	$16, ROUNDS, %edi
	add	KEYS, %rdi
	_tag_block %rax, %r9, KEYS, %rdi, ROUNDS
	vmovdqu	%xmm0, (TAG)
	vzeroupper
	pop	%rbx
	RET
.endm

// void cwc_dot_ifma256_*(const struct cwc_ifma_multipliers *m, const u8 *data,
//			  size_t len, struct cwc_ifma_sums *sums);
//
// As cwc_dot_avx512(), for the 49 to 1536 bytes at data.  Clobbers vector
// registers 0 to 13.
SYM_FUNC_START(cwc_dot_ifma256_evex)
	_dot_product vex=0
SYM_FUNC_END(cwc_dot_ifma256_evex)

// void cwc_tag_ifma256_*(const struct cwc_ifma_multipliers *m,
//			  const u32 *round_keys, u32 rounds,
//			  const struct cwc_message *msg, u8 tag[16],
//			  const u8 *ciphertext);
//
// Sets all 16 bytes of tag to that of a packet, as cwc-packet-asm.S defines it.
// Of the message, this uses the counter, the associated data, and the len, which
// is from 40 to 1524.  Needs AES-NI too.  Clobbers vector registers 0 to 13.
SYM_FUNC_START(cwc_tag_ifma256_evex)
	_packet_tag vex=0
SYM_FUNC_END(cwc_tag_ifma256_evex)

#if X86_VEX_IFMA
SYM_FUNC_START(cwc_dot_ifma256_vex)
	_dot_product vex=1
SYM_FUNC_END(cwc_dot_ifma256_vex)

SYM_FUNC_START(cwc_tag_ifma256_vex)
	_packet_tag vex=1
SYM_FUNC_END(cwc_tag_ifma256_vex)
#endif
