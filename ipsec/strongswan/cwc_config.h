/* SPDX-License-Identifier: GPL-2.0-or-later */

/**
 * What a CHILD_SA's configuration offers and accepts. charon has no hook for
 * that, so this wraps two methods of each configuration before its first use.
 * The proposals that it stores never change.
 */

#ifndef CWC_CONFIG_H_
#define CWC_CONFIG_H_

#include <daemon.h>

/**
 * Read a setting, which charon-cmd and charon-nm would not take from charon's.
 *
 * @param key			its name, with %s for the daemon's
 */
bool cwc_setting(char *key);

/**
 * Check whether charon accepts private algorithms from an IKE_SA's peer.
 */
bool cwc_peer_is_known(ike_sa_t *ike_sa);

/**
 * Wrap the CHILD_SA configurations of an IKE_SA, if it has any yet.
 */
void cwc_config_adopt(ike_sa_t *ike_sa);

/**
 * Get a configuration's proposals with none added or left out.
 */
linked_list_t *cwc_config_get_stored(child_cfg_t *cfg);

/**
 * Wrap those that are initiated or trapped from now on.
 */
void cwc_config_init(void);

/**
 * Stop that.
 */
void cwc_config_deinit(void);

#endif /** CWC_CONFIG_H_ */
