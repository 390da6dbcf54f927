/* SPDX-License-Identifier: GPL-2.0-or-later */

/**
 * strongSwan's vendor ID, without which charon refuses private algorithms.
 *
 * charon exchanges it only as an IKE_SA begins, and rekeying keeps what it
 * learnt. So that "prefer" can reach a running tunnel, this sends and heeds it
 * in CREATE_CHILD_SA too, as section 3.12 of RFC 7296 allows.
 */

#ifndef CWC_VENDOR_H_
#define CWC_VENDOR_H_

#include <daemon.h>

/**
 * Note the ID in an incoming message, or add it to an outgoing one.
 */
void cwc_vendor_exchange(ike_sa_t *ike_sa, message_t *message, bool incoming);

#endif /** CWC_VENDOR_H_ */
