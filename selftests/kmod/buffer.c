// SPDX-License-Identifier: GPL-2.0-or-later
/* Scatterlists of a given shape, with guard bytes around every entry. */
#include <linux/mm.h>
#include <linux/slab.h>

#include "cwc_test.h"

#define GUARD_SIZE	64
#define GUARD_BYTE	0xfe

/* Where a piece starts in its pages: far enough in to leave room for a guard. */
static size_t piece_start(const struct test_piece *piece)
{
	return piece->offset + (piece->offset < GUARD_SIZE ? PAGE_SIZE : 0);
}

static size_t piece_footprint(const struct test_piece *piece)
{
	return piece_start(piece) + piece->len + GUARD_SIZE;
}

/* Call test_buffer_free() even if this fails. */
int test_buffer_alloc(struct test_buffer *buf, const u8 *pool, struct test_span pieces)
{
	unsigned int count = pieces.len / sizeof(*buf->pieces);

	*buf = (struct test_buffer){ .pieces = (const void *)(pool + pieces.offset) };
	if (!count)
		return 0;
	buf->sg = kvmalloc_array(count, sizeof(*buf->sg), GFP_KERNEL);
	if (!buf->sg)
		return -ENOMEM;
	sg_init_table(buf->sg, count);

	while (buf->count < count) {
		const struct test_piece *piece = &buf->pieces[buf->count];
		u8 *p = alloc_pages_exact(piece_footprint(piece), GFP_KERNEL | __GFP_RETRY_MAYFAIL);

		if (!p)
			return -ENOMEM;
		p += piece_start(piece);
		memset(p - GUARD_SIZE, GUARD_BYTE, GUARD_SIZE);
		memset(p, TEST_FILL, piece->len);
		memset(p + piece->len, GUARD_BYTE, GUARD_SIZE);
		sg_set_buf(&buf->sg[buf->count++], p, piece->len);
		buf->len += piece->len;
	}
	return 0;
}

bool test_buffer_intact(const struct test_buffer *buf)
{
	for (unsigned int i = 0; i < buf->count; i++) {
		const u8 *p = sg_virt(&buf->sg[i]);

		if (memchr_inv(p - GUARD_SIZE, GUARD_BYTE, GUARD_SIZE) ||
		    memchr_inv(p + buf->pieces[i].len, GUARD_BYTE, GUARD_SIZE))
			return false;
	}
	return true;
}

void test_buffer_free(struct test_buffer *buf)
{
	for (unsigned int i = 0; i < buf->count; i++)
		free_pages_exact(sg_virt(&buf->sg[i]) - piece_start(&buf->pieces[i]),
				 piece_footprint(&buf->pieces[i]));
	kvfree(buf->sg);
}
