/* SPDX-License-Identifier: GPL-2.0-or-later */
//
// Register names for assembly that serves several vector lengths.

#ifndef _X86_VECTOR_ASM_S
#define _X86_VECTOR_ASM_S

// Makes \name stand for vector register \number, \vl bytes long: 16, 32 or 64.
// \number may be an expression, which the assembler cannot paste into a
// register's name; hence the search.  NAME_NUMBER becomes the number.
.macro	_name_vector	name, vl, number
	.set	\name\()_NUMBER, \number
.irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
.if \n == \number
.if \vl == 16
	.set	\name, %xmm\n
.elseif \vl == 32
	.set	\name, %ymm\n
.else
	.set	\name, %zmm\n
.endif
.endif
.endr
.endm

// Sets VL to \vl, and names V0 to V15 after the registers that are VL bytes
// long.  Like every name made by .set, these hold for the code that follows,
// until they are set again.
.macro	_set_vl	vl
	.set	VL, \vl
.irp i, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
	_name_vector V\i, \vl, \i
.endr
.endm

#endif /* _X86_VECTOR_ASM_S */
