/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * <linux/highmem.h>, with local mappings.  They may be atomic ones, so nothing may sleep while it
 * holds one.  Before 6.0, kunmap_local() takes no pointer to const.
 */
#ifndef _CWC_COMPAT_HIGHMEM_H
#define _CWC_COMPAT_HIGHMEM_H

#include <linux/highmem.h>

#if !HAS_KMAP_LOCAL
#define kmap_local_page kmap_atomic
#define kunmap_local kunmap_atomic
#endif

#endif /* _CWC_COMPAT_HIGHMEM_H */
