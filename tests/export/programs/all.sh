#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: all.sh
#
# What "make profile" is given: every program, in the folder that they were built in.

set -eu

./pie
./fixed
./sorts-bfd
sh -c ./sorts-lld
./loader ./first.so first_caller ./second.so second_caller

# Its root, and so the only copy that ever had this path, ends with it.
unshare --mount --pid --fork bash -ec '
	mkdir /tmp/container
	mount -t tmpfs none /tmp/container
	mkdir /tmp/container/app
	cp image/app/server /tmp/container/app
	exec chroot /tmp/container /app/server'

# The second time, perf's own reading of a module would go wrong.
for _ in 1 2; do
	rmmod spin
	insmod /modules/spin.ko turns=30000000
done

hostile="/tmp/\\');x('<a>& 12"
cp pie "$hostile"
"$hostile"

for folder in tmp results; do
	cp pie /$folder/in-$folder
	/$folder/in-$folder
done

./jit-map
./jit-dump dump

# Its map has another name and place than outside, and ends with it.
unshare --mount --pid --fork sh -ec '
	exec 3<jit-inside
	mount -t tmpfs none /tmp
	cat <&3 >/tmp/jit-inside
	chmod +x /tmp/jit-inside
	exec /tmp/jit-inside'

node --expose-gc --no-concurrent-recompilation churn.js
node --no-turbo-inlining hot.js
java -XX:-Inline -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Xbatch -cp . Hot
