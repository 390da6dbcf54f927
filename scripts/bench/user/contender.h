/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How a file of this directory, in C or C++, offers a contender. */
#pragma once
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif
#include "../measure.h"
#ifdef __cplusplus
}
#endif

/* The arguments after @id initialise a struct bench_ops. */
#define CONTENDER(id, ...)						\
	static const struct bench_ops id##_ops = { __VA_ARGS__ };	\
	static const struct bench_ops *const id##_entry			\
		__attribute__((used, section("contenders"))) = &id##_ops
