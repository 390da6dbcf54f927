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

#if !HAS_FTRACE_REGS
#define ftrace_regs pt_regs
#define ftrace_get_regs(fregs) (fregs)
#endif

/* Without this flag, an old ftrace skips a callback that it thinks is nested. */
#if !HAS_FTRACE_RECURSION_SAFE
#define FTRACE_OPS_FL_ALWAYS 0
#else
#define FTRACE_OPS_FL_ALWAYS FTRACE_OPS_FL_RECURSION_SAFE
#endif

#if HAS_FTRACE_ARGUMENTS && defined(CONFIG_DYNAMIC_FTRACE_WITH_ARGS)
#define FTRACE_OPS_FL_REDIRECT (FTRACE_OPS_FL_IPMODIFY | FTRACE_OPS_FL_ALWAYS)
#else
#define FTRACE_OPS_FL_REDIRECT \
	(FTRACE_OPS_FL_IPMODIFY | FTRACE_OPS_FL_ALWAYS | FTRACE_OPS_FL_SAVE_REGS)

#undef ftrace_regs_get_argument
#define ftrace_regs_get_argument(fregs, n) regs_get_kernel_argument(ftrace_get_regs(fregs), n)

#undef ftrace_regs_set_instruction_pointer
#define ftrace_regs_set_instruction_pointer(fregs, ip) \
	instruction_pointer_set(ftrace_get_regs(fregs), ip)
#endif

/* A load that fails then leaks the filter's few bytes. */
#if !HAS_FTRACE_FREE_FILTER
#define ftrace_free_filter(ops) ((void)(ops))
#endif

/* Before 5.18, ftrace wants the call's own address.  It follows a move, and perhaps a BTI. */
#if defined(CONFIG_ARM64) && LINUX_VERSION_CODE < KERNEL_VERSION(5, 18, 0)
static inline int compat_ftrace_set_filter_ip(struct ftrace_ops *ops, unsigned long ip, int remove,
					      int reset)
{
	if (!ftrace_set_filter_ip(ops, ip + 4, remove, reset))
		return 0;
	return ftrace_set_filter_ip(ops, ip + 8, remove, reset);
}

#define ftrace_set_filter_ip compat_ftrace_set_filter_ip
#endif

#endif /* _CWC_COMPAT_FTRACE_H */
