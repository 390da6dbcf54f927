/* SPDX-License-Identifier: GPL-2.0-or-later */
//
// Assembly macros for the two ends of a packet: its counter, and its tag.
//
// A packet's hash ends in a long chain of dependent steps, which the CPU can
// overlap with other work only if few instructions lie between.  So a packet is
// one function, which reads its struct cwc_message in place.  The associated
// data is a single piece, of 8 or 12 bytes.  With Y1 that piece and Y2 to Yn
// those of the ciphertext, each padded with zeros,
//
//	R   = Y1 Kh^n + ... + Yn Kh + 2^64 ad_len + len		modulo p
//	tag = E(be128(R)) xor S(0)

#ifndef _X86_CWC_PACKET_ASM_S
#define _X86_CWC_PACKET_ASM_S

#include "offsets.h"

.section .rodata
.balign	16
.Lbswap128:
	.octa	0x000102030405060708090a0b0c0d0e0f

// Sets the 16-byte \dst to counter block 0 of the message at \msg, xor round
// key 0 of \keys.  The counter is loaded word by word, as it has just been
// stored: one wide load could not be forwarded from two stores.
.macro	_whitened_counter	msg, keys, dst
	vmovq	MSG_COUNTER+WORD_LO(\msg), \dst
	vmovhps	MSG_COUNTER+WORD_HI(\msg), \dst, \dst
	vpshufb	.Lbswap128(%rip), \dst, \dst
	vpxor	(\keys), \dst, \dst
.endm

// Reduces x = \low + 2^64 \high, which is below 2 p, to R below p.  Leaves both
// words byte-swapped, so that \high and then \low are the block be128(R).
// Clobbers \tmp.
//
// p comes off if x + 1 has bit 127, and x - p is then x + 1 without that bit.
.macro	_reduce_fully	low, high, tmp
	// The cmp borrows unless \low + 1 would carry, so the sbb makes the
	// high word of x + 1.
	mov	\high, \tmp
	cmp	$-1, \low
	sbb	$-1, \tmp
	shr	$63, \tmp
	add	\tmp, \low
	adc	$0, \high
	btr	$63, \high
	bswap	\low
	bswap	\high
.endm

// Sets %xmm0 to the whole tag.  \low and \high are from _reduce_fully, and
// %xmm1 from _whitened_counter.  \first and \last point to those round keys,
// and \rounds is 10, 12 or 14.  Clobbers %xmm1 and %xmm2.
.macro	_tag_block	low, high, first, last, rounds
	vmovq	\high, %xmm0
	vpinsrq	$1, \low, %xmm0, %xmm0
	vpxor	(\first), %xmm0, %xmm0
	cmpl	$12, \rounds
	jb	.Laes128\@
	je	.Laes192\@
.irp back, 13,12,11,10,9,8,7,6,5,4,3,2,1
.if \back == 11
.Laes192\@:
.elseif \back == 9
.Laes128\@:
.endif
	vaesenc	-16*\back(\last), %xmm1, %xmm1
	vaesenc	-16*\back(\last), %xmm0, %xmm0
.endr
	// The last round key would enter the tag twice, so it is left out.
	vpxor	%xmm2, %xmm2, %xmm2
	vaesenclast %xmm2, %xmm1, %xmm1
	vaesenclast %xmm1, %xmm0, %xmm0
.endm

#endif /* _X86_CWC_PACKET_ASM_S */
