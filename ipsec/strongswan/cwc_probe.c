/* SPDX-License-Identifier: GPL-2.0-or-later */

#include "cwc_probe.h"

#include <errno.h>
#include <linux/netlink.h>
#include <linux/xfrm.h>
#include <pthread.h>
#include <unistd.h>

/**
 * A failure runs modprobe, so an answer is reused for the rest of its second.
 */
static struct {
	time_t when;
	bool known, missing;
} answers[CWC_USES][2];

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static const char *use_names[CWC_USES] = {
	"AES-CWC", "auth256 in ESP", "auth256 in AH",
};

typedef struct {
	struct nlmsghdr header;
	struct xfrm_usersa_info sa;
	char attributes[256];
} request_t;

/**
 * Append an attribute with a key of zeros. Every kind begins as xfrm_algo does.
 */
static void *add_algorithm(request_t *request, int type, size_t size,
						   const char *name, size_t key_len)
{
	struct nlattr *attribute = (void*)request + request->header.nlmsg_len;
	struct xfrm_algo *algorithm = (void*)attribute + NLA_HDRLEN;

	attribute->nla_type = type;
	attribute->nla_len = NLA_HDRLEN + size + key_len;
	request->header.nlmsg_len += NLA_ALIGN(attribute->nla_len);
	strcpy(algorithm->alg_name, name);
	algorithm->alg_key_len = 8 * key_len;
	return algorithm;
}

/**
 * Update an SA that does not exist, since its SPI is reserved. The kernel
 * builds the new state, cipher and all, before it finds that out.
 *
 * @return				0 if it got that far, or else an errno
 */
static int try_sa(cwc_use_t use, int family)
{
	request_t request = {
		.header = {
			.nlmsg_len = NLMSG_SPACE(sizeof(request.sa)),
			.nlmsg_type = XFRM_MSG_UPDSA,
			.nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK,
		},
		.sa = {
			.family = family,
			.id.spi = htonl(255),
			.id.proto = use == CWC_USE_AUTH256_AH ? IPPROTO_AH : IPPROTO_ESP,
		},
	};
	struct {
		struct nlmsghdr header;
		struct nlmsgerr body;
	} reply;
	struct xfrm_algo_aead *aead;
	struct xfrm_algo_auth *auth;
	int fd, error;

	if (use == CWC_USE_AES_CWC)
	{
		aead = add_algorithm(&request, XFRMA_ALG_AEAD, sizeof(*aead),
							 "cwcesp(cwc(aes))", 19);
		aead->alg_icv_len = 128;
	}
	else
	{
		auth = add_algorithm(&request, XFRMA_ALG_AUTH_TRUNC, sizeof(*auth),
							 "auth256", 32);
		auth->alg_trunc_len = 128;
	}
	if (use == CWC_USE_AUTH256_ESP)
	{
		add_algorithm(&request, XFRMA_ALG_CRYPT, sizeof(struct xfrm_algo),
					  "cbc(aes)", 16);
	}

	fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_XFRM);
	if (fd < 0)
	{
		return errno;
	}
	if (send(fd, &request, request.header.nlmsg_len, 0) < 0 ||
		recv(fd, &reply, sizeof(reply), MSG_DONTWAIT) < 0)
	{
		error = errno;
	}
	else
	{
		error = -reply.body.error;
	}
	close(fd);
	return error == ESRCH ? 0 : error;
}

/*
 * Described in header
 */
bool cwc_probe(cwc_use_t use, int family)
{
	typeof(answers[0][0]) *answer = &answers[use][family == AF_INET6];
	bool missing;
	int error;

	pthread_mutex_lock(&mutex);
	if (!answer->known || answer->when != time_monotonic(NULL))
	{
		error = try_sa(use, family);
		if (error && !answer->missing)
		{
			DBG1(DBG_KNL, "the kernel can't install %s (%s), so leaving it out "
				 "of proposals until it can, run cwc-check", use_names[use],
				 strerror(error));
		}
		else if (!error && answer->missing)
		{
			DBG1(DBG_KNL, "the kernel can install %s again", use_names[use]);
		}
		answer->missing = error;
		answer->known = TRUE;
		answer->when = time_monotonic(NULL);
	}
	missing = answer->missing;
	pthread_mutex_unlock(&mutex);
	return !missing;
}
