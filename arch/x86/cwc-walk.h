/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef _X86_CWC_WALK_H
#define _X86_CWC_WALK_H

#include <linux/types.h>

/*
 * The most bytes in one FPU section: a jumbo frame, or a TLS record.  Preemption is
 * then off for a few microseconds.
 */
#define CWC_FPU_BYTES (16384U + 256)

struct aead_request;
struct cwc_x86_key;

/* Serves any request.  @esp_salt is NULL for plain CWC. */
int cwc_walk_crypt(struct aead_request *req, const struct cwc_x86_key *key, bool encrypt,
		   const u8 *esp_salt);

#endif /* _X86_CWC_WALK_H */
