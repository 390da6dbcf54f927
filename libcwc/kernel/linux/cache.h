/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#define __ro_after_init
