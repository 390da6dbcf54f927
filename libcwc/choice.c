// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A CPU may offer an instruction and get it wrong, as QEMU 7.2 does with VAES.  So an
 * implementation passes the modules' self-test before anything uses it.
 *
 * There is no lock, which fork() could leave held.  Threads that arrive together each run the
 * test, in memory of their own, and reach the same choice.
 */
#include <errno.h>
#include <limits.h>
#include <sys/mman.h>

#include "choice.h"
#include "registers.h"

_Atomic unsigned int register_file;

/* Returns the usable implementation with the highest priority below @limit, or NULL. */
static const struct impl *best_below(const struct choice *choice, int limit)
{
	const struct impl *impl = choice->table, *best = NULL;

	for (; impl->name; impl = (const void *)impl + choice->row_size)
		if (impl_usable(impl) && impl_priority(impl) < limit &&
		    (!best || impl_priority(impl) > impl_priority(best)))
			best = impl;
	return best;
}

static noinline const struct impl *test_and_choose(struct choice *choice)
{
	const struct impl *impl = best_below(choice, INT_MAX);
	void *scratch = mmap(NULL, SELFTEST_SCRATCH_SIZE, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (scratch == MAP_FAILED) {
		errno = ENOMEM;
		return NULL;
	}
	register_file = find_register_file();
	while (impl && choice->selftest(impl, scratch) != SELFTEST_PASSED)
		impl = best_below(choice, impl_priority(impl));
	munmap(scratch, SELFTEST_SCRATCH_SIZE);
	if (impl)
		choice->chosen = impl;
	else
		errno = ELIBBAD;
	return impl;
}

const struct impl *best_impl(struct choice *choice)
{
	return choice->chosen ?: test_and_choose(choice);
}
