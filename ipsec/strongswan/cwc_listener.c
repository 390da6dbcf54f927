/* SPDX-License-Identifier: GPL-2.0-or-later */

#include "cwc_config.h"
#include "cwc_listener.h"
#include "cwc_proposal.h"
#include "cwc_vendor.h"

#ifdef HAVE_GET_PROPOSALS_LOG
#define GET_PROPOSALS(cfg) (cfg)->get_proposals(cfg, FALSE)
#else
#define GET_PROPOSALS(cfg) (cfg)->get_proposals(cfg)
#endif

/**
 * Log the faults in a list of proposals.
 *
 * @return				TRUE if one of them uses our algorithms correctly
 */
static bool check_proposals(ike_sa_t *ike_sa, linked_list_t *proposals)
{
	enumerator_t *enumerator;
	proposal_t *proposal;
	bool usable = FALSE;

	enumerator = proposals->create_enumerator(proposals);
	while (enumerator->enumerate(enumerator, &proposal))
	{
		proposal = cwc_proposal_map(proposal, cwc_resolve, NULL);
		usable |= cwc_proposal_is_ours(proposal) &&
				  cwc_proposal_check(proposal, ike_sa->get_version(ike_sa));
		proposal->destroy(proposal);
	}
	enumerator->destroy(enumerator);
	return usable;
}

/**
 * Log the faults in a list of configured proposals, and destroy it.
 */
static void check_configured(ike_sa_t *ike_sa, linked_list_t *proposals)
{
	check_proposals(ike_sa, proposals);
	proposals->destroy_offset(proposals, offsetof(proposal_t, destroy));
}

/**
 * Check each part of the configuration as soon as it is known. A responder
 * knows which CHILD_SAs apply only when it has authenticated the peer.
 */
static bool ike_state_change(listener_t *this, ike_sa_t *ike_sa,
							 ike_sa_state_t state)
{
	ike_cfg_t *ike_cfg = ike_sa->get_ike_cfg(ike_sa);
	peer_cfg_t *peer_cfg = ike_sa->get_peer_cfg(ike_sa);
	ike_sa_id_t *id = ike_sa->get_id(ike_sa);
	child_cfg_t *child_cfg;
	enumerator_t *enumerator;

	cwc_config_adopt(ike_sa);
	if (state == IKE_CONNECTING && ike_cfg)
	{
		check_configured(ike_sa, GET_PROPOSALS(ike_cfg));
	}
	if (state == (id->is_initiator(id) ? IKE_CONNECTING : IKE_ESTABLISHED) &&
		peer_cfg)
	{
		enumerator = peer_cfg->create_child_cfg_enumerator(peer_cfg);
		while (enumerator->enumerate(enumerator, &child_cfg))
		{
			check_configured(ike_sa, cwc_config_get_stored(child_cfg));
		}
		enumerator->destroy(enumerator);
	}
	return TRUE;
}

/**
 * Explain a mismatch. The alert has the peer's proposals if we refused them,
 * and ours if the peer did.
 */
static bool alert(listener_t *this, ike_sa_t *ike_sa, alert_t alert,
				  va_list args)
{
	if ((alert == ALERT_PROPOSAL_MISMATCH_IKE ||
		 alert == ALERT_PROPOSAL_MISMATCH_CHILD) && ike_sa &&
		check_proposals(ike_sa, va_arg(args, linked_list_t*)) &&
		!cwc_peer_is_known(ike_sa))
	{
		DBG1(DBG_CFG, "AES-CWC and auth256 are private algorithms, enable "
			 "send_vendor_id in the charon section of strongswan.conf on both "
			 "peers");
	}
	return TRUE;
}

/**
 * A responder picks a CHILD_SA's configuration after one of these two.
 */
static bool authorize(listener_t *this, ike_sa_t *ike_sa, bool final,
					  bool *success)
{
	cwc_config_adopt(ike_sa);
	return TRUE;
}

static bool message(listener_t *this, ike_sa_t *ike_sa, message_t *message,
					bool incoming, bool plain)
{
	if (ike_sa && plain)
	{
		cwc_config_adopt(ike_sa);
		cwc_vendor_exchange(ike_sa, message, incoming);
	}
	return TRUE;
}

listener_t cwc_listener = {
	.authorize = authorize,
	.message = message,
	.ike_state_change = ike_state_change,
	.alert = alert,
};
