/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reading a traced function's arguments and redirecting it.  From 6.2 on, an
 * architecture with DYNAMIC_FTRACE_WITH_ARGS offers both to every callback.
 * Elsewhere they take a full set of registers, which the callback must ask for
 * with FTRACE_OPS_FL_REDIRECT.
 */
#ifndef _CWC_COMPAT_FTRACE_H
#define _CWC_COMPAT_FTRACE_H

#include <linux/ftrace.h>

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 2, 0) && defined(CONFIG_DYNAMIC_FTRACE_WITH_ARGS)
#define FTRACE_OPS_FL_REDIRECT FTRACE_OPS_FL_IPMODIFY
#else
#define FTRACE_OPS_FL_REDIRECT (FTRACE_OPS_FL_IPMODIFY | FTRACE_OPS_FL_SAVE_REGS)

#undef ftrace_regs_get_argument
#define ftrace_regs_get_argument(fregs, n) regs_get_kernel_argument(ftrace_get_regs(fregs), n)

#undef ftrace_regs_set_instruction_pointer
#define ftrace_regs_set_instruction_pointer(fregs, ip) \
	instruction_pointer_set(ftrace_get_regs(fregs), ip)
#endif

#endif /* _CWC_COMPAT_FTRACE_H */
