/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Assembly macros for AES on several vectors at once, from SSE to AVX2. */
#ifndef _X86_AES_ASM_S
#define _X86_AES_ASM_S

#include "vector-asm.S"

// Selects the encoding and the vector length.  W0 to W11, which hold blocks, are
// the registers from number \first on.  The user names ROUND_KEY.
.macro	_set_aes	vex, vl, first
	.set	VEX, \vex
	.set	AES_VL, \vl
.irp i, 0,1,2,3,4,5,6,7,8,9,10,11
	_name_vector W\i, \vl, (\first+\i)
.endr
.endm

// \dst = \op(\dst, \src), in either encoding.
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

// Makes the first \n vectors the next counter blocks.  COUNTERS has them
// shuffled by BSWAP, so that INCREMENT can be added.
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

// One round on the first \n vectors.  \op is xor, aesenc or aesenclast.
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

// Stores \src xor the key stream in \w to \dst.  Clobbers \w and ROUND_KEY.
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
