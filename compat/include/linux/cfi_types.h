/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reached only before 6.1, where assembly needs no type to be called indirectly. */
#define SYM_TYPED_FUNC_START SYM_FUNC_START
