/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Register names for assembly that serves several vector lengths. */
#ifndef _X86_VECTOR_ASM_H
#define _X86_VECTOR_ASM_H

#ifdef __ASSEMBLER__
// Names V0 to V15 after the registers that are \vl bytes long.
.macro	_set_vl	vl
	.set	VL, \vl
.irp i, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
.if VL == 16
	.set	V\i, %xmm\i
.elseif VL == 32
	.set	V\i, %ymm\i
.else
	.set	V\i, %zmm\i
.endif
.endr
.endm
#endif

#endif /* _X86_VECTOR_ASM_H */
