/* SPDX-License-Identifier: GPL-2.0-or-later */

/**
 * Installing SAs.
 *
 * kernel-netlink sends an AEAD to the kernel only for a fixed list of IDs.
 * Three of them, Camellia-CCM's, have our ICV sizes and no kernel name. So
 * AES-CWC passes through kernel-netlink under these, and nowhere else.
 */

#ifndef CWC_KERNEL_H_
#define CWC_KERNEL_H_

#include <daemon.h>

/**
 * Register the kernel's names and wrap add_sa().
 *
 * @return				FALSE if the IPsec backend is not kernel-netlink
 */
bool cwc_kernel_init(void);

/**
 * Restore add_sa().
 */
void cwc_kernel_deinit(void);

#endif /** CWC_KERNEL_H_ */
