/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * cwc_test runs batches of crypto API requests for selftests/kmod/kernel_api.py,
 * which documents them and mirrors the records below.
 *
 * A batch, written to /proc/cwc_test, is a u32 count, that many struct
 * test_request, and the pool of bytes that they point into.  Reading the same
 * open file runs the requests in order.  Each gives a struct test_reply, then
 * the driver's name, the IV and the destination.
 */
#ifndef _CWC_TEST_H
#define _CWC_TEST_H

#include <linux/crypto.h>
#include <linux/scatterlist.h>

enum test_kind { TEST_AEAD, TEST_SKCIPHER, TEST_AHASH, TEST_SHASH };
enum test_context { TEST_PROCESS, TEST_SOFTIRQ, TEST_NO_FPU };
enum test_stage { TEST_ALLOC, TEST_SETKEY, TEST_SETAUTHSIZE, TEST_OPERATION, TEST_UNSUPPORTED };

/* test_request.flags */
#define TEST_KEYED		BIT(0)
#define TEST_DECRYPT		BIT(1)
#define TEST_CONTINUE		BIT(2)	/* flag skcipher steps as one stream */
#define TEST_EXPORT		BIT(3)	/* export and import between steps */
#define TEST_FINUP		BIT(4)
#define TEST_CHECKSUM		BIT(5)	/* reply with the output's CRC-32 alone */

/* test_reply.events */
#define TEST_QUEUED		BIT(0)
#define TEST_BACKLOGGED		BIT(1)
#define TEST_OVERRUN		BIT(2)
#define TEST_SOURCE_CHANGED	BIT(3)
#define TEST_THREADS_DIFFER	BIT(4)

/* What a destination holds beforehand. */
#define TEST_FILL		0xa5

/* Bytes of the pool.  Equal contents have equal offsets. */
struct test_span {
	u32 offset;
	u32 len;
};

/* One scatterlist entry, which starts @offset bytes into a page. */
struct test_piece {
	u32 len;
	u32 offset;
};

struct test_request {
	struct test_span name;	/* with its NUL */
	struct test_span key, iv, assoc, data;
	struct test_span steps;	/* u32 lengths that add up to data.len */
	struct test_span src;	/* struct test_piece */
	struct test_span dst;	/* the same, or empty to work in place */
	u32 output_len;		/* unused by hashes */
	u8 kind, context, flags, authsize;
	u16 threads, rounds;
};

struct test_reply {
	s32 err;
	u32 steps;		/* how many succeeded */
	u32 output_len, crc, dst_len;
	u8 stage, events, driver_len, iv_len;
};

/* buffer.c: a scatterlist whose entries lie apart, between guard bytes. */
struct test_buffer {
	struct scatterlist *sg;
	const struct test_piece *pieces;
	unsigned int count;
	size_t len;
};

int test_buffer_alloc(struct test_buffer *buf, const u8 *pool, struct test_span pieces);
bool test_buffer_intact(const struct test_buffer *buf);
void test_buffer_free(struct test_buffer *buf);

/* context.c */
bool test_context_supported(enum test_context context);
int test_context_call(enum test_context context, int (*fn)(void *arg), void *arg);

/* job.c: one run of a request on a tfm that is ready. */
struct test_outcome {
	struct test_reply reply;
	u8 iv[64];
	u8 *dst;		/* for the caller to kvfree() */
};

int test_job_run(const struct test_request *request, const u8 *pool, void *tfm,
		 struct test_outcome *outcome);

#endif /* _CWC_TEST_H */
