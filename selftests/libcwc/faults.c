// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * libcwc's first calls, when things go wrong.  The linker sends its self-tests and its requests
 * for memory here.  Each use of an algorithm prints its result, from a key and a text of zeros.
 *
 *	faults fail ALGORITHM N		the first N self-tests fail; uses it twice
 *	faults starve ALGORITHM N	request N for memory fails; uses it twice
 *	faults fork ALGORITHM		a child uses it while its parent's thread is testing it
 *	faults race ALGORITHM		threads use it for the first time, all at once
 */
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "libcwc/choice.h"
#include "libcwc/cwc.h"

#define THREADS 4
#define LEN 5000

static const char *algorithm;
static _Atomic int failures, requests_left = -1, meetings;
static pthread_barrier_t barrier;

static bool starved(void)
{
	if (requests_left < 0 || requests_left--)
		return false;
	errno = ENOMEM;
	return true;
}

void *__real_aligned_alloc(size_t alignment, size_t size);
void *__real_malloc(size_t size);
void *__real_mmap(void *at, size_t len, int protection, int flags, int fd, off_t offset);

void *__wrap_aligned_alloc(size_t alignment, size_t size)
{
	return starved() ? NULL : __real_aligned_alloc(alignment, size);
}

void *__wrap_malloc(size_t size)
{
	return starved() ? NULL : __real_malloc(size);
}

void *__wrap_mmap(void *at, size_t len, int protection, int flags, int fd, off_t offset)
{
	return starved() ? MAP_FAILED : __real_mmap(at, len, protection, flags, fd, offset);
}

#define WRAP(kind)								\
selftest_fn __real_##kind##_selftest;						\
int __wrap_##kind##_selftest(const struct impl *id, void *scratch)		\
{										\
	for (int i = meetings; i; i--)						\
		pthread_barrier_wait(&barrier);					\
	printf("tested %s\n", id->name);					\
	return failures-- > 0 ? 0 : __real_##kind##_selftest(id, scratch);	\
}

WRAP(auth256)
WRAP(cwc)
WRAP(hash127)
WRAP(panama)

static const uint8_t zeros[LEN + 16384];

static int use_cwc(uint8_t *result)
{
	struct cwc_key *key = cwc_key_new(zeros, 32);
	int err = key ? cwc_seal(key, zeros, 11, zeros, LEN, zeros, 16, result, result + 16, 16) :
			-errno;

	cwc_key_free(key);
	return err;
}

static int use_auth256(uint8_t *result)
{
	struct cwc_mac_key *key = cwc_mac_key_new(CWC_AUTH256, zeros, 32);
	struct cwc_mac_stream *stream = key ? cwc_mac_stream_new(key) : NULL;
	int err = stream ? cwc_mac_stream_update(stream, zeros, LEN) : -errno;
	uint8_t pad[32];

	err = err ?: cwc_mac_stream_tag(stream, pad, sizeof(pad));
	cwc_mac_stream_free(stream);
	cwc_mac_key_free(key);
	return err ?: cwc_auth256_mac(2, zeros, sizeof(zeros), pad, zeros, LEN, result);
}

static int use_hash127(uint8_t *result)
{
	return cwc_hash127((const uint8_t *)"This text is a key of 32 bytes..", zeros, LEN, result);
}

static int use_panama(uint8_t *result)
{
	struct cwc_panama *stream = cwc_panama_new(zeros, 32, zeros, 32);
	int err = stream ? cwc_panama_crypt(stream, zeros, 32, result) : -errno;

	cwc_panama_free(stream);
	return err ?: cwc_panama_hash(result, 32, result);
}

static void *use(void *unused)
{
	static const struct entry {
		const char *name;
		int (*use)(uint8_t *result);
		struct choice *choice;
	} all[] = {
		{ "auth256", use_auth256, &auth256_choice },
		{ "cwc", use_cwc, &cwc_choice },
		{ "hash127", use_hash127, &hash127_choice },
		{ "panama", use_panama, &panama_choice },
	};
	const struct entry *one = all;
	uint8_t result[32] = {};
	char hex[65];
	int err;

	while (strcmp(one->name, algorithm))
		assert(++one < all + ARRAY_SIZE(all));
	err = one->use(result);
	for (int i = 0; i < 32; i++)
		sprintf(hex + 2 * i, "%02x", result[i]);
	if (err)
		printf("error %d\n", -err);
	else
		printf("used %s %s\n", ((const struct impl *)one->choice->chosen)->name, hex);
	return NULL;
}

static void fork_during_the_test(void)
{
	pthread_t thread;
	int status;

	meetings = 2;
	pthread_barrier_init(&barrier, NULL, 2);
	assert(!pthread_create(&thread, NULL, use, NULL));
	pthread_barrier_wait(&barrier);
	meetings = 0;
	if (!fork()) {
		alarm(120);
		use(NULL);
		exit(0);
	}
	assert(wait(&status) > 0 && !status);
	pthread_barrier_wait(&barrier);
	assert(!pthread_join(thread, NULL));
}

static void race(void)
{
	pthread_t threads[THREADS];

	meetings = 1;
	pthread_barrier_init(&barrier, NULL, THREADS);
	for (int i = 0; i < THREADS; i++)
		assert(!pthread_create(&threads[i], NULL, use, NULL));
	for (int i = 0; i < THREADS; i++)
		assert(!pthread_join(threads[i], NULL));
}

int main(int argc, char **argv)
{
	algorithm = argv[2];
	if (!strcmp(argv[1], "fork")) {
		fork_during_the_test();
	} else if (!strcmp(argv[1], "race")) {
		race();
	} else {
		*(strcmp(argv[1], "fail") ? &requests_left : &failures) = atoi(argv[3]);
		use(NULL);
		use(NULL);
	}
	return 0;
}
