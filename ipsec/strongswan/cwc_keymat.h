/* SPDX-License-Identifier: GPL-2.0-or-later */

/**
 * CHILD_SA key derivation. charon's own knows salts and implicit key lengths
 * only from fixed lists, so this tells it how many bytes to take from KEYMAT.
 */

#ifndef CWC_KEYMAT_H_
#define CWC_KEYMAT_H_

#include <daemon.h>

/**
 * Create charon's own IKEv2 keymat, with derive_child_keys() wrapped.
 */
keymat_t *cwc_keymat_create(bool initiator);

#endif /** CWC_KEYMAT_H_ */
