// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The system calls that the IPsec tests need and no stock tool makes.  It is
 * linked statically and runs only in a guest.  NS is a network namespace made
 * by "ip netns add".  In a stream of Ethernet frames, each follows its length
 * as four big-endian bytes.  The three commands that record frames end their
 * output with the number that they missed, in the same form.
 *
 * tcp NS ADDRESS NS ADDRESS	Copy stdin to stdout through a TCP connection
 *				from the first address to the second.
 * bursts NS ADDRESS NS ADDRESS	The same, sending 8,000 and 10 bytes in turn.
 * send NS DEVICE TIMES		Send the frames on stdin, TIMES over.
 * exchange NS DEVICE COUNT	Send them once; print the next COUNT to arrive.
 * capture NS DEVICE		In the background, print the frames that pass
 *				either way, until SIGTERM.  Its PID goes to stderr.
 * ivs NS NS			Likewise, the SPI and IV (12 bytes) of each ESP
 *				packet that either kernel sends on its eth0.
 * sent NS			Likewise, up to 512 packets that it sends there.
 * encap NS GRO			In the background, accept ESP in UDP on port 4500;
 *				if GRO is 1, with UDP_GRO.
 * instantiate DRIVER PRIORITY	Make a template instance, through crypto_user.
 * remove DRIVER		Remove one, as soon as nothing uses it.
 */

#define _GNU_SOURCE
#include <arpa/inet.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/cryptouser.h>
#include <linux/filter.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <linux/netlink.h>
#include <linux/udp.h>
#include <net/if.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* The wait after which something that must happen is taken to have failed. */
#define PATIENCE_MS		120000
#define POLL_MS			10
#define NAT_T_PORT		4500
#define SPI_AND_IV		12

/* Tells the frames that this program sends from those of the kernel's stack. */
#define INJECTED_MARK		0x6e74

/*
 * A ring is one block, so large that the kernel makes it of single pages.  User-Mode Linux
 * crashes if it maps a block that is one allocation of several pages.
 */
#define RING_SIZE		(8 << 20)
/* A slot has the kernel's header, and then a packet as far as its IV, or a whole jumbo frame. */
#define HEADERS_SIZE		256
#define JUMBO_SIZE		16384

#define must(call) succeeded((call), #call)

static unsigned char buffer[1 << 22];

union address {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

static long succeeded(long result, const char *call)
{
	if (result < 0)
		err(1, "%s", call);
	return result;
}

static void set_option(int fd, int level, int name, int value)
{
	must(setsockopt(fd, level, name, &value, sizeof(value)));
}

static void enter(const char *ns)
{
	int dir = must(open("/run/netns", O_DIRECTORY));

	must(setns(must(openat(dir, ns, O_RDONLY)), CLONE_NEWNET));
}

/* Each CPU has its own receive queue, so only frames from one CPU stay in order. */
static void stay_on_this_cpu(void)
{
	cpu_set_t cpu = {};

	CPU_SET(sched_getcpu(), &cpu);
	must(sched_setaffinity(0, sizeof(cpu), &cpu));
}

static void write_all(int fd, const void *data, size_t size)
{
	for (size_t done = 0; done < size;)
		done += must(write(fd, data + done, size - done));
}

static void copy(int from, int to)
{
	size_t size;

	while ((size = must(read(from, buffer, 1 << 16))))
		write_all(to, buffer, size);
}

static int bound_socket(int type, const char *text, int port)
{
	union address address = { .v4.sin_port = htons(port) };
	int family = strchr(text, ':') ? AF_INET6 : AF_INET;
	int fd = must(socket(family, type, 0));

	address.any.sa_family = family;
	if (family == AF_INET6)
		set_option(fd, IPPROTO_IPV6, IPV6_V6ONLY, 1);
	if (!inet_pton(family, text, family == AF_INET6 ? (void *)&address.v6.sin6_addr :
							  (void *)&address.v4.sin_addr))
		errx(1, "%s is not an IP address", text);
	must(bind(fd, &address.any, sizeof(address)));
	return fd;
}

/* With segmentation offload, the long writes become bursts and the short ones plain packets. */
static void copy_in_bursts(int from, int to)
{
	FILE *source = fdopen(from, "r");
	size_t size;

	set_option(to, IPPROTO_TCP, TCP_NODELAY, 1);
	for (int i = 0; (size = fread(buffer, 1, i % 2 ? 10 : 8000, source)); i++)
		write_all(to, buffer, size);
}

/* Closing waits for the connection's last packet, so that none is sent after this program. */
static void receive(int fd)
{
	struct linger linger = { 1, PATIENCE_MS / 1000 };

	copy(fd, STDOUT_FILENO);
	must(setsockopt(fd, SOL_SOCKET, SO_LINGER, &linger, sizeof(linger)));
	close(fd);
}

static void through_tcp(char **args, void (*feed)(int from, int to))
{
	socklen_t size = sizeof(union address);
	int listener, sender, status;
	union address address;

	stay_on_this_cpu();
	enter(args[2]);
	listener = bound_socket(SOCK_STREAM, args[3], 0);
	must(listen(listener, 1));
	must(getsockname(listener, &address.any, &size));

	enter(args[0]);
	sender = bound_socket(SOCK_STREAM, args[1], 0);
	must(connect(sender, &address.any, size));

	if (!must(fork())) {
		close(sender);
		receive(must(accept(listener, NULL, NULL)));
		return;
	}
	feed(STDIN_FILENO, sender);
	close(sender);
	must(wait(&status));
	exit(status != 0);
}

static void tcp(char **args)
{
	through_tcp(args, copy);
}

static void bursts(char **args)
{
	through_tcp(args, copy_in_bursts);
}

/* @protocol is ETH_P_ALL, or 0 to receive nothing. */
static void bind_link(int fd, const char *device, int protocol)
{
	struct sockaddr_ll link = { .sll_family = AF_PACKET, .sll_protocol = htons(protocol) };

	link.sll_ifindex = if_nametoindex(device);
	if (!link.sll_ifindex)
		err(1, "%s", device);
	must(bind(fd, (struct sockaddr *)&link, sizeof(link)));
}

static int open_link(char **args, int protocol)
{
	int fd;

	enter(args[0]);
	fd = must(socket(AF_PACKET, SOCK_RAW, 0));
	set_option(fd, SOL_SOCKET, SO_RCVBUFFORCE, INT_MAX / 2);
	set_option(fd, SOL_SOCKET, SO_MARK, INJECTED_MARK);
	bind_link(fd, args[1], protocol);
	return fd;
}

static void send_stdin(int fd, int times)
{
	size_t total = fread(buffer, 1, sizeof(buffer), stdin);
	__u32 size;

	if (!feof(stdin))
		errx(1, "too many frames");
	stay_on_this_cpu();
	while (times--) {
		for (size_t at = 0; at < total; at += sizeof(size) + size) {
			memcpy(&size, &buffer[at], sizeof(size));
			size = ntohl(size);
			/* ENOBUFS says that the receiver's queue was full. */
			while (send(fd, &buffer[at + sizeof(size)], size, 0) < 0) {
				if (errno != ENOBUFS)
					err(1, "send");
				sched_yield();
			}
		}
	}
}

/* Receive a frame, and print it if it is unicast IP: the rest is the link's own chatter. */
static bool print_frame(int fd)
{
	const struct ethhdr *header = (const struct ethhdr *)buffer;
	size_t size = must(recv(fd, buffer, sizeof(buffer), 0));
	__u32 prefix = htonl(size);

	if (header->h_dest[0] & 1 || header->h_proto == htons(ETH_P_ARP))
		return false;
	write_all(STDOUT_FILENO, &prefix, sizeof(prefix));
	write_all(STDOUT_FILENO, buffer, size);
	return true;
}

static void send_frames(char **args)
{
	send_stdin(open_link(args, 0), atoi(args[2]));
}

static void exchange(char **args)
{
	struct pollfd link = { .fd = open_link(args, ETH_P_ALL), .events = POLLIN };

	set_option(link.fd, SOL_PACKET, PACKET_IGNORE_OUTGOING, 1);
	send_stdin(link.fd, 1);
	for (int left = atoi(args[2]); left; left -= print_frame(link.fd)) {
		if (!must(poll(&link, 1, PATIENCE_MS)))
			errx(1, "%d of %s frames did not arrive", left, args[2]);
	}
}

/* Return in a child, so that the caller's shell goes on once the sockets are ready. */
static void background(void)
{
	int pid = must(fork());

	if (pid) {
		fprintf(stderr, "%d\n", pid);
		exit(0);
	}
	close(STDERR_FILENO);
}

/*
 * Like background(), and returns what becomes readable on SIGTERM.  A recorder runs
 * ahead of every other process, so that no sender can outrun it.
 */
static int background_until_term(void)
{
	sigset_t term;

	must(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }));
	sigemptyset(&term);
	sigaddset(&term, SIGTERM);
	sigprocmask(SIG_BLOCK, &term, NULL);
	background();
	return must(signalfd(-1, &term, 0));
}

static __u32 frames_missed(int fd)
{
	struct tpacket_stats stats;
	socklen_t size = sizeof(stats);

	must(getsockopt(fd, SOL_PACKET, PACKET_STATISTICS, &stats, &size));
	return stats.tp_drops;
}

static void end_recording(__u32 missed)
{
	missed = htonl(missed);
	fwrite(&missed, sizeof(missed), 1, stdout);
	fclose(stdout);
}

static void capture(char **args)
{
	struct pollfd fds[2] = {
		{ .fd = open_link(args, ETH_P_ALL), .events = POLLIN },
		{ .events = POLLIN },
	};

	fds[1].fd = background_until_term();
	while (must(poll(fds, 2, -1)) && fds[0].revents)
		print_frame(fds[0].fd);
	end_recording(frames_missed(fds[0].fd));
}

/*
 * A ring takes its copy at once.  A plain packet socket would hold on to a clone,
 * and the receiver would then never decrypt a packet where it lies; or, after GRO,
 * it would decrypt the clone's pages too.
 */
struct ring {
	int fd;
	unsigned char *slots;
	unsigned int slot_size, next;
};

static struct ring open_ring(const char *ns, unsigned int slot_size)
{
	struct sock_filter sent_by_the_stack[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, SKF_AD_OFF + SKF_AD_PKTTYPE),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, PACKET_OUTGOING, 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, SKF_AD_OFF + SKF_AD_MARK),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, INJECTED_MARK, 1, 0),
		BPF_STMT(BPF_RET | BPF_K, slot_size),
		BPF_STMT(BPF_RET | BPF_K, 0),
	};
	struct sock_fprog filter = {
		sizeof(sent_by_the_stack) / sizeof(struct sock_filter), sent_by_the_stack
	};
	struct tpacket_req shape = { RING_SIZE, 1, slot_size, RING_SIZE / slot_size };
	struct ring ring = { .slot_size = slot_size };

	enter(ns);
	ring.fd = must(socket(AF_PACKET, SOCK_DGRAM, 0));
	must(setsockopt(ring.fd, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof(filter)));
	must(setsockopt(ring.fd, SOL_PACKET, PACKET_RX_RING, &shape, sizeof(shape)));
	ring.slots = mmap(NULL, RING_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, ring.fd, 0);
	if (ring.slots == MAP_FAILED)
		err(1, "mmap");
	bind_link(ring.fd, "eth0", ETH_P_ALL);
	return ring;
}

static unsigned int be16(const unsigned char *bytes)
{
	return bytes[0] << 8 | bytes[1];
}

/* Returns what follows the IP headers, or NULL for ARP or a fragment other than the first. */
static const unsigned char *ip_payload(const unsigned char *ip, int *protocol)
{
	switch (ip[0] >> 4) {
	case 4:
		*protocol = ip[9];
		return be16(ip + 6) & 0x1fff ? NULL : ip + 4 * (ip[0] & 15);
	case 6:
		*protocol = ip[6];
		if (*protocol != IPPROTO_FRAGMENT)
			return ip + 40;
		*protocol = ip[40];
		return be16(ip + 42) >> 3 ? NULL : ip + 48;
	default:
		return NULL;
	}
}

static void print_iv(const unsigned char *ip, __u32 size)
{
	int protocol;
	const unsigned char *at = ip_payload(ip, &protocol);

	if (!at)
		return;
	/* IKE shares the port, with zeros for an SPI, and so do keepalives of one byte. */
	if (protocol == IPPROTO_UDP && (be16(at) == NAT_T_PORT || be16(at + 2) == NAT_T_PORT) &&
	    be16(at + 4) > sizeof(struct udphdr) + 1 && (be16(at + 8) || be16(at + 10))) {
		protocol = IPPROTO_ESP;
		at += sizeof(struct udphdr);
	}
	if (protocol == IPPROTO_ESP) {
		fwrite(at, 1, 4, stdout);
		fwrite(at + 8, 1, SPI_AND_IV - 4, stdout);
	} else if (protocol == IPPROTO_AH) {
		/* It has no IV: the sequence number and the start of the ICV stand in. */
		fwrite(at + 4, 1, SPI_AND_IV, stdout);
	}
}

static void print_packet(const unsigned char *ip, __u32 size)
{
	__u32 prefix = htonl(size);

	fwrite(&prefix, sizeof(prefix), 1, stdout);
	fwrite(ip, 1, size, stdout);
}

static void drain(struct ring *ring, typeof(print_iv) *print)
{
	for (;; ring->next = (ring->next + ring->slot_size) % RING_SIZE) {
		unsigned char *slot = ring->slots + ring->next;
		struct tpacket_hdr *header = (struct tpacket_hdr *)slot;

		if (!(__atomic_load_n(&header->tp_status, __ATOMIC_ACQUIRE) & TP_STATUS_USER))
			return;
		print(slot + header->tp_net, header->tp_snaplen);
		__atomic_store_n(&header->tp_status, TP_STATUS_KERNEL, __ATOMIC_RELEASE);
	}
}

static void ivs(char **args)
{
	struct ring rings[2] = {
		open_ring(args[0], HEADERS_SIZE), open_ring(args[1], HEADERS_SIZE)
	};
	struct pollfd term = { .fd = background_until_term(), .events = POLLIN };

	while (!term.revents) {
		must(poll(&term, 1, POLL_MS));
		drain(&rings[0], print_iv);
		drain(&rings[1], print_iv);
	}
	end_recording(frames_missed(rings[0].fd) + frames_missed(rings[1].fd));
}

static void sent(char **args)
{
	struct ring ring = open_ring(args[0], JUMBO_SIZE);
	struct pollfd term = { .fd = background_until_term(), .events = POLLIN };

	must(poll(&term, 1, -1));
	drain(&ring, print_packet);
	end_recording(frames_missed(ring.fd));
}

static void encap(char **args)
{
	static const char *const any[] = { "0.0.0.0", "::" };

	enter(args[0]);
	for (int i = 0; i < 2; i++) {
		int fd = bound_socket(SOCK_DGRAM, any[i], NAT_T_PORT);

		set_option(fd, IPPROTO_UDP, UDP_GRO, atoi(args[1]));
		set_option(fd, IPPROTO_UDP, UDP_ENCAP, UDP_ENCAP_ESPINUDP);
	}
	background();
	pause();
}

/* Returns false, and sets errno, if the kernel refuses. */
static bool crypto_user(int type, const char *driver, __u32 priority)
{
	struct {
		struct nlmsghdr header;
		struct crypto_user_alg alg;
		struct nlattr attr;
		__u32 priority;
	} request = {
		.header = { sizeof(request), type, NLM_F_REQUEST | NLM_F_ACK },
		.attr = { NLA_HDRLEN + sizeof(priority), CRYPTOCFGA_PRIORITY_VAL },
		.priority = priority,
	};
	const struct nlmsgerr *reply = NLMSG_DATA(buffer);
	int fd = must(socket(AF_NETLINK, SOCK_RAW, NETLINK_CRYPTO));

	if (strlen(driver) >= sizeof(request.alg.cru_driver_name))
		errx(1, "%s: the name is too long", driver);
	memcpy(request.alg.cru_driver_name, driver, strlen(driver));
	must(send(fd, &request, sizeof(request), 0));
	must(recv(fd, buffer, sizeof(buffer), 0));
	close(fd);
	errno = -reply->error;
	return !errno;
}

static void instantiate(char **args)
{
	if (!crypto_user(CRYPTO_MSG_NEWALG, args[0], atoi(args[1])))
		err(1, "%s", args[0]);
}

/* A deleted SA, and the thread that made the instance, let go of it a little late. */
static void remove_instance(char **args)
{
	for (int waited = 0; !crypto_user(CRYPTO_MSG_DELALG, args[0], 0); waited += POLL_MS) {
		if (errno != EBUSY || waited > PATIENCE_MS)
			err(1, "%s", args[0]);
		usleep(1000 * POLL_MS);
	}
}

static const struct command {
	const char *name;
	int args;
	void (*run)(char **args);
} commands[] = {
	{ "tcp", 4, tcp },
	{ "bursts", 4, bursts },
	{ "send", 3, send_frames },
	{ "exchange", 3, exchange },
	{ "capture", 2, capture },
	{ "ivs", 2, ivs },
	{ "sent", 1, sent },
	{ "encap", 2, encap },
	{ "instantiate", 2, instantiate },
	{ "remove", 1, remove_instance },
	{}
};

int main(int argc, char **argv)
{
	for (const struct command *command = commands; command->name; command++) {
		if (argc == 2 + command->args && !strcmp(argv[1], command->name)) {
			command->run(&argv[2]);
			return 0;
		}
	}
	errx(2, "bad arguments: see the top of nettool.c");
}
