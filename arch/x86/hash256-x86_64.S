/* SPDX-License-Identifier: GPL-2.0-or-later */
//
// Hash256 by carry-less multiplication (Bernstein and Chou, "Faster
// binary-field multiplication and faster binary-field MACs", SAC 2014).
//
// The message is xored with a key r of the same length, and cut into pairs of
// 32-byte blocks (a, b).  The hash is the sum of the products a b in
//
//	GF(2^256) = GF(2^8)[x] / (x^32 + x^17 + x^2 + alpha8)
//
// A byte is an element of GF(2^8) as the paper's tower of quadratic extensions
// writes it, and alpha8 is 0x10.  The result's 32 bytes are its coefficients of
// 1, x, ..., x^31.  A block's are those of y_0 to y_31, where y_n is the
// product of psi^i over the set bits i of n:
//
//	psi^0 = x		psi^3 = x^8 + x^4 + x^2 + x = u
//	psi^1 = x^2 + x		psi^4 = x^16 + x = v = u^2 + u
//	psi^2 = x^4 + x
//
// So a block is four 8-byte words, each a polynomial in the basis y_0 to y_7,
// and
//
//	a = (A0 + u A1) + v (A2 + u A3)
//
// Two levels of Karatsuba, in u and v, make a pair's product out of nine
// products of words.  Everything after those is linear, so they are summed over
// the whole call, and combined and reduced once.  Sums are xors: nothing
// carries, and nothing limits the length.
//
// To multiply words, write them in powers of x, and each coefficient in powers
// of alpha8.  A coefficient is then a polynomial over GF(2) of 8 bits, and each
// of the product's 15 coefficients has 15 bits: a low byte and a high one.  The
// low bytes make up a polynomial L in x, and the high bytes H, so that the
// product is L + alpha8^8 H.
//
// One pclmulqdq overlaps the two: each high byte falls on the next low byte,
// which gives L + x H.  A second, of the words with their bytes reversed, has
// each high byte fall on the low byte before, and gives the reverse of x L + H.
// The two determine L and H: see the macro "separate".  (This is the reciprocal
// evaluation of Harvey's multipoint Kronecker substitution.)
//
// So a pair costs 18 64-bit multiplications, and needs no bitslicing.  Tables
// are looked up only by vpshufb, in registers.  No branch or address depends on
// the message's bytes or on the key.
//
// The functions need these CPU features:
//
//	*_pclmul_avx2	AVX2, PCLMULQDQ and AES-NI
//	*_vpclmul_avx2	those, VPCLMULQDQ and VAES
//	*_gfni_avx512	those, GFNI, and AVX-512 F, BW, VL and VBMI

#include <linux/linkage.h>

.section .rodata
.p2align 6
// For vpermt2q: from two pairs, these take the words (A0 B0 A2 B2) of each, and
// the words (A1 B1 A3 B3) of each.
.Leven_words:
	.quad	0, 4, 2, 6, 8, 12, 10, 14
.Lodd_words:
	.quad	1, 5, 3, 7, 9, 13, 11, 15

// For vpermb: in each half, lane \lane as it is and then with its words
// reversed.
.irp lane, 0, 1
.Lboth_ways_\lane:
.irp base, 16*\lane, 32+16*\lane
.irp i, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15, 7,6,5,4,3,2,1,0,15,14,13,12,11,10,9,8
	.byte	\base + \i
.endr
.endr
.endr

// The last two bits of a pair's four counter blocks, as they lie in a block.  A
// pair's first counter is a multiple of 4, so xor adds them.
.Lblock_numbers:
.irp i, 0, 1, 2, 3
	.quad	0, \i << 56
.endr
// The same as little-endian numbers.
.Llane_numbers:
	.octa	0, 1, 2, 3

// A vpshufb control that does the same to every word of a ymm register.  -1
// gives zero.
.macro each_word bytes:vararg
.irp base, 0, 8, 0, 8
.irp i, \bytes
	.byte	(\base + \i) | (\i & 0x80)
.endr
.endr
.endm

// Adding each of these shuffles to a word, in turn, takes it from the basis y
// to powers of x.  y_2 = x^2 + x and y_3 = x^3 + x^2, so in each half of the
// word, coefficients 2 and 3 also count one place down.  Then
// y_(4 + i) = (x^4 + x) y_i, so the upper half also counts three places down.
.Lexpand_psi1:
	each_word -1, 2, 3, -1, -1, 6, 7, -1
.Lexpand_psi2:
	each_word -1, 4, 5, 6, 7, -1, -1, -1
.Lreverse_words:
	each_word 7, 6, 5, 4, 3, 2, 1, 0
.Lnibble_mask:
	.fill	32, 1, 0x0f
// Reverses 16 bytes and multiplies by x.
.Lreverse_times_x:
.rept 2
	.byte	-1, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1
.endr
// Makes a 128-bit big-endian number of a 64-bit little-endian one.
.Lbig_endian:
.rept 2
	.byte	-1, -1, -1, -1, -1, -1, -1, -1, 7, 6, 5, 4, 3, 2, 1, 0
.endr

.Lfour:
	.quad	4
.p2align 4

#include "hash256-tables-asm.S"

.text

// The arguments.  The fifth is R, or KEYS if the key comes from AES.
.set	SUM,	%rdi
.set	M,	%rsi
.set	LEN,	%rdx
.set	LAST,	%rcx
.set	R,	%r8
.set	KEYS,	%r8
.set	COUNTER, %r9
.set	RING,	%r10		// the key stream of the pair at M

// Vector registers 0 to 8 hold the nine sums.  Register 3 i + j has Karatsuba's
// term i in v and term j in u, where 0 is the low, 1 the high and 2 the middle
// term.  So they sum the products of these words with the same of B:
//
//	0: A0		1: A1		2: A0 + A1
//	3: A2		4: A3		5: A2 + A3
//	6: A0 + A2	7: A1 + A3	8: A0 + A1 + A2 + A3
//
// When a loop ends, each has the forward sum in its low 16-byte lane, and the
// reversed one in its high lane.

// Applies to each byte of \x the GF(2)-linear map that has the nibble tables
// \lo and \hi, which are registers.  Clobbers \tmp.
.macro map_bytes x, lo, hi, tmp
	vpsrlw		$4, \x, \tmp
	vpand		.Lnibble_mask(%rip), \x, \x
	vpand		.Lnibble_mask(%rip), \tmp, \tmp
	vpshufb		\x, \lo, \x
	vpshufb		\tmp, \hi, \tmp
	vpxor		\tmp, \x, \x
.endm

// Loads the nibble tables of a map from hash256-tables-asm.S, into both lanes.
.macro load_map name, lo, hi
	vbroadcasti128	.L\name\()_lo(%rip), \lo
	vbroadcasti128	.L\name\()_hi(%rip), \hi
.endm

// Takes the two sums numbered \e and \g, and leaves their polynomials in the
// low and the high lane of \e, each as 15 coefficients in the tower field and a
// zero.
//
// Needs the map from_power in registers 12 and 13, and from_high_power in 14
// and 15.  Clobbers registers 9 and 10.
.macro separate e, g
	// \e gets both forward sums, and register 9 both reversed ones.
	vperm2i128	$0x31, %ymm\g, %ymm\e, %ymm9
	vinserti128	$1, %xmm\g, %ymm\e, %ymm\e
	// (L + x H) + x (x L + H) = (1 + x^2) L.  L has degree at most 14, so
	// it is enough to work modulo x^16.
	vpshufb		.Lreverse_times_x(%rip), %ymm9, %ymm9
	vpxor		%ymm\e, %ymm9, %ymm9
	// There the inverse of 1 + x^2 is (1 + x^2) (1 + x^4) (1 + x^8), since
	// all four multiply to 1 + x^16.
.irp n, 2, 4, 8
	vpslldq		$\n, %ymm9, %ymm10
	vpxor		%ymm10, %ymm9, %ymm9
.endr
	// H = ((L + x H) + L) / x.  The two maps then make L + alpha8^8 H.
	vpxor		%ymm9, %ymm\e, %ymm\e
	vpsrldq		$1, %ymm\e, %ymm\e
	map_bytes	%ymm9, %ymm12, %ymm13, %ymm10
	map_bytes	%ymm\e, %ymm14, %ymm15, %ymm10
	vpxor		%ymm9, %ymm\e, %ymm\e
.endm

// Adds to \dst the 16 bytes of x^\n (\lo + x^16 \hi) that lie where \hi does,
// in each lane.  A blank \lo or \hi is zero.  Clobbers \tmp.
.macro add_shifted n, lo, hi, dst, tmp
.ifb \lo
	vpslldq		$\n, \hi, \tmp
.else
.ifb \hi
	vpsrldq		$16 - \n, \lo, \tmp
.else
	vpalignr	$16 - \n, \lo, \hi, \tmp
.endif
.endif
	vpxor		\tmp, \dst, \dst
.endm

// Every implementation ends by jumping here, with its stack frame gone and the nine sums
// in %ymm0 to %ymm8.  Makes one field element of them, xors it into the 32
// bytes at SUM, and returns to the implementation's caller.  Clobbers vector registers 0
// to 15.
SYM_FUNC_START_LOCAL(hash256_combine)
	// With u^2 = u + v, Karatsuba's terms in u and in v stand for
	//
	//	P     = p0 + u (p0 + p2) + v p1
	//	total = P0 + v (P0 + P1 + P2) + v^2 P1
	//
	// That makes the total the sum of v^k (E_k + u G_k).  With s0 to s8 the
	// nine sums:
	//
	//	E_0 = s0			G_0 = s0 + s2
	//	E_1 = s0 + s1 + s3 + s6		G_1 = G_0 + G_2 + s6 + s8
	//	E_2 = s1 + s3 + s4 + s7		G_2 = s3 + s5
	//	E_3 = s4			G_3 = 0
	//
	// E goes to registers 0, 6, 3 and 4, and G to 2, 8, 5 and 7.
	vpxor		%ymm0, %ymm2, %ymm2
	vpxor		%ymm3, %ymm5, %ymm5
	vpxor		%ymm6, %ymm8, %ymm8
	vpxor		%ymm2, %ymm8, %ymm8
	vpxor		%ymm5, %ymm8, %ymm8
	vpxor		%ymm1, %ymm3, %ymm3
	vpxor		%ymm0, %ymm6, %ymm6
	vpxor		%ymm3, %ymm6, %ymm6
	vpxor		%ymm4, %ymm7, %ymm7
	vpxor		%ymm7, %ymm3, %ymm3
	vpxor		%xmm7, %xmm7, %xmm7

	load_map	from_power, %ymm12, %ymm13
	load_map	from_high_power, %ymm14, %ymm15
	separate	0, 2
	separate	6, 8
	separate	3, 5
	separate	4, 7

	// Multiply out v = x^16 + x and v^2 = x^32 + x^2, for E and G at once.
	// Read as the four 16-byte parts of one polynomial, registers 0, 6, 3
	// and 4 already have the x^16 and the x^32.  Each has degree at most
	// 14, so multiplying it by x spills nothing.
	add_shifted	1, , %ymm6, %ymm0, %ymm9
	add_shifted	1, , %ymm4, %ymm3, %ymm9
	add_shifted	2, , %ymm3, %ymm0, %ymm9
	add_shifted	2, %ymm3, %ymm4, %ymm6, %ymm9
	add_shifted	2, %ymm4, , %ymm3, %ymm9

	// E + u G: 63 coefficients, in %xmm0, %xmm6, %xmm3 and %xmm4.  G has
	// degree at most 46, and so only three parts.
	vextracti128	$1, %ymm0, %xmm1
	vextracti128	$1, %ymm6, %xmm2
	vextracti128	$1, %ymm3, %xmm5
.irp n, 1, 2, 4, 8
	add_shifted	\n, %xmm5, , %xmm4, %xmm9
	add_shifted	\n, %xmm2, %xmm5, %xmm3, %xmm9
	add_shifted	\n, %xmm1, %xmm2, %xmm6, %xmm9
	add_shifted	\n, , %xmm1, %xmm0, %xmm9
.endr

	// If h is the high half, of degree at most 30, the quotient by
	// x^32 + x^17 + x^2 + alpha8 is q = h + floor(h / x^15).  For the high
	// half of q times the modulus is q + floor(q / x^15) + floor(q / x^30),
	// in which all but h cancels.  So the remainder is the low half plus
	// (x^17 + x^2 + alpha8) q, modulo x^32.
	add_shifted	1, %xmm3, %xmm4, %xmm3, %xmm9
	vinserti128	$1, %xmm4, %ymm3, %ymm1
	load_map	times_alpha8, %ymm12, %ymm13
	map_bytes	%ymm1, %ymm12, %ymm13, %ymm10
	add_shifted	2, , %xmm3, %xmm0, %xmm9
	add_shifted	2, %xmm3, %xmm4, %xmm6, %xmm9
	add_shifted	1, , %xmm3, %xmm6, %xmm9
	vinserti128	$1, %xmm6, %ymm0, %ymm0
	vpxor		(SUM), %ymm0, %ymm0
	vpxor		%ymm1, %ymm0, %ymm0
	vmovdqu		%ymm0, (SUM)
	vzeroupper
	RET
SYM_FUNC_END(hash256_combine)

// The loops.  Each is a macro whose argument \ctr says whether r comes from
// AES.  \V is the width of the multiplications and of AES: xmm, ymm or zmm.
// Where a macro takes \V, it takes vector registers by their numbers.
//
//	0 to 8		the sums
//	9 to 12		the words of a pair, or with zmm of two
//	13		scratch, and each round key in its turn
//	14, 15		blocks in AES, or else what the loop has use for

// AES takes longer than an iteration, so the key stream is made some iterations
// ahead.  The AVX2 loops keep it in a ring of two 64-byte slots at the bottom
// of the stack frame.  An iteration reads its slot, and refills it for the pair
// after next.  The ring is aligned to its size, so xor with 64 finds the other
// slot.
//
// Without VPCLMULQDQ, the sums of the reversed products lie above the ring.
// Both are secret, and both are wiped.
.set	.Lring_size,	128
.set	.Lframe_size,	.Lring_size + 9 * 16
#define STACK_SUM(i)	.Lring_size + 16 * i(%rsp)

// \dst = \a ^ \b, for whole register names.  vpxor has no 64-byte form.
.macro xor_vectors V, a, b, dst
.ifc \V, zmm
	vpxord		\a, \b, \dst
.else
	vpxor		\a, \b, \dst
.endif
.endm

// Takes round \i of AES-256, from 0 to 14, on each of \blocks.  Clobbers
// register 13.
.macro aes_round V, i, blocks:vararg
.ifc \V, xmm
	vmovdqu		16 * (\i)(KEYS), %xmm13
.endif
.ifc \V, ymm
	vbroadcasti128	16 * (\i)(KEYS), %ymm13
.endif
.ifc \V, zmm
	vbroadcasti32x4	16 * (\i)(KEYS), %zmm13
.endif
.irp block, \blocks
.if \i == 0
	xor_vectors	\V, %\V\()13, %\V\block, %\V\block
.elseif \i < 14
	vaesenc		%\V\()13, %\V\block, %\V\block
.else
	vaesenclast	%\V\()13, %\V\block, %\V\block
.endif
.endr
.endm

// Takes the next \rounds steps of AES, if any are left.  Clobbers register 13.
//
// With VAES, registers 14 and 15 hold key stream for a later iteration, and its
// 15 rounds are spread among this iteration's steps, which use other units.
// .Lround counts them as the code is assembled: it is the step that comes next,
// or 15 if there is none to do.  So an iteration must ask for at least 15.
//
// With zmm an iteration is shorter than AES's latency, so AES takes two: rounds
// 0 to 7 in registers 25 and 26, and then the rest in 14 and 15.  Steps 0, 1,
// 3, ..., 13 serve the first, and steps 2, 4, ..., 14 the second.
.macro some_aes V, rounds=1
.rept \rounds
.if .Lround < 15
.ifnc \V, zmm
	aes_round	\V, .Lround, 14, 15
.elseif .Lround == 0 || (.Lround & 1)
	aes_round	zmm, ((.Lround+1)/2), 25, 26
.else
	aes_round	zmm, (7+.Lround/2), 14, 15
.endif
.set .Lround, .Lround + 1
.endif
.endr
.endm

// Leaves COUNTER, as a block, in both lanes of ymm13, and advances it by one
// pair.
.macro next_counter
	vmovq		COUNTER, %xmm13
	vpbroadcastq	%xmm13, %ymm13
	vpshufb		.Lbig_endian(%rip), %ymm13, %ymm13
	add		$4, COUNTER
.endm

// Writes a pair's 64 bytes of key stream to (\out) at once, without VAES, and
// advances COUNTER.  Clobbers registers 11 to 15.
.macro store_key_stream out
	next_counter
	vpxor		.Lblock_numbers + 16(%rip), %xmm13, %xmm12
	vpxor		.Lblock_numbers + 32(%rip), %xmm13, %xmm14
	vpxor		.Lblock_numbers + 48(%rip), %xmm13, %xmm15
	vmovdqa		%xmm13, %xmm11
.irp i, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14
	aes_round	xmm, \i, 11, 12, 14, 15
.endr
	vmovdqu		%xmm11, (\out)
	vmovdqu		%xmm12, 16(\out)
	vmovdqu		%xmm14, 32(\out)
	vmovdqu		%xmm15, 48(\out)
.endm

// Puts an iteration's counter blocks where some_aes begins, advances the
// counter past them, and takes step 0.  That is one pair's from COUNTER with
// ymm, and two pairs' from COUNTERS with zmm.
.macro start_key_stream V
.ifc \V, ymm
	next_counter
	vpxor		.Lblock_numbers(%rip), %ymm13, %ymm14
	vpxor		.Lblock_numbers + 32(%rip), %ymm13, %ymm15
.else
.irp i, 25, 26
	vpshufb		BIG_ENDIAN, COUNTERS, %zmm\i
	vpaddq		.Lfour(%rip){1to8}, COUNTERS, COUNTERS
.endr
.endif
.set .Lround, 0
	some_aes	\V
.endm

// Adds the product of the two words in each lane of \w to sum \i, or with
// \stack to its twin on the stack.  Then takes a step of AES.  Clobbers
// register 13, which may be \w.
.macro add_product V, w, i, stack
	vpclmulqdq	$0x01, %\V\w, %\V\w, %\V\()13
.if \stack
	vpxor		STACK_SUM(\i), %xmm13, %xmm13
	vmovdqa		%xmm13, STACK_SUM(\i)
.else
	xor_vectors	\V, %\V\()13, %\V\i, %\V\i
.endif
	some_aes	\V
.endm

// Adds the nine products to their sums, from registers in which each lane of
// \wj holds Aj and Bj, or both reversed.  So one xor adds the words of both
// blocks.  Takes nine steps of AES.  Clobbers \w0, \w1 and register 13.
.macro karatsuba V, w0, w1, w2, w3, stack=0
	add_product	\V, \w0, 0, \stack
	add_product	\V, \w1, 1, \stack
	xor_vectors	\V, %\V\w0, %\V\w1, %\V\()13
	add_product	\V, 13, 2, \stack
	add_product	\V, \w2, 3, \stack
	add_product	\V, \w3, 4, \stack
	xor_vectors	\V, %\V\w2, %\V\w3, %\V\()13
	add_product	\V, 13, 5, \stack
	xor_vectors	\V, %\V\w2, %\V\w0, %\V\w0
	xor_vectors	\V, %\V\w3, %\V\w1, %\V\w1
	add_product	\V, \w0, 6, \stack
	add_product	\V, \w1, 7, \stack
	xor_vectors	\V, %\V\w0, %\V\w1, %\V\()13
	add_product	\V, 13, 8, \stack
.endm

// Adds the key at (\r) to the pair at M: %ymm9 gets (A0 B0 A2 B2), and %ymm10
// (A1 B1 A3 B3).  Clobbers registers 11 and 12.
.macro load_pair r
	vmovdqu		(M), %ymm11
	vmovdqu		32(M), %ymm12
	vpxor		(\r), %ymm11, %ymm11
	vpxor		32(\r), %ymm12, %ymm12
	vpunpcklqdq	%ymm12, %ymm11, %ymm9
	vpunpckhqdq	%ymm12, %ymm11, %ymm10
.endm

// Rewrites the words in %ymm9 and %ymm10 in powers of alpha8, by the map
// to_power in \lo and \hi, and in powers of x.  Takes four steps of AES.
// Clobbers register 13.
.macro convert_words lo, hi
.irp x, %ymm9, %ymm10
	map_bytes	\x, \lo, \hi, %ymm13
	some_aes	ymm
.endr
.irp step, psi1, psi2
.irp x, %ymm9, %ymm10
	vpshufb		.Lexpand_\step(%rip), \x, %ymm13
	vpxor		%ymm13, \x, \x
.endr
	some_aes	ymm
.endr
.endm

// Zeroes the frame from offset \from up to \to, both multiples of 16.  Clobbers
// register 9.
.macro wipe_stack from, to
	vpxor		%xmm9, %xmm9, %xmm9
.set .Loffset, \from
.rept (\to - \from) / 16
	vmovdqa		%xmm9, .Loffset(%rsp)
.set .Loffset, .Loffset + 16
.endr
.endm

// After load_pair, adds the pair's products one lane at a time: the forward
// ones to the sums in registers, and the reversed ones to those on the stack.
// With \ctr, first refills the slot at RING.  Clobbers registers 9 to 15.
.macro pclmul_pair ctr
.if \ctr
	store_key_stream RING
.endif
	load_map	to_power, %ymm11, %ymm12
	convert_words	%ymm11, %ymm12
	vpshufb		.Lreverse_words(%rip), %ymm9, %ymm14
	vpshufb		.Lreverse_words(%rip), %ymm10, %ymm15
	vextracti128	$1, %ymm9, %xmm11
	vextracti128	$1, %ymm10, %xmm12
	karatsuba	xmm, 9, 10, 11, 12
	vextracti128	$1, %ymm14, %xmm11
	vextracti128	$1, %ymm15, %xmm12
	karatsuba	xmm, 14, 15, 11, 12, stack=1
.endm

// Moves the low lane of \x to \x and the high one to \hi, each with its words'
// bytes reversed in the lane above it.  Clobbers register 13.
.macro both_ways x, hi
	vpshufb		.Lreverse_words(%rip), %ymm\x, %ymm13
	vperm2i128	$0x31, %ymm13, %ymm\x, %ymm\hi
	vinserti128	$1, %xmm13, %ymm\x, %ymm\x
.endm

// After load_pair, adds the pair's products, forward and reversed at once.
// With \ctr, also refills the slot at RING, in 1 + 4 + 1 + 9 steps of AES.
// That takes registers 14 and 15, which otherwise must hold the map to_power.
// Clobbers registers 9 to 13.
.macro vpclmul_pair ctr
.if \ctr
	start_key_stream ymm
	load_map	to_power, %ymm11, %ymm12
	convert_words	%ymm11, %ymm12
.else
	convert_words	%ymm14, %ymm15
.endif
	both_ways	9, 11
	both_ways	10, 12
	some_aes	ymm
	karatsuba	ymm, 9, 10, 11, 12
.if \ctr
	vmovdqa		%ymm14, (RING)
	vmovdqa		%ymm15, 32(RING)
.endif
.endm

// Adds the products of all pairs to the sums, one pair an iteration.  \isa is
// pclmul or vpclmul.  The last two iterations make key stream that is never
// used.
.macro avx2_loop isa, ctr
	push		%rbp
	mov		%rsp, %rbp
	sub		$.Lframe_size, %rsp
	and		$-.Lring_size, %rsp
.ifc \isa, pclmul
	wipe_stack	.Lring_size, .Lframe_size
.endif
.if \ctr
	// Fill both slots, which leaves RING at the first.
	mov		%rsp, RING
1:	store_key_stream RING
	xor		$64, RING
	cmp		%rsp, RING
	jne		1b
.endif
.ifc \isa\ctr, vpclmul0
	load_map	to_power, %ymm14, %ymm15
.endif

	test		LEN, LEN
	jz		3f
2:
.if \ctr
	load_pair	RING
	\isa\()_pair	1
	xor		$64, RING
.else
	load_pair	R
	\isa\()_pair	0
	add		$64, R
.endif
	add		$64, M
	sub		$64, LEN
	jnz		2b
	// The pair at LAST, if any, takes one more turn of the same loop.
3:	mov		LAST, M
	mov		$64, LEN
	xor		LAST, LAST
	test		M, M
	jnz		2b

.ifc \isa, pclmul
	// The reversed sums join the forward ones.
.irp i, 0, 1, 2, 3, 4, 5, 6, 7, 8
	vinserti128	$1, STACK_SUM(\i), %ymm\i, %ymm\i
.endr
	wipe_stack	.Lring_size, .Lframe_size
.endif
.if \ctr
	wipe_stack	0, .Lring_size
.endif
	mov		%rbp, %rsp
	pop		%rbp
.endm

// The GFNI loop's constants, and its key stream.
.set	EVEN_WORDS,	%zmm16
.set	ODD_WORDS,	%zmm17
.set	LOW_LANES,	%zmm18
.set	HIGH_LANES,	%zmm19
.set	TO_POWER,	%zmm20
.set	TO_MONOMIAL,	%zmm21
.set	BIG_ENDIAN,	%zmm22
.set	KEY0,		%zmm23		// for this iteration's first pair
.set	KEY1,		%zmm24		// and for its second
.set	COUNTERS,	%zmm27		// a number in each lane's low word

// Moves the key stream on by a stage, and takes step 0 of AES.  The stages are:
// counter blocks in registers 25 and 26, blocks after round 7 in 14 and 15, and
// finished ones in KEY0 and KEY1.  So it takes three turns to fill them.
.macro gfni_next_key_stream
	vmovdqa64	%zmm14, KEY0
	vmovdqa64	%zmm15, KEY1
	vmovdqa64	%zmm25, %zmm14
	vmovdqa64	%zmm26, %zmm15
	start_key_stream zmm
.endm

// Puts the pair at \m, plus pair \i (0 or 1) of this iteration's key, in \dst.
.macro gfni_load ctr, m, i, dst
	vmovdqu64	\m, \dst
.if \ctr
	vpxord		KEY\i, \dst, \dst
.else
	vpxord		64 * \i(R), \dst, \dst
.endif
.endm

// Adds the products of all pairs to the sums, two pairs an iteration, one in
// each half of the registers.  With \ctr, an iteration has 1 + 4 + 1 + 9 steps
// of AES.  Uses no stack.
.macro gfni_loop ctr
	vmovdqa64	.Leven_words(%rip), EVEN_WORDS
	vmovdqa64	.Lodd_words(%rip), ODD_WORDS
	vmovdqa64	.Lboth_ways_0(%rip), LOW_LANES
	vmovdqa64	.Lboth_ways_1(%rip), HIGH_LANES
	vpbroadcastq	.Lto_power_rows(%rip), TO_POWER
	vpbroadcastq	.Lto_monomial_rows(%rip), TO_MONOMIAL
.if \ctr
	vbroadcasti32x4	.Lbig_endian(%rip), BIG_ENDIAN
	vpbroadcastq	COUNTER, COUNTERS
	vpaddq		.Llane_numbers(%rip), COUNTERS, COUNTERS
.rept 3
	gfni_next_key_stream
	some_aes	zmm, 14
.endr
.endif
	// From here on LEN is 128 less than what remains at M.
	sub		$128, LEN
	jl		3f
1:	gfni_load	\ctr, (M), 0, %zmm9
	gfni_load	\ctr, 64(M), 1, %zmm11
2:
.if \ctr
	gfni_next_key_stream
.else
	add		$128, R
.endif
	vmovdqa64	%zmm9, %zmm10
	vpermt2q	%zmm11, EVEN_WORDS, %zmm9
	vpermt2q	%zmm11, ODD_WORDS, %zmm10
	// A word is an 8x8 matrix of bits.  As the matrix operand of
	// vgf2p8affineqb it is multiplied by a constant and transposed: once to
	// change each coefficient's basis, and again to change the
	// polynomial's.  The second transposition undoes the first.  Each time,
	//
	//	bit i of byte j = parity(byte 7 - i & byte j of \rows)
.irp rows, TO_POWER, TO_MONOMIAL
	vgf2p8affineqb	$0, %zmm9, \rows, %zmm9
	vgf2p8affineqb	$0, %zmm10, \rows, %zmm10
	some_aes	zmm, 2
.endr
	// In each half, register 9 + j gets Aj and Bj, and then both reversed.
	vpermb		%zmm9, HIGH_LANES, %zmm11
	vpermb		%zmm9, LOW_LANES, %zmm9
	vpermb		%zmm10, HIGH_LANES, %zmm12
	vpermb		%zmm10, LOW_LANES, %zmm10
	some_aes	zmm
	karatsuba	zmm, 9, 10, 11, 12
	add		$128, M
	sub		$128, LEN
	jge		1b

	// What remains is a pair at M (if LEN is -64), the one at LAST, both or
	// neither.  They take one more turn of the loop, in which a missing
	// second pair is zero, key and all, and so adds nothing.  After it LEN
	// is below -128 and LAST is NULL, so neither remains.
3:	cmp		$-64, LEN
	je		4f
	mov		LAST, M
	xor		LAST, LAST
	test		M, M
	jz		5f
4:	gfni_load	\ctr, (M), 0, %zmm9
	vpxor		%xmm11, %xmm11, %xmm11
	test		LAST, LAST
	jz		2b
	gfni_load	\ctr, (LAST), 1, %zmm11
	xor		LAST, LAST
	jmp		2b
5:
	// Add the second pairs' sums to the first pairs'.
.irp i, 0, 1, 2, 3, 4, 5, 6, 7, 8
	vextracti64x4	$1, %zmm\i, %ymm9
	vpxor		%ymm9, %ymm\i, %ymm\i
.endr
.endm

// The body of a function.  \isa is pclmul, vpclmul or gfni.
.macro impl isa, ctr
.set .Lround, 15
.irp i, 0, 1, 2, 3, 4, 5, 6, 7, 8
	vpxor		%xmm\i, %xmm\i, %xmm\i
.endr
.ifc \isa, gfni
	gfni_loop	\ctr
.else
	avx2_loop	\isa, \ctr
.endif
	jmp		hash256_combine
.endm

// void hash256_*(u8 sum[32], const u8 *m, size_t len, const u8 *last,
//		  const u8 *r);
// void hash256_ctr_*(u8 sum[32], const u8 *m, size_t len, const u8 *last,
//		      const u32 round_keys[60], u64 counter);
//
// Xors into sum the hash of the len bytes at m, a multiple of 64, and then of
// one more pair at last, unless that is NULL.  The caller does the padding, for
// which last spares it a copy of the message.  len may be 0 if there is a last.
//
// In the first form, r is as long as those pairs together.  In the second, it
// is the key stream
//
//	AES-256(be128(counter)) || AES-256(be128(counter + 1)) || ...
//
// where counter is a multiple of 4, and runs modulo 2^64.
//
// Nothing need be aligned, and no byte outside the buffers is read.  The AVX2
// functions clobber vector registers 0 to 15 and take at most 400 bytes of
// stack, and the GFNI ones clobber 0 to 27.
SYM_FUNC_START(hash256_pclmul_avx2)
	impl		pclmul, 0
SYM_FUNC_END(hash256_pclmul_avx2)

SYM_FUNC_START(hash256_ctr_pclmul_avx2)
	impl		pclmul, 1
SYM_FUNC_END(hash256_ctr_pclmul_avx2)

SYM_FUNC_START(hash256_vpclmul_avx2)
	impl		vpclmul, 0
SYM_FUNC_END(hash256_vpclmul_avx2)

SYM_FUNC_START(hash256_ctr_vpclmul_avx2)
	impl		vpclmul, 1
SYM_FUNC_END(hash256_ctr_vpclmul_avx2)

SYM_FUNC_START(hash256_gfni_avx512)
	impl		gfni, 0
SYM_FUNC_END(hash256_gfni_avx512)

SYM_FUNC_START(hash256_ctr_gfni_avx512)
	impl		gfni, 1
SYM_FUNC_END(hash256_ctr_gfni_avx512)

// void hash256_key_stream_aesni(u8 *out, size_t len, const u32 round_keys[60]);
//
// Writes the first len bytes of that key stream, from counter 0.  len is a
// positive multiple of 64, and nothing need be aligned.
//
// Needs AVX2 and AES-NI.  Clobbers vector registers 11 to 15.
SYM_FUNC_START(hash256_key_stream_aesni)
	mov		%rdx, KEYS
	xor		COUNTER, COUNTER
1:	store_key_stream %rdi
	add		$64, %rdi
	sub		$64, %rsi
	jnz		1b
	vzeroupper
	RET
SYM_FUNC_END(hash256_key_stream_aesni)
