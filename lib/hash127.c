// SPDX-License-Identifier: GPL-2.0-or-later
/* hash127 on any implementation: with a prepared r, and as a stream. */
#include <linux/cache.h>
#include <linux/errno.h>
#include <linux/export.h>

#include "hash127.h"

#define WORD		HASH127_WORD_SIZE
#define MAX_REGION	4096

/* The strides, in words.  A table for a single message lives on the stack, so it is smaller. */
#define PREPARED_WORDS	64
#define ONCE_WORDS	32
/* Below this many bytes, making a table costs more than it saves. */
#define ONCE_MIN_LEN	1024

static_assert(sizeof_field(struct hash127_key, table) >= HASH127_TABLE_SIZE(PREPARED_WORDS));

#define PORTABLE_IMPL { .id = { "generic", 100 } }

#ifdef CONFIG_X86_64
#include "../arch/x86/hash127.h"
#else
const struct hash127_impl hash127_impls[] = { PORTABLE_IMPL, {} };
#endif
EXPORT_SYMBOL_IN_TREE(hash127_impls);

const struct impl *hash127_preferred __ro_after_init = &hash127_impls[0].id;

DEFINE_WIPE_STACK(wipe_stack, 192)
DEFINE_WIPE_STACK(wipe_more_stack, 256)

/* Returns false if the FPU is unusable.  Its frame, which can be large, stays out of others'. */
static noinline_for_stack bool hash_with_fpu(const struct hash127_impl *impl, const void *table,
					     const u8 *words, size_t len, struct p127 *h)
{
	struct fpu_region region __uninitialized;

	if (!fpu_begin(&region))
		return false;
	*h = impl->hash(table, words, len, *h);
	fpu_end(&region);
	return true;
}

/* Hashes whole strides of @stride bytes, if @impl and the FPU allow, and returns their length. */
static __always_inline size_t hash_strides(const struct hash127_impl *impl, const void *table,
					   size_t stride, const u8 *words, size_t len,
					   struct p127 *h)
{
	size_t done = 0, n;

	for (len = round_down(len, stride); impl->hash && done < len; done += n) {
		n = min_t(size_t, len - done, MAX_REGION);
		if (!hash_with_fpu(impl, table, words + done, n, h))
			break;
	}
	return done;
}

void __hash127_prepare(const struct hash127_impl *impl, struct hash127_key *key,
		       const u8 r[HASH127_KEY_SIZE])
{
	p127_powers(key->powers, P127_POWERS, hash127_load(r));
	if (impl->prepare)
		impl->prepare(key->table, PREPARED_WORDS, key->powers);
	wipe_deep_stack();
}
EXPORT_SYMBOL_IN_TREE(__hash127_prepare);

void __hash127(const struct hash127_impl *impl, const struct hash127_key *key,
	       const u8 x[HASH127_KEY_SIZE], const u8 *words, size_t count,
	       u8 digest[HASH127_DIGEST_SIZE])
{
	struct p127 h = key->powers[0];
	size_t len = count * WORD;
	size_t done = hash_strides(impl, key->table, PREPARED_WORDS * WORD, words, len, &h);

	if (done < len)
		h = hash127_generic(key->powers, words + done, len - done, h);
	hash127_store(digest, h, hash127_load(x));
	memzero_explicit(&h, sizeof(h));
	wipe_stack();
}
EXPORT_SYMBOL_IN_TREE(__hash127);

void hash127_prepare(struct hash127_key *key, const u8 r[HASH127_KEY_SIZE])
{
	__hash127_prepare(container_of(hash127_preferred, struct hash127_impl, id), key, r);
}
EXPORT_SYMBOL_GPL(hash127_prepare);

void hash127(const struct hash127_key *key, const u8 x[HASH127_KEY_SIZE], const u8 *words,
	     size_t count, u8 digest[HASH127_DIGEST_SIZE])
{
	__hash127(container_of(hash127_preferred, struct hash127_impl, id), key, x, words, count,
		  digest);
}
EXPORT_SYMBOL_GPL(hash127);

static noinline size_t hash_once(const struct hash127_impl *impl, struct hash127_stream *s,
				 const u8 *words, size_t len)
{
	u8 space[HASH127_TABLE_SIZE(ONCE_WORDS) + __alignof__(struct hash127_key) - 1];
	void *table = PTR_ALIGN(&space[0], __alignof__(struct hash127_key));

	impl->prepare(table, ONCE_WORDS, s->powers);
	len = hash_strides(impl, table, ONCE_WORDS * WORD, words, len, &s->h);
	memzero_explicit(space, sizeof(space));
	wipe_deep_stack();
	return len;
}

/* Moves input to @s->buf until that holds @size bytes.  If it does, empties it. */
static bool fill_buffer(struct hash127_stream *s, size_t size, const u8 **data, size_t *len)
{
	size_t n = min(*len, size - s->buffered);

	memcpy(s->buf + s->buffered, *data, n);
	*data += n;
	*len -= n;
	s->buffered = (s->buffered + n) % size;
	return !s->buffered;
}

static noinline void absorb(const struct hash127_impl *impl, struct hash127_stream *s,
			    const u8 *data, size_t len)
{
	while (len) {
		if (!s->keyed) {
			s->keyed = fill_buffer(s, sizeof(s->buf), &data, &len);
			if (!s->keyed)
				break;
			p127_powers(s->powers, P127_POWERS, hash127_load(s->buf));
			s->h = s->powers[0];
			s->x = hash127_load(s->buf + HASH127_KEY_SIZE);
		} else if (s->buffered || len < WORD) {
			if (fill_buffer(s, WORD, &data, &len))
				s->h = hash127_generic(s->powers, s->buf, WORD, s->h);
		} else {
			size_t done = 0, whole = round_down(len, WORD);

			if (impl->hash && whole >= ONCE_MIN_LEN)
				done = hash_once(impl, s, data, whole);
			s->h = hash127_generic(s->powers, data + done, whole - done, s->h);
			data += whole;
			len -= whole;
		}
	}
}

int hash127_process(const struct hash127_impl *impl, struct hash127_stream *stream, const u8 *data,
		    size_t len, u8 *digest)
{
	static const u8 padding[WORD] = { 1 };
	int err = 0;

	absorb(impl, stream, data, len);
	if (digest && stream->keyed) {
		absorb(impl, stream, padding, WORD - stream->buffered);
		hash127_store(digest, stream->h, stream->x);
	} else if (digest) {
		err = -ENOKEY;
	}
	if (digest)
		memzero_explicit(stream, sizeof(*stream));
	wipe_more_stack();
	return err;
}
EXPORT_SYMBOL_IN_TREE(hash127_process);
