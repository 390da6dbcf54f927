/* SPDX-License-Identifier: GPL-2.0-or-later */
//
// PANAMA with AVX2 and with AVX-512 (Daemen and Clapp, "Fast Hashing and Stream
// Encryption with PANAMA", FSE 1998, section 3).
//
// PANAMA has a state a of 17 words, and a buffer b of 32 stages of eight words.
// Words have 32 bits and are little-endian.  An iteration updates the state by
// rho, which is these four in turn, with indices modulo 17:
//
//	gamma	a[i] ^= a[i + 1] | ~a[i + 2]
//	pi	a[i] = a[7 i], rotated left by i (i + 1) / 2
//	theta	a[i] ^= a[i + 1] ^ a[i + 4]
//	sigma	a[0] ^= 1, a[1..8] ^= l, a[9..16] ^= stage 16
//
// It updates the buffer by lambda, which moves each stage up by one, except
// that
//
//	stage 0 = stage 31 ^ q
//	word i of stage 25 = word i of stage 24 ^ word (i + 2) % 8 of stage 31
//
// Every right-hand side is from before its own step, and rho reads the buffer
// as it was before lambda.  A push takes a block of input as both l and q.  A
// pull first outputs a[9..16], and takes stage 4 as l and a[1..8] as q, all
// from before the iteration.
//
// An iteration needs the whole result of the one before, so its speed is set by
// the latency of rho.  Each instruction set has its own rho; the buffer and the
// loops, which are off that path, are shared.
//
// Notation: g = gamma(a) with each word already rotated as pi will, and
// p = pi(gamma(a)), so that p[i] = g[7i].  Registers are drawn with their
// lowest word first, a bar between their 16-byte halves, and a dash for a word
// that does not matter.

#include <linux/cfi_types.h>

#include "offsets.h"

// STATE is a struct panama_state.  Its buffer is a ring, in which stage j lies
// at (TAP + 32 j) % 1024, so lambda moves the tap instead of the stages.
#define WORD(i)		(PANAMA_A + 4 * (i))(STATE)
#define STAGE(offset)	PANAMA_B(STATE, offset)

#define STATE		%rdi
#define TAP		%r8d		// in bytes
#define B16		STAGE(%r9)	// during rho

// A vpshufb mask for one half: it moves whole words, and -1 gives zero.
.macro _words list:vararg
.irp w, \list
.if \w < 0
	.long	-1
.else
	.long	0x03020100 + 0x04040404 * \w
.endif
.endr
.endm

// How far pi rotates the words of gamma that \list numbers: left, or with
// \sign = -1 the same rotation to the right.  Word j becomes p[5 j], because
// 7 * 5 is 1 modulo 17.  Only g0 is rotated by 0.
.macro _rotations sign, list:vararg
.irp j, \list
	.set	.Li, 5 * \j % 17
	.long	(\sign * .Li * (.Li + 1) / 2) & 31
.endr
.endm

// Indices for vpermd and vpermi2d: where the 16 words from p[\first] on are
// among g1..g16, g0.  p[i] is g[7 i], which has place 7 i - 1 modulo 17.
.macro _pi_indices first
	.set	.Li, \first
.rept 16
	.long	(7 * .Li + 16) % 17
	.set	.Li, .Li + 1
.endr
.endm

.section .rodata
.balign 64
// For AVX-512.  .Lnext2 picks a3..a16, a0, a1 from among a1..a16, a0.
.Lrotate:	_rotations 1,	1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16
.Lp1:		_pi_indices 1
.Lp2:		_pi_indices 2
.Lp5:		_pi_indices 5
.Lnext2:	.long 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 0

// For AVX2, which rotates by two shifts: the counts for G0 and for G1.
.Lleft0:	_rotations 1,	1, 2, 3, 4,	9, 10, 11, 12
.Lright0:	_rotations -1,	1, 2, 3, 4,	9, 10, 11, 12
.Lleft1:	_rotations 1,	5, 6, 7, 8,	13, 14, 15, 16
.Lright1:	_rotations -1,	5, 6, 7, 8,	13, 14, 15, 16
// The words of G0, and then of G1, that pi leaves in their half, and those that
// it takes to the other, each moved to its place within a half.
.Lstay:		_words 0, -1, 3, -1,	3, -1, 0, 1
		_words 2, 3, -1, 0,	-1, 0, -1, 3
.Lcross:	_words -1, 1, 2, -1,	-1, -1, -1, 2
		_words 1, -1, -1, -1,	-1, 1, 2, -1
.Lraise:	_words 0, 1, 2, 3,	3, 0, 1, 2
.Lnot_one:	.fill 8, 4, ~1
.Lone:		.long 1

.text

// AVX2.  Moving words between the halves of a register is slow (vpermd takes 8
// cycles on Zen 3), so the layout lets an iteration do that in one step only:
//
//	A0 = a1 a2  a3 a4 | a9  a10 a11 a12
//	A1 = a5 a6  a7 a8 | a13 a14 a15 a16
//	A2 = a9 a10 -  -  | a0  a1  a2  -
//
// Each half of a register continues in the same half of the next.  So the words
// one or two places on are a vpalignr away, and those four places on are simply
// the next register.  A2 repeats the words that this takes at the ends.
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

// Each instruction set has the five macros that follow.  _load_ISA takes a from
// STATE to registers and sets the constants, and _store_ISA takes a back.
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
	// This store has to come first: its last word is not a3.
	vextracti128	$1, A2, WORD(0)
	vmovdqu		%xmm0, WORD(1)
	vmovdqu		%xmm1, WORD(5)
	vextracti128	$1, A0, WORD(9)
	vextracti128	$1, A1, WORD(13)
.endm

// T0 = a1..a8 ^ \with
.macro _xor_low_avx2 with
	vinserti128	$1, %xmm1, A0, T0
	vpxor		\with, T0, T0
.endm

// T0 = a9..a16 ^ \with
.macro _xor_high_avx2 with
	vperm2i128	$0x31, A1, A0, T0
	vpxor		\with, T0, T0
.endm

// Applies rho to A0, A1 and A2.  sigma adds the blocks at \l and B16; \l is a
// memory operand with a displacement.  Clobbers vector registers 3 to 13.
.macro _rho_avx2 l
	// AVX2 has and-not but no or-not, which yields the complement of gamma.
	// theta adds three such words, so complementing sigma's inputs undoes
	// it.  So g and p below are complemented, and so are IN0 and IN1, which
	// have sigma's inputs in the layout of A0 and A1.
	vmovdqu		\l, %xmm9
	vinserti128	$1, B16, IN0, IN0
	vpxor		ONES, IN0, IN0
	vmovdqu		16+\l, %xmm10
	vinserti128	$1, 16+B16, IN1, IN1
	vpxor		ONES, IN1, IN1

	// G0 and G1 = g, laid out as A0 and A1.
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

	// As g[j] is p[5 j], that is
	//
	//	G0    = p5  p10 p15 p3 | p11 p16 p4  p9
	//	G1    = p8  p13 p1  p6 | p14 p2  p7  p12
	//
	// Put each word in its place within a half, apart from those that
	// belong in the other half.  p5 and p16 from G0, and p1 and p12 from
	// G1, then change registers:
	//
	//	P0    = p1  -   p3  -  | p9  -   p11 p12
	//	P1    = p5  p6  -   p8 | -   p14 -   p16
	//	CROSS = p13 p10 p15 -  | -   p2  p7  p4
	vpshufb		.Lcross(%rip), G0, CROSS
	vpshufb		.Lcross + 32(%rip), G1, T0
	vpor		T0, CROSS, CROSS
	vpshufb		.Lstay(%rip), G0, G0
	vpshufb		.Lstay + 32(%rip), G1, G1
	vpblendd	$0x81, G1, G0, P0
	vpblendd	$0x81, G0, G1, P1
	// The last words of G2, T1 and T2 are a0, a1 and a2.  So G2's becomes
	// g0, which is p0.
	vpalignr	$12, A1, A2, T2
	vpandn		T2, T1, T1
	vpxor		T1, G2, G2

	// The one crossing of the halves completes p, both ways round:
	//
	//	P0 = p1  p2  p3  p4  | p9  p10 p11 p12
	//	P1 = p5  p6  p7  p8  | p13 p14 p15 p16
	//	G0 = p9  p10 p11 p12 | p1  p2  p3  p0
	//	G1 = p13 p14 p15 p16 | p5  p6  p7  p4
	//
	// RAISE moves the last word of the high half to its front, after which
	// G0 and G1 continue P0 and P1.
	vperm2i128	$1, CROSS, CROSS, T0
	vperm2i128	$1, P0, P0, G0
	vperm2i128	$1, P1, P1, G1
	vpblendd	$0x80, G2, CROSS, G2
	vpblendd	$0x2a, T0, P0, P0
	vpblendd	$0x54, T0, P1, P1
	vpblendd	$0xa2, G2, G0, G0
	vpblendd	$0xc5, CROSS, G1, G1

	// theta and sigma.  Each of A0 and A1 is the xor of its input, its own
	// words of p, and those one and four places on:
	//
	//	A0 = IN0 ^ P0 ^ T0 ^ P1
	//	A1 = IN1 ^ P1 ^ T1 ^ G2
	//
	//	T0 = p2 p3  p4  p5  | p10 p11 p12 p13
	//	T1 = p6 p7  p8  p9  | p14 p15 p16 p0
	//	G2 = p9 p10 p11 p12 | p0  p1  p2  p3
	//
	// A2 is computed afresh and not copied, which would cross the halves a
	// second time.  It starts as the inputs of a9..a12 | a1 a2 a3 a0, that
	// of a0 being ~1, and gains G0 and G1.  RAISE puts a0 first, and G2
	// moved down a word has the remaining terms.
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

// AVX-512.  One register holds a1..a16, and the first word of another a0.  The
// critical path is a permutation, gamma, the rotation, a permutation and theta.
#define WORDS		%zmm0
#define WORD0		%zmm1
#define ROTATE		%zmm7
#define P1_INDICES	%zmm8
#define P2_INDICES	%zmm9
#define P5_INDICES	%zmm10
#define NEXT2_INDICES	%zmm14
#define ONE		%xmm15

#define GAMMA	0x2d	// vpternlogd: a ^ (b | ~c)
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

// Applies rho to WORDS and WORD0, with \l and B16 as for _rho_avx2.  WORD0's
// other words are never used.  Clobbers vector registers 2 to 6.
.macro _rho_avx512 l
	vmovdqu		\l, %ymm6
	vinserti64x4	$1, B16, %zmm6, %zmm6

	// zmm2 and zmm3 = the words one and two places on; zmm4 = g1..g16;
	// WORD0 = g0
	vmovdqa32	NEXT2_INDICES, %zmm3
	valignd		$1, WORDS, WORD0, %zmm2
	vpermi2d	WORD0, WORDS, %zmm3
	vmovdqa32	WORDS, %zmm4
	vpternlogd	$GAMMA, %zmm3, %zmm2, %zmm4
	vprolvd		ROTATE, %zmm4, %zmm4
	vpternlogd	$GAMMA, %xmm2, %xmm0, %xmm1

	// zmm5, zmm2 and WORDS = 16 words of p, from p1, p2 and p5 on: theta's
	// three terms for a1..a16.  Only the first lacks p0, and so needs only
	// one source.
	vmovdqa32	P2_INDICES, %zmm2
	vmovdqa32	P5_INDICES, WORDS
	vpermd		%zmm4, P1_INDICES, %zmm5
	vpermi2d	WORD0, %zmm4, %zmm2
	vpermi2d	WORD0, %zmm4, WORDS

	// theta and sigma; a0 = p0 ^ p1 ^ p4 ^ 1
	vpxord		%zmm5, %zmm6, %zmm6
	vpternlogd	$XOR3, %zmm6, %zmm2, WORDS
	vpshufd		$3, %xmm5, %xmm3
	vpternlogd	$XOR3, ONE, %xmm5, %xmm1
	vpxor		%xmm3, %xmm1, %xmm1
.endm

// \reg, of 32 bits, = the offset of the buffer's stage \j.  The mask keeps it
// within the buffer whatever the tap.
.macro _stage j, reg
	lea		32 * \j(%r8), \reg
	and		$32 * 31, \reg
.endm

// The first part of lambda: adds stage 31, turned by two words, to stage 24,
// which is about to become 25.  Leaves stage 31 in T1 and its offset in %rax.
// Clobbers T0 and %r9.
.macro _feed_back
	_stage		31, %eax
	_stage		24, %r9d
	vmovdqu		STAGE(%rax), T1
	vpermq		$0x39, T1, T0
	vpxor		STAGE(%r9), T0, T0
	vmovdqu		T0, STAGE(%r9)
.endm

// The rest of an iteration.  Stores T0, the new stage 0, over stage 31, moves
// the tap to it, and applies rho with the block at \l.  rho may come last,
// because lambda writes to neither stage 4 nor stage 16, and their offsets are
// taken from the old tap.  Clobbers %r9.
.macro _advance isa, l
	vmovdqu		T0, STAGE(%rax)
	_stage		16, %r9d
	mov		%eax, TAP
	_rho_\isa	\l
.endm

// Loads the state.  The structure counts the tap in stages.
.macro _enter isa
	_load_\isa
	imul		$32, PANAMA_TAP(STATE), TAP
.endm

// Stores the state and returns.  vzeroall clears every vector register that has
// held any of it.
.macro _leave isa
	_store_\isa
	shr		$5, TAP
	mov		TAP, PANAMA_TAP(STATE)
	vzeroall
	RET
.endm

// The body of panama_push_*(): src is %rsi, and blocks %rdx.
.macro _push isa
	_enter		\isa
1:	_feed_back
	vpxor		(%rsi), T1, T0
	_advance	\isa, 0(%rsi)
	add		$32, %rsi
	dec		%rdx
	jnz		1b
	_leave		\isa
.endm

// The body of panama_pull_*(): dst is %rsi, src %rdx, and blocks %rcx.
.macro _pull isa
	_enter		\isa
1:	test		%rsi, %rsi
	jz		2f
	_xor_high_\isa	(%rdx)
	vmovdqu		T0, (%rsi)
	add		$32, %rdx
	add		$32, %rsi
	// q = a1..a8, and l = stage 4
2:	_feed_back
	_xor_low_\isa	T1
	_stage		4, %r10d
	add		STATE, %r10
	_advance	\isa, PANAMA_B(%r10)
	dec		%rcx
	jnz		1b
	_leave		\isa
.endm

// void panama_push_*(struct panama_state *state, const u8 *src, size_t blocks);
//
// Pushes the 32-byte blocks at src.
//
// void panama_pull_*(struct panama_state *state, u8 *dst, const u8 *src,
//		      size_t blocks);
//
// Makes that many pulls, and sets each block of dst to that of src xor a pull's
// output.  src and dst are equal or do not overlap.  If dst is NULL, the pulls
// are blank, and src is not read.
//
// For both, blocks is at least 1.  Nothing need be aligned, and no buffer
// overlaps the state, whose layout is the same for every implementation.  No branch or
// address depends on a secret, since the tap only counts iterations.
//
// *_avx2 need AVX2, and *_avx512 also AVX-512 F and VL.  They use no stack, and
// leave vector registers 0 to 15 zero.
SYM_TYPED_FUNC_START(panama_push_avx2)
	_push	avx2
SYM_FUNC_END(panama_push_avx2)

SYM_TYPED_FUNC_START(panama_pull_avx2)
	_pull	avx2
SYM_FUNC_END(panama_pull_avx2)

SYM_TYPED_FUNC_START(panama_push_avx512)
	_push	avx512
SYM_FUNC_END(panama_push_avx512)

SYM_TYPED_FUNC_START(panama_pull_avx512)
	_pull	avx512
SYM_FUNC_END(panama_pull_avx512)
