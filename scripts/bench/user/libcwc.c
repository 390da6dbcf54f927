// SPDX-License-Identifier: GPL-2.0-or-later
/* AES-CWC through the shared library, apart from the copy of its objects that we link with. */
#include <dlfcn.h>

#include "contender.h"
#include "libcwc/cwc.h"

static struct {
	typeof(cwc_key_new) *key_new;
	typeof(cwc_key_free) *key_free;
	typeof(cwc_seal) *seal;
	typeof(cwc_open) *open;
} shared;

struct context {
	struct cwc_key *key;
};

static void *create(const char *driver)
{
	void *library = dlopen("libcwc.so.1", RTLD_NOW);

	if (!library)
		return NULL;
	shared.key_new = dlsym(library, "cwc_key_new");
	shared.key_free = dlsym(library, "cwc_key_free");
	shared.seal = dlsym(library, "cwc_seal");
	shared.open = dlsym(library, "cwc_open");
	return bench_alloc(sizeof(struct context));
}

static void destroy(void *ctx)
{
	shared.key_free(((struct context *)ctx)->key);
	free(ctx);
}

static int setkey(void *ctx, const u8 *raw, unsigned int len)
{
	struct context *context = ctx;

	shared.key_free(context->key);
	context->key = shared.key_new(raw, len);
	return !context->key;
}

static int encrypt(void *ctx, const u8 *src, u8 *dst, unsigned int len)
{
	return shared.seal(((struct context *)ctx)->key, bench_iv, CWC_NONCE_SIZE, bench_assoc,
			   sizeof(bench_assoc), src, len, dst, dst + len, BENCH_TAG_SIZE);
}

static int decrypt(void *ctx, const u8 *src, u8 *dst, unsigned int len)
{
	return shared.open(((struct context *)ctx)->key, bench_iv, CWC_NONCE_SIZE, bench_assoc,
			   sizeof(bench_assoc), src, len, dst, src + len, BENCH_TAG_SIZE);
}

CONTENDER(libcwc, "libcwc", create, destroy, setkey, encrypt, decrypt);
