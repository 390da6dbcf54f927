// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Encrypts one message with AES-CWC through libkcapi, in any of its four ways.
 * The input is a 16-byte key, an 11-byte nonce and the message.  The output is
 * the associated data, the ciphertext and the tag.
 */
#include <err.h>
#include <kcapi.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#define ASSOC_SIZE	6
#define TAG_SIZE	16
/* AF_ALG waits for ever on a request that outgrows the socket's buffer. */
#define MAX_MESSAGE	(128 * 1024)
/* libkcapi passes each piece of a stream through a pipe, which it must fit. */
#define PIECE		(32 * 1024)

static uint8_t key[16], nonce[11];
static uint8_t in[ASSOC_SIZE + MAX_MESSAGE] = "header", out[sizeof(in) + TAG_SIZE];

static ssize_t must(ssize_t result, const char *what)
{
	if (result < 0)
		errx(1, "%s: %s", what, strerror(-result));
	return result;
}

static ssize_t seal(struct kcapi_handle *cwc, const char *way, size_t size)
{
	struct iovec source = { in, ASSOC_SIZE + size };
	struct iovec result = { out, ASSOC_SIZE + size + TAG_SIZE };
	struct iovec assoc = { in, ASSOC_SIZE };

	if (!strcmp(way, "sendmsg"))
		return kcapi_aead_encrypt(cwc, in, source.iov_len, nonce, out, result.iov_len,
					  KCAPI_ACCESS_SENDMSG);
	if (!strcmp(way, "vmsplice"))
		return kcapi_aead_encrypt(cwc, in, source.iov_len, nonce, out, result.iov_len,
					  KCAPI_ACCESS_VMSPLICE);
	if (!strcmp(way, "stream")) {
		must(kcapi_aead_stream_init_enc(cwc, nonce, &assoc, 1), "associated data");
		for (size_t at = 0; at < size; at += PIECE) {
			struct iovec piece = { in + ASSOC_SIZE + at, MIN(size - at, PIECE) };

			must(kcapi_aead_stream_update(cwc, &piece, 1), "message");
		}
		must(kcapi_aead_stream_update_last(cwc, NULL, 0), "end of message");
		return kcapi_aead_stream_op(cwc, &result, 1);
	}
	/* One message a call, because all the messages of a call get the same nonce. */
	if (!strcmp(way, "aio"))
		return kcapi_aead_encrypt_aio(cwc, &source, &result, 1, nonce,
					      KCAPI_ACCESS_SENDMSG);
	errx(2, "the ways are sendmsg, vmsplice, stream and aio");
}

int main(int argc, char **argv)
{
	struct kcapi_handle *cwc;
	size_t size;

	if (argc != 2)
		errx(2, "usage: cwc-seal sendmsg|vmsplice|stream|aio <INPUT >OUTPUT");
	if (!fread(key, sizeof(key), 1, stdin) || !fread(nonce, sizeof(nonce), 1, stdin))
		errx(1, "the input must start with a 16-byte key and an 11-byte nonce");
	size = fread(in + ASSOC_SIZE, 1, MAX_MESSAGE, stdin);
	if (getchar() != EOF || ferror(stdin))
		errx(1, "the message is unreadable, or longer than %d bytes", MAX_MESSAGE);

	must(kcapi_aead_init(&cwc, "cwc(aes)", strcmp(argv[1], "aio") ? 0 : KCAPI_INIT_AIO),
	     "cwc(aes) (run cwc-check)");
	must(kcapi_aead_setkey(cwc, key, sizeof(key)), "key");
	explicit_bzero(key, sizeof(key));
	must(kcapi_aead_settaglen(cwc, TAG_SIZE), "tag size");
	kcapi_aead_setassoclen(cwc, ASSOC_SIZE);

	size = must(seal(cwc, argv[1], size), argv[1]);
	kcapi_aead_destroy(cwc);
	if (!fwrite(out, size, 1, stdout) || fflush(stdout))
		err(1, "output");
	return 0;
}
