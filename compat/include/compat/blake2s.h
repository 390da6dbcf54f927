/* SPDX-License-Identifier: GPL-2.0-or-later */
/* <crypto/blake2s.h>, with the name that its context has from 6.19 on. */
#ifndef _CWC_COMPAT_BLAKE2S_H
#define _CWC_COMPAT_BLAKE2S_H

#include <crypto/blake2s.h>

#if !HAS_BLAKE2S_CTX
#define blake2s_ctx blake2s_state
#endif

#endif /* _CWC_COMPAT_BLAKE2S_H */
