/* SPDX-License-Identifier: GPL-2.0-or-later */
/* <linux/highmem.h>, with local mappings.  Our users do not sleep while they hold one. */
#ifndef _CWC_COMPAT_HIGHMEM_H
#define _CWC_COMPAT_HIGHMEM_H

#include <linux/highmem.h>

#if !HAS_KMAP_LOCAL
#define kmap_local_page kmap_atomic
#define kunmap_local(address) kunmap_atomic((void *)(address))
#endif

#endif /* _CWC_COMPAT_HIGHMEM_H */
