/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once
#include <linux/compiler.h>

#define __initdata
