// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Encrypts or decrypts standard input, of any size, in constant memory.
 *
 * The output is a random salt, and then chunks of text, each with its tag.  The stream's own AES
 * key is the auth256 of the salt, so no two streams share nonces.  A chunk's nonce is its number
 * and a flag that marks the last, so chunks cannot be reordered, repeated or cut off.  Every chunk
 * is full but the last, which may be empty.
 *
 * That is the STREAM construction of Hoang, Reyhanitabar, Rogaway and Vizar (CRYPTO 2015).
 */
#define _DEFAULT_SOURCE
#include <cwc.h>
#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>

#define SALT_SIZE	32
#define CHUNK_SIZE	65536

static uint8_t chunk[CHUNK_SIZE + CWC_TAG_SIZE];

/* Returns less than @size only at the end of the input. */
static size_t get(void *bytes, size_t size)
{
	size = fread(bytes, 1, size, stdin);
	if (ferror(stdin))
		err(1, "input");
	return size;
}

static void put(const void *bytes, size_t size)
{
	if (fwrite(bytes, 1, size, stdout) != size || fflush(stdout))
		err(1, "output");
}

static struct cwc_key *stream_key(const char *path, const uint8_t salt[SALT_SIZE])
{
	uint8_t secret[CWC_MAC_KEY_SIZE + 1];
	FILE *file = fopen(path, "rb");
	struct cwc_mac_key *master;
	struct cwc_key *key;

	if (!file)
		err(1, "%s", path);
	setbuf(file, NULL);	/* or stdio would keep a copy */
	if (fread(secret, 1, sizeof(secret), file) != CWC_MAC_KEY_SIZE)
		errx(1, "%s must hold exactly %d random bytes", path, CWC_MAC_KEY_SIZE);
	fclose(file);

	master = cwc_mac_key_new(CWC_AUTH256, secret, CWC_MAC_KEY_SIZE);
	if (!master)
		err(1, "cwc_mac_key_new");
	if (cwc_mac(master, salt, SALT_SIZE, secret, CWC_MAC_SIZE))
		errx(1, "cwc_mac failed");
	key = cwc_key_new(secret, CWC_MAC_SIZE);
	if (!key)
		err(1, "cwc_key_new");
	explicit_bzero(secret, sizeof(secret));
	cwc_mac_key_free(master);
	return key;
}

/* Handles one chunk, and returns whether it was the last. */
static bool crypt_chunk(const struct cwc_key *key, bool encrypt, uint64_t number)
{
	size_t len = get(chunk, encrypt ? CHUNK_SIZE : sizeof(chunk));
	uint8_t nonce[CWC_NONCE_SIZE] = { 0 };
	bool last;

	if (!encrypt && len < CWC_TAG_SIZE)
		errx(1, "the input is cut short");
	if (!encrypt)
		len -= CWC_TAG_SIZE;
	last = len < CHUNK_SIZE;
	for (int i = 9; number; i--, number >>= 8)
		nonce[i] = number & 0xff;
	nonce[10] = last;

	if (encrypt) {
		if (cwc_seal(key, nonce, sizeof(nonce), NULL, 0, chunk, len, chunk,
			     chunk + len, CWC_TAG_SIZE))
			errx(1, "cwc_seal failed");
		put(chunk, len + CWC_TAG_SIZE);
	} else {
		if (cwc_open(key, nonce, sizeof(nonce), NULL, 0, chunk, len, chunk,
			     chunk + len, CWC_TAG_SIZE))
			errx(1, "the key is wrong, or the input is altered or cut short");
		put(chunk, len);
	}
	return last;
}

int main(int argc, char **argv)
{
	uint8_t salt[SALT_SIZE];
	struct cwc_key *key;
	bool encrypt;

	if (argc != 3 || (strcmp(argv[1], "encrypt") && strcmp(argv[1], "decrypt")))
		errx(2, "usage: crypt-stream encrypt|decrypt KEY-FILE <INPUT >OUTPUT");
	encrypt = !strcmp(argv[1], "encrypt");

	if (encrypt && getrandom(salt, sizeof(salt), 0) != sizeof(salt))
		err(1, "getrandom");
	if (!encrypt && get(salt, sizeof(salt)) != sizeof(salt))
		errx(1, "the input is cut short");
	key = stream_key(argv[2], salt);
	if (encrypt)
		put(salt, sizeof(salt));
	for (uint64_t number = 0; !crypt_chunk(key, encrypt, number); number++)
		;
	cwc_key_free(key);
	return 0;
}
