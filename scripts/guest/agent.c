// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Runs the host's commands in a guest:  agent MAILBOX DOORBELL
 *
 * Every machine that we boot has a disk and a serial port, but only its disk
 * is fast.  So a message is written to the start of the mailbox disk, and
 * announced with one byte on the doorbell port.  guest.py is the other side.
 */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/pidfd.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#define SECTOR		512
#define RING_MESSAGE	'm'	/* any other byte kills the running command */
#define TOO_LONG	(-1)

/*
 * A request's parts are a NUL-terminated command and its input.  A reply's are
 * the command's output, its error output, and what the kernel has logged.
 */
struct message {
	int64_t status;
	uint64_t length[3];
	char data[];
};

static struct message *message;
static size_t capacity;
static int mailbox, doorbell, kmsg;

static long must(long result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

static size_t used(void)
{
	return sizeof(*message) + message->length[0] + message->length[1] + message->length[2];
}

static size_t used_sectors(void)
{
	return (used() + SECTOR - 1) & -SECTOR;
}

/* Reads fd to its end, into one part of the reply. */
static void collect(int part, int fd)
{
	ssize_t n;

	/* /dev/kmsg gives one EPIPE when it has dropped records. */
	while ((n = read(fd, (char *)message + used(), capacity - used())) > 0 ||
	       (n < 0 && errno == EPIPE))
		message->length[part] += n > 0 ? n : 0;
	if (used() == capacity)
		message->status = TOO_LONG;
}

static int run(const char *command, const int stdio[3])
{
	struct pollfd events[2] = { { doorbell, POLLIN }, { -1, POLLIN } };
	pid_t child = must(vfork(), "vfork");
	int status;

	if (!child) {
		setsid();
		for (int i = 0; i < 3; i++)
			dup2(stdio[i], i);
		execl("/bin/sh", "sh", "-c", command, NULL);
		_exit(127);
	}
	events[1].fd = must(pidfd_open(child, 0), "pidfd_open");
	must(poll(events, 2, -1), "poll");
	if (!events[1].revents)
		kill(-child, SIGKILL);
	close(events[1].fd);
	must(waitpid(child, &status, 0), "waitpid");
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static void serve(void)
{
	int stdio[3], status;

	must(pread(mailbox, message, SECTOR, 0), "mailbox");
	must(pread(mailbox, message, used_sectors(), 0), "mailbox");

	/* Files rather than pipes, so that a daemon may keep them open. */
	for (int i = 0; i < 3; i++)
		stdio[i] = must(memfd_create("stdio", MFD_CLOEXEC), "memfd_create");
	must(pwrite(stdio[0], message->data + message->length[0], message->length[1], 0), "input");
	status = run(message->data, stdio);

	*message = (struct message){ .status = status };
	close(stdio[0]);
	for (int i = 1; i < 3; i++) {
		lseek(stdio[i], 0, SEEK_SET);
		collect(i - 1, stdio[i]);
		close(stdio[i]);
	}
	collect(2, kmsg);
	must(pwrite(mailbox, message, used_sectors(), 0), "mailbox");
	madvise(message, used_sectors(), MADV_DONTNEED);
}

int main(int argc, char **argv)
{
	struct termios mode;
	char ring;

	if (argc != 3)
		errx(2, "usage: agent MAILBOX DOORBELL");
	mailbox = must(open(argv[1], O_RDWR | O_DIRECT | O_CLOEXEC), argv[1]);
	doorbell = must(open(argv[2], O_RDWR | O_NOCTTY | O_CLOEXEC), argv[2]);
	kmsg = must(open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC), "/dev/kmsg");

	must(tcgetattr(doorbell, &mode), "tcgetattr");
	cfmakeraw(&mode);
	cfsetspeed(&mode, B115200);
	mode.c_cflag |= CLOCAL;
	must(tcsetattr(doorbell, TCSANOW, &mode), "tcsetattr");

	capacity = must(lseek(mailbox, 0, SEEK_END), "lseek");
	message = mmap(NULL, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (message == MAP_FAILED)
		err(1, "mmap");

	for (;;) {
		must(write(doorbell, &(char){ RING_MESSAGE }, 1), "doorbell");
		do
			must(read(doorbell, &ring, 1), "doorbell");
		while (ring != RING_MESSAGE);
		serve();
	}
}
