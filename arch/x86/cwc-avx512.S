/* SPDX-License-Identifier: GPL-2.0-or-later */
//
// The implementations of CWC-AES with AVX-512: counter mode, the hash, the two stitched,
// and whole packets.  cwc-aes.S defines the counter blocks, the key stream S(i)
// and the tag.  cwc-ctr512-asm.S, cwc-ifma-asm.S and cwc-runs-asm.S have the
// methods.
//
// A stride is 32 vectors of eight pieces: 3072 bytes, which are also twelve
// groups of 16 AES blocks.
//
// Between them the functions need AES-NI, VAES, BMI2, and AVX-512 F, BW, VL,
// VBMI and IFMA.  No argument need be aligned.  Partial vectors are loaded and
// stored under masks, so no byte outside a buffer is touched.  Branches and
// addresses depend only on lengths, the number of rounds, the counter, and the
// verdict on a tag.

#include <linux/linkage.h>

#include "cwc-ctr512-asm.S"
#include "cwc-ifma512-asm.S"
#include "cwc-runs-asm.S"

.text

// void cwc_ctr_vaes_avx512(const u32 *round_keys, u32 rounds,
//			    const struct cwc_counter *counter,
//			    const u8 *src, u8 *dst, size_t len);
//
// The contract is that of cwc_ctr_*() in cwc-aes.S.  Clobbers vector registers
// 0 and 12 to 31, %k2 and %k7.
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
	mov	WORD_LO(JOB), BLOCK
	_load_keys
	_groups_enter
	_ctr	ctr
	vzeroupper
.Lempty:
	RET

	_wrapping_group ctr, %zmm0
SYM_FUNC_END(cwc_ctr_vaes_avx512)

// void cwc_ctr_runs_avx512(const u32 *round_keys, u32 rounds,
//			    const struct cwc_counter *counter,
//			    const struct cwc_segment *runs, size_t len);
//
// The same for the first len bytes of the runs, at least one.  Clobbers as that
// does.
SYM_FUNC_START(cwc_ctr_runs_avx512)
	.set	RUN,	%rcx
	.set	REST,	%r8
	.set	FROM,	%r9
	.set	LEFT,	%r11
	.set	SRC,	%rbx
	.set	DST,	%r12
	.set	COUNT,	%r13d
	push	%rbx
	push	%r12
	push	%r13
	push	%r14
	mov	WORD_LO(JOB), BLOCK
	_load_keys
	_groups_enter
	xor	FROM, FROM
	_first_run FROM
	mov	RUN_IN(RUN), SRC
	mov	RUN_OUT(RUN), DST
	jmp	.Lkey_stream
.Lwithin:
	_group_xor SRC, DST
	sub	$GROUP, LEFT
.Lkey_stream:
	_group_start runs
	_rounds_from_3 4
	cmp	$GROUP, LEFT
	ja	.Lwithin

	// A run ends in this group, or with it.  Each vector moves down to W0
	// in its turn.
	mov	$4, COUNT
.Lpart:
	_run_mask 64, %r14
	vmovdqu8 (SRC), %zmm0{%k2}{z}
	vpxord	W0, %zmm0, %zmm0
	vmovdqu8 %zmm0, (DST){%k2}
	cmp	$64, LEFT
	jbe	.Lrun_ends
	vmovdqa64 W1, W0
	vmovdqa64 W2, W1
	vmovdqa64 W3, W2
	xor	FROM, FROM
	add	$64, SRC
	add	$64, DST
	sub	$64, LEFT
	dec	COUNT
	jnz	.Lpart
	jmp	.Lkey_stream
.Lrun_ends:
	test	REST, REST
	jz	.Ltext_ends
	_next_run
	mov	RUN_IN(RUN), SRC
	mov	RUN_OUT(RUN), DST
	sub	FROM, SRC
	sub	FROM, DST
	jmp	.Lpart
.Ltext_ends:
	vzeroupper
	pop	%r14
	pop	%r13
	pop	%r12
	pop	%rbx
	RET

	_wrapping_group runs, %zmm0
SYM_FUNC_END(cwc_ctr_runs_avx512)

// Sets \dst to the limbs of the 48 bytes at DATA, from as many runs as they
// cross.  Bytes before FROM and after the text are zeros.  Clobbers %rax, %r12
// and %k2.
.macro	_limbs_across	dst
	vpxord	\dst, \dst, \dst
.Lpart\@:
	_run_mask 48, %r12
	vmovdqu8 (DATA), \dst{%k2}
	cmp	$48, LEFT
	ja	.Ldone\@
	test	REST, REST
	jz	.Ldone\@
	_next_run
	mov	(RUN,SIDE), DATA
	sub	FROM, DATA
	jmp	.Lpart\@
.Ldone\@:
	_limbs	\dst, \dst
.endm

// void cwc_dot_avx512(const struct cwc_ifma_multipliers *m,
//		       const struct cwc_segment *runs, size_t at, size_t len,
//		       size_t side, struct cwc_ifma_sums *sums);
//
// The dot product of a stride of 1 to 3072 bytes, from byte at of the runs on.
// side is RUN_IN or RUN_OUT.  With Y1 to Yn their pieces, the last padded with
// zeros, sets the four sums so that, modulo 2^127 - 1,
//
//	bit0 + 2^21 bit21 + 2^48 bit48 + 2^96 bit96 = Y1 Kh^n + ... + Yn Kh
//
// Each is below 2^58: see _total.  The caller takes the step of Horner's rule,
// and must wipe the sums.  The vectors lie as in _hash, without a prefix.
// Clobbers vector registers 0 to 11, %k1 and %k2.
SYM_FUNC_START(cwc_dot_avx512)
	.set	RUN,	%rsi
	.set	FROM,	%rdx
	.set	REST,	%rcx
	.set	SIDE,	%r8
	.set	DATA,	%r10
	.set	LEFT,	%r11
	.set	ENTRY,	%rbx
	push	%rbx
	push	%r12
	_hash_enter
	_clear_sums
	_count_pieces REST
	_first_run FROM
	mov	(RUN,SIDE), DATA
	add	FROM, DATA
	lea	-1(%rax), ENTRY
	and	$-8, ENTRY		// pieces after the first vector
	lea	8(ENTRY), FROM
	sub	%rax, FROM
	imul	$12, FROM, FROM		// zeros before the text, at most 84
	sub	FROM, DATA
	add	FROM, LEFT
	// The first of v vectors takes row v - 2, and the last none.
	lea	-IFMA_ROW_SIZE(TABLE,ENTRY,IFMA_ROW_SIZE/8), ENTRY

	// Loads the vector at DATA under masks.  The last ends within 11 bytes
	// of the text, so LEFT is always above 48 after a first half.
.Lacross:
	_limbs_across Y
	add	$48, DATA
	sub	$48, LEFT
	xor	%eax, %eax
	sub	$48, FROM
	cmovb	%rax, FROM
	_limbs_across Y0
	sub	$48, DATA
	add	$48, LEFT
	xor	FROM, FROM
	_gather
	cmp	TABLE, ENTRY
	jb	.Lsummed
	jmp	.Lnext_vector
.Lplain:
	_dot
.Lnext_vector:
	// _dot may load the next vector if the run has 16 bytes more, which it
	// never has for the last.
	sub	$VECTOR, LEFT
	cmp	$VECTOR+16, LEFT
	jae	.Lplain
	_dot	loads=0
	jmp	.Lacross
.Lsummed:
	_combine
	_carry
	_weigh
	_total
	_store_sums %r9
	vzeroupper
	pop	%r12
	pop	%rbx
	RET
SYM_FUNC_END(cwc_dot_avx512)

// Encrypts a group from SRC to DST and advances both, with the macros \first,
// \second and \third, which are parts of the hash, among its rounds.  All three
// come before the group is stored.  \name is as for _group_start.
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

// The fold for _p127_horner, of the struct cwc_ifma_sums at (%rsp).  Each sum
// is below 2^58, so
//
//	A = bit0 + 2^21 bit21 + 2^48 bit48	< 2^107
//	B = 2^32 bit96				< 2^90
.macro	_fold
	_mac	$(1<<48), SUMS_BIT48(%rsp), A0, A1, 1
	_mac	$(1<<21), SUMS_BIT21(%rsp), A0, A1
	add	SUMS_BIT0(%rsp), A0
	adc	$0, A1
	_mac	$(1<<(96-64)), SUMS_BIT96(%rsp), B0, B1, 1
.endm

// Loads counter mode's arguments from the job.  For want of registers they live
// in A, B and %rdx, so each step of Horner's rule clobbers them.
.macro	_load_job
	mov	JOB_KEYS(JOB), KEYS
	mov	JOB_ROUNDS(JOB), ROUNDS
	mov	JOB_SRC(JOB), SRC
	mov	JOB_DST(JOB), DST
.endm

// struct p127 cwc_stitched_vaes_avx512(const struct cwc_ifma_multipliers *m,
//					const u8 *data, size_t len,
//					struct p127 h, struct cwc_ctr_job *job);
//
// The contract is in cwc-stitch-asm.S, with a stride of 3072 bytes, except that
// when encrypting, data need lag dst by only 672 bytes.
//
// The hash goes the faster, at three vectors, or 288 bytes, to a group of 256.
// When group g of a stride is about to be stored, for g from 0 to 9, 256 g
// bytes have been stored and 288 g + 384 hashed.  So the hash is past the end
// of that group, as decrypting in place requires, and at most 672 bytes past
// its start.  Group 10 finds all 3072 hashed, 512 past its start.  The 16 bytes
// that _dot loads beyond those are not used.
//
// Clobbers all vector registers, %k1, %k4 and %k7.
SYM_FUNC_START(cwc_stitched_vaes_avx512)
	// TABLE, DATA, H and STEP are as in p127-asm.S.
	.set	DATA,	%rsi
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
	mov	JOB_COUNTER+WORD_LO(JOB), BLOCK
	_load_job
	_load_keys
	_groups_enter
	_hash_enter
	// A stride's last vector is whole, but the data may end with it.
	mov	$(1 << 48) - 1, %rax
	kmovq	%rax, %k4

	// Ten groups take three rows each, from row 30 down.  The eleventh
	// takes row 0, and the twelfth finishes the sums.
.Lstride:
	_clear_sums
	lea	(VECTORS-2)*IFMA_ROW_SIZE(TABLE), ENTRY
	_half_one 0
	_half_two 0
	_gather
.Lgroup:
	_stitched_group a, _dot, _dot, _dot
	cmp	TABLE, ENTRY
	jne	.Lgroup
	_stitched_group b, "_dot last=1", , _combine
	_stitched_group c, _carry, _weigh, _total
	// Take the step of the stride before, and leave this one's sums for the
	// next, as p127-asm.S describes.
	mov	SRC, JOB_SRC(JOB)
	mov	DST, JOB_DST(JOB)
	_p127_horner _fold
	_store_sums %rsp
	lea	IFMA_STRIDE_POWER(TABLE), STEP
	_load_job
	add	$VECTOR, DATA		// _dot left it at the last vector
	sub	$VECTORS*VECTOR, LEN
	jnz	.Lstride

	_p127_horner _fold
	_p127_leave spare=1

	// Y is free between the parts of the hash, except from _carry to
	// _weigh, which share a group.
.irp name, a,b,c
	_wrapping_group \name, Y
.endr
SYM_FUNC_END(cwc_stitched_vaes_avx512)

// Whole packets, as cwc-packet-asm.S defines them.  JOB points to the message,
// whose len is from 1 to 3060.  So the associated data and the text fit in one
// stride, and the hash takes no step of Horner's rule.  The text's blocks have
// numbers from 1 to at most 192, so the counter's last byte does not wrap.

// TABLE is the first argument.  LEN, SIZE and HIGH share a register: counter
// mode, the hash and the tag each use it up, and the next reloads what it
// needs.
.set	KEYS,	%rsi
.set	ROUNDS,	%edx
.set	JOB,	%rcx
.set	SRC,	%r11
.set	DST,	%r8
.set	LEN,	%r9
.set	BLOCK,	%r10d
.set	DATA,	%rbx
.set	SIZE,	LEN
.set	ENTRY,	%r12
.set	SKIP,	%r13
.set	LOW,	%rax			// of R, big-endian
.set	HIGH,	LEN
.set	CLAIM,	%xmm20			// KEY_BACK11, which AES-128 leaves free

// The prologue.  Loads the round keys, and prepares counter mode from block 1.
// Only the caller's registers go on the stack.
.macro	_packet_enter
	// With many keys, the lines of this one that 1,500 bytes need then
	// arrive together.
.irp line, 10,9,8,7,6,5,4,3,2,1,0
	prefetcht0 IFMA_LANES+64*\line(TABLE)
.endr
	push	%rbx
	push	%r12
	push	%r13
	mov	MSG_IN(JOB), SRC
	mov	MSG_OUT(JOB), DST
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

// Sets the 16-byte \dst to counter block 0.
.macro	_counter0	dst
	vpbroadcastq MSG_COUNTER+WORD_LO(JOB), \dst
	vpunpcklqdq MSG_COUNTER+WORD_HI(JOB){1to2}, \dst, \dst
	vpshufb	.Lreverse(%rip), \dst, \dst
.endm

// After _reduce, sets %xmm0 to the whole tag, E(be128(R)) xor S(0), and %k2 to
// the mask of the bytes that the packet uses.  Clobbers %rax and vector
// register 1.
.macro	_tag
	vmovq	HIGH, %xmm0
	vpinsrq	$1, LOW, %xmm0, %xmm0
	// R and counter 0 go through AES together, in the two lanes of %ymm0.
	// Round keys 0 and 1 are not in registers.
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
	movzbl	MSG_TAG_LEN(JOB), %eax
	bzhi	%eax, .Lminus1(%rip), %eax
	kmovw	%eax, %k2
.endm

// A whole tag can be decrypted beside the hash, which spares the chain its last
// AES.  With longer keys than AES-128's, the extra rounds would slow good
// packets.
//
// Sets ZF if this packet is checked so: if its tag has 16 bytes and it has 10
// rounds.  No other length and number of rounds have that difference.  Clobbers
// %r12.
.macro	_test_untag
	movzbl	MSG_TAG_LEN(JOB), %r12d
	sub	ROUNDS, %r12d
	cmp	$16 - 10, %r12d
.endm

// Undoes AES-128's _tag.  E is a permutation, so a 16-byte tag is right exactly
// when
//
//	be128(R) = E^-1(tag xor S(0))
//
// Sets CLAIM to the right-hand side.  R is reduced, so a claim of p or more
// never matches.  Clobbers %rax, %r12, %xmm0 and %xmm1.
.macro	_untag
	// S(0), as far as round 9.
	_counter0 %xmm0
	vpxor	(KEYS), %xmm0, %xmm0
	mov	$16, %eax
.Lround\@:
	vaesenc	(KEYS,%rax), %xmm0, %xmm0
	add	$16, %eax
	cmp	$10*16, %eax
	jne	.Lround\@
	// The last round key would be added to S(0), only to come off again as
	// decryption begins.  So the tag takes its place.
	mov	MSG_TAG(JOB), %r12
	vaesenclast (%r12), %xmm0, %xmm0
	sub	$16, %eax
	// The equivalent inverse cipher of FIPS 197, with its round keys made
	// as they are needed.
.Linverse_round\@:
	vaesimc	(KEYS,%rax), %xmm1
	vaesdec	%xmm1, %xmm0, %xmm0
	sub	$16, %eax
	jnz	.Linverse_round\@
	vaesdeclast (KEYS), %xmm0, CLAIM
.endm

// void cwc_seal_avx512(const struct cwc_ifma_multipliers *m,
//			const u32 *round_keys, u32 rounds,
//			const struct cwc_message *msg);
//
// Encrypts the message's text from in to out, hashes it from out, and writes its
// tag.  in and out are equal or do not overlap, and the tag lies outside the text
// at out.
//
// Of m, this reads the lanes and a row for each vector after the first, so a
// caller with short packets may pass a table that lacks the rest.  Clobbers all
// vector registers, %k1 to %k4, and %k7.
SYM_FUNC_START(cwc_seal_avx512)
	_packet_enter
	mov	DST, DATA
	mov	MSG_LEN(JOB), LEN
	cmp	$64, LEN
	jbe	.Lone_vector
	_ctr
	mov	MSG_LEN(JOB), SIZE
	_hash	seal
	_reduce	JOB, LOW, HIGH, %r12, %r13, %rbx
	_tag
	mov	MSG_TAG(JOB), %rax
	vmovdqu8 %xmm0, (%rax){%k2}
	_packet_leave

	// Such as TCP's acknowledgements.
.Lone_vector:
	bzhi	LEN, .Lminus1(%rip), %rax
	kmovq	%rax, %k2
	_group_start
	_partial_vector 64
	vmovdqu8 W0, W0{%k2}{z}
	_hash_register W0, seal
SYM_FUNC_END(cwc_seal_avx512)

// bool cwc_open_avx512(const struct cwc_ifma_multipliers *m,
//			const u32 *round_keys, u32 rounds,
//			const struct cwc_message *msg);
//
// Hashes the message's text at in, and returns whether its tag is right.  Only
// then does it decrypt the text to out, so a forgery leaves out untouched.  The
// comparison takes the same time wherever the tags differ, and the right tag is
// never stored.
//
// The buffers, the table and the clobbers are as for cwc_seal_avx512().
SYM_FUNC_START(cwc_open_avx512)
	_packet_enter
	mov	SRC, DATA
	mov	MSG_LEN(JOB), SIZE
	_test_untag
	jne	.Lhash
	_untag
.Lhash:
	_hash	open
	// The AES units would idle during the tag's chain, so a group's key
	// stream costs a forgery little.  It waits in W0 to W3.  It is made
	// only if more follows, since _ctr needs at least a byte.
	cmpq	$GROUP, MSG_LEN(JOB)
	jbe	.Ltag
	_group_start
	_rounds_from_3 4
.Ltag:
	_reduce	JOB, LOW, HIGH, %r12, %r13, %rbx
	_test_untag
	je	.Lclaim
	_tag
	mov	MSG_LEN(JOB), LEN
	mov	MSG_TAG(JOB), %rax
	// %k2 keeps the bytes, among the tag's own, that differ.
	vmovdqu8 (%rax), %xmm1{%k2}{z}
	vpcmpneqb %xmm1, %xmm0, %k2{%k2}
	kortestw %k2, %k2
.Lcompared:
	// Either way, ZF says that the tag is right, and LEN is the length
	// again.  An xor here would change the flags.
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
	// Compare all 16 bytes of CLAIM with be128(R).
	vmovq	CLAIM, %r12
	vpunpckhqdq CLAIM, CLAIM, %xmm0
	vmovq	%xmm0, %r13
	xor	HIGH, %r12
	xor	LOW, %r13
	mov	MSG_LEN(JOB), LEN
	or	%r12, %r13
	jmp	.Lcompared
SYM_FUNC_END(cwc_open_avx512)
