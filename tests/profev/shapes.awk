# SPDX-License-Identifier: GPL-2.0
# awk -v shape=NAME -v n=SIZE -f shapes.awk
#
# Prints a script for craft that would cost the square of its size if a reader
# searched a list, or copied a map, for each record.

function sampled_file(fields) {
	print "load space=1 start=1 end=2 flags=1 inode=7 " fields "\nsample pid=1 start=1"
}

function family(i) {
	for (i = 1; i <= n; i++)
		printf "load pid=1 space=1 start=%d end=%d name=/a\n", 2 * i, 2 * i + 1
	for (i = 2; i <= n; i++) {
		printf "copy-space space=%d value=1\nfork pid=%d space=%d name=child\n", i, i, i
		printf "load pid=%d space=%d start=1 end=2 name=/b\nsample pid=%d start=1\n", i, i, i
		if (shape == "unmaps")
			printf "unload space=%d start=1 end=%d\n", i, 2 * n + 1
	}
}

function losses(i) {
	for (i = 1; i <= n; i++)
		printf "fork pid=%d space=%d name=a\nload space=%d start=1 end=2\n", 2 * i, 2 * i, 2 * i
	for (i = 1; i <= n / 10; i++)
		print "lost value=1 types=0x48 spaces=8 tasks=8\nsample pid=2 start=1"
}

BEGIN {
	print "origin flags=8\nfork pid=1 space=1 name=parent"
	if (shape == "jit")
		print "load space=1 start=1 end=" n + 1
	if (shape == "children" || shape == "unmaps")
		family()
	else if (shape == "losses")
		losses()
	for (i = 1; i <= n; i++) {
		if (shape == "builds")
			sampled_file(sprintf("name=/none build_id=%08x", i))
		else if (shape == "names")
			sampled_file("name=/none/" i)
		else if (shape == "jit")
			printf "jit-name space=1 start=%d end=%d offset=%d value=%d name=f%d\nsample pid=1 start=%d\n",
			       i % 2 ? i : 1, i + 1, 2 * i, 2 * i + 9, i, i
		else if (shape == "modules")
			printf "load-kernel start=%d end=%d name=m%%00.text build_id=%08x\n", i, i + 1, i
	}
}
