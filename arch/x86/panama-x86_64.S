/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * PANAMA with AVX2 and with AVX-512.
 *
 * An iteration needs the whole result of the one before, so its speed is set by
 * the latency of rho, the state's update.  Each instruction set has its own
 * rho; the buffer and the loops, which are off that path, are shared.
 *
 * Notation: a is the state, g = gamma(a) with each word already rotated as pi
 * will, and p = pi(gamma(a)), so that p[i] = g[7i].  Indices are modulo 17.
 */
#include <linux/linkage.h>

#include "offsets.h"

/* struct panama_state */
#define WORD(i)		(PANAMA_A + 4 * (i))(STATE)

#define STATE		%rdi
#define TAP		%r8d	/* in bytes */
#define B16		(STATE, %r9)

/* A vpshufb mask for one half: it moves whole words, and -1 gives zero. */
.macro _words list:vararg
.irp w, \list
.if \w < 0
	.long	-1
.else
	.long	0x03020100 + 0x04040404 * \w
.endif
.endr
.endm

/* How far pi rotates gamma's words left, or with \sign = -1 right. */
.macro _rotations sign, list:vararg
.irp j, \list
	.set	.Li, 5 * \j % 17
	.long	(\sign * .Li * (.Li + 1) / 2) & 31
.endr
.endm

/* Indices for vpermd and vpermi2d: where p[first..first + 15] are among g1..g16, g0. */
.macro _pi_indices first
	.set	.Li, \first
.rept 16
	.long	(7 * .Li + 16) % 17
	.set	.Li, .Li + 1
.endr
.endm

.section .rodata
.balign 64
.Lrotate:	_rotations 1,	1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16
.Lp1:		_pi_indices 1
.Lp2:		_pi_indices 2
.Lp5:		_pi_indices 5
.Lnext2:	.long 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 0

.Lleft0:	_rotations 1,	1, 2, 3, 4,	9, 10, 11, 12
.Lright0:	_rotations -1,	1, 2, 3, 4,	9, 10, 11, 12
.Lleft1:	_rotations 1,	5, 6, 7, 8,	13, 14, 15, 16
.Lright1:	_rotations -1,	5, 6, 7, 8,	13, 14, 15, 16
/* For G0, then for G1 */
.Lstay:		_words 0, -1, 3, -1,	3, -1, 0, 1
		_words 2, 3, -1, 0,	-1, 0, -1, 3
.Lcross:	_words -1, 1, 2, -1,	-1, -1, -1, 2
		_words 1, -1, -1, -1,	-1, 1, 2, -1
.Lraise:	_words 0, 1, 2, 3,	3, 0, 1, 2
.Lnot_one:	.fill 8, 4, ~1
.Lone:		.long 1

.text

/*
 * AVX2.  Moving words between the halves of a register is slow (vpermd takes 8
 * cycles on Zen 3), so the layout lets an iteration do that in one step only:
 *
 *	A0 = a1 a2  a3 a4 | a9  a10 a11 a12
 *	A1 = a5 a6  a7 a8 | a13 a14 a15 a16
 *	A2 = a9 a10 -  -  | a0  a1  a2  -
 *
 * Each half of a register continues in the same half of the next.  So the words
 * one or two places on are a vpalignr away, and those four places on are simply
 * the next register.  A2 repeats the words that this takes at the ends.
 */
#define A0	%ymm0
#define A1	%ymm1
#define A2	%ymm2
#define G0	%ymm3
#define G1	%ymm4
#define G2	%ymm5
#define P0	%ymm6
#define P1	%ymm7
#define CROSS	%ymm8
#define IN0	%ymm9
#define IN1	%ymm10
#define T0	%ymm11
#define T1	%ymm12
#define T2	%ymm13
#define RAISE	%ymm14
#define ONES	%ymm15

.macro _load_avx2
	vmovdqu		WORD(1), %xmm0
	vinserti128	$1, WORD(9), A0, A0
	vmovdqu		WORD(5), %xmm1
	vinserti128	$1, WORD(13), A1, A1
	vmovdqu		WORD(9), %xmm2
	vinserti128	$1, WORD(0), A2, A2
	vmovdqa		.Lraise(%rip), RAISE
	vpcmpeqd	ONES, ONES, ONES
.endm

.macro _store_avx2
	vextracti128	$1, A2, WORD(0)
	vmovdqu		%xmm0, WORD(1)
	vmovdqu		%xmm1, WORD(5)
	vextracti128	$1, A0, WORD(9)
	vextracti128	$1, A1, WORD(13)
.endm

/* T0 = a1..a8 ^ \with */
.macro _xor_low_avx2 with
	vinserti128	$1, %xmm1, A0, T0
	vpxor		\with, T0, T0
.endm

/* T0 = a9..a16 ^ \with */
.macro _xor_high_avx2 with
	vperm2i128	$0x31, A1, A0, T0
	vpxor		\with, T0, T0
.endm

/* rho.  sigma adds the blocks at \l and B16. */
.macro _rho_avx2 l
	/*
	 * AVX2 has and-not but no or-not, which yields the complement of gamma.
	 * theta adds three such words, so complementing sigma's inputs undoes it.
	 */
	vmovdqu		\l, %xmm9
	vinserti128	$1, B16, IN0, IN0
	vpxor		ONES, IN0, IN0
	vmovdqu		16\l, %xmm10
	vinserti128	$1, 16 B16, IN1, IN1
	vpxor		ONES, IN1, IN1

	/* G0 and G1 = g, laid out as A0 and A1.  G2's last word = g0. */
	vpalignr	$4, A0, A1, G0
	vpalignr	$8, A0, A1, T0
	vpalignr	$4, A1, A2, G2
	vpalignr	$8, A1, A2, T1
	vpandn		T0, G0, G0
	vpandn		T1, G2, G1
	vpxor		A0, G0, G0
	vpxor		A1, G1, G1
	vpsllvd		.Lleft0(%rip), G0, T0
	vpsrlvd		.Lright0(%rip), G0, G0
	vpor		T0, G0, G0
	vpsllvd		.Lleft1(%rip), G1, T0
	vpsrlvd		.Lright1(%rip), G1, G1
	vpor		T0, G1, G1

	/*
	 * Put each word in its place within a half, apart from those that
	 * belong in the other half:
	 *
	 *	P0    = p1  -   p3  -  | p9  -   p11 p12
	 *	P1    = p5  p6  -   p8 | -   p14 -   p16
	 *	CROSS = p13 p10 p15 -  | -   p2  p7  p4
	 */
	vpshufb		.Lcross(%rip), G0, CROSS
	vpshufb		.Lcross + 32(%rip), G1, T0
	vpor		T0, CROSS, CROSS
	vpshufb		.Lstay(%rip), G0, G0
	vpshufb		.Lstay + 32(%rip), G1, G1
	vpblendd	$0x81, G1, G0, P0
	vpblendd	$0x81, G0, G1, P1
	vpalignr	$12, A1, A2, T2
	vpandn		T2, T1, T1
	vpxor		T1, G2, G2

	/*
	 *	P0 = p1  p2  p3  p4  | p9  p10 p11 p12
	 *	P1 = p5  p6  p7  p8  | p13 p14 p15 p16
	 *	G0 = p9  p10 p11 p12 | p1  p2  p3  p0
	 *	G1 = p13 p14 p15 p16 | p5  p6  p7  p4
	 *
	 * RAISE moves the last word to the front of its half, after which G0 and
	 * G1 continue P0 and P1.
	 */
	vperm2i128	$1, CROSS, CROSS, T0
	vperm2i128	$1, P0, P0, G0
	vperm2i128	$1, P1, P1, G1
	vpblendd	$0x80, G2, CROSS, G2
	vpblendd	$0x2a, T0, P0, P0
	vpblendd	$0x54, T0, P1, P1
	vpblendd	$0xa2, G2, G0, G0
	vpblendd	$0xc5, CROSS, G1, G1

	/* theta and sigma */
	vperm2i128	$1, IN0, IN0, A2
	vpblendd	$0x80, .Lnot_one(%rip), A2, A2
	vpshufb		RAISE, G0, G2
	vpxor		G0, A2, A2
	vpxor		IN0, P0, A0
	vpalignr	$4, P0, P1, T0
	vpxor		IN1, P1, A1
	vpxor		G1, A2, A2
	vpxor		P1, A0, A0
	vpalignr	$4, P1, G2, T1
	vpshufb		RAISE, A2, A2
	vpxor		G2, A1, A1
	vpsrldq		$4, G2, G2
	vpxor		T0, A0, A0
	vpxor		T1, A1, A1
	vpxor		G2, A2, A2
.endm

/*
 * AVX-512.  One register holds a1..a16, and the first word of another a0.  The
 * critical path is a permutation, gamma, the rotation, a permutation and theta.
 */
#define WORDS		%zmm0
#define WORD0		%zmm1
#define ROTATE		%zmm7
#define P1_INDICES	%zmm8
#define P2_INDICES	%zmm9
#define P5_INDICES	%zmm10
#define NEXT2_INDICES	%zmm14
#define ONE		%xmm15

#define GAMMA	0x2d	/* vpternlogd: a ^ (b | ~c) */
#define XOR3	0x96

.macro _load_avx512
	vmovdqu32	WORD(1), WORDS
	vmovd		WORD(0), %xmm1
	vmovdqa32	.Lrotate(%rip), ROTATE
	vmovdqa32	.Lp1(%rip), P1_INDICES
	vmovdqa32	.Lp2(%rip), P2_INDICES
	vmovdqa32	.Lp5(%rip), P5_INDICES
	vmovdqa32	.Lnext2(%rip), NEXT2_INDICES
	vmovd		.Lone(%rip), ONE
.endm

.macro _store_avx512
	vmovdqu32	WORDS, WORD(1)
	vmovd		%xmm1, WORD(0)
.endm

.macro _xor_low_avx512 with
	vpxor		\with, %ymm0, T0
.endm

.macro _xor_high_avx512 with
	vextracti64x4	$1, WORDS, T0
	vpxor		\with, T0, T0
.endm

.macro _rho_avx512 l
	vmovdqu		\l, %ymm6
	vinserti64x4	$1, B16, %zmm6, %zmm6

	/* zmm2 and zmm3 = the words one and two places on; zmm4 = g1..g16; WORD0 = g0 */
	vmovdqa32	NEXT2_INDICES, %zmm3
	valignd		$1, WORDS, WORD0, %zmm2
	vpermi2d	WORD0, WORDS, %zmm3
	vmovdqa32	WORDS, %zmm4
	vpternlogd	$GAMMA, %zmm3, %zmm2, %zmm4
	vprolvd		ROTATE, %zmm4, %zmm4
	vpternlogd	$GAMMA, %xmm2, %xmm0, %xmm1

	/* zmm5, zmm2 and WORDS = 16 words of p, from p1, p2 and p5 on */
	vmovdqa32	P2_INDICES, %zmm2
	vmovdqa32	P5_INDICES, WORDS
	vpermd		%zmm4, P1_INDICES, %zmm5
	vpermi2d	WORD0, %zmm4, %zmm2
	vpermi2d	WORD0, %zmm4, WORDS

	/* theta and sigma; a0 = p0 ^ p1 ^ p4 ^ 1 */
	vpxord		%zmm5, %zmm6, %zmm6
	vpternlogd	$XOR3, %zmm6, %zmm2, WORDS
	vpshufd		$3, %xmm5, %xmm3
	vpternlogd	$XOR3, ONE, %xmm5, %xmm1
	vpxor		%xmm3, %xmm1, %xmm1
.endm

/* \reg = the offset of the buffer's stage \j */
.macro _stage j, reg
	lea		32 * \j(%r8), \reg
	and		$32 * 31, \reg
.endm

/* The first part of lambda, which leaves stage 31 in T1 and its offset in %rax */
.macro _feed_back
	_stage		31, %eax
	_stage		24, %r9d
	vmovdqu		(STATE, %rax), T1
	vpermq		$0x39, T1, T0
	vpxor		(STATE, %r9), T0, T0
	vmovdqu		T0, (STATE, %r9)
.endm

/* The rest of an iteration, with the new stage 0 in T0 */
.macro _advance isa, l
	vmovdqu		T0, (STATE, %rax)
	_stage		16, %r9d
	mov		%eax, TAP
	_rho_\isa	\l
.endm

.macro _enter isa
	_load_\isa
	imul		$32, PANAMA_TAP(STATE), TAP
.endm

.macro _leave isa
	_store_\isa
	shr		$5, TAP
	mov		TAP, PANAMA_TAP(STATE)
	vzeroall
	RET
.endm

/* void panama_push_ISA(struct panama_state *state, const u8 *src, size_t blocks); */
.macro _push isa
	_enter		\isa
1:	_feed_back
	vpxor		(%rsi), T1, T0
	_advance	\isa, (%rsi)
	add		$32, %rsi
	dec		%rdx
	jnz		1b
	_leave		\isa
.endm

/* void panama_pull_ISA(struct panama_state *state, u8 *dst, const u8 *src, size_t blocks); */
.macro _pull isa
	_enter		\isa
1:	test		%rsi, %rsi
	jz		2f
	_xor_high_\isa	(%rdx)
	vmovdqu		T0, (%rsi)
	add		$32, %rdx
	add		$32, %rsi
2:	_feed_back
	_xor_low_\isa	T1
	_stage		4, %r10d
	add		STATE, %r10
	_advance	\isa, (%r10)
	dec		%rcx
	jnz		1b
	_leave		\isa
.endm

SYM_FUNC_START(panama_push_avx2)
	_push	avx2
SYM_FUNC_END(panama_push_avx2)

SYM_FUNC_START(panama_pull_avx2)
	_pull	avx2
SYM_FUNC_END(panama_pull_avx2)

SYM_FUNC_START(panama_push_avx512)
	_push	avx512
SYM_FUNC_END(panama_push_avx512)

SYM_FUNC_START(panama_pull_avx512)
	_pull	avx512
SYM_FUNC_END(panama_pull_avx512)
