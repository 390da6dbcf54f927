/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The program defines this. */
#pragma once

void cond_resched(void);
