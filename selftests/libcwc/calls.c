// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Threads make libcwc's calls on the same keys, for as many rounds as the argument says, and
 * must get what one thread got.  Only the set-up allocates.  The linker sends libcwc's
 * free() here, which fails if the object is not all zeros.
 */
#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "libcwc/cwc.h"

#define THREADS 4
#define LONGEST 20000

static const size_t sizes[] = { 0, 1, 64, 1420, LONGEST };
static uint8_t text[2 * LONGEST];
static struct cwc_key *key;
static struct cwc_mac_key *mac_key;
static struct cwc_hash127_key *words_key;
static int rounds;

struct results {
	uint8_t sealed[LONGEST], opened[LONGEST];
	uint8_t tags[sizeof(sizes) / sizeof(*sizes)][6][CWC_MAC_SIZE];
};

static __thread struct {
	void *object;
	size_t size;
} made[4];

void *__real_aligned_alloc(size_t alignment, size_t size);
void __real_free(void *object);

void *__wrap_aligned_alloc(size_t alignment, size_t size)
{
	int i = 0;

	while (made[i].object)
		i++;
	made[i].size = size;
	made[i].object = __real_aligned_alloc(alignment, size);
	return made[i].object;
}

void __wrap_free(void *object)
{
	for (int i = 0; object && i < 4; i++) {
		if (made[i].object != object)
			continue;
		while (made[i].size)
			assert(!((uint8_t *)object)[--made[i].size]);
		made[i].object = NULL;
	}
	__real_free(object);
}

static void call_all(struct results *got, struct cwc_stream *stream, size_t len,
		     uint8_t tags[][CWC_MAC_SIZE])
{
	assert(!cwc_seal(key, text, 11, text, 13, text, len, got->sealed, tags[0], 16));
	assert(!cwc_open(key, text, 11, text, 13, got->sealed, len, got->opened, tags[0], 16));
	assert(!memcmp(got->opened, text, len));

	assert(!cwc_stream_init(stream, key, text, 11));
	assert(!cwc_stream_ad(stream, text, 13));
	assert(!cwc_stream_open_unverified(stream, got->sealed, len, got->opened));
	assert(!cwc_stream_verify(stream, tags[0], 16));
	assert(!cwc_stream_init(stream, key, text, 11));
	assert(!cwc_stream_seal(stream, text, len, got->sealed));

	assert(!cwc_mac(mac_key, len ? text : NULL, len, tags[1], 32));
	assert(!cwc_mac_verify(mac_key, text, len, tags[1], 32));
	assert(!cwc_auth256_mac(1, text, sizeof(text), text, len ? text + 1 : NULL, len, tags[2]));
	assert(!cwc_hash127(text, len ? text : NULL, len, tags[3]));
	assert(!cwc_hash127_words(words_key, text, len ? text : NULL, len & ~3, tags[4]));
	assert(!cwc_panama_hash(len ? text : NULL, len, tags[5]));
}

static void *work(void *got)
{
	struct cwc_stream *stream = cwc_stream_new();

	for (int round = 0; round < rounds; round++)
		for (size_t i = 0; i < sizeof(sizes) / sizeof(*sizes); i++)
			call_all(got, stream, sizes[i], ((struct results *)got)->tags[i]);
	cwc_stream_free(stream);
	return NULL;
}

static void abandon(struct cwc_mac_stream *stream)
{
	assert(!cwc_mac_stream_update(stream, NULL, 0));
	assert(!cwc_mac_stream_update(stream, text + 1, 17000));
	cwc_mac_stream_free(stream);
}

int main(int argc, char **argv)
{
	static struct results alone, together[THREADS];
	pthread_t threads[THREADS];

	rounds = atoi(argv[1]);
	for (size_t i = 0; i < sizeof(text); i++)
		text[i] = random();
	key = cwc_key_new(text, 32);
	mac_key = cwc_mac_key_new(CWC_AUTH256, text, 32);
	words_key = cwc_hash127_key_new(text);

	for (int i = 0; i < THREADS; i++)
		assert(!pthread_create(&threads[i], NULL, work, &together[i]));
	work(&alone);
	for (int i = 0; i < THREADS; i++) {
		assert(!pthread_join(threads[i], NULL));
		assert(!memcmp(&alone, &together[i], sizeof(alone)));
	}

	abandon(cwc_mac_stream_new(mac_key));
	abandon(cwc_auth256_stream_new(256, text, sizeof(text), text));
	abandon(cwc_hash127_stream_new(text));
	abandon(cwc_panama_hash_stream_new());
	cwc_panama_free(cwc_panama_new(text, 32, text, 32));
	cwc_hash127_key_free(words_key);
	cwc_mac_key_free(mac_key);
	cwc_key_free(key);
	printf("%d threads agree\n", THREADS);
	return 0;
}
