/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * How the modules of CWC, hash127, Auth256 and PANAMA register a driver for each implementation.
 *
 * What is registered can be in use at once, even while the module loads.  So whatever can
 * fail comes first, and after the first registration nothing fails the load.
 *
 * This is a header because Kbuild links no object into two modules.
 */
#ifndef _CWC_CRYPTO_DRIVER_H
#define _CWC_CRYPTO_DRIVER_H

#include <crypto/aead.h>
#include <crypto/algapi.h>
#include <crypto/hash.h>
#include <crypto/skcipher.h>
#include <linux/device.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "../lib/impl.h"
#ifndef CWC_IN_TREE
#include "../lib/selftest.h"
#endif
#include "fips.h"

/*
 * A driver offers one of the crypto API's names on one implementation.  Each module has a template
 * for every name, with no implementation set, and its drivers are copies of those.
 */
struct driver {
	const struct impl *impl;
	union {
		struct aead_alg aead;
		struct ahash_alg ahash;
		struct shash_alg shash;
		struct skcipher_alg skcipher;
	};
	const char *prefix;		/* the start of the driver's name */
	/* Calls register_driver(), or returns 0 if there is to be no such driver. */
	int (*add)(struct driver *driver);
	int variant;			/* for the algorithm's own use */
	struct crypto_alg *base;	/* set while the driver is registered */
	struct list_head list;
};

#define driver_of(alg, type) container_of(alg, struct driver, type)
#define impl_of(driver, type) container_of((driver)->impl, struct type, id)

/* Each of these is __refdata, because it points to things that are freed after the load. */
struct algorithm {
	const struct impl *impls;	/* the table's first row */
	size_t row_size;
	const struct driver *templates;
	unsigned int template_count;
#ifndef CWC_IN_TREE
	const struct impl **preferred;	/* receives the best implementation that passed */
	selftest_fn *selftest;
#endif
	struct list_head drivers;	/* the best first */
};

#ifdef CWC_IN_TREE
/* Initialises a struct algorithm from NAME_impls[] and the file's templates[]. */
#define ALGORITHM(name) {								\
	&name##_impls[0].id, sizeof(name##_impls[0]), templates, ARRAY_SIZE(templates),	\
}
#else
/* Initialises a struct algorithm from the library's NAME_* and the file's templates[]. */
#define ALGORITHM(name) {								\
	&name##_impls[0].id, sizeof(name##_impls[0]), templates, ARRAY_SIZE(templates),	\
	&name##_preferred, name##_selftest,						\
}
#endif

static inline void name_driver(struct driver *driver, struct crypto_alg *base)
{
	snprintf(base->cra_driver_name, CRYPTO_MAX_ALG_NAME, "%s%s", driver->prefix,
		 driver->impl->name);
	base->cra_priority = impl_priority(driver->impl);
	base->cra_module = THIS_MODULE;
	driver->base = base;
}

#define register_driver(which, type, base) ({		\
	struct driver *_driver = (which);		\
							\
	name_driver(_driver, &_driver->type.base);	\
	crypto_register_##type(&_driver->type);		\
})

static inline void remove_drivers(struct algorithm *alg)
{
	struct driver *driver, *next;

	list_for_each_entry_safe(driver, next, &alg->drivers, list) {
		if (driver->base)
			crypto_unregister_alg(driver->base);
		list_del(&driver->list);
		kfree(driver);
	}
}

/* Lists an implementation's drivers, behind those of the better implementations. */
static inline int __init list_impl(struct algorithm *alg, const struct impl *impl)
{
	struct driver *worse, *driver;

	list_for_each_entry(worse, &alg->drivers, list)
		if (impl_priority(worse->impl) < impl_priority(impl))
			break;
	for (unsigned int i = 0; i < alg->template_count; i++) {
		driver = kmemdup(&alg->templates[i], sizeof(*driver), GFP_KERNEL);
		if (!driver)
			return -ENOMEM;
		driver->impl = impl;
		list_add_tail(&driver->list, &worse->list);
	}
	return 0;
}

#ifdef CWC_IN_TREE
/* Lists the drivers of each implementation that this CPU can run.  testmgr will test them. */
static inline int __init list_impls(struct algorithm *alg)
{
	const struct impl *impl = alg->impls;
	int err = 0;

	for (; !err && impl->name; impl = (const void *)impl + alg->row_size)
		if (impl_usable(impl))
			err = list_impl(alg, impl);
	return err;
}
#else
/*
 * Lists the drivers of each implementation that this CPU can run, and that passes its test.
 * A stock kernel's testmgr has no vectors for us, and would pass anything.
 */
static inline int __init list_impls(struct algorithm *alg)
{
	void *scratch = kvzalloc(SELFTEST_SCRATCH_SIZE, GFP_KERNEL);
	const struct impl *impl = alg->impls;
	int vector, err = scratch ? 0 : -ENOMEM;

	for (; !err && impl->name; impl = (const void *)impl + alg->row_size) {
		if (!impl_usable(impl))
			continue;
		vector = alg->selftest(impl, scratch);
		if (vector == SELFTEST_PASSED) {
			err = list_impl(alg, impl);
			continue;
		}
		pr_err("%s%s failed its self-test and is not registered: vector %d\n",
		       alg->templates[0].prefix, impl->name, vector);
		/* The others, and CWC's templates, are no use without the portable one. */
		if (impl == alg->impls)
			err = -ELIBBAD;
	}
	kvfree(scratch);
	return err;
}
#endif

/* On failure, nothing has been registered. */
static inline int __init add_drivers(struct algorithm *alg)
{
	struct driver *driver;
	bool public = false;
	int err;

	INIT_LIST_HEAD(&alg->drivers);
	err = refuse_fips_mode() ?: list_impls(alg);
	/* Some kernels warn if a task that is being killed registers an algorithm. */
	if (!err && fatal_signal_pending(current))
		err = -EINTR;
#ifndef CWC_IN_TREE
	if (!err)
		*alg->preferred = list_first_entry(&alg->drivers, struct driver, list)->impl;
#endif

	/* The best comes first, for whoever asks meanwhile. */
	list_for_each_entry(driver, &alg->drivers, list) {
		if (err && !public)
			break;
		err = driver->add(driver);
		if (err) {
			pr_err("cannot register %s%s: error %d\n", driver->prefix,
			       driver->impl->name, err);
			driver->base = NULL;
		}
		public |= !!driver->base;
	}
	if (!err || public)
		return 0;
	remove_drivers(alg);
	return err;
}

#endif /* _CWC_CRYPTO_DRIVER_H */
