/* SPDX-License-Identifier: GPL-2.0-or-later */
//
// Assembly macros for polynomials modulo p = 2^127 - 1, shared by CWC and
// hash127.  As in <crypto/p127.h>, a residue is "reduced" if it is below p, and
// "loose" if it is below 2^127 + 8.
//
// A stride is the bytes of message that an implementation hashes between two steps of
// Horner's rule.  If its coefficients are m[0] to m[n - 1], and the secret
// point is r, the step is
//
//	h = h * r^n + (m[0] * r^n + ... + m[n - 1] * r)
//
// The vector units compute the dot product in parentheses from a table of
// powers, with no carries, as a few 64-bit sums of known weight.  The integer
// units, which would otherwise idle, "fold" these into two 128-bit numbers A
// and B, with A + 2^64 B congruent to the dot product, and take the step.
//
// Right after its own stride, that scalar code would stall the CPU.  So it runs
// a stride late, when its inputs are long ready:
//
//	STEP = 0
//	for each stride:
//		sum its products, in vector registers
//		if STEP, fold the sums at (%rsp) and take their step
//		store the new sums at (%rsp), and point STEP at their r^n
//	fold the sums at (%rsp) and take their step
//
// Every function built from these macros has the prototype
//
//	struct p127 f(const void *table, const u8 *data, size_t len,
//		      struct p127 h, ...);
//
// It takes a loose h and returns a loose one, in %rax (low) and %rdx.  No
// branch or address depends on the table's powers, the data or h.

#ifndef _X86_P127_ASM_S
#define _X86_P127_ASM_S

#include "offsets.h"
#include "vector-asm.S"

// The arguments.  The hash h is H0 + 2^64 H1.
.set	TABLE,	%rdi
.set	DATA,	%rsi
.set	LEN,	%r9	// %rdx on entry, which mul needs
.set	H0,	%rcx
.set	H1,	%r8

// A is A0 + 2^64 A1, and B likewise.  An implementation that folds within _p127_horner may
// use these four for other things between steps.
.set	A0,	%r10
.set	A1,	%r11
.set	B0,	%rbx
.set	B1,	%r12
.set	STEP,	%r13	// the power for the sums at (%rsp), or 0 if there are none

// The prologue.  Saves the callee-saved registers among those above, moves len
// to LEN, clears STEP, and leaves 64 bytes at (%rsp) for the sums, aligned to
// 64.  With \spare, also frees %r14 and %r15.  The user's own \locals bytes
// follow the sums.
//
// A sixth argument arrives in LEN's register, so the user must move it first.
// %rax is free for that.
.macro	_p127_enter	spare=0, locals=0
	push	%rbp
	mov	%rsp, %rbp
	push	B0
	push	B1
	push	STEP
.if \spare
	push	%r14
	push	%r15
.endif
	xor	STEP, STEP
	sub	$64+\locals, %rsp
	and	$-64, %rsp
	mov	%rdx, LEN
.endm

// The epilogue: returns H.  \spare is as it was for _p127_enter.
//
// With the message, the sums would give away the key, so all 64 bytes are
// wiped.  An implementation without \avx keeps no sums there.
.macro	_p127_leave	spare=0, avx=1
.if \avx
	vzeroupper
	vpxor	%xmm0, %xmm0, %xmm0
.irp i, 0, 16, 32, 48
	vmovdqa	%xmm0, \i(%rsp)
.endr
.endif
	mov	H0, %rax
	mov	H1, %rdx
	lea	-24-16*\spare(%rbp), %rsp
.if \spare
	pop	%r15
	pop	%r14
.endif
	pop	STEP
	pop	B1
	pop	B0
	pop	%rbp
	RET
.endm

// \lo + 2^64 \hi += \x * \y, or = if \first.  \x may be an immediate; \y is a
// register, which may be \lo or \hi, or memory.  Unless \first, leaves the
// carry out of \hi in CF.  Clobbers %rax and %rdx.
.macro	_mac	x, y, lo, hi, first=0
	mov	\x, %rax
	mulq	\y
.if \first
	mov	%rax, \lo
	mov	%rdx, \hi
.else
	add	%rax, \lo
	adc	%rdx, \hi
.endif
.endm

// A step of Horner's rule, unless STEP is 0.  First the macro \fold, if given,
// sets A and B, which must be below 2^126.  Then, modulo p,
//
//	H = H * r + A + 2^64 B
//
// for the reduced r = r0 + 2^64 r1 at (STEP).  H is loose before and after.
// Clobbers A, B, %rax and %rdx.
//
// Written out, with 2^128 = 2 and with B' = B + H0 r1 + H1 r0, that is
//
//	A + H0 r0 + 2^64 (B' mod 2^64) + 2 T,	T = H1 r1 + floor(B' / 2^64)
//
// A loose H has H1 <= 2^63, and a reduced r has r1 < 2^63.  So each cross
// product is below 2^127, and H1 r1 is at most 2^126 - 2^63.  The bounds below
// follow from these.
.macro	_p127_horner	fold
	test	STEP, STEP
	jz	.Lnothing\@
	\fold

	// B' < 2^126 + 2 * 2^127.  Only the second addition can carry, and the
	// moves keep CF.
	_mac	WORD_HI(STEP), H0, B0, B1
	_mac	WORD_LO(STEP), H1, B0, B1
	mov	WORD_HI(STEP), %rax
	mov	H1, %rdx
	mov	$0, H1
	adc	H1, H1			// B's carry, of weight 2^192

	// T < (2^126 - 2^63) + (2^62 + 2^64) < 2^126 + 2^64.  So A + 2 T is
	// below 2^126 + 2^127 + 2^65, and fits in A.
	mul	%rdx
	add	B1, %rax
	adc	H1, %rdx
	add	%rax, %rax
	adc	%rdx, %rdx
	add	%rax, A0
	adc	%rdx, A1

	// The other two terms are below 2^128 each, so the total is below
	// 6 * 2^127.  B1 collects its bits from 2^127 up: the two carries,
	// doubled, and the top bit of A.
	mov	WORD_LO(STEP), %rax
	mul	H0
	xor	B1, B1
	add	%rax, A0
	adc	%rdx, A1
	adc	B1, B1
	add	B0, A1
	adc	$0, B1
	btr	$63, A1
	adc	B1, B1

	// 2^127 is 1, and B1 is at most 5.  So H < 2^127 + 5, which is loose.
	add	B1, A0
	adc	$0, A1
	mov	A0, H0
	mov	A1, H1
.Lnothing\@:
.endm

// Prepares for a short last stride of CWC, whose LEN bytes make
// n = ceil(LEN / 12) pieces.  Points \entry n entries of \size bytes before
// \row_end(TABLE), and then advances TABLE by n powers.  Clobbers %rax.
//
// The multiplier 5462 is (2^16 + 8) / 12, so x * 5462 >> 16 is floor(x / 12)
// while 8 x < 2^16.  That covers any LEN under 4 KiB.
.macro	_tail_pieces	entry, size, row_end
	lea	11(LEN), %rax
	imul	$((1 << 16) / 12 + 1), %eax, %eax
	shr	$16, %eax
	imul	$-\size, %rax, \entry
	lea	\row_end(TABLE,\entry), \entry
	shl	$4, %eax
	add	%rax, TABLE
.endm

// The dot product by vpmuludq, for a VL of 16 or 32.  A coefficient is an
// unsigned 32-bit word, and its multiplier, a loose residue, is five limbs of
// 26 bits.  The table has a row of \row bytes for each limb, with a 32-bit
// entry for each word.  V0 to V4 sum the products with limbs 0 to 4.
//
// A product is below 2^58, so those of 64 words fit in 64 bits, even once the
// lanes are added up.  That limits a stride to 256 bytes.  Limb 4 is at most
// 2^23, so its total is below 2^61.
//
// Adds the words in V5 times the entries at \offset\base, where \base is a
// register in parentheses.  With \first, sets the sums instead of adding to
// them.  Clobbers V5 and V6.
.macro	_dot26	offset, base, row, first=0
.irp i, 0,1,2,3,4
.if \first
	vpmuludq \offset+\i*\row\base, V5, V\i
.else
	vpmuludq \offset+\i*\row\base, V5, V6
	vpaddq	V6, V\i, V\i
.endif
.endr
	// vpmuludq has taken the even words, and ignored the odd.  The odd
	// ones' entries come by a load 4 bytes on, which ends 4 bytes past this
	// vector's.
	vpsrlq	$32, V5, V5
.irp i, 0,1,2,3,4
	vpmuludq \offset+\i*\row+4\base, V5, V6
	vpaddq	V6, V\i, V\i
.endr
.endm

// In each 16-byte lane, \a becomes the sum of its own two 64-bit words, and
// then the sum of \b's.  Clobbers \tmp.
.macro	_add_pairs	a, b, tmp
	vpunpcklqdq \b, \a, \tmp
	vpunpckhqdq \b, \a, \a
	vpaddq	\tmp, \a, \a
.endm

// Stores _dot26's sums at (%rsp): the totals S0 to S3 of V0 to V3, and then V4
// as it is, since it has no partner to share the shuffles with.  That makes
// 32 + VL bytes.  Clobbers V0 to V2, and V6.
.macro	_store26
	_add_pairs V0, V1, V6
	_add_pairs V2, V3, V6
.if VL == 16
	vmovdqa	V0, (%rsp)
	vmovdqa	V2, 16(%rsp)
.else
	// V0's high lane and V2's low one, plus V0's low lane and V2's high
	// one, make S0 to S3 in order.
	vperm2i128 $0x21, V2, V0, V1
	vpblendd $0xf0, V2, V0, V0
	vpaddq	V1, V0, V0
	vmovdqa	V0, (%rsp)
.endif
	vmovdqa	V4, 32(%rsp)
.endm

// The fold for _store26.  With S4 the total of V4's lanes:
//
//	A = S0 + 2^26 S1 + 2^52 S2	< 2^117, as each is below 2^64
//	B = 2^14 S3 + 2^40 S4		< 2^102, as S4 is below 2^61
//
// Clobbers %rax and %rdx.
.macro	_fold26
	mov	32(%rsp), B0
	add	40(%rsp), B0
.if VL == 32
	add	48(%rsp), B0
	add	56(%rsp), B0
.endif
	_mac	$(1<<(104-64)), B0, B0, B1, 1
	_mac	$(1<<(78-64)), 24(%rsp), B0, B1
	_mac	$(1<<52), 16(%rsp), A0, A1, 1
	_mac	$(1<<26), 8(%rsp), A0, A1
	add	(%rsp), A0
	adc	$0, A1
.endm

// The 64-byte \a becomes the sum of two selections of 16-byte lanes.  Each is
// an immediate of vshufi64x2, which picks two lanes of \a and then two of \b.
// Clobbers \tmp.
.macro	_add_lanes	select1, select2, a, b, tmp
	vshufi64x2 $\select1, \b, \a, \tmp
	vshufi64x2 $\select2, \b, \a, \a
	vpaddq	\tmp, \a, \a
.endm

#endif /* _X86_P127_ASM_S */
