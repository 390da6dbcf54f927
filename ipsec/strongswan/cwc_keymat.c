/* SPDX-License-Identifier: GPL-2.0-or-later */

#include "cwc_keymat.h"
#include "cwc_proposal.h"

#include <sa/ikev2/keymat_v2.h>

#define CWC_SALT_BITS 24
#define AUTH256_KEY_BITS 256

#ifdef HAVE_MULTIPLE_KES
typedef array_t pfs_t;
#elif defined(HAVE_KEY_EXCHANGE)
typedef key_exchange_t pfs_t;
#else
typedef diffie_hellman_t pfs_t;
#endif

/**
 * charon's method, which is the same for every keymat.
 */
static _Atomic(typeof(((keymat_v2_t*)NULL)->derive_child_keys)) charon_derive;

/**
 * Copy a selected proposal's ciphers, with all of their keying material
 * counted as key. The copy reaches neither the peer nor the kernel.
 */
static proposal_t *with_keymat_lengths(proposal_t *proposal)
{
	proposal_t *copy = proposal_create(proposal->get_protocol(proposal), 0);
	uint16_t alg, bits;

	if (proposal->get_algorithm(proposal, ENCRYPTION_ALGORITHM, &alg, &bits))
	{
		copy->add_algorithm(copy, ENCRYPTION_ALGORITHM, alg,
							cwc_is_aes_cwc(alg) ? bits + CWC_SALT_BITS : bits);
	}
	if (proposal->get_algorithm(proposal, INTEGRITY_ALGORITHM, &alg, &bits))
	{
		copy->add_algorithm(copy, INTEGRITY_ALGORITHM, alg,
							alg == AUTH_AUTH256_128 ? AUTH256_KEY_BITS : bits);
	}
	return copy;
}

static bool derive_child_keys(keymat_v2_t *this, proposal_t *proposal,
							  pfs_t *pfs, chunk_t nonce_i, chunk_t nonce_r,
							  chunk_t *encr_i, chunk_t *integ_i,
							  chunk_t *encr_r, chunk_t *integ_r)
{
	proposal_t *lengths = NULL;
	bool success;

	if (cwc_proposal_is_ours(proposal))
	{
		if (!cwc_proposal_check(proposal, IKEV2))
		{
			return FALSE;
		}
		lengths = with_keymat_lengths(proposal);
	}
	success = charon_derive(this, lengths ?: proposal, pfs, nonce_i, nonce_r,
							encr_i, integ_i, encr_r, integ_r);
	DESTROY_IF(lengths);
	return success;
}

/*
 * Described in header
 */
keymat_t *cwc_keymat_create(bool initiator)
{
	keymat_v2_t *this = keymat_v2_create(initiator);

	charon_derive = this->derive_child_keys;
	this->derive_child_keys = derive_child_keys;
	return &this->keymat;
}
