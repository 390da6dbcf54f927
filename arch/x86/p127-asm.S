/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Assembly macros for polynomials modulo 2^127 - 1, shared by CWC and hash127.
 *
 * The vector units compute a stride's dot product (see <crypto/p127.h>) as a few
 * 64-bit sums of known weight.  The integer units, which would otherwise idle,
 * add these up and take the Horner step.  That code comes within the next stride's,
 * when its inputs are ready: right after its own stride, it would stall the CPU.
 *
 * Every function built from these macros has the prototype
 *
 *	struct p127 f(const void *table, const u8 *data, size_t len, struct p127 h);
 */
#ifndef _X86_P127_ASM_S
#define _X86_P127_ASM_S

#include "offsets.h"
#include "vector-asm.S"

.set	TABLE,	%rdi
.set	DATA,	%rsi
.set	LEN,	%r9	// %rdx on entry, which mul needs
.set	H0,	%rcx
.set	H1,	%r8
.set	A0,	%r10	// The dot product is A + 2^64 * B.
.set	A1,	%r11
.set	B0,	%rbx
.set	B1,	%r12
.set	STEP,	%r13	// the power for the sums at (%rsp), or 0 if there are none

// Leaves 64 aligned bytes at (%rsp) for the sums.  With \spare, frees %r14 and %r15.
.macro	_p127_enter	spare=0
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
	sub	$64, %rsp
	and	$-64, %rsp
	mov	%rdx, LEN
.endm

// Wipes the sums, which a core without \avx does not have.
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

// \lo:\hi += \x * \y, or = if \first.  \y is a register or memory.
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

// If there are sums, \fold turns them into an A and a B below 2^126.  Then
// H = H * r + A + 2^64 * B, for the reduced r at (STEP).  H is loose before and
// after: the bounds are those of p127_horner().
.macro	_p127_horner	fold
	test	STEP, STEP
	jz	.Lnothing\@
	\fold
	_mac	8(STEP), H0, B0, B1
	_mac	(STEP), H1, B0, B1
	mov	8(STEP), %rax
	mov	H1, %rdx
	mov	$0, H1
	adc	H1, H1			// B's carry, of weight 2^192
	mul	%rdx
	add	B1, %rax		// Everything of weight 2^128 ...
	adc	H1, %rdx
	add	%rax, %rax		// ... comes down doubled.
	adc	%rdx, %rdx
	add	%rax, A0
	adc	%rdx, A1
	mov	(STEP), %rax
	mul	H0
	xor	B1, B1			// now the bits from 2^127 up
	add	%rax, A0
	adc	%rdx, A1
	adc	B1, B1
	add	B0, A1
	adc	$0, B1
	btr	$63, A1
	adc	B1, B1
	add	B1, A0
	adc	$0, A1
	mov	A0, H0
	mov	A1, H1
.Lnothing\@:
.endm

// For the n 12-byte pieces in LEN bytes, under 4 KiB: points \entry n entries of
// \size bytes before \row_end, and advances TABLE by n powers.
.macro	_tail_pieces	entry, size, row_end
	lea	11(LEN), %rax
	imul	$((1 << 16) / 12 + 1), %eax, %eax
	shr	$16, %eax
	imul	$-\size, %rax, \entry
	lea	\row_end(TABLE,\entry), \entry
	shl	$4, %eax
	add	%rax, TABLE
.endm

// With vpmuludq, a coefficient is a 32-bit word, and its multiplier is five
// limbs of 26 bits.  The table has a row of \row bytes for each limb, with a
// 32-bit entry for each word.  V0 to V4 sum the products: up to 64 words fit.
//
// Adds the words in V5 times the entries at \offset\base.  Clobbers V5 and V6.
.macro	_dot26	offset, base, row, first=0
.irp i, 0,1,2,3,4
.if \first
	vpmuludq \offset+\i*\row\base, V5, V\i
.else
	vpmuludq \offset+\i*\row\base, V5, V6
	vpaddq	V6, V\i, V\i
.endif
.endr
	vpsrlq	$32, V5, V5
.irp i, 0,1,2,3,4
	vpmuludq \offset+\i*\row+4\base, V5, V6
	vpaddq	V6, V\i, V\i
.endr
.endm

// In each 16-byte lane, \a becomes the sum of its two words, then that of \b's.
.macro	_add_pairs	a, b, tmp
	vpunpcklqdq \b, \a, \tmp
	vpunpckhqdq \b, \a, \a
	vpaddq	\tmp, \a, \a
.endm

// Stores the totals of _dot26's sums at (%rsp).
.macro	_store26
	_add_pairs V0, V1, V6
	_add_pairs V2, V3, V6
.if VL == 16
	vmovdqa	V0, (%rsp)
	vmovdqa	V2, 16(%rsp)
.else
	vperm2i128 $0x21, V2, V0, V1
	vpblendd $0xf0, V2, V0, V0
	vpaddq	V1, V0, V0
	vmovdqa	V0, (%rsp)
.endif
	vmovdqa	V4, 32(%rsp)
.endm

// Turns those totals into A and B.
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

// \a becomes the sum of two selections from the 16-byte lanes of \a and \b.
.macro	_add_lanes	select1, select2, a, b, tmp
	vshufi64x2 $\select1, \b, \a, \tmp
	vshufi64x2 $\select2, \b, \a, \a
	vpaddq	\tmp, \a, \a
.endm

#endif /* _X86_P127_ASM_S */
