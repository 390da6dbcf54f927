/* SPDX-License-Identifier: GPL-2.0-or-later */
/* <crypto/aes.h>, with the encryption-only key that the AES library has from 7.0 on. */
#ifndef _CWC_COMPAT_AES_H
#define _CWC_COMPAT_AES_H

#include <crypto/aes.h>

#if !HAS_AES_ENCKEY
struct aes_enckey {
	union {
		struct crypto_aes_ctx ctx;
		struct {
			u32 rndkeys[AES_MAX_KEYLENGTH_U32];
		} k;
	};
	u32 nrounds;
};

static inline int aes_prepareenckey(struct aes_enckey *key, const u8 *in_key, size_t key_len)
{
	int err = aes_check_keylen(key_len);

	if (err)
		return err;
	key->nrounds = 6 + key_len / 4;
	return aes_expandkey(&key->ctx, in_key, key_len);
}

#define aes_encrypt(key, out, in) aes_encrypt(&(key)->ctx, out, in)
#endif

#endif /* _CWC_COMPAT_AES_H */
