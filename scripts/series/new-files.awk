# SPDX-License-Identifier: GPL-2.0
# Reads lines of "FROM TO", and prints a diff that creates each TO from its FROMs,
# mending the #include lines that name another of them.

function folder_of(path) {
	sub("[^/]*$", "", path)
	return path
}

function normal(path) {
	path = "/" path
	while (sub("/[^/.][^/]*/\\.\\./", "/", path))
		continue
	return substr(path, 2)
}

function relative(path, folder, up) {
	while (folder != "" && index(path, folder) != 1) {
		sub("[^/]*/$", "", folder)
		up = up "../"
	}
	return up substr(path, length(folder) + 1)
}

function relocated(line, from, part, header) {
	split(line, part, "\"")
	header = normal(folder_of(from) part[2])
	if (header in place)
		return part[1] "\"" relative(place[header], folder_of(place[from])) "\"" part[3]
	if (part[2] !~ /\//)
		return line
	print "error: " from " includes " header ", which no recipe takes" >"/dev/stderr"
	exit 1
}

function append(from, to, line, is_first) {
	is_first = !lines[to]
	while ((getline line <from) > 0)
		if (is_first || line !~ /^# SPDX/)
			text[to, ++lines[to]] = line ~ /^#include "/ ? relocated(line, from) : line
	close(from)
}

# In git's form, the only one that can make a file executable.
function print_diff(to, i) {
	printf "diff --git a/%s b/%s\nnew file mode 100%d\n", to, to, to ~ /\.sh$/ ? 755 : 644
	printf "--- /dev/null\n+++ b/%s\n@@ -0,0 +1,%d @@\n", to, lines[to]
	for (i = 1; i <= lines[to]; i++)
		print "+" text[to, i]
}

{ place[source[NR] = $1] = $2 }

END {
	for (n = 1; n <= NR; n++)
		append(source[n], place[source[n]])
	for (n = 1; n <= NR; n++)
		if (!printed[place[source[n]]]++)
			print_diff(place[source[n]])
}
