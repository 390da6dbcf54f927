/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Auth256's keyed BLAKE2s (see lib/auth256-prf.c), with a row of the state in
 * each register.  It takes under half the instructions of the portable code.
 *
 * Only nine words of the block can be other than zero.  Each fills a register of
 * its own, xmm7 to xmm15, so blends are enough to gather a step's words.
 */
#include <linux/linkage.h>

.section .rodata
.p2align 4
.Liv:
	.long	0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a
	/* The third word has the flag of a final block. */
	.long	0x510e527f, 0x9b05688c, ~0x1f83d9ab, 0x5be0cd19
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

/*
 * Half of the RFC's G, four times over.  The hexadecimal digits of \sigma number
 * a step's eight words, and lane i does the G that is \lag places before i.
 */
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

/* B is ready last, so it is the other rows that turn to line up the diagonals. */
.macro step sigma, lag, turn_a, turn_c
	mix		\sigma, \lag, 0, 16, 12
	mix		\sigma, \lag, 1, 8, 7
	vpshufd		$\turn_a, A, A
	vpshufd		$0x4e, D, D
	vpshufd		$\turn_c, C, C
.endm

.macro round columns, diagonals
	step		\columns, 0, 0x93, 0x39
	step		\diagonals, 1, 0x39, 0x93
.endm

.macro spread_words from, regs:vararg
.set .Lword, 0
.irp reg, \regs
	vpshufd		$0x55 * .Lword, \from, %xmm\reg
.set .Lword, .Lword + 1
.endr
.endm

/* hash256.h has the prototype. */
SYM_FUNC_START(auth256_prf_avx2)
	/* The block is first || in. */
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

	vmovdqu		(%rdi), A
	vmovdqu		16(%rdi), B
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

	vpxor		(%rdi), A, A
	vpxor		16(%rdi), D, D
	vpxor		C, A, A
	vpxor		D, B, B
	vmovdqu		A, (%r8)
	vmovdqu		B, 16(%r8)
	RET
SYM_FUNC_END(auth256_prf_avx2)
