// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Times AEADs through libkcapi, as its kcapi-speed does for a fixed list of
 * names.  The key and nonce are zeros, and the output is thrown away.
 */
#include <err.h>
#include <kcapi.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define SIZE		16384
#define TAG_SIZE	16
#define SECONDS		0.25

static uint8_t zeros[SIZE], out[SIZE + TAG_SIZE];

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

static double bytes_a_second(const char *name)
{
	struct kcapi_handle *aead;
	double start, elapsed, bytes = 0;
	ssize_t ret;

	ret = kcapi_aead_init(&aead, name, 0) ?: kcapi_aead_setkey(aead, zeros, 16) ?:
	      kcapi_aead_settaglen(aead, TAG_SIZE);
	for (start = now(); ret >= 0 && now() - start < SECONDS; bytes += SIZE)
		ret = kcapi_aead_encrypt(aead, zeros, SIZE, zeros, out, sizeof(out),
					 KCAPI_ACCESS_SENDMSG);
	elapsed = now() - start;
	if (ret < 0)
		errx(1, "%s: %s", name, strerror(-ret));
	kcapi_aead_destroy(aead);
	return bytes / elapsed;
}

int main(int argc, char **argv)
{
	if (argc < 2)
		errx(2, "usage: aead-speed NAME...");
	for (int i = 1; i < argc; i++)
		printf("%-32s %8.1f MB/s\n", argv[i], bytes_a_second(argv[i]) / 1e6);
	return 0;
}
