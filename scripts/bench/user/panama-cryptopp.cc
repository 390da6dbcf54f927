// SPDX-License-Identifier: GPL-2.0-or-later
/* PANAMA and SHA-256 from Crypto++. */
#define CRYPTOPP_ENABLE_NAMESPACE_WEAK 1
#include <cryptopp/panama.h>
#include <cryptopp/sha.h>

#include "contender.h"

using Cipher = CryptoPP::PanamaCipher<CryptoPP::LittleEndian>::Encryption;
using Hash = CryptoPP::Weak::PanamaHash<CryptoPP::LittleEndian>;
using CryptoPP::SHA256;

template <class T> static void *create(const char *driver)
{
	return new T;
}

template <class T> static void destroy(void *ctx)
{
	delete static_cast<T *>(ctx);
}

static int set_key(void *ctx, const u8 *key, unsigned int len)
{
	static_cast<Cipher *>(ctx)->SetKeyWithIV(key, len, bench_iv);
	return 0;
}

static int no_key(void *ctx, const u8 *key, unsigned int len)
{
	return 0;
}

static int stream(void *ctx, const u8 *src, u8 *dst, unsigned int len)
{
	static_cast<Cipher *>(ctx)->Resynchronize(bench_iv);
	static_cast<Cipher *>(ctx)->ProcessData(dst, src, len);
	return 0;
}

template <class T> static int digest(void *ctx, const u8 *src, u8 *dst, unsigned int len)
{
	static_cast<T *>(ctx)->CalculateDigest(dst + len, src, len);
	return 0;
}

CONTENDER(cipher, "cryptopp-panama", create<Cipher>, destroy<Cipher>, set_key, stream);
CONTENDER(hash, "cryptopp-panamahash", create<Hash>, destroy<Hash>, no_key, digest<Hash>);
CONTENDER(sha256, "cryptopp-sha256", create<SHA256>, destroy<SHA256>, no_key, digest<SHA256>);
