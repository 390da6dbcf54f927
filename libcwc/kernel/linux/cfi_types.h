/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once
#include <linux/linkage.h>

#define SYM_TYPED_FUNC_START SYM_FUNC_START
