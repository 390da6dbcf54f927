/* SPDX-License-Identifier: GPL-2.0-or-later */
//
// The cores of CWC-AES with AVX-512: counter mode, the hash, the two stitched, and
// whole packets.

#include <linux/linkage.h>

#include "cwc-ctr512-asm.S"
#include "cwc-ifma-asm.S"

.text

// As the cores of cwc-aes.S.
SYM_FUNC_START(cwc_ctr_vaes_avx512)
	.set	KEYS,	%rdi
	.set	ROUNDS,	%esi
	.set	JOB,	%rdx
	.set	SRC,	%rcx
	.set	DST,	%r8
	.set	LEN,	%r9
	.set	BLOCK,	%r10d
	test	LEN, LEN
	jz	.Lempty
	mov	(JOB), BLOCK
	_load_keys
	_groups_enter
	_ctr	ctr
	vzeroupper
.Lempty:
	RET

	_wrapping_group ctr, %zmm0
SYM_FUNC_END(cwc_ctr_vaes_avx512)

// void cwc_dot_avx512(const struct cwc_ifma_multipliers *m, const u8 *data, size_t len,
//		       struct cwc_ifma_sums *sums);
//
// Hashes from one byte to a stride.
SYM_FUNC_START(cwc_dot_avx512)
	.set	SIZE,	%rdx
	.set	ENTRY,	%r8
	.set	SKIP,	%r9
	_hash	prefix=0
	_total
	vmovdqu	%xmm0, (%rcx)
	vmovdqu	%xmm4, 16(%rcx)
	vzeroupper
	RET
SYM_FUNC_END(cwc_dot_avx512)

// Encrypts a group, with three steps of the hash among its rounds.
.macro	_stitched_group	name, first, second, third
	_group_start \name
	_longer_keys _round_back, 4
	\first
	_round_back 7
	_round_back 6
	_round_back 5
	\second
	_round_back 4
	_round_back 3
	_round_back 2
	\third
	_round_back 1
	_round_back 0
	_group_xor SRC, DST
.endm

// Turns the struct cwc_ifma_sums at (%rsp) into A and B.
.macro	_fold
	_mac	$(1<<48), SUMS_BIT48(%rsp), A0, A1, 1
	_mac	$(1<<21), SUMS_BIT21(%rsp), A0, A1
	add	SUMS_BIT0(%rsp), A0
	adc	$0, A1
	_mac	$(1<<(96-64)), SUMS_BIT96(%rsp), B0, B1, 1
.endm

// The Horner step clobbers these.
.macro	_load_job
	mov	JOB_KEYS(JOB), KEYS
	mov	JOB_ROUNDS(JOB), ROUNDS
	mov	JOB_SRC(JOB), SRC
	mov	JOB_DST(JOB), DST
.endm

// cwc-stitch-asm.S has the prototype of this; its table is a struct cwc_ifma_multipliers.
// The hash reads a byte at most 672 bytes before counter mode stores the one at the same
// offset.  So data may be the job's src, or lag its dst by that much.
SYM_FUNC_START(cwc_stitched_vaes_avx512)
	.set	LEN,	%r9
	.set	JOB,	%r14
	.set	BLOCK,	%r15d
	.set	ENTRY,	A0
	.set	KEYS,	A1
	.set	SRC,	B0
	.set	ROUNDS,	%r12d			// B1
	.set	DST,	%rdx
	mov	%r9, %rax
	_p127_enter spare=1
	mov	%rax, JOB
	mov	(JOB), BLOCK
	_load_job
	_load_keys
	_groups_enter
	_hash_enter
	mov	$(1 << 48) - 1, %rax
	kmovq	%rax, %k4

	// A stride is twelve groups.
.Lstride:
	_clear_sums
	lea	(VECTORS-2)*IFMA_ROW_SIZE(TABLE), ENTRY
	_limbs	(DATA), Y
	_limbs	48(DATA), Y0
	_gather
.Lgroup:
	_stitched_group a, _dot, _dot, _dot
	cmp	TABLE, ENTRY
	jne	.Lgroup
	_stitched_group b, "_dot last=1", , _combine
	_stitched_group c, _carry, _weigh, _total
	mov	SRC, JOB_SRC(JOB)
	mov	DST, JOB_DST(JOB)
	_p127_horner _fold
	vmovdqa	%xmm0, (%rsp)
	vmovdqa	%xmm4, 16(%rsp)
	lea	IFMA_STRIDE_POWER(TABLE), STEP
	_load_job
	add	$VECTOR, DATA
	sub	$VECTORS*VECTOR, LEN
	jnz	.Lstride

	_p127_horner _fold
	_p127_leave spare=1

.irp name, a,b,c
	_wrapping_group \name, Y
.endr
SYM_FUNC_END(cwc_stitched_vaes_avx512)

// A packet's hash ends in a long chain of dependent steps, which the CPU can overlap with
// counter mode only if few instructions lie between.  So a packet is one function.
// It has under 256 blocks, and its counter's last byte does not wrap.

.set	KEYS,	%rsi
.set	JOB,	%rdx
.set	SRC,	%rcx
.set	DST,	%r8
.set	LEN,	%r9
.set	BLOCK,	%r10d
.set	ROUNDS,	%r11d
.set	DATA,	%rbx
.set	SIZE,	LEN
.set	ENTRY,	%r12
.set	SKIP,	%r13
.set	LOW,	%rax			// of R, big-endian
.set	HIGH,	LEN
.set	CLAIM,	%xmm20			// KEY_BACK11, which AES-128 leaves free

.macro	_packet_enter
	// With many keys, the lines of this one that 1,500 bytes need then arrive together.
.irp line, 10,9,8,7,6,5,4,3,2,1,0
	prefetcht0 IFMA_LANES+64*\line(TABLE)
.endr
	push	%rbx
	push	%r12
	push	%r13
	mov	PACKET_ROUNDS(JOB), ROUNDS
	mov	$1, BLOCK
	_load_keys
	_groups_enter
.endm

.macro	_packet_leave
	vzeroupper
	pop	%r13
	pop	%r12
	pop	%rbx
	RET
.endm

// Adds \word times 2^\bits to LOW and HIGH.
.macro	_add_shifted	word, bits
	mov	\word, %rbx
	shl	$\bits, %rbx
	shr	$64-\bits, \word
	add	%rbx, LOW
	adc	\word, HIGH
.endm

// After _hash, sets LOW and HIGH.
.macro	_reduce
	_total
	vmovq	%xmm0, LOW
	vmovq	%xmm4, HIGH
	vpextrq	$1, %xmm0, %r12
	vpextrq	$1, %xmm4, %r13
	add	PACKET_LEN(JOB), LOW
	mov	HIGH, %rbx		// bit 96, of which 31 bits stay
	shr	$31, %rbx
	add	%rbx, LOW
	shl	$33, HIGH
	shr	$1, HIGH
	add	PACKET_ASSOCLEN(JOB), HIGH
	_add_shifted %r12, 48
	_add_shifted %r13, 21
	// That is below 2^127 + 2^107, so as in p127_reduce(), p comes off at most once.
	mov	HIGH, %rbx
	cmp	$-1, LOW
	sbb	$-1, %rbx
	shr	$63, %rbx
	add	%rbx, LOW
	adc	$0, HIGH
	btr	$63, HIGH
	bswap	LOW
	bswap	HIGH
.endm

.macro	_counter0	dst
	vpbroadcastq (JOB), \dst
	vpunpcklqdq 8(JOB){1to2}, \dst, \dst
	vpshufb	.Lreverse(%rip), \dst, \dst
.endm

// After _reduce, sets %xmm0 to the tag and %k2 to its bytes.
.macro	_tag
	vmovq	HIGH, %xmm0
	vpinsrq	$1, LOW, %xmm0, %xmm0
	// R and counter 0 go through AES together.
	_counter0 %xmm1
	vinserti128 $1, %xmm1, %ymm0, %ymm0
	vbroadcasti128 (KEYS), %ymm1
	vpxor	%ymm1, %ymm0, %ymm0
	vbroadcasti128 16(KEYS), %ymm1
	vaesenc	%ymm1, %ymm0, %ymm0
	vaesenc	%ymm19, %ymm0, %ymm0	// KEY2
	_rounds_from_3 1, 32, 0
	vextracti128 $1, %ymm0, %xmm1
	vpxor	%xmm1, %xmm0, %xmm0
	kmovw	PACKET_TAG_MASK(JOB), %k2
.endm

// A whole tag can be decrypted beside the hash, which spares the chain its last AES.  With
// longer keys than AES-128's, the extra rounds would slow good packets.  Sets ZF if this
// packet is checked so, and clobbers %r12.
.macro	_test_untag
	movzwl	PACKET_TAG_MASK(JOB), %r12d
	sub	ROUNDS, %r12d
	cmp	$0xffff - 10, %r12d
.endm

// Undoes AES-128's _tag: sets CLAIM to the one R for which the packet's 16-byte tag
// is right.  Clobbers %rax and %r12.
.macro	_untag
	_counter0 %xmm0
	vpxor	(KEYS), %xmm0, %xmm0
	mov	$16, %eax
.Lround\@:
	vaesenc	(KEYS,%rax), %xmm0, %xmm0
	add	$16, %eax
	cmp	$10*16, %eax
	jne	.Lround\@
	// The last round key would be added to S(0), only to come off again.
	mov	PACKET_TAG(JOB), %r12
	vaesenclast (%r12), %xmm0, %xmm0
	sub	$16, %eax
.Linverse_round\@:
	vaesimc	(KEYS,%rax), %xmm1
	vaesdec	%xmm1, %xmm0, %xmm0
	sub	$16, %eax
	jnz	.Linverse_round\@
	vaesdeclast (KEYS), %xmm0, CLAIM
.endm

// void cwc_seal_avx512(const struct cwc_ifma_multipliers *m, const u32 *round_keys,
//			const struct cwc_packet *packet, const u8 *src, u8 *dst);
//
// Encrypts the packet, and writes its tag.
SYM_FUNC_START(cwc_seal_avx512)
	_packet_enter
	mov	DST, DATA
	mov	PACKET_LEN(JOB), LEN
	_ctr
	mov	PACKET_LEN(JOB), SIZE
	_hash	prefix=1
	_reduce
	_tag
	mov	PACKET_TAG(JOB), %rax
	vmovdqu8 %xmm0, (%rax){%k2}
	_packet_leave
SYM_FUNC_END(cwc_seal_avx512)

// bool cwc_open_avx512(const struct cwc_ifma_multipliers *m, const u32 *round_keys,
//			const struct cwc_packet *packet, const u8 *src, u8 *dst);
//
// Returns whether the packet's tag is right, and only then decrypts it.
SYM_FUNC_START(cwc_open_avx512)
	_packet_enter
	mov	SRC, DATA
	mov	PACKET_LEN(JOB), SIZE
	_test_untag
	jne	.Lhash
	_untag
.Lhash:
	_hash	prefix=1
	// The AES units would idle during the tag's chain, so a group's key stream costs
	// a forgery little.
	cmpq	$GROUP, PACKET_LEN(JOB)
	jbe	.Ltag
	_group_start
	_rounds_from_3 4
.Ltag:
	_reduce
	_test_untag
	je	.Lclaim
	_tag
	mov	PACKET_LEN(JOB), LEN
	mov	PACKET_TAG(JOB), %rax
	vmovdqu8 (%rax), %xmm1{%k2}{z}
	vpcmpneqb %xmm1, %xmm0, %k2{%k2}
	kortestw %k2, %k2
.Lcompared:
	mov	$0, %eax
	jnz	.Lleave
	cmp	$GROUP, LEN
	jbe	.Lrest
	_group_xor SRC, DST
	sub	$GROUP, LEN
.Lrest:
	_ctr
	mov	$1, %eax
.Lleave:
	_packet_leave

.Lclaim:
	vmovq	CLAIM, %r12
	vpunpckhqdq CLAIM, CLAIM, %xmm0
	vmovq	%xmm0, %r13
	xor	HIGH, %r12
	xor	LOW, %r13
	mov	PACKET_LEN(JOB), LEN
	or	%r12, %r13
	jmp	.Lcompared
SYM_FUNC_END(cwc_open_avx512)
