// SPDX-License-Identifier: GPL-2.0-or-later
#include "cwc.h"

const char *cwc_version(void)
{
	return CWC_VERSION;
}
