/* SPDX-License-Identifier: GPL-2.0-or-later */

/**
 * charon's events. Most mistakes end in a bare NO_PROPOSAL_CHOSEN, so this logs
 * their causes. It also gives cwc_config and cwc_vendor their cues.
 */

#ifndef CWC_LISTENER_H_
#define CWC_LISTENER_H_

#include <daemon.h>

extern listener_t cwc_listener;

#endif /** CWC_LISTENER_H_ */
