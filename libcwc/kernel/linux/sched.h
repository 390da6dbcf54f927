/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#define cond_resched() ((void)0)
