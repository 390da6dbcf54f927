/* SPDX-License-Identifier: GPL-2.0-or-later */
//
// CWC-HASH with scalar multiplications, stitched with AES-NI, for CPUs without
// AVX.  The hash alone is no faster than lib/cwc-hash.c, which serves for that.
//
// A piece is 12 bytes, a big-endian number y0 + 2^48 y1 with two limbs of 48
// bits.  The table has a reduced multiplier for each limb: Kh^i for y0, and
// 2^48 Kh^i for y1.  So no product needs a shift.  Those with a multiplier's
// low word add up to the A of p127-asm.S, and those with its high word to B.
//
// A stride has 32 limbs, and a product of 48 by 64 bits is below 2^112.  So A
// and B stay below 2^117, within the 2^126 that _p127_horner allows.

#include <linux/linkage.h>

#include "cwc-stitch-asm.S"

// TABLE is a struct cwc_scalar_table.  Entry i - 1 of TABLE_POWERS is Kh^i, and
// that of TABLE_SHIFTED is 2^48 Kh^i, for i from 1 to PIECES.
.set	PIECES,	16
.set	STRIDE,	12 * PIECES

.text

.set	LIMB,	STEP		// which is needed only at a stride's end

// Adds to A and B the piece at byte \at of a stride, times
// Kh^(PIECES - \at / 12).  The first piece sets them instead.  Both loads lie
// within the piece.  Clobbers LIMB, %rax and %rdx.
.macro	_piece	at
	.set	entry, 16 * (PIECES - 1 - \at / 12)
	// y1 is the first six of bytes 0 to 7.
	mov	\at(DATA), LIMB
	bswap	LIMB
	shr	$16, LIMB
	_mac	TABLE_SHIFTED+entry+WORD_LO(TABLE), LIMB, A0, A1, first=(\at==0)
	_mac	TABLE_SHIFTED+entry+WORD_HI(TABLE), LIMB, B0, B1, first=(\at==0)
	// y0 is the last six of bytes 4 to 11.
	mov	\at+4(DATA), LIMB
	and	$-0x10000, LIMB
	bswap	LIMB
	_mac	TABLE_POWERS+entry+WORD_LO(TABLE), LIMB, A0, A1
	_mac	TABLE_POWERS+entry+WORD_HI(TABLE), LIMB, B0, B1
.endm

// struct p127 cwc_stitched_sse(const struct cwc_scalar_table *table,
//				const u8 *data, size_t len, struct p127 h,
//				struct cwc_ctr_job *job);
//
// The contract is in cwc-stitch-asm.S, with a stride of 192 bytes.  Needs
// AES-NI and SSSE3.  Clobbers %xmm6 to %xmm15.
SYM_FUNC_START(cwc_stitched_sse)
	_set_aes 0, 16, 8
	_stitched_enter key=6, bswap=7
.Lstride:
	_stitched_stride 6, _piece, 12
	// A and B are ready, so the step is taken at once, with no fold.
	lea	TABLE_POWERS+16*(PIECES-1)(TABLE), STEP
	_p127_horner
	add	$STRIDE, DATA
	sub	$STRIDE, LEN
	jnz	.Lstride
	_p127_leave spare=1, avx=0
SYM_FUNC_END(cwc_stitched_sse)
