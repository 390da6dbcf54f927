/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Scatterlists and pages.  The program defines the functions, and the build HIGHMEM. */
#pragma once
#include <linux/kernel.h>

#define IS_ENABLED(CONFIG_HIGHMEM) HIGHMEM
#define ARCH_IMPLEMENTS_FLUSH_DCACHE_PAGE HIGHMEM

struct page {
	u8 bytes[PAGE_SIZE];
};

struct scatterlist {
	struct page *page;
	unsigned int offset, length;
	struct scatterlist *next;
};

#define offset_in_page(offset) ((offset) % PAGE_SIZE)
#define page_to_pfn(page) (page)
#define pfn_to_page(pfn) (pfn)
#define sg_next(sg) ((sg)->next)
#define sg_page(sg) ((sg)->page)
#define sg_virt(sg) ((u8 *)(sg)->page + (sg)->offset)

u8 *kmap_local_page(struct page *page);
void kunmap_local(const void *address);
void flush_dcache_page(struct page *page);
void memcpy_from_sglist(void *buf, struct scatterlist *sg, unsigned int at, unsigned int len);
void memcpy_to_sglist(struct scatterlist *sg, unsigned int at, const void *buf, unsigned int len);
