// SPDX-License-Identifier: GPL-2.0-or-later
/* /proc/cwc_bench: write one case to it (see measure.h), then read the result. */
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "kernel-api.h"
#include "measure.h"

static DEFINE_MUTEX(bench_lock);
static char output[SZ_32K];
static size_t output_len;

void *bench_alloc(size_t size)
{
	return kzalloc(roundup_pow_of_two(size), GFP_KERNEL | __GFP_NOWARN);
}

void bench_free(void *p)
{
	kfree(p);
}

void bench_yield(void)
{
	cond_resched();
}

void bench_print(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	output_len += vscnprintf(output + output_len, sizeof(output) - output_len, format, args);
	va_end(args);
}

static ssize_t bench_write(struct file *file, const char __user *buf, size_t len, loff_t *pos)
{
	char *line = memdup_user_nul(buf, min_t(size_t, len, PAGE_SIZE));
	bool ok;

	if (IS_ERR(line))
		return PTR_ERR(line);
	mutex_lock(&bench_lock);
	output_len = 0;
	ok = bench_case(line);
	mutex_unlock(&bench_lock);
	kfree(line);
	return ok ? len : -EINVAL;
}

static ssize_t bench_read(struct file *file, char __user *buf, size_t len, loff_t *pos)
{
	ssize_t n;

	mutex_lock(&bench_lock);
	n = simple_read_from_buffer(buf, len, pos, output, output_len);
	mutex_unlock(&bench_lock);
	return n;
}

static const struct proc_ops bench_proc_ops = {
	.proc_read = bench_read,
	.proc_write = bench_write,
};

static int __init bench_init(void)
{
	if (!bench_api_init() && proc_create("cwc_bench", 0600, NULL, &bench_proc_ops))
		return 0;
	bench_api_exit();
	return -ENOMEM;
}

static void __exit bench_exit(void)
{
	remove_proc_entry("cwc_bench", NULL);
	bench_api_exit();
}

module_init(bench_init);
module_exit(bench_exit);

MODULE_DESCRIPTION("Times crypto API drivers against each other");
MODULE_LICENSE("GPL");
