/* SPDX-License-Identifier: GPL-2.0-or-later */

#include "cwc_config.h"
#include "cwc_probe.h"
#include "cwc_proposal.h"

#ifdef HAVE_GET_PROPOSALS_LOG
#define AND_LOG(word) , word
#else
#define AND_LOG(word)
#endif

#ifdef HAVE_INITIATE_LEVEL
#define AND_LEVEL(word) , word
#else
#define AND_LEVEL(word)
#endif

/**
 * charon's methods. The first is the same for every configuration.
 */
static _Atomic(typeof(((child_cfg_t*)NULL)->get_proposals)) charon_get_proposals;
static typeof(charon->controller->initiate) charon_initiate;
static typeof(charon->traps->install) charon_install;

/*
 * Described in header
 */
bool cwc_setting(char *key)
{
	settings_t *settings = lib->settings;

	return settings->get_bool(settings, key,
							  settings->get_bool(settings, key, FALSE, "charon"),
							  lib->ns);
}

/*
 * Described in header
 */
bool cwc_peer_is_known(ike_sa_t *ike_sa)
{
	return ike_sa->supports_extension(ike_sa, EXT_STRONGSWAN) ||
		   lib->settings->get_bool(lib->settings, "%s.accept_private_algs",
								   FALSE, lib->ns);
}

/**
 * Check whether one of our transforms could become an SA with this peer.
 */
static bool is_usable(ike_sa_t *ike_sa, cwc_use_t use)
{
	host_t *host = ike_sa->get_other_host(ike_sa);

	return ike_sa->get_version(ike_sa) == IKEV2 && cwc_peer_is_known(ike_sa) &&
		   cwc_probe(use, host->get_family(host));
}

/**
 * A cwc_transform_map_t that leaves out what the IKE_SA can't use.
 */
static bool keep_usable(void *ike_sa, protocol_id_t protocol,
						transform_type_t type, uint16_t *alg, uint16_t *bits)
{
	cwc_resolve(NULL, protocol, type, alg, bits);
	if (type == ENCRYPTION_ALGORITHM && cwc_is_aes_cwc(*alg))
	{
		return is_usable(ike_sa, CWC_USE_AES_CWC);
	}
	if (type == INTEGRITY_ALGORITHM && *alg == AUTH_AUTH256_128)
	{
		return is_usable(ike_sa, protocol == PROTO_AH ? CWC_USE_AUTH256_AH
													  : CWC_USE_AUTH256_ESP);
	}
	return TRUE;
}

/**
 * A cwc_transform_map_t that makes AES-GCM's twin, and drops other ciphers.
 */
static bool make_twin(void *ike_sa, protocol_id_t protocol,
					  transform_type_t type, uint16_t *alg, uint16_t *bits)
{
	if (type != ENCRYPTION_ALGORITHM)
	{
		return TRUE;
	}
	if (*alg < ENCR_AES_GCM_ICV8 || *alg > ENCR_AES_GCM_ICV16)
	{
		return FALSE;
	}
	*alg += ENCR_AES_CWC_ICV8 - ENCR_AES_GCM_ICV8;
	return is_usable(ike_sa, CWC_USE_AES_CWC);
}

CALLBACK(is_equal, bool,
	proposal_t *item, va_list args)
{
	return item->equals(item, va_arg(args, proposal_t*));
}

/**
 * Append a proposal, unless it is NULL or is there already.
 */
static void append(linked_list_t *list, proposal_t *proposal)
{
	if (proposal && !list->find_first(list, is_equal, NULL, proposal))
	{
		list->insert_last(list, proposal);
	}
	else
	{
		DESTROY_IF(proposal);
	}
}

/**
 * Get a configuration's proposals, as they stand for an IKE_SA, or for none.
 */
static linked_list_t *rewrite(child_cfg_t *cfg, bool strip_ke, ike_sa_t *ike_sa)
{
	linked_list_t *stored = charon_get_proposals(cfg, strip_ke AND_LOG(FALSE));
	linked_list_t *result = linked_list_create();
	proposal_t *proposal;
	/* no card offloads AES-CWC */
	bool twins = ike_sa && cwc_setting("%s.plugins.cwc.prefer") &&
				 cfg->get_hw_offload(cfg) == HW_OFFLOAD_NO;

	while (stored->remove_first(stored, (void**)&proposal) == SUCCESS)
	{
		if (twins && proposal->get_protocol(proposal) == PROTO_ESP)
		{
			append(result, cwc_proposal_map(proposal, make_twin, ike_sa));
		}
		append(result, cwc_proposal_map(proposal,
							ike_sa ? keep_usable : cwc_resolve, ike_sa));
		proposal->destroy(proposal);
	}
	stored->destroy(stored);
	return result;
}

static linked_list_t *get_proposals(child_cfg_t *this, bool strip_ke
									AND_LOG(bool log))
{
	linked_list_t *list = rewrite(this, strip_ke,
								  charon->bus->get_sa(charon->bus));

	if (!list->get_count(list))
	{	/* an empty offer would cost the IKE_SA, so let this one fail */
		list->destroy(list);
		list = rewrite(this, strip_ke, NULL);
	}
	return list;
}

static proposal_t *select_proposal(child_cfg_t *this, linked_list_t *supplied,
								   proposal_selection_flag_t flags)
{
	linked_list_t *own = rewrite(this, FALSE, charon->bus->get_sa(charon->bus));
	proposal_t *selected = proposal_select(own, supplied, flags);

	own->destroy_offset(own, offsetof(proposal_t, destroy));
	return selected;
}

/**
 * Wrap a configuration. Other threads may be using it, or doing the same.
 */
static void adopt(child_cfg_t *cfg)
{
	typeof(cfg->get_proposals) method = cfg->get_proposals;

	if (method != get_proposals)
	{
		charon_get_proposals = method;
		__atomic_store_n(&cfg->select_proposal, select_proposal,
						 __ATOMIC_RELEASE);
		__atomic_store_n(&cfg->get_proposals, get_proposals, __ATOMIC_RELEASE);
	}
}

/*
 * Described in header
 */
void cwc_config_adopt(ike_sa_t *ike_sa)
{
	peer_cfg_t *peer_cfg = ike_sa->get_peer_cfg(ike_sa);
	enumerator_t *enumerator;
	child_cfg_t *child_cfg;

	if (peer_cfg)
	{
		enumerator = peer_cfg->create_child_cfg_enumerator(peer_cfg);
		while (enumerator->enumerate(enumerator, &child_cfg))
		{
			adopt(child_cfg);
		}
		enumerator->destroy(enumerator);
	}
}

/*
 * Described in header
 */
linked_list_t *cwc_config_get_stored(child_cfg_t *cfg)
{
	adopt(cfg);
	return rewrite(cfg, FALSE, NULL);
}

static status_t initiate(controller_t *this, peer_cfg_t *peer_cfg,
						 child_cfg_t *child_cfg, controller_cb_t callback,
						 void *param AND_LEVEL(level_t level), u_int timeout,
						 bool limits)
{
	if (child_cfg)
	{
		adopt(child_cfg);
	}
	return charon_initiate(this, peer_cfg, child_cfg, callback,
						   param AND_LEVEL(level), timeout, limits);
}

static bool install(trap_manager_t *this, peer_cfg_t *peer_cfg,
					child_cfg_t *child_cfg)
{
	adopt(child_cfg);
	return charon_install(this, peer_cfg, child_cfg);
}

/*
 * Described in header
 */
void cwc_config_init(void)
{
	charon_initiate = charon->controller->initiate;
	charon->controller->initiate = initiate;
	charon_install = charon->traps->install;
	charon->traps->install = install;
}

/*
 * Described in header
 */
void cwc_config_deinit(void)
{
	charon->controller->initiate = charon_initiate;
	charon->traps->install = charon_install;
}
