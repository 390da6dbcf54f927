/* SPDX-License-Identifier: GPL-2.0-or-later */
//
// Assembly macros for AES encryption on several vectors at once, from SSE to
// AVX2.  One source serves the legacy and the VEX encoding, and one or two
// blocks to a vector.
//
// Round keys are those of FIPS 197, 16 bytes each and in the order of use.
// They are loaded afresh for each round: 16 registers cannot hold them beside
// the blocks.  Neither they nor the text need be aligned.

#ifndef _X86_AES_ASM_S
#define _X86_AES_ASM_S

#include "vector-asm.S"

// Selects the encoding (\vex is 0 or 1) and AES_VL, the vector length (\vl is
// 16, or with VEX 32).  W0 to W11 become the registers from number \first on,
// of which the first eight at most hold blocks.  The user names the vectors
// ROUND_KEY, COUNTERS, INCREMENT and BSWAP.
.macro	_set_aes	vex, vl, first
	.set	VEX, \vex
	.set	AES_VL, \vl
.irp i, 0,1,2,3,4,5,6,7,8,9,10,11
	_name_vector W\i, \vl, (\first+\i)
.endr
.endm

// \dst = \op(\dst, \src), in either encoding.  Without VEX, a 16-byte \src in
// memory must be aligned.
.macro	_op	op, src, dst
.if VEX
	v\op	\src, \dst, \dst
.else
	\op	\src, \dst
.endif
.endm

// An instruction that has the same operands in either encoding.
.macro	_same	op, operands:vararg
.if VEX
	v\op	\operands
.else
	\op	\operands
.endif
.endm

.macro	_mov	src, dst
	_same	movdqu, \src, \dst
.endm

.macro	_xor	src, dst
	_op	pxor, \src, \dst
.endm

// Repeats a block from memory across \dst.
.macro	_broadcast	src, dst
.if AES_VL == 16
	_mov	\src, \dst
.else
	vbroadcasti128 \src, \dst
.endif
.endm

// Copies the first block of the 32-byte vector number \n to its second.
.macro	_spread	n
	vinserti128 $1, %xmm\n, %ymm\n, %ymm\n
.endm

// Makes W0 and up the next \n vectors of counter blocks, and advances COUNTERS
// past them.
//
// COUNTERS has a block in each lane, shuffled so that its 32-bit counter is a
// little-endian word; BSWAP undoes the shuffle.  INCREMENT has the number of
// blocks in a vector in that word, and zeros elsewhere.  So the counter runs
// modulo 2^32, and never carries into the nonce.
.macro	_counter_blocks	n
.irp i, 0,1,2,3,4,5,6,7
.if \i < \n
.if VEX
	vpshufb	BSWAP, COUNTERS, W\i
.else
	movdqa	COUNTERS, W\i
	pshufb	BSWAP, W\i
.endif
	_op	paddd, INCREMENT, COUNTERS
.endif
.endr
.endm

// One round on the first \n vectors, with the round key at \key.  \op is xor
// for round 0, aesenclast for the last round, and otherwise aesenc.  Clobbers
// ROUND_KEY.
.macro	_round	op, key, n
	_broadcast \key, ROUND_KEY
.irp i, 0,1,2,3,4,5,6,7
.if \i < \n
.ifc \op, xor
	_xor	ROUND_KEY, W\i
.else
	_op	\op, ROUND_KEY, W\i
.endif
.endif
.endr
.endm

// Stores the vector at \src xor the key stream in \w to \dst, which may be
// \src.  Clobbers \w, and without VEX ROUND_KEY, through which an unaligned
// \src has to go.
.macro	_xor_vector	w, src, dst
.if VEX
	_xor	\src, \w
.else
	_mov	\src, ROUND_KEY
	_xor	ROUND_KEY, \w
.endif
	_mov	\w, \dst
.endm

#endif /* _X86_AES_ASM_S */
