/* SPDX-License-Identifier: GPL-2.0-or-later */
//
// CWC with the Crypto Extensions' AES, and CWC-HASH with NEON.  With E the block
// cipher, N the 11-byte nonce and R the hash:
//
//	S(i)       = E(80 || N || be32(i))
//	ciphertext = message xor S(1) || S(2) || ...
//	tag        = E(be128(R)) xor S(0)
//
// lib/cwc-rows.h has the hash's method and its table, and <crypto/p127.h> says
// what "loose" and "reduced" mean.  MUL and UMULH would take eight instructions
// for each piece, which is 28 cycles on a Neoverse N1.
//
// No argument need be aligned, and no byte outside a buffer is touched.  Branches
// and addresses depend only on lengths and the number of rounds.

#include <linux/linkage.h>

	.arch	armv8-a+crypto

// A stride is 16 pieces, which is also the length of each of the table's rows.
#define STRIDE		192
#define TABLE_ROWS	320

// The hash's arguments.
TABLE	.req	x0
DATA	.req	x1
LEN	.req	x2
HASH	.req	x3

// Each pair is a 128-bit number.  H is the hash so far, and R the
// power of the key for its next step.
H_LO	.req	x8
H_HI	.req	x9
R_LO	.req	x10
R_HI	.req	x11
A_LO	.req	x12
A_HI	.req	x13
B_LO	.req	x14
B_HI	.req	x15
T_LO	.req	x16
T_HI	.req	x17

	.section .rodata
	.balign	16
.Lbyte_numbers:
	.byte	0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15

	.text

// Loads the round keys so that the last is v31, and the first v21, v19 or v17.
.macro	_load_keys	keys, rounds
	add	T_LO, \keys, \rounds, uxtw #4
	ldp	q21, q22, [T_LO, #-160]
	ldp	q23, q24, [T_LO, #-128]
	ldp	q25, q26, [T_LO, #-96]
	ldp	q27, q28, [T_LO, #-64]
	ldp	q29, q30, [T_LO, #-32]
	ldr	q31, [T_LO]
	cmp	\rounds, #12
	b.lo	.Lloaded\@
	ldp	q19, q20, [T_LO, #-192]
	b.eq	.Lloaded\@
	ldp	q17, q18, [T_LO, #-224]
.Lloaded\@:
.endm

// Loads the 128-bit number at \address into v\n, its high word first.
.macro	_load_number	n, address
	ldp	T_LO, T_HI, [\address]
	fmov	d\n, T_HI
	mov	v\n\().d[1], T_LO
.endm

// Makes v16 the counter block with each word's bytes reversed, and v\one what
// steps it.  So the counter runs modulo 2^32, and never carries into the nonce.
.macro	_load_counter	address, one
	_load_number 16, \address
	rev64	v16.4s, v16.4s
	mov	T_LO, #1 << 32
	movi	v\one\().2d, #0
	mov	v\one\().d[1], T_LO
.endm

.macro	_counter_block	n, one
	rev32	v\n\().16b, v16.16b
	add	v16.4s, v16.4s, v\one\().4s
.endm

.macro	_counter_blocks	one, blocks:vararg
.irp n, \blocks
	_counter_block \n, \one
.endr
.endm

// These take registers by number.  In a macro, .irp cannot put one before a dot.
.macro	_op	op, a, b
	\op	v\a\().16b, v\b\().16b
.endm

.macro	_xor	a, b
	eor	v\a\().16b, v\a\().16b, v\b\().16b
.endm

// CPUs fuse each of these pairs.
.macro	_round	key, blocks:vararg
.irp n, \blocks
	_op	aese, \n, \key
	_op	aesmc, \n, \n
.endr
.endm

// The rounds that only the longer keys have.
.macro	_extra_rounds	rounds, blocks:vararg
	cmp	\rounds, #12
	b.lo	.Laes128\@
	b.eq	.Laes192\@
	_round	17, \blocks
	_round	18, \blocks
.Laes192\@:
	_round	19, \blocks
	_round	20, \blocks
.Laes128\@:
.endm

.macro	_last_round	blocks:vararg
.irp n, \blocks
	_op	aese, \n, 30
	_xor	\n, 31
.endr
.endm

.macro	_encrypt	rounds, blocks:vararg
	_extra_rounds \rounds, \blocks
.irp key, 21,22,23,24,25,26,27,28,29
	_round	\key, \blocks
.endr
	_last_round \blocks
.endm

// If \len has the bit \bit, encrypts 2^\bit bytes with the low bytes of T_LO, and
// shifts those out.  T_HI has the eight after them.
.macro	_xor_bytes	bit, suffix, in, out, len
	tbz	\len, #\bit, .Lskip\@
.if \bit == 3
	ldr	A_LO, [\in], #8
	eor	A_LO, A_LO, T_LO
	str	A_LO, [\out], #8
	mov	T_LO, T_HI
.else
	ldr\suffix w12, [\in], #1 << \bit
	eor	A_LO, A_LO, T_LO
	str\suffix w12, [\out], #1 << \bit
	lsr	T_LO, T_LO, #8 << \bit
.endif
.Lskip\@:
.endm

// void cwc_ctr_ce(const u32 *round_keys, u32 rounds,
//		   const struct cwc_counter *counter,
//		   const u8 *in, u8 *out, size_t len);
//
// Sets the len bytes at out to those at in xor S(i) || S(i + 1) || ..., where i
// is the number in *counter.  rounds is 10, 12 or 14.  len may be anything.  in
// and out are equal or do not overlap.
SYM_FUNC_START(cwc_ctr_ce)
	_load_keys x0, w1
	_load_counter x2, 7
	b	.Lnext
.Lsix:
	_counter_blocks 7, 0,1,2,3,4,5
	_encrypt w1, 0,1,2,3,4,5
	cmp	x5, #96
	b.lo	.Lblock
.irp n, 0,1,2,3,4,5
	ldr	q6, [x3, #16 * \n]
	_xor	\n, 6
	str	q\n, [x4, #16 * \n]
.endr
	add	x3, x3, #96
	add	x4, x4, #96
	sub	x5, x5, #96
.Lnext:
	cmp	x5, #32
	b.hi	.Lsix
	cbz	x5, .Lreturn
	_counter_blocks 7, 0,1
	_encrypt w1, 0,1

.Lblock:
	// v0 and up have key stream for all that remains.  Each moves down in turn.
	cmp	x5, #16
	b.lo	.Lbytes
	ldr	q6, [x3], #16
	eor	v6.16b, v6.16b, v0.16b
	str	q6, [x4], #16
	sub	x5, x5, #16
	mov	v0.16b, v1.16b
	mov	v1.16b, v2.16b
	mov	v2.16b, v3.16b
	mov	v3.16b, v4.16b
	mov	v4.16b, v5.16b
	b	.Lblock
.Lbytes:
	fmov	T_LO, d0
	umov	T_HI, v0.d[1]
	_xor_bytes 3, , x3, x4, x5
	_xor_bytes 2, , x3, x4, x5
	_xor_bytes 1, h, x3, x4, x5
	_xor_bytes 0, b, x3, x4, x5
.Lreturn:
	ret
SYM_FUNC_END(cwc_ctr_ce)

// void cwc_tag_ce(const u32 *round_keys, u32 rounds,
//		   const struct cwc_counter *counter, const struct p127 *r,
//		   u8 tag[16]);
//
// Sets tag to E(be128(*r)) xor E(*counter).
SYM_FUNC_START(cwc_tag_ce)
	_load_keys x0, w1
	_load_number 0, x2
	_load_number 1, x3
	rev64	v0.16b, v0.16b
	rev64	v1.16b, v1.16b
	_encrypt w1, 0,1
	eor	v0.16b, v0.16b, v1.16b
	str	q0, [x4]
	ret
SYM_FUNC_END(cwc_tag_ce)

// Adds to v\sum the four words of v\words, each times its entry in v\entries.
// With \first, sets v\sum instead.
//
// v0 to v4 are the sums for limbs 0 to 4.  A product is below 2^58, so a
// stride's 48 fit in 64 bits, even once the two lanes are added up.  Limb 4 is
// below 2^23, so its total is below 2^61.
.macro	_multiply	sum, words, entries, first=0
.if \first
	umull	v\sum\().2d, v\words\().2s, v\entries\().2s
.else
	umlal	v\sum\().2d, v\words\().2s, v\entries\().2s
.endif
	umlal2	v\sum\().2d, v\words\().4s, v\entries\().4s
.endm

// Takes the 32 bytes at byte \at of a whole stride into v5 and v\second.
.macro	_load_words	at, second
	ldp	q5, q\second, [DATA, #\at]
	rev32	v5.16b, v5.16b
	rev32	v\second\().16b, v\second\().16b
.endm

// Adds their products with these \limbs.  TABLE points to its rows.  Clobbers v6
// and v7.
.macro	_dot	at, second, limbs:vararg
.irp limb, \limbs
	ldp	q6, q7, [TABLE, #\limb * STRIDE + \at]
	_multiply \limb, 5, 6, (\at==0)
	_multiply \limb, \second, 7
.endr
.endm

// \lo + 2^64 \hi += \x * \y, which leaves the carry in the flags.
.macro	_mac	lo, hi, x, y
	mul	T_LO, \x, \y
	umulh	T_HI, \x, \y
	adds	\lo, \lo, T_LO
	adcs	\hi, \hi, T_HI
.endm

// \lo + 2^64 \hi += T_LO * 2^\bits, where it must fit.
.macro	_add_shifted	lo, hi, bits
	lsr	T_HI, T_LO, #64 - \bits
	adds	\lo, \lo, T_LO, lsl #\bits
	adc	\hi, \hi, T_HI
.endm

// A step of Horner's rule: H = H * R + the sums, modulo p = 2^127 - 1.  H is
// loose before and after, and R is reduced.  Clobbers A, B, T, v0, v2 and v4.
.macro	_horner
	// With S0 to S4 the totals of the sums, they make A + 2^64 B:
	//
	//	A = S0 + 2^26 S1 + 2^52 S2	< 2^117
	//	B = 2^14 S3 + 2^40 S4		< 2^102
	addp	v0.2d, v0.2d, v1.2d
	addp	v2.2d, v2.2d, v3.2d
	addp	d4, v4.2d
	fmov	A_LO, d0
	umov	T_LO, v0.d[1]
	mov	A_HI, #0
	_add_shifted A_LO, A_HI, 26
	fmov	T_LO, d2
	_add_shifted A_LO, A_HI, 52
	umov	T_LO, v2.d[1]
	lsl	B_LO, T_LO, #14
	lsr	B_HI, T_LO, #64 - 14
	fmov	T_LO, d4
	_add_shifted B_LO, B_HI, 40

	// H_HI is at most 2^63 and R_HI is less, so each cross product is
	// below 2^127, and only the second can carry out of B.
	_mac	B_LO, B_HI, H_LO, R_HI
	_mac	B_LO, B_HI, H_HI, R_LO

	// T = H_HI R_HI + floor(B / 2^64) has the weight 2^128 = 2, and is below
	// 2^126 + 2^64.  So A + 2 T fits in A.
	mul	T_LO, H_HI, R_HI
	umulh	T_HI, H_HI, R_HI
	adc	T_HI, T_HI, xzr
	adds	T_LO, T_LO, B_HI
	adc	T_HI, T_HI, xzr
	extr	T_HI, T_HI, T_LO, #63
	adds	A_LO, A_LO, T_LO, lsl #1
	adc	A_HI, A_HI, T_HI

	// The other two terms are below 2^128 each.  B_HI collects the total's bits
	// from 2^127 = 1 up, and is at most 5.  So H < 2^127 + 5.
	_mac	A_LO, A_HI, H_LO, R_LO
	cset	B_HI, cs
	adds	A_HI, A_HI, B_LO
	adc	B_HI, B_HI, xzr
	extr	B_HI, B_HI, A_HI, #63
	and	A_HI, A_HI, #(1 << 63) - 1
	adds	H_LO, A_LO, B_HI
	adc	H_HI, A_HI, xzr
.endm

// Loads H, and Kh^16 as R, and points TABLE to its rows.
.macro	_enter_hash
	ldp	H_LO, H_HI, [HASH]
	ldp	R_LO, R_HI, [TABLE, #15 * 16]
	add	TABLE, TABLE, #TABLE_ROWS
.endm

// void cwc_hash_neon(const struct cwc_rows_table *table, const u8 *data,
//		      size_t len, struct p127 *h);
//
// Continues the loose *h over len bytes, as lib/cwc-hash.c does.  len is at least
// 16, because a partial vector is loaded backwards from the end.
SYM_FUNC_START(cwc_hash_neon)
	_enter_hash
	b	.Lstride_test
.Lstride:
.irp at, 0,32,64,96,128,160
	_load_words \at, 16
	_dot	\at, 16, 0,1,2,3,4
.endr
	_horner
	add	DATA, DATA, #STRIDE
	sub	LEN, LEN, #STRIDE
.Lstride_test:
	cmp	LEN, #STRIDE
	b.hs	.Lstride
	cbz	LEN, .Lhashed

	// A short stride of n pieces remains.  Their multipliers are the last 12 n
	// bytes of each row, and their step is by Kh^n.  5462 is (2^16 + 8) / 12,
	// which divides exactly below 2^13.
	add	x4, LEN, #11
	mov	x5, #5462
	mul	x4, x4, x5
	lsr	x4, x4, #16
	add	x5, TABLE, x4, lsl #4
	ldp	R_LO, R_HI, [x5, #-TABLE_ROWS - 16]
	sub	x4, x4, x4, lsl #2
	add	TABLE, TABLE, x4, lsl #2
.irp sum, 0,1,2,3,4
	movi	v\sum\().2d, #0
.endr
.Lvector:
	subs	LEN, LEN, #16
	b.lo	.Lpartial
	ldr	q5, [DATA], #16
.Lwords:
	rev32	v5.16b, v5.16b
.irp limb, 0,1,2,3,4
	ldr	q6, [TABLE, #(\limb + 1) * STRIDE]
	_multiply \limb, 5, 6
.endr
	add	TABLE, TABLE, #16
	b.hi	.Lvector
	_horner
.Lhashed:
	stp	H_LO, H_HI, [HASH]
	ret

.Lpartial:
	// -LEN bytes are missing.  Take the data's last 16, and shift that many
	// out.  The flags stay, and end the loop.
	ldr	q5, [DATA, LEN]
	adrp	x4, .Lbyte_numbers
	ldr	q6, [x4, :lo12:.Lbyte_numbers]
	dup	v7.16b, w2
	sub	v6.16b, v6.16b, v7.16b
	tbl	v5.16b, {v5.16b}, v6.16b
	b	.Lwords
SYM_FUNC_END(cwc_hash_neon)

// Three of AES's rounds on v8 to v13, around the hash of 32 bytes at \at.
.macro	_stitch	at, key1, key2, key3
	_load_words \at, 14
	_round	\key1, 8,9,10,11,12,13
	_dot	\at, 14, 0,1
	_round	\key2, 8,9,10,11,12,13
	_dot	\at, 14, 2,3
	_round	\key3, 8,9,10,11,12,13
	_dot	\at, 14, 4
.endm

// Encrypts the 32 bytes at \at of the text, with the key stream in v\a and v\b.
.macro	_xor_pair	at, a, b
	ldp	q6, q7, [x4, #\at]
	_xor	\a, 6
	_xor	\b, 7
	stp	q\a, q\b, [x5, #\at]
.endm

// Half a stride, from byte \at on.  The hash reads before counter mode writes.
.macro	_half_stride	at
	_counter_blocks 15, 8,9,10,11,12,13
	_extra_rounds w6, 8,9,10,11,12,13
	_stitch	(\at), 21, 22, 23
	_stitch	(\at+32), 24, 25, 26
	_stitch	(\at+64), 27, 28, 29
	_last_round 8,9,10,11,12,13
	_xor_pair (\at), 8, 9
	_xor_pair (\at+32), 10, 11
	_xor_pair (\at+64), 12, 13
.endm

// void cwc_stitched_ce(const struct cwc_rows_table *table, const u8 *data,
//			size_t len, struct p127 *h, const u8 *in, u8 *out,
//			const struct cwc_counter *counter,
//			const u32 *round_keys, u32 rounds);
//
// cwc_hash_neon() and cwc_ctr_ce() in one loop, over one or more whole strides.
// data is in, or is at least a stride behind out.
SYM_FUNC_START(cwc_stitched_ce)
	stp	d8, d9, [sp, #-64]!
	stp	d10, d11, [sp, #16]
	stp	d12, d13, [sp, #32]
	stp	d14, d15, [sp, #48]
	_load_counter x6, 15
	ldr	w6, [sp, #64]
	_load_keys x7, w6
	_enter_hash
.Lstitched:
	_half_stride 0
	_half_stride 96
	_horner
	add	DATA, DATA, #STRIDE
	add	x4, x4, #STRIDE
	add	x5, x5, #STRIDE
	subs	LEN, LEN, #STRIDE
	b.ne	.Lstitched

	stp	H_LO, H_HI, [HASH]
	ldp	d10, d11, [sp, #16]
	ldp	d12, d13, [sp, #32]
	ldp	d14, d15, [sp, #48]
	ldp	d8, d9, [sp], #64
	ret
SYM_FUNC_END(cwc_stitched_ce)
