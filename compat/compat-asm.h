/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The counterpart of compat.h for assembly files. */
#ifndef _CWC_COMPAT_ASM_H
#define _CWC_COMPAT_ASM_H

#include <linux/linkage.h>
#include <linux/version.h>

#endif /* _CWC_COMPAT_ASM_H */
