/* SPDX-License-Identifier: GPL-2.0-or-later */
//
// Auth256's pseudorandom function: BLAKE2s-256 (RFC 7693) under a 32-byte key,
// of one byte and 16 or 32 more.  The key's block is already compressed, into a
// struct blake2s_ctx, so one compression remains.  That is most of a short
// message's time.  The kernel's own x86 BLAKE2s, given the same start, takes
// 1.3 times as long for it (Linux 6.12's SSSE3 code, in user space on a Zen 3).
//
// The RFC's sixteen words v[] are a 4x4 matrix, with a row in each of A, B, C
// and D.  So each lane does one of a step's four G functions.
//
// The input has at most 33 bytes, so only nine words of its block can be other
// than zero.  Each fills a register of its own, %xmm7 to %xmm15, so blends are
// enough to gather a step's words, and the zeros cost nothing.

#include <linux/cfi_types.h>

#include "offsets.h"

.section .rodata
.p2align 4
.Liv:
	.long	0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a
	// The third word, v[14], is complemented: the block is the last.
	.long	0x510e527f, 0x9b05688c, ~0x1f83d9ab, 0x5be0cd19
// For vpshufb: these rotate each word right by 16 and by 8 bits.
.Lrotate16:
	.byte	2, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13
.Lrotate8:
	.byte	1, 2, 3, 0, 5, 6, 7, 4, 9, 10, 11, 8, 13, 14, 15, 12

.text

.set	A,	%xmm0
.set	B,	%xmm1
.set	C,	%xmm2
.set	D,	%xmm3
.set	T,	%xmm4

// Half of the RFC's G, four times over, with m a word of the block:
//
//	a += b + m;	d = (d ^ a) >>> \rotate_d
//	c += d;		b = (b ^ c) >>> \rotate_b
//
// The hexadecimal digits of \sigma, from the left, number a step's eight words,
// two for each G, and \half (0 or 1) picks one of the two.  Lane i does G
// number (i - \lag) mod 4.  Clobbers T.
.macro mix sigma, lag, half, rotate_d, rotate_b
	vpxor		T, T, T
.irp lane, 0, 1, 2, 3
.irp reg, 7, 8, 9, 10, 11, 12, 13, 14, 15
.if ((\sigma >> (28 - 8 * ((\lane - \lag) & 3) - 4 * \half)) & 15) == (\reg - 7)
	vpblendd	$1 << \lane, %xmm\reg, T, T
.endif
.endr
.endr
	vpaddd		T, A, A
	vpaddd		B, A, A
	vpxor		A, D, D
	vpshufb		.Lrotate\rotate_d(%rip), D, D
	vpaddd		D, C, C
	vpxor		C, B, B
	vpslld		$32 - \rotate_b, B, T
	vpsrld		$\rotate_b, B, B
	vpor		T, B, B
.endm

// Four whole G functions, after which rows A and C turn by the vpshufd controls
// \turn_a and \turn_c, and D by two lanes.  B is ready last, so it is the other
// rows that turn to line up the diagonals.
.macro step sigma, lag, turn_a, turn_c
	mix		\sigma, \lag, 0, 16, 12
	mix		\sigma, \lag, 1, 8, 7
	vpshufd		$\turn_a, A, A
	vpshufd		$0x4e, D, D
	vpshufd		$\turn_c, C, C
.endm

// A round, given the two halves of its row of the RFC's SIGMA.  For the
// diagonals, lane i has word i - 1 of A, i of B, i + 1 of C and i + 2 of D,
// modulo 4, and so does G number i - 1.  The second step turns the rows back.
.macro round columns, diagonals
	step		\columns, 0, 0x93, 0x39
	step		\diagonals, 1, 0x39, 0x93
.endm

// Fills each of the registers numbered \regs with one word of \from, in order.
.macro spread_words from, regs:vararg
.set .Lword, 0
.irp reg, \regs
	vpshufd		$0x55 * .Lword, \from, %xmm\reg
.set .Lword, .Lword + 1
.endr
.endm

// void auth256_prf_avx2(const struct blake2s_ctx *prf, u8 first, const u8 *in,
//			 size_t len, u8 out[32]);
//
// Sets out to the keyed BLAKE2s-256 of the byte first and then the len bytes at
// in.  len is 16 or 32, and no more is read.  Nothing need be aligned, and out
// may overlap in.
//
// Needs AVX2.  Uses no stack, and branches only on len.  Clobbers %xmm0 to
// %xmm4, and %xmm7 to %xmm15.
SYM_TYPED_FUNC_START(auth256_prf_avx2)
	// The block is first || in, padded with zeros.  So its words are
	// T || A || B from the last byte of T on.
	vmovd		%esi, T
	vpslldq		$15, T, T
	vmovdqu		(%rdx), A
	vpxor		B, B, B
	cmp		$16, %ecx
	je		1f
	vmovdqu		16(%rdx), B
1:	vpalignr	$15, T, A, T
	spread_words	T, 7, 8, 9, 10
	vpalignr	$15, A, B, T
	spread_words	T, 11, 12, 13, 14
	vpsrldq		$15, B, T
	spread_words	T, 15

	// v[] is h and the IV, with the count of bytes in v[12].  The count
	// includes the key's block.
	vmovdqu		PRF_H(%rdi), A
	vmovdqu		PRF_H+16(%rdi), B
	vmovdqa		.Liv(%rip), C
	add		$64 + 1, %ecx
	vmovd		%ecx, D
	vpxor		.Liv + 16(%rip), D, D

	round		0x01234567, 0x89abcdef
	round		0xea489fd6, 0x1c02b753
	round		0xb8c052fd, 0xae367194
	round		0x7931dcbe, 0x265a40f8
	round		0x905724af, 0xe1bc683d
	round		0x2c6a0b83, 0x4d75fe19
	round		0xc51fed4a, 0x0763928b
	round		0xdb7ec139, 0x50f4862a
	round		0x6fe9b308, 0xc2d714a5
	round		0xa2847615, 0xfb9e3cd0

	// out[i] = h[i] ^ v[i] ^ v[i + 8]
	vpxor		PRF_H(%rdi), A, A
	vpxor		PRF_H+16(%rdi), D, D
	vpxor		C, A, A
	vpxor		D, B, B
	vmovdqu		A, (%r8)
	vmovdqu		B, 16(%r8)
	RET
SYM_FUNC_END(auth256_prf_avx2)
