/* SPDX-License-Identifier: GPL-2.0-or-later */
/* <linux/slab.h>, with the typed allocation that it has from 7.0 on. */
#ifndef _CWC_COMPAT_SLAB_H
#define _CWC_COMPAT_SLAB_H

#include <linux/slab.h>

#ifndef kmalloc_obj
#define kmalloc_obj(object, flags) kmalloc(sizeof(object), flags)
#endif

#endif /* _CWC_COMPAT_SLAB_H */
