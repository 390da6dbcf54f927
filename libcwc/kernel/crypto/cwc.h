/* SPDX-License-Identifier: GPL-2.0-or-later */
/* libcwc has calls of its own by these names, so lib/'s get others.  ../../public.h undoes this. */
#pragma once

#define cwc_seal		kernel_cwc_seal
#define cwc_open		kernel_cwc_open
#define cwc_stream_init		kernel_cwc_stream_init
#define cwc_stream_ad		kernel_cwc_stream_ad
#define cwc_stream_seal		kernel_cwc_stream_seal
#define cwc_stream_tag		kernel_cwc_stream_tag
#define cwc_stream_verify	kernel_cwc_stream_verify

#include_next <crypto/cwc.h>
