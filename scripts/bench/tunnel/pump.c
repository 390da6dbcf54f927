// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Times traffic through tunnels that take turns, with few system calls, which are slow in
 * User-Mode Linux.  It reads one case and prints its results, as ../measure.h describes.
 *
 * OPERATION is tcp (writes of SIZE bytes), udp, or forward (udp from the host behind the
 * tunnel).  A contender is the prefix of its namespaces: network.py has the topology.
 * Only what reaches the receiving socket counts, and a lost datagram is "wrong".
 */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/sock_diag.h>
#include <netdb.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <x86intrin.h>

#define MAX_TUNNELS	24
#define MAX_ROUNDS	1001
/* A connection can be lucky throughout, so each serves only this many, after two untimed. */
#define ROUNDS_EACH	8
#define PATIENCE	20		/* seconds */
#define STREAM_BYTES	(4 << 20)
/* A batch fits WireGuard's queues, and is whole turns of IMIX. */
#define BATCH		480
#define BATCHES		3

/* Over IPv4 these make packets of 40, 576 and 1,408 bytes, 7 to 4 to 1. */
static const int imix[] = { 12, 548, 12, 12, 548, 12, 1380, 12, 548, 12, 548, 12 };
static char data[1 << 20];
static struct mmsghdr batch[BATCH];

struct tunnel {
	char name[64];
	const char *failure;
	int from, to;
	unsigned int datagrams;
	unsigned long long ticks[MAX_ROUNDS];
};

static long must(long result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

static bool enter(const char *name, const char *host)
{
	char path[128];
	int fd;

	snprintf(path, sizeof(path), "/run/netns/%s-%s", name, host);
	fd = open(path, O_RDONLY);
	if (fd < 0 && errno == ENOENT)
		return false;
	must(setns(must(fd, path), CLONE_NEWNET), path);
	close(fd);
	return true;
}

/* Returns a socket on any port of this namespace's own address. */
static int bound_socket(bool ipv6, int subnet, int type, int buffer)
{
	struct addrinfo *address, hints = { .ai_flags = AI_NUMERICHOST };
	char text[32];
	int fd;

	snprintf(text, sizeof(text), ipv6 ? "fd00:%d::1" : "10.%d.0.1", subnet);
	if (getaddrinfo(text, NULL, &hints, &address))
		errx(1, "bad address %s", text);
	fd = must(socket(address->ai_family, type, 0), "socket");
	must(setsockopt(fd, SOL_SOCKET, SO_SNDBUFFORCE, &buffer, sizeof(buffer)), "setsockopt");
	must(setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &buffer, sizeof(buffer)), "setsockopt");
	must(bind(fd, address->ai_addr, address->ai_addrlen), text);
	freeaddrinfo(address);
	return fd;
}

static void connect_tunnel(struct tunnel *t, bool stream, bool forward)
{
	int type = stream ? SOCK_STREAM : SOCK_DGRAM;
	const char *name = t->name;
	bool ipv6 = strstr(name, "IPv6");
	struct sockaddr_storage east;
	socklen_t len = sizeof(east);

	if (!enter(name, "east")) {
		t->failure = "absent";
		return;
	}
	t->to = bound_socket(ipv6, 2, type, stream ? 2 * STREAM_BYTES : 0);
	must(getsockname(t->to, (void *)&east, &len), "getsockname");
	if (stream)
		must(listen(t->to, 1), "listen");
	enter(name, forward ? "host" : "west");
	t->from = bound_socket(ipv6, forward ? 3 : 1, type, 2 * STREAM_BYTES);
	must(connect(t->from, (void *)&east, len), name);
	if (stream) {
		int listener = t->to;

		t->to = must(accept(listener, NULL, NULL), "accept");
		close(listener);
	}
}

/* The receiver discards without copying. */
static bool send_stream(struct tunnel *t, long size, time_t deadline)
{
	for (long n, sent = 0, got = 0; got < STREAM_BYTES;) {
		n = STREAM_BYTES - sent < size ? STREAM_BYTES - sent : size;
		n = n ? send(t->from, data, n, MSG_DONTWAIT) : 0;
		sent += n > 0 ? n : 0;
		n = recv(t->to, NULL, STREAM_BYTES, MSG_DONTWAIT | MSG_TRUNC);
		got += n > 0 ? n : 0;
		if (n <= 0 && (sched_yield() || time(NULL) > deadline))
			return false;
	}
	return true;
}

/* Nobody reads: the receiving socket is full, and counts what it drops. */
static unsigned int dropped(const struct tunnel *t)
{
	unsigned int info[SK_MEMINFO_VARS];
	socklen_t len = sizeof(info);

	must(getsockopt(t->to, SOL_SOCKET, SO_MEMINFO, info, &len), "getsockopt");
	return info[SK_MEMINFO_DROPS];
}

/* Finds the neighbours, lets WireGuard shake hands, and fills the socket. */
static bool open_path(struct tunnel *t, time_t deadline)
{
	while (!dropped(t) && time(NULL) <= deadline) {
		must(send(t->from, data, 1, 0), "send");
		usleep(1000);
	}
	usleep(5000);
	t->datagrams = dropped(t);
	return t->datagrams;
}

static bool send_datagrams(struct tunnel *t, time_t deadline)
{
	for (int i = 0; i < BATCHES; i++) {
		if (must(sendmmsg(t->from, batch, BATCH, 0), "sendmmsg") != BATCH)
			return false;
		t->datagrams += BATCH;
		while (dropped(t) < t->datagrams) {
			if (sched_yield() || time(NULL) > deadline)
				return false;
		}
	}
	return true;
}

/* Returns the bytes in a round. */
static long prepare_batch(int size)
{
	static struct iovec vectors[BATCH];
	long bytes = 0;

	for (int i = 0; i < BATCH; i++) {
		vectors[i] = (struct iovec){ data, size ?: imix[i % 12] };
		batch[i].msg_hdr = (struct msghdr){ .msg_iov = &vectors[i], .msg_iovlen = 1 };
		bytes += vectors[i].iov_len;
	}
	return BATCHES * bytes;
}

static void take_turn(struct tunnel *t, int round, bool stream, long size)
{
	time_t deadline = time(NULL) + PATIENCE;
	unsigned long long start = __rdtsc();

	if (!t->failure && !(stream ? send_stream(t, size, deadline) : send_datagrams(t, deadline)))
		t->failure = "wrong";
	t->ticks[round] = __rdtsc() - start;
}

static void renew(struct tunnel *t, int round, bool stream, bool forward, long size)
{
	if (t->failure)
		return;
	if (round) {
		close(t->from);
		close(t->to);
	}
	connect_tunnel(t, stream, forward);
	if (!t->failure && !stream && !open_path(t, time(NULL) + PATIENCE))
		t->failure = "wrong";
	take_turn(t, round, stream, size);
	take_turn(t, round, stream, size);
}

int main(void)
{
	static struct tunnel all[MAX_TUNNELS], *order[MAX_TUNNELS];
	int rounds, count = 0;
	char operation[8];
	unsigned int size;
	bool stream;
	long bytes;

	if (scanf("%7s %u %*u %d", operation, &size, &rounds) != 3 || size > sizeof(data) ||
	    rounds > MAX_ROUNDS)
		errx(1, "bad case");
	stream = !strcmp(operation, "tcp");
	bytes = stream ? STREAM_BYTES : prepare_batch(size);
	memset(data, 7, sizeof(data));
	while (count < MAX_TUNNELS && scanf(" %63[^/]/%*d", all[count].name) == 1)
		count++;

	for (int round = 0; round < rounds; round++) {
		/* Each inherits a heap, caches and a clock from another, so shuffle them. */
		for (int i = 0; i < count; i++) {
			int other = random() % (i + 1);

			order[i] = order[other];
			order[other] = &all[i];
		}
		for (int i = 0; i < count && round % ROUNDS_EACH == 0; i++)
			renew(order[i], round, stream, !strcmp(operation, "forward"), size);
		for (int i = 0; i < count; i++)
			take_turn(order[i], round, stream, size);
	}

	for (const struct tunnel *t = all; t < all + count; t++) {
		if (t->failure) {
			puts(t->failure);
			continue;
		}
		printf("1 %ld 00", bytes);
		for (int round = 0; round < rounds; round++)
			printf(" %llu", t->ticks[round]);
		puts("");
	}
	return 0;
}
