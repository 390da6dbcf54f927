#!/bin/busybox sh
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=dash disable=SC2154,SC3045
#
# Takes the agent's place in a guest that only runs User-Mode Linux, and hands
# that the disks and the doorbell:  nested.sh MAILBOX DOORBELL

# UML reads and writes the mailbox through this kernel's page cache.
relay() {
	while read -r -n 1 ring; do
		blockdev --flushbufs "$1"
		printf %s "$ring"
	done
}

exec 3<>"$2" 4>&1
stty raw -echo clocal 115200 <&3
# shellcheck disable=SC2046
relay "$1" <&3 |
	/payload/vmlinux initrd=/payload/initramfs ssl1=fd:0,fd:5 \
		"ubdac=${disk}a" "ubdbc=${disk}b" "ubdcc=${disk}c" \
		$(cat /payload/arguments) 5>&1 >&4 |
	relay "$1" >&3
