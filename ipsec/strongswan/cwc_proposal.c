/* SPDX-License-Identifier: GPL-2.0-or-later */

#include "cwc_proposal.h"

static proposal_token_t keywords[] = {
	{ "aes128cwc8",  ENCRYPTION_ALGORITHM, ENCR_AES_CWC_ICV8,  128 },
	{ "aes192cwc8",  ENCRYPTION_ALGORITHM, ENCR_AES_CWC_ICV8,  192 },
	{ "aes256cwc8",  ENCRYPTION_ALGORITHM, ENCR_AES_CWC_ICV8,  256 },
	{ "aes128cwc12", ENCRYPTION_ALGORITHM, ENCR_AES_CWC_ICV12, 128 },
	{ "aes192cwc12", ENCRYPTION_ALGORITHM, ENCR_AES_CWC_ICV12, 192 },
	{ "aes256cwc12", ENCRYPTION_ALGORITHM, ENCR_AES_CWC_ICV12, 256 },
	{ "aes128cwc16", ENCRYPTION_ALGORITHM, ENCR_AES_CWC_ICV16, 128 },
	{ "aes192cwc16", ENCRYPTION_ALGORITHM, ENCR_AES_CWC_ICV16, 192 },
	{ "aes256cwc16", ENCRYPTION_ALGORITHM, ENCR_AES_CWC_ICV16, 256 },
	{ "aes128cwc",   ENCRYPTION_ALGORITHM, ENCR_AES_CWC_ICV16, 128 },
	{ "aes192cwc",   ENCRYPTION_ALGORITHM, ENCR_AES_CWC_ICV16, 192 },
	{ "aes256cwc",   ENCRYPTION_ALGORITHM, ENCR_AES_CWC_ICV16, 256 },
	{ "auth256",     INTEGRITY_ALGORITHM,  AUTH_AUTH256_128,     0 },
};

static enum_name_t encryption_names = {
	ENCR_AES_CWC_ICV8, ENCR_AES_CWC_ICV16, NULL,
	{ "AES_CWC_8", "AES_CWC_12", "AES_CWC_16" }
};

static enum_name_t integrity_names = {
	AUTH_AUTH256_128, AUTH_AUTH256_128, NULL, { "AUTH256_128" }
};

/**
 * Look up a keyword. libstrongswan rejects some misplaced keywords before any
 * hook sees the proposal, and blames another transform. So say here where the
 * keyword belongs, one line ahead of that message.
 */
static proposal_token_t *parse_keyword(const char *name)
{
	size_t i;

	for (i = 0; i < countof(keywords); i++)
	{
		if (streq(name, keywords[i].name))
		{
			DBG1(DBG_CFG, "using '%s', a private-use algorithm for IKEv2 %s "
				 "proposals only", name,
				 keywords[i].type == INTEGRITY_ALGORITHM ? "ESP and AH" : "ESP");
			return &keywords[i];
		}
	}
	return NULL;
}

/**
 * Check whether a proposal has AES-CWC.
 */
static bool has_aes_cwc(proposal_t *this)
{
	return this->has_transform(this, ENCRYPTION_ALGORITHM, ENCR_AES_CWC_ICV8) ||
		   this->has_transform(this, ENCRYPTION_ALGORITHM, ENCR_AES_CWC_ICV12) ||
		   this->has_transform(this, ENCRYPTION_ALGORITHM, ENCR_AES_CWC_ICV16);
}

/**
 * Check that AES-CWC has an AES key length, and that auth256 has none.
 */
static const char *check_key_lengths(proposal_t *proposal)
{
	enumerator_t *enumerator;
	const char *fault = NULL;
	uint16_t alg, bits;

	enumerator = proposal->create_enumerator(proposal, ENCRYPTION_ALGORITHM);
	while (enumerator->enumerate(enumerator, &alg, &bits))
	{
		if (cwc_is_aes_cwc(alg) && bits != 128 && bits != 192 && bits != 256)
		{
			fault = "AES-CWC needs a key length of 128, 192 or 256 bits, "
					"without the salt";
		}
	}
	enumerator->destroy(enumerator);

	enumerator = proposal->create_enumerator(proposal, INTEGRITY_ALGORITHM);
	while (enumerator->enumerate(enumerator, &alg, &bits))
	{
		if (alg == AUTH_AUTH256_128 && bits)
		{
			fault = "auth256 takes no key length";
		}
	}
	enumerator->destroy(enumerator);
	return fault;
}

/*
 * Described in header
 */
bool cwc_proposal_is_ours(proposal_t *proposal)
{
	return has_aes_cwc(proposal) ||
		   proposal->has_transform(proposal, INTEGRITY_ALGORITHM,
								   AUTH_AUTH256_128);
}

/*
 * Described in header
 */
bool cwc_proposal_check(proposal_t *proposal, ike_version_t version)
{
	const char *fault;

	if (!cwc_proposal_is_ours(proposal))
	{
		return TRUE;
	}
	if (proposal->get_protocol(proposal) == PROTO_IKE)
	{
		fault = "AES-CWC and auth256 can't protect an IKE_SA, use them in "
				"esp_proposals or ah_proposals";
	}
	else if (version != IKEV2)
	{
		fault = "AES-CWC and auth256 have no IKEv1 IDs, set version = 2";
	}
	else if (has_aes_cwc(proposal) &&
			 proposal->get_algorithm(proposal, INTEGRITY_ALGORITHM, NULL, NULL))
	{
		fault = "AES-CWC is an AEAD, remove the integrity algorithm";
	}
	else
	{
		fault = check_key_lengths(proposal);
	}
	if (fault)
	{
		DBG1(DBG_CFG, "invalid proposal %P: %s", proposal, fault);
	}
	return !fault;
}

/*
 * Described in header
 */
void cwc_proposal_init(void)
{
	lib->proposal->register_algname_parser(lib->proposal, parse_keyword);

	/* 5.9 has no enum_add_enum_names() */
	encryption_names.next = encryption_algorithm_names;
	encryption_algorithm_names = &encryption_names;
	integrity_names.next = integrity_algorithm_names;
	integrity_algorithm_names = &integrity_names;
}

/*
 * Described in header
 */
void cwc_proposal_deinit(void)
{
	encryption_algorithm_names = encryption_names.next;
	integrity_algorithm_names = integrity_names.next;
}
