/* SPDX-License-Identifier: GPL-2.0-or-later */

/**
 * Diagnostics. Most mistakes end in a bare NO_PROPOSAL_CHOSEN, so this logs
 * their causes. It has no effect on the negotiation.
 */

#ifndef CWC_LISTENER_H_
#define CWC_LISTENER_H_

#include <daemon.h>

extern listener_t cwc_listener;

#endif /** CWC_LISTENER_H_ */
