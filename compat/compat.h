/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The sources are written for the newest supported kernel.  This header, which
 * Kbuild includes before every C file, makes the older ones look like it.
 * Differences in one subsystem are in compat/include/compat/, for the sources
 * that use that subsystem to include.
 */
#ifndef _CWC_COMPAT_H
#define _CWC_COMPAT_H

#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 1, 0)
#error "linux-cwc needs Linux 6.1 or later"
#endif

/* It spares a variable CONFIG_INIT_STACK_ALL_ZERO, and came in 6.10. */
#ifndef __uninitialized
#define __uninitialized
#endif

/* Namespaces are quoted from 6.13 on. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)
#define MODULE_IMPORT_CRYPTO_INTERNAL() MODULE_IMPORT_NS(CRYPTO_INTERNAL)
#else
#define MODULE_IMPORT_CRYPTO_INTERNAL() MODULE_IMPORT_NS("CRYPTO_INTERNAL")
#endif

#endif /* _CWC_COMPAT_H */
