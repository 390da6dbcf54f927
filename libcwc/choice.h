/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Each algorithm's implementation is chosen when it is first needed. */
#ifndef _LIBCWC_CHOICE_H
#define _LIBCWC_CHOICE_H

#include "../lib/selftest.h"

struct choice {
	const struct impl *table;
	size_t row_size;
	selftest_fn *selftest;
	const struct impl *_Atomic chosen;
};

extern struct choice auth256_choice, cwc_choice, hash127_choice, panama_choice;

#define DEFINE_CHOICE(name) \
struct choice name##_choice = { &name##_impls[0].id, sizeof(*name##_impls), name##_selftest }

/*
 * Returns the best implementation that this CPU can run and that passes its self-test.
 * If there is none, or no memory for the test, it returns NULL and sets errno.
 */
const struct impl *best_impl(struct choice *choice);

/* The same, as a row of @name's table.  A row begins with its id, so NULL stays NULL. */
#define CHOOSE(name) ((const struct name##_impl *)best_impl(&name##_choice))

#endif /* _LIBCWC_CHOICE_H */
