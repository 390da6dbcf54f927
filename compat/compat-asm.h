/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The counterpart of compat.h for assembly files. */
#ifndef _CWC_COMPAT_ASM_H
#define _CWC_COMPAT_ASM_H

#include <linux/linkage.h>
#include <linux/version.h>

/* It came in 5.17, and to the stable kernels with the mitigations for Retbleed. */
#ifndef RET
#define RET ret
#endif

#endif /* _CWC_COMPAT_ASM_H */
