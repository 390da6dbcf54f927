/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef _CWC_CRYPTO_FIPS_H
#define _CWC_CRYPTO_FIPS_H

#include <linux/errno.h>
#include <linux/fips.h>
#include <linux/printk.h>

/*
 * Every module calls this first.  None of our algorithms is approved, and with fips=1 the kernel
 * panics if an unsigned module, which any user can autoload, registers one.
 */
static inline int refuse_fips_mode(void)
{
	if (!fips_enabled)
		return 0;
	pr_err("not loading: the kernel is in FIPS mode (fips=1)\n");
	return -ENODEV;
}

#endif /* _CWC_CRYPTO_FIPS_H */
