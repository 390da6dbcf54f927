// SPDX-License-Identifier: GPL-2.0-or-later
/* Seals a message with libcwc, opens it, and then tries a forgery. */
#define _DEFAULT_SOURCE
#include <cwc.h>
#include <err.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>

int main(void)
{
	uint8_t secret[32], nonce[CWC_NONCE_SIZE] = { 0 }, tag[CWC_TAG_SIZE];
	uint8_t text[] = "attack at dawn", sealed[sizeof(text)], opened[sizeof(text)];
	struct cwc_key *key;
	int error;

	if (getrandom(secret, sizeof(secret), 0) != sizeof(secret))
		err(1, "getrandom");
	key = cwc_key_new(secret, sizeof(secret));
	explicit_bzero(secret, sizeof(secret));
	if (!key)
		err(1, "cwc_key_new");

	/* This is the key's first message.  The next needs another nonce: count upwards. */
	error = cwc_seal(key, nonce, sizeof(nonce), NULL, 0, text, sizeof(text), sealed,
			 tag, sizeof(tag));
	if (!error)
		error = cwc_open(key, nonce, sizeof(nonce), NULL, 0, sealed, sizeof(text), opened,
				 tag, sizeof(tag));
	if (error)
		errx(1, "%s", strerror(-error));
	printf("opened with %s: %s\n", cwc_key_driver(key), opened);

	sealed[0] ^= 1;
	error = cwc_open(key, nonce, sizeof(nonce), NULL, 0, sealed, sizeof(text), opened,
			 tag, sizeof(tag));
	printf("a forgery: %s\n", strerror(-error));

	cwc_key_free(key);
	return 0;
}
