/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#ifdef __ASSEMBLER__
#define SYM_FUNC_START_LOCAL(name) .balign 64; .type name, @function; name:
#define SYM_FUNC_START(name) .globl name; SYM_FUNC_START_LOCAL(name)
#define SYM_FUNC_END(name) .size name, . - name
#define RET ret
#else
#define asmlinkage
#endif
