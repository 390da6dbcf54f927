// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Starts libstrongswan as charon-systemd does, with each file named on the
 * standard input.  Prints a line for each: "rejected", or "accepted" and the
 * values of the keys, in hexadecimal after an "x".
 *
 * Usage: read_settings KEY...
 */
#include <library.h>
#include <stdio.h>
#include <sys/resource.h>

int main(int argc, char **argv)
{
	/* A file that includes itself is read until this limit, which is systemd's. */
	const struct rlimit open_files = { 1024, 1024 };
	char file[4096], *value;
	int i;

	setrlimit(RLIMIT_NOFILE, &open_files);
	while (scanf(" %4095[^\n]", file) == 1) {
		bool accepted = library_init(file, "charon-systemd");

		printf(accepted ? "accepted" : "rejected");
		for (i = 1; accepted && i < argc; i++) {
			value = lib->settings->get_str(lib->settings, argv[i], "");
			for (printf(" x"); *value; value++)
				printf("%02x", (unsigned char)*value);
		}
		printf("\n");
		library_deinit();
	}
	return 0;
}
