/* SPDX-License-Identifier: GPL-2.0-or-later */
/* <crypto/scatterwalk.h>, with the walk that it has from 6.15 on. */
#ifndef _CWC_COMPAT_SCATTERWALK_H
#define _CWC_COMPAT_SCATTERWALK_H

#include <compat/highmem.h>
#include <crypto/scatterwalk.h>

#if !HAS_SCATTERWALK_NEXT
/* This embeds the old structure, so it must be read before the renaming below. */
#include <crypto/internal/skcipher.h>

struct compat_scatter_walk {
	void *addr;
	struct scatterlist *sg;
	unsigned int pos;	/* bytes of @sg that are behind us */
};

/* A vendor may have backported some of these. */
#define scatter_walk compat_scatter_walk
#define scatterwalk_start_at_pos compat_scatterwalk_start_at_pos
#define scatterwalk_next compat_scatterwalk_next
#define scatterwalk_done_src compat_scatterwalk_done_src
#define scatterwalk_done_dst compat_scatterwalk_done_dst
#define memcpy_from_sglist compat_memcpy_from_sglist
#define memcpy_to_sglist compat_memcpy_to_sglist

static inline void scatterwalk_start_at_pos(struct scatter_walk *walk, struct scatterlist *sg,
					    unsigned int pos)
{
	walk->sg = sg;
	walk->pos = pos;
}

static inline struct page *compat_scatterwalk_page(const struct scatter_walk *walk)
{
	return nth_page(sg_page(walk->sg), (walk->sg->offset + walk->pos) >> PAGE_SHIFT);
}

static inline unsigned int scatterwalk_next(struct scatter_walk *walk, unsigned int total)
{
	unsigned int offset, limit = PAGE_SIZE;

	while (walk->pos >= walk->sg->length) {
		walk->pos -= walk->sg->length;
		walk->sg = sg_next(walk->sg);
	}
	offset = offset_in_page(walk->sg->offset + walk->pos);
	walk->addr = kmap_local_page(compat_scatterwalk_page(walk)) + offset;
	if (IS_ENABLED(CONFIG_HIGHMEM) || ARCH_IMPLEMENTS_FLUSH_DCACHE_PAGE)
		limit -= offset;
	return min3(total, walk->sg->length - walk->pos, limit);
}

static inline void scatterwalk_done_src(struct scatter_walk *walk, unsigned int nbytes)
{
	kunmap_local(walk->addr);
	walk->pos += nbytes;
}

static inline void scatterwalk_done_dst(struct scatter_walk *walk, unsigned int nbytes)
{
	flush_dcache_page(compat_scatterwalk_page(walk));
	scatterwalk_done_src(walk, nbytes);
}

static inline void memcpy_from_sglist(void *buf, struct scatterlist *sg, unsigned int start,
				      unsigned int len)
{
	struct scatter_walk walk = { .sg = sg, .pos = start };

	for (unsigned int n, at = 0; at < len; at += n) {
		n = scatterwalk_next(&walk, len - at);
		memcpy(buf + at, walk.addr, n);
		scatterwalk_done_src(&walk, n);
	}
}

static inline void memcpy_to_sglist(struct scatterlist *sg, unsigned int start, const void *buf,
				    unsigned int len)
{
	struct scatter_walk walk = { .sg = sg, .pos = start };

	for (unsigned int n, at = 0; at < len; at += n) {
		n = scatterwalk_next(&walk, len - at);
		memcpy(walk.addr, buf + at, n);
		scatterwalk_done_dst(&walk, n);
	}
}
#endif

#endif /* _CWC_COMPAT_SCATTERWALK_H */
