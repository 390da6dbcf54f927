// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Loads a module while another process keeps trying to bind one of its algorithms.
 *
 *	loadtool FILE TYPE NAME [fail N]
 *
 * "fail" makes the loader's Nth allocation fail.  It prints the load's errno, or minus the
 * signal that ended it, whether a bind succeeded, and whether there was an Nth allocation.
 */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/if_alg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile struct {
	int loading, bound, failed;
} *shared;

/* Holds on to the algorithm, if it gets it, until the load has ended. */
static void bind_meanwhile(const char *type, const char *name)
{
	struct sockaddr_alg address = { .salg_family = AF_ALG };
	int fd = socket(AF_ALG, SOCK_SEQPACKET, 0);

	if (fd < 0)
		err(1, "AF_ALG");
	snprintf((char *)address.salg_type, sizeof(address.salg_type), "%s", type);
	snprintf((char *)address.salg_name, sizeof(address.salg_name), "%s", name);
	for (int last = 0; !last; usleep(200)) {
		last = !shared->loading;
		if (!shared->bound)
			shared->bound = !bind(fd, (void *)&address, sizeof(address));
	}
}

static int load(const char *path, const char *nth)
{
	int fd = open(path, O_RDONLY), counter = nth ? open("/proc/self/fail-nth", O_RDWR) : -1;
	char left[16] = "";
	int error;

	if (fd < 0 || (nth && write(counter, nth, strlen(nth)) < 0))
		err(255, "%s", path);
	error = syscall(SYS_finit_module, fd, "", 0) ? errno : 0;
	shared->failed = nth && pread(counter, left, sizeof(left), 0) > 0 && left[0] == '0';
	return error;
}

int main(int argc, char **argv)
{
	pid_t binder, loader;
	int status;

	if (argc < 4)
		errx(2, "usage: loadtool FILE TYPE NAME [fail N]");
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		      -1, 0);
	shared->loading = 1;
	binder = fork();
	if (!binder) {
		bind_meanwhile(argv[2], argv[3]);
		return 0;
	}

	loader = fork();
	if (!loader)
		_exit(load(argv[1], argc > 5 ? argv[5] : NULL));
	waitpid(loader, &status, 0);
	shared->loading = 0;
	waitpid(binder, NULL, 0);
	printf("%d %d %d\n", WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
	       shared->bound, shared->failed);
	return 0;
}
