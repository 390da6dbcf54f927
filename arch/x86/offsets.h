/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where the assembly finds the members of C structures.  Each structure's header
 * checks these with ASSERT_OFFSET(), so that neither side can change alone.
 */
#ifndef _CWC_X86_OFFSETS_H
#define _CWC_X86_OFFSETS_H

#define ASSERT_OFFSET(type, member, offset) static_assert(offsetof(struct type, member) == (offset))

/* struct p127 and struct cwc_counter */
#define WORD_LO			0
#define WORD_HI			8

/* struct cwc_ctr_job */
#define JOB_COUNTER		0
#define JOB_KEYS		16
#define JOB_ROUNDS		24
#define JOB_SRC			32
#define JOB_DST			40

/* struct cwc_segment */
#define RUN_IN			0
#define RUN_OUT			8
#define RUN_LEN			16
#define RUN_SIZE		24

/* struct cwc_message */
#define MSG_COUNTER		0
#define MSG_AD			16
#define MSG_IN			24
#define MSG_OUT			32
#define MSG_TAG			40
#define MSG_AD_LEN		48
#define MSG_LEN			56
#define MSG_TAG_LEN		64

/* The longest text of cwc-packet-avx2.S, which has a constant for each block. */
#define AVX2_PACKET_MAX		2112

/* struct cwc_scalar_table and struct cwc_rows_table */
#define TABLE_POWERS		0
#define TABLE_SHIFTED		256
#define TABLE_ROWS		320

/* struct cwc_ifma_multipliers */
#define IFMA_LANES		(-3 * VL)
#define IFMA_ROWS		0
#define IFMA_ROW_SIZE		32
#define IFMA_STRIDE_POWER	992

/* struct cwc_ifma_sums */
#define SUMS_BIT0		0
#define SUMS_BIT48		8
#define SUMS_BIT96		16
#define SUMS_BIT21		24

/* struct hash127_table */
#define HASH127_STEP		0
#define HASH127_BIAS		16
#define HASH127_STRIDE		32
#define HASH127_VECTORS		64
#define HASH127_VECTOR_SIZE	192

/* struct blake2s_ctx */
#define PRF_H			0

/* struct panama_state */
#define PANAMA_B		0
#define PANAMA_A		1024
#define PANAMA_TAP		1092

#endif /* _CWC_X86_OFFSETS_H */
