// SPDX-License-Identifier: GPL-2.0-or-later
/* Runs the cases on standard input, one a line (see measure.h). */
#include <stdarg.h>
#include <stdio.h>

#include "contender.h"

const struct bench_ops *bench_find(const char *name)
{
	extern const struct bench_ops *const __start_contenders[], *const __stop_contenders[];

	for (const struct bench_ops *const *c = __start_contenders; c < __stop_contenders; c++) {
		if (!strcmp(name, (*c)->name))
			return *c;
	}
	return NULL;
}

void *bench_alloc(size_t size)
{
	void *p;

	return posix_memalign(&p, 64, size) ? NULL : memset(p, 0, size);
}

void bench_free(void *p)
{
	free(p);
}

void bench_yield(void)
{
}

void bench_print(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vprintf(format, args);
	va_end(args);
}

int main(void)
{
	char line[4096];

	while (fgets(line, sizeof(line), stdin)) {
		if (!bench_case(line)) {
			fprintf(stderr, "a bad case, or too little memory for it\n");
			return 1;
		}
	}
	return 0;
}
