/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once
#include <string.h>

#define memzero_explicit explicit_bzero
