/* SPDX-License-Identifier: GPL-2.0-or-later */

/**
 * What strongSwan's headers need from its config.h, for Linux with glibc.
 * The plugin uses no struct member whose place depends on a configure option.
 */

#define _GNU_SOURCE
#define CONFIG_H_INCLUDED

#define HAVE_CLOSEFROM
#define HAVE_EXPLICIT_BZERO
#define HAVE_FMEMOPEN
#define HAVE_GCC_ATOMIC_OPERATIONS
#define HAVE_MEMRCHR
#define HAVE_SIGWAITINFO
#define HAVE_STDBOOL_H
