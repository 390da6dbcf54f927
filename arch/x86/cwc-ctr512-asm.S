/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Assembly macros for CWC's counter mode with AVX-512, a group of 16 blocks at a time.
 *
 * Up to 256 counter blocks in a row differ only in their last byte.  After AES's
 * first round, they differ only in their first column.  So one AESENC computes that
 * column for a whole group, four blocks to a lane, and the other three are kept from
 * before.  A group in which the counter's last byte wraps takes the round as usual.
 */
#ifndef _X86_CWC_CTR512_ASM_S
#define _X86_CWC_CTR512_ASM_S

#include "vector-asm.S"

.section .rodata
.balign	64
// Block 4 * i + j of a group is lane j of vector i.
.Lblock_numbers:
.irp j, 0,1,2,3
	.long	\j, 4+\j, 8+\j, 12+\j
.endr
// The shuffles are the same in each lane.  This one reverses a block, less its counter ...
.Lreverse:
.rept 4
	.byte	15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4
	.fill	4, 1, 0x80
.endr
// ... this one makes its first word the big-endian counter, and the rest zero ...
.Lto_counter:
.rept 4
	.fill	12, 1, 0x80
	.byte	3, 2, 1, 0
.endr
// ... and this one copies to each column the bytes that ShiftRows takes to the first.
.Ldiagonal:
.rept 16
	.byte	0, 5, 10, 15
.endr
.Lgroup_step:
	.long	16 << 24

.set	GROUP,	256			// bytes

// The user names these: KEYS, which points to the round keys; JOB, to a struct
// cwc_counter; SRC and DST; and the 32-bit ROUNDS and BLOCK, the next block's number.

.set	FIRST_COLUMN,	%k7
.irp i, 0,1,2,3
	_name_vector W\i, 64, (12+\i)
.endr
.set	STATE,		%zmm16		// after round 1, but for its first column
.set	DIAGONAL,	%zmm17		// of counter 0 xor round key 0
.set	LAST_BYTES,	%zmm18		// of the group's counters, at the top of each column
.set	KEY2,		%zmm19
// KEY_BACKi is the round key i before the last.
.irp i, 0,1,2,3,4,5,6,7,8,9,10,11
	_name_vector KEY_BACK\i, 64, (31-\i)
.endr

// Expands \macro for the rounds after the second but for the last eight, if any.
.macro	_longer_keys	macro, arguments:vararg
	cmp	$12, ROUNDS
	jb	.Laes128\@
	je	.Laes192\@
	\macro	11, \arguments
	\macro	10, \arguments
.Laes192\@:
	\macro	9, \arguments
	\macro	8, \arguments
.Laes128\@:
.endm

.macro	_load_key	back, last
	vbroadcasti32x4 -16*\back(\last), KEY_BACK\back
.endm

// Clobbers %rax.
.macro	_load_keys
	mov	ROUNDS, %eax
	shl	$4, %eax
	add	KEYS, %rax
	vbroadcasti32x4 32(KEYS), KEY2
	_longer_keys _load_key, %rax
.irp back, 7,6,5,4,3,2,1,0
	_load_key \back, %rax
.endr
.endm

// Sets \dst to counter 0 xor round key 0.  Clobbers W0.
.macro	_whitened_nonce	dst
	// Word by word, as the caller has just stored it.
	vpbroadcastq (JOB), W0
	vpunpcklqdq 8(JOB){1to8}, W0, W0
	vpshufb	.Lreverse(%rip), W0, W0
	vbroadcasti32x4 (KEYS), \dst
	vpxord	W0, \dst, \dst
.endm

// Sets \dst to the numbers of the group from BLOCK, as in .Lblock_numbers.
.macro	_group_numbers	dst
	vpbroadcastd BLOCK, \dst
	vpaddd	.Lblock_numbers(%rip), \dst, \dst
.endm

// Sets \dst to four blocks after round 1.  Each lane of \numbers begins with its block's.
.macro	_round1	numbers, nonce, key1, dst
	vpshufb	.Lto_counter(%rip), \numbers, \dst
	vpxord	\nonce, \dst, \dst
	vaesenc	\key1, \dst, \dst
.endm

// Prepares for _group_start, from BLOCK on.  Clobbers %rax and W0 to W3.
.macro	_groups_enter
	mov	$0x1111, %eax
	kmovw	%eax, FIRST_COLUMN
	_whitened_nonce W3
	_group_numbers LAST_BYTES
	vbroadcasti32x4 16(KEYS), W1
	_round1	LAST_BYTES, W3, W1, STATE
	vpshufb	.Ldiagonal(%rip), W3, DIAGONAL
	vpslld	$24, LAST_BYTES, LAST_BYTES
.endm

// Takes the next group through rounds 1 and 2, in W0 to W3.  Clobbers %rax.  Unless the
// counter cannot wrap, the user gives a \name, and places _wrapping_group with the same
// one where control does not fall.
.macro	_group_start	name
.ifnb \name
	lea	-1(BLOCK), %eax
	add	$16, %al
	jc	.Lwraps_\name
.endif
	vpxord	DIAGONAL, LAST_BYTES, W3
	vpbroadcastd 16(KEYS), W0
	vaesenc	W0, W3, W3
	// ShiftRows has moved each column's last byte to the next column.
.irp i, 0,1,2,3
	vpshufd	$(\i+1)%4, W3, STATE{FIRST_COLUMN}
	vaesenc	KEY2, STATE, W\i
.endr
.ifnb \name
.Lstarted_\name:
.endif
	vpaddd	.Lgroup_step(%rip){1to16}, LAST_BYTES, LAST_BYTES
	add	$16, BLOCK
.endm

// Clobbers the vector \tmp.
.macro	_wrapping_group	name, tmp
.Lwraps_\name:
	_whitened_nonce \tmp
	_group_numbers W3
	vbroadcasti32x4 16(KEYS), STATE
.irp i, 0,1,2
	_round1	W3, \tmp, STATE, W\i
	vpsrldq	$4, W3, W3
.endr
	_round1	W3, \tmp, STATE, W3
	vshufi64x2 $0xff, W3, W3, STATE
.irp i, 0,1,2,3
	vaesenc	KEY2, W\i, W\i
.endr
	jmp	.Lstarted_\name
.endm

// One round on \n vectors, W0 and up unless \first gives another register's number, or
// on their first \vl bytes.
.macro	_round_back	back, n=4, vl=64, first=12
	_name_vector ROUND_KEY, \vl, (31-\back)
	.set	vector, 0
.rept \n
	_name_vector BLOCKS, \vl, (\first+vector)
.if \back
	vaesenc	ROUND_KEY, BLOCKS, BLOCKS
.else
	vaesenclast ROUND_KEY, BLOCKS, BLOCKS
.endif
	.set	vector, vector + 1
.endr
.endm

.macro	_rounds_from_3	n, vl=64, first=12
	_longer_keys _round_back, \n, \vl, \first
.irp back, 7,6,5,4,3,2,1,0
	_round_back \back, \n, \vl, \first
.endr
.endm

// Encrypts the group at \src to \dst, and advances both.
.macro	_group_xor	src, dst
.irp i, 0,1,2,3
	vpxord	64*\i(\src), W\i, W\i
	vmovdqu64 W\i, 64*\i(\dst)
.endr
	add	$GROUP, \src
	add	$GROUP, \dst
.endm

// Finishes W0, and encrypts the bytes of %k2, which are among the first \vl.
.macro	_partial_vector	vl
	_rounds_from_3 1, \vl
	_name_vector TEXT, \vl, 0
	vmovdqu8 (SRC), TEXT{%k2}{z}
	vpxord	TEXT, BLOCKS, BLOCKS
	vmovdqu8 BLOCKS, (DST){%k2}
.endm

// Encrypts LEN bytes, above 0, after _groups_enter.  Advances DST past them, and clobbers
// SRC, LEN, %rax, %k2 and %zmm0.  \name is as for _group_start.
.macro	_ctr	name
	jmp	.Lnext\@
.Lgroup\@:
	_rounds_from_3 4
	_group_xor SRC, DST
	sub	$GROUP, LEN
	jz	.Ldone\@
.Lnext\@:
	_group_start \name
	cmp	$GROUP, LEN
	jae	.Lgroup\@

	// The last group goes on with no more blocks than it needs.
	cmp	$64, LEN
	jb	.Lpartial\@
	cmp	$2*64, LEN
	jb	.Lone\@
	cmp	$3*64, LEN
	jb	.Ltwo\@
	_rounds_from_3 3
	jmp	.Lwhole\@
.Ltwo\@:
	_rounds_from_3 2
	jmp	.Lwhole\@
.Lone\@:
	_rounds_from_3 1
.Lwhole\@:
	vpxord	(SRC), W0, W0
	vmovdqu64 W0, (DST)
	vmovdqa64 W1, W0
	vmovdqa64 W2, W1
	vmovdqa64 W3, W2
	add	$64, SRC
	add	$64, DST
	sub	$64, LEN
	jz	.Ldone\@
	cmp	$64, LEN
	jae	.Lwhole\@

.Lpartial\@:
	mov	$-1, %rax
	bzhi	LEN, %rax, %rax
	kmovq	%rax, %k2
	cmp	$32, LEN
	jbe	.Lhalf\@
	_partial_vector 64
	jmp	.Lend\@
.Lhalf\@:
	_partial_vector 32
.Lend\@:
	add	LEN, DST
.Ldone\@:
.endm

#endif /* _X86_CWC_CTR512_ASM_S */
