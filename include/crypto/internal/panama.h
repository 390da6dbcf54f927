/* SPDX-License-Identifier: GPL-2.0-or-later */
/* For code that includes it.  All that the module exports is in <crypto/panama.h>. */
#ifndef _CRYPTO_INTERNAL_PANAMA_H
#define _CRYPTO_INTERNAL_PANAMA_H

#include <crypto/panama.h>

#endif /* _CRYPTO_INTERNAL_PANAMA_H */
