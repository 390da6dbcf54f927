// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Kills the process that loads the module named by the parameter "victim".  The signal is
 * sent by the loader itself, just before that module's init, which therefore always runs with
 * the signal pending.
 */
#include <linux/module.h>
#include <linux/sched/signal.h>

static char *victim = "";
module_param(victim, charp, 0);

static int module_event(struct notifier_block *block, unsigned long state, void *data)
{
	const struct module *module = data;

	if (state == MODULE_STATE_COMING && !strcmp(module->name, victim))
		send_sig(SIGKILL, current, 1);
	return NOTIFY_OK;
}

static struct notifier_block notifier = { .notifier_call = module_event };

static int __init kill_init(void)
{
	return register_module_notifier(&notifier);
}

static void __exit kill_exit(void)
{
	unregister_module_notifier(&notifier);
}

module_init(kill_init);
module_exit(kill_exit);

MODULE_DESCRIPTION("Kills the loader of a module, for the tests");
MODULE_LICENSE("GPL");
