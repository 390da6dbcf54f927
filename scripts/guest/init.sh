#!/bin/busybox sh
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=dash disable=SC2154
#
# A guest's first process.  $disk comes from the kernel's command line: disks a, b
# and c are the root, the modules and the agent's mailbox, in any order.
set -e

/bin/busybox --install -s /bin
mkdir -p /dev /a /b /c /changes /new
mount -t devtmpfs dev /dev
exec </dev/null >/dev/console 2>&1
for module in /*.ko; do
	[ ! -e "$module" ] || insmod "$module"
done
until [ -e "${disk}a" ] && [ -e "${disk}b" ] && [ -e "${disk}c" ]; do
	sleep 0.02
done

for letter in a b c; do
	mount -t squashfs -o ro "$disk$letter" /$letter 2>/dev/null || mailbox=$disk$letter
done
mount -t tmpfs -o size=75%,mode=755 changes /changes
mkdir /changes/upper /changes/work
mount -t overlay -o lowerdir=/c:/b:/a,upperdir=/changes/upper,workdir=/changes/work root /new
mv /payload /new

mount --move /dev /new/dev
mount -t proc proc /new/proc
mount -t sysfs sys /new/sys
second=/new/sys/devices/system/cpu/cpu1/online
[ ! -e $second ] || echo 1 >$second
[ ! -d /new/sys/kernel/debug ] || mount -t debugfs debug /new/sys/kernel/debug
mount -t tmpfs run /new/run
mount -t tmpfs tmp /new/tmp
ln -s /proc/self/fd /new/dev/fd
ln -s fd/0 /new/dev/stdin
ln -s fd/1 /new/dev/stdout
ln -s fd/2 /new/dev/stderr
[ ! -d /new/sys/class/net ] || ip link set lo up

# The shell stays, to reap orphans.
export PATH=/usr/sbin:/usr/bin HOME=/root
exec /bin/switch_root /new /bin/sh -c "/payload/agent $mailbox ${doorbell:-/dev/ttyS1}; exit"
