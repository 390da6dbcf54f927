/* SPDX-License-Identifier: GPL-2.0-or-later */
/* <cwc.h>, for a file that also sees lib/.  From here on, a name means libcwc's call. */
#ifndef _LIBCWC_PUBLIC_H
#define _LIBCWC_PUBLIC_H

#include <crypto/cwc.h>

#undef cwc_seal
#undef cwc_open
#undef cwc_stream_init
#undef cwc_stream_ad
#undef cwc_stream_seal
#undef cwc_stream_tag
#undef cwc_stream_verify

#include "cwc.h"

#endif /* _LIBCWC_PUBLIC_H */
