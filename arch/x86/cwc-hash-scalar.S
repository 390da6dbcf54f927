/* SPDX-License-Identifier: GPL-2.0-or-later */
//
// CWC-HASH with scalar multiplications, stitched with AES-NI, for CPUs without AVX.
// The hash alone is no faster than lib/cwc.c, which serves for that.
//
// A piece is two 48-bit limbs, and the table has a multiplier for each: Kh^i for
// the low one and 2^48 Kh^i for the high one.  So a stride's products make just
// the sums A and B, of 32 terms below 2^112 each.

#include <linux/linkage.h>

#include "cwc-stitch-asm.S"

// struct cwc_scalar_table
.set	PIECES,	16
.set	STRIDE,	12 * PIECES

.text

.set	LIMB,	STEP		// which is needed only at a stride's end

// Adds the piece at byte \at of a stride.
.macro	_piece	at
	.set	entry, 16 * (PIECES - 1 - \at / 12)
	mov	\at(DATA), LIMB
	bswap	LIMB
	shr	$16, LIMB
	_mac	TABLE_SHIFTED+entry(TABLE), LIMB, A0, A1, first=(\at==0)
	_mac	TABLE_SHIFTED+entry+8(TABLE), LIMB, B0, B1, first=(\at==0)
	mov	\at+4(DATA), LIMB
	and	$-0x10000, LIMB
	bswap	LIMB
	_mac	TABLE_POWERS+entry(TABLE), LIMB, A0, A1
	_mac	TABLE_POWERS+entry+8(TABLE), LIMB, B0, B1
.endm

SYM_FUNC_START(cwc_stitched_sse)
	_set_aes 0, 16, 8
	_stitched_enter key=6, bswap=7
.Lstride:
	_stitched_stride 6, _piece, 12
	lea	TABLE_POWERS+16*(PIECES-1)(TABLE), STEP
	_p127_horner
	add	$STRIDE, DATA
	sub	$STRIDE, LEN
	jnz	.Lstride
	_p127_leave spare=1, avx=0
SYM_FUNC_END(cwc_stitched_sse)
