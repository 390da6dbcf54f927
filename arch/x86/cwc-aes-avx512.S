/* SPDX-License-Identifier: GPL-2.0-or-later */
//
// CWC's counter mode with VAES and AVX-512.

#include <linux/linkage.h>

#include "cwc-ctr512-asm.S"

.text

.set	KEYS,	%rdi
.set	ROUNDS,	%esi
.set	NONCE,	%rdx
.set	SRC,	%rcx
.set	DST,	%r8
.set	LEN,	%r9
.set	BLOCK,	%r10d

.macro	_rounds_from_3	n
	_longer_keys _round_back, \n
.irp back, 7,6,5,4,3,2,1,0
	_round_back \back, \n
.endr
.endm

// As the cores of cwc-aes.S.
SYM_FUNC_START(cwc_ctr_vaes_avx512)
	_ctr_enter
	cmp	$GROUP, LEN
	jb	.Ltail
	_groups_enter
.Lgroup:
	_group_start ctr
	_rounds_from_3 4
	_group_xor SRC, DST
	sub	$GROUP, LEN
	cmp	$GROUP, LEN
	jae	.Lgroup

.Ltail:
	test	LEN, LEN
	jz	.Ldone
	_whitened_nonce W1
	_group_numbers W2
	vbroadcasti32x4 16(KEYS), W3
.Lvector:
	_round1	W2, W1, W3, W0
	vaesenc	KEY2, W0, W0
	_rounds_from_3 1
	cmp	$64, LEN
	jb	.Lpartial
	vpxord	(SRC), W0, W0
	vmovdqu64 W0, (DST)
	vpsrldq	$4, W2, W2
	add	$64, SRC
	add	$64, DST
	sub	$64, LEN
	jnz	.Lvector
.Ldone:
	vzeroupper
	RET

.Lpartial:
	mov	$-1, %rax
	bzhi	LEN, %rax, %rax
	kmovq	%rax, %k1
	vmovdqu8 (SRC), W1{%k1}{z}
	vpxord	W1, W0, W0
	vmovdqu8 W0, (DST){%k1}
	jmp	.Ldone

	_wrapping_group ctr, %zmm0
SYM_FUNC_END(cwc_ctr_vaes_avx512)
