/* SPDX-License-Identifier: GPL-2.0-or-later */
//
// Assembly macros for CWC's counter mode with AVX-512, a group of 16 blocks at
// a time.  A group is four vectors, W0 to W3, of four 16-byte lanes each.
//
// Up to 256 counter blocks in a row differ only in their last byte.  ShiftRows
// takes that byte to the first column, so after AES's first round they differ
// only in that column, which depends only on bytes 0, 5, 10 and 15 of the
// block: its diagonal.
//
//	the block's bytes	after ShiftRows
//	 0  4  8 12		 0  4  8 12
//	 1  5  9 13		 5  9 13  1
//	 2  6 10 14		10 14  2  6
//	 3  7 11 15		15  3  7 11
//
// So one AESENC can compute that column for a whole group.  Its input has a
// block's diagonal in each of its 16 columns, and its key is the first column
// of round key 1, repeated.  Three bytes of the diagonal are the same in all
// columns, so ShiftRows leaves them be, and only moves the last bytes on by a
// column.  Each column of the output is then some block's first column, and the
// block's other three are kept from before.  That saves three of a group's 40
// to 56 AES instructions.
//
// A group in which the counter's last byte wraps takes the round as usual, and
// renews the three columns for the groups that follow.
//
// The macros use vector registers 12 to 31 and %k7, and _ctr also vector
// register 0 and %k2.  So they can be interleaved with those of cwc-ifma-asm.S.

#ifndef _X86_CWC_CTR512_ASM_S
#define _X86_CWC_CTR512_ASM_S

#include "offsets.h"
#include "vector-asm.S"

.section .rodata
.balign	64
// Block 4 * i + j of a group is lane j of vector i.  Until round 1 is done, it
// is column i of lane j of a single vector, which is the order of these
// numbers.
.Lblock_numbers:
.irp j, 0,1,2,3
	.long	\j, 4+\j, 8+\j, 12+\j
.endr
// The three shuffles are the same in each lane.  This one makes a block of a
// struct cwc_counter, with zeros for its number.
.Lreverse:
.rept 4
	.byte	15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4
	.fill	4, 1, 0x80
.endr
// This one makes a lane's first word the big-endian number at the end of a
// block, and the rest zero.
.Lto_counter:
.rept 4
	.fill	12, 1, 0x80
	.byte	3, 2, 1, 0
.endr
// This one copies a block's diagonal to each column.
.Ldiagonal:
.rept 16
	.byte	0, 5, 10, 15
.endr
// Adds 16 to a column's last byte, modulo 256.
.Lgroup_step:
	.long	16 << 24

.set	GROUP,	256			// bytes

// The user names these registers:
//
//	KEYS		points to the round keys
//	ROUNDS		32 bits: 10, 12 or 14
//	JOB		points to a struct cwc_counter, whose number is ignored
//	BLOCK		32 bits: the next block's number
//	SRC, DST	point to the text
//	LEN		its length, for _ctr
.if JOB_COUNTER || MSG_COUNTER
	.error	"JOB may be a struct cwc_ctr_job or cwc_message, which must begin with the counter"
.endif

// The first 32-bit word of each lane.  LLVM's assembler takes no name from .set
// as a mask.
#define FIRST_COLUMN	%k7

.irp i, 0,1,2,3
	_name_vector W\i, 64, (12+\i)
.endr
.set	STATE,		%zmm16		// after round 1, but for its first column
.set	DIAGONAL,	%zmm17		// of counter 0 xor round key 0
.set	LAST_BYTES,	%zmm18		// of the group's counters, at the top of each column
.set	KEY2,		%zmm19
// KEY_BACKi is the round key i before the last, in each lane.  AES-128 has
// rounds 3 to 10 in KEY_BACK7 to KEY_BACK0; AES-192 starts at KEY_BACK9, and
// AES-256 at KEY_BACK11.  Round keys 0 and 1 stay in memory.
.irp i, 0,1,2,3,4,5,6,7,8,9,10,11
	_name_vector KEY_BACK\i, 64, (31-\i)
.endr

// Expands "\macro back, \arguments" for each round between the second and the
// last eight, and runs those that the key has: none, two or four.  Clobbers the
// flags.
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

// Sets KEY2, and the KEY_BACKi that the key has.  Clobbers %rax.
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

// Sets each lane of \dst to counter block 0 xor round key 0.  Clobbers W0.
.macro	_whitened_nonce	dst
	// Word by word, so that the caller's two stores can be forwarded.
	vpbroadcastq WORD_LO(JOB), W0
	vpunpcklqdq WORD_HI(JOB){1to8}, W0, W0
	vpshufb	.Lreverse(%rip), W0, W0
	vbroadcasti32x4 (KEYS), \dst
	vpxord	W0, \dst, \dst
.endm

// Sets \dst to the numbers of the group from BLOCK, as in .Lblock_numbers.
.macro	_group_numbers	dst
	vpbroadcastd BLOCK, \dst
	vpaddd	.Lblock_numbers(%rip), \dst, \dst
.endm

// Round 1 in the usual way: sets \dst to four blocks after it.  The first word
// of each lane of \numbers is that block's number.  \nonce comes from
// _whitened_nonce, and \key1 has round key 1 in each lane.
.macro	_round1	numbers, nonce, key1, dst
	vpshufb	.Lto_counter(%rip), \numbers, \dst
	vpxord	\nonce, \dst, \dst
	vaesenc	\key1, \dst, \dst
.endm

// Prepares for _group_start, from BLOCK on: sets FIRST_COLUMN, STATE, DIAGONAL
// and LAST_BYTES.  Clobbers %rax and W0 to W3.
//
// STATE comes from the first four blocks.  If the last byte wraps among them
// its lanes disagree, but then _wrapping_group replaces it before any use.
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

// Takes the 16 blocks from BLOCK on through rounds 0 to 2, in W0 to W3, and
// advances BLOCK and LAST_BYTES.  Needs _load_keys and _groups_enter.  Clobbers
// %rax and STATE's first column.
//
// Unless the counter's last byte cannot wrap, the user gives a \name, and
// places _wrapping_group with the same one where control does not fall.
.macro	_group_start	name
.ifnb \name
	// STATE will not do if a multiple of 256 is among the group's numbers,
	// even as the first.  That is exactly when the last byte of BLOCK - 1
	// carries when 16 is added.
	lea	-1(BLOCK), %eax
	add	$16, %al
	jc	.Lwraps_\name
.endif
	// Rounds 0 and 1, for all 16 first columns.
	vpxord	DIAGONAL, LAST_BYTES, W3
	vpbroadcastd 16(KEYS), W0
	vaesenc	W0, W3, W3
	// ShiftRows has moved each column's last byte to the next column.  So
	// vector i finds its blocks' first columns in column (i + 1) % 4.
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

// The out-of-line part of "_group_start \name", for a group in which the
// counter's last byte wraps.  All 32 bits of each number enter its block, so
// the counter runs modulo 2^32.  Clobbers the vector \tmp.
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
	// The group's last block lies after the wrap, so it has the three
	// columns of the groups to come.
	vshufi64x2 $0xff, W3, W3, STATE
.irp i, 0,1,2,3
	vaesenc	KEY2, W\i, W\i
.endr
	jmp	.Lstarted_\name
.endm

// The round that is \back before the last, on \n vectors: W0 and up, unless
// \first gives another register's number.  Takes only their first \vl bytes.
// Leaves BLOCKS as the name of the last of them, at that length.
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

// Finishes the encryption of \n vectors that have been through round 2.  The
// arguments are those of _round_back.  Clobbers the flags.
.macro	_rounds_from_3	n, vl=64, first=12
	_longer_keys _round_back, \n, \vl, \first
.irp back, 7,6,5,4,3,2,1,0
	_round_back \back, \n, \vl, \first
.endr
.endm

// Encrypts the GROUP bytes at \src to \dst with the key stream in W0 to W3, and
// advances both.  Clobbers W0 to W3.
.macro	_group_xor	src, dst
.irp i, 0,1,2,3
	vpxord	64*\i(\src), W\i, W\i
	vmovdqu64 W\i, 64*\i(\dst)
.endr
	add	$GROUP, \src
	add	$GROUP, \dst
.endm

// Finishes W0 from round 3, and encrypts with it the bytes that %k2 selects,
// which are among the first \vl.  The other bytes are not accessed, and cannot
// fault.  Clobbers W0 and vector register 0.
.macro	_partial_vector	vl
	_rounds_from_3 1, \vl
	_name_vector TEXT, \vl, 0
	vmovdqu8 (SRC), TEXT{%k2}{z}
	vpxord	TEXT, BLOCKS, BLOCKS
	vmovdqu8 BLOCKS, (DST){%k2}
.endm

// Encrypts the LEN bytes at SRC to DST, from block number BLOCK.  LEN is above
// 0, and no byte beyond it is touched.  Needs _load_keys and _groups_enter, and
// \name is as for _group_start.
//
// Advances DST past the bytes.  Clobbers SRC, LEN, BLOCK, %rax, %k2, W0 to W3
// and vector register 0.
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

	// From 1 to GROUP - 1 bytes remain, and the last group goes on with no
	// more blocks than it needs.  Only the vectors that are used whole are
	// finished here.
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
	// Each vector moves down to W0 in its turn.  So a partial one ends
	// there, still after round 2.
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
	// From 1 to 63 bytes remain.  Up to 32 take a vector of half the
	// length.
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
