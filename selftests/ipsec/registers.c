// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * registers SOURCE DESTINATION COUNT
 *
 * Send COUNT datagrams to an IPv4 address's discard port, each while every
 * vector and mask register holds random bits, and fail if any bit changes.
 * Under IPsec, ESP runs within the system call, and in the softirqs that
 * interrupt the spin after it.  For x86-64 and arm64.
 */

#include <arpa/inet.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/syscall.h>

#ifdef __aarch64__
#define VECTOR_OFFSET 0
#define NUMBERS "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,"	\
		"16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31"

static unsigned char before[512], after[512];

static long write_holding(int fd, const void *data, size_t size, unsigned int state)
{
	long result;

	asm volatile(".irp n, " NUMBERS "; ldr q\\n, [%[before], #16 * \\n]; .endr\n"
		     "mov w0, %w[fd]; mov x1, %[data]; mov x2, %[size]; mov x8, %[write]; svc #0\n"
		     "mov %[result], x0; mov x0, #0x20000; 1: subs x0, x0, #1; b.ne 1b\n"
		     ".irp n, " NUMBERS "; str q\\n, [%[after], #16 * \\n]; .endr"
		     : [result] "=&r" (result)
		     : [before] "r" (before), [after] "r" (after), [write] "i" (SYS_write),
		       [fd] "r" (fd), [data] "r" (data), [size] "r" (size)
		     : "x0", "x1", "x2", "x8", "cc", "memory", "v8", "v9", "v10", "v11", "v12",
		       "v13", "v14", "v15");
	return result;
}

static unsigned int randomize(void)
{
	return getrandom(before, sizeof(before), 0);
}
#else
#include <cpuid.h>

/* XSAVE's components: xmm, the rest of ymm, masks, the rest of zmm0-15, and zmm16-31 */
#define VECTOR_STATE 0xe6
#define VECTOR_OFFSET 160
#define XMM_SIZE 256
#define HEADER_OFFSET 512

static _Alignas(64) unsigned char before[4096], after[4096];

static long write_holding(int fd, const void *data, size_t size, unsigned int state)
{
	long result;

	asm volatile("mov %[state], %%eax; xor %%edx, %%edx; xrstor %[before]\n"
		     "mov %[write], %%eax; mov %[size], %%rdx; syscall; mov %%rax, %[result]\n"
		     "mov $100000, %%ecx; 1: dec %%ecx; jnz 1b\n"
		     "mov %[state], %%eax; xor %%edx, %%edx; xsave %[after]"
		     : [result] "=&r" (result), [after] "+m" (after)
		     : [before] "m" (before), [state] "r" (state), [write] "i" (SYS_write),
		       "D" (fd), "S" (data), [size] "r" (size)
		     : "rax", "rcx", "rdx", "r11", "memory", "xmm0", "xmm1", "xmm2", "xmm3",
		       "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12",
		       "xmm13", "xmm14", "xmm15");
	return result;
}

/* Fill @before, and return the components that this CPU and kernel have. */
static unsigned int randomize(void)
{
	unsigned int state, size, offset, unused;

	asm("xgetbv" : "=a" (state), "=d" (unused) : "c" (0));
	state &= VECTOR_STATE;
	asm volatile("xsave %0" : "+m" (before) : "a" (state), "d" (0));
	memcpy(&before[HEADER_OFFSET], &state, sizeof(state));
	getrandom(&before[VECTOR_OFFSET], XMM_SIZE, 0);
	for (int component = 2; state >> component; component++) {
		__cpuid_count(0xd, component, size, offset, unused, unused);
		if (state >> component & 1)
			getrandom(&before[offset], size, 0);
	}
	return state;
}
#endif

int main(int argc, char **argv)
{
	struct sockaddr_in source = { AF_INET }, destination = { AF_INET, htons(9) };
	int fd = socket(AF_INET, SOCK_DGRAM, 0);
	unsigned int state = randomize();
	static const char datagram[1300];

	if (argc != 4 || !inet_aton(argv[1], &source.sin_addr) ||
	    !inet_aton(argv[2], &destination.sin_addr))
		errx(2, "usage: registers SOURCE DESTINATION COUNT");
	if (bind(fd, (struct sockaddr *)&source, sizeof(source)) ||
	    connect(fd, (struct sockaddr *)&destination, sizeof(destination)))
		err(1, "socket");

	for (int left = atoi(argv[3]); left;) {
		/* A write fails when it has the previous one's ICMP error to report. */
		left -= write_holding(fd, datagram, sizeof(datagram), state) > 0;
		if (memcmp(&before[VECTOR_OFFSET], &after[VECTOR_OFFSET],
			   sizeof(before) - VECTOR_OFFSET))
			errx(1, "a vector register changed");
	}
	return 0;
}
