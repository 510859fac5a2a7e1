#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: profile.sh COMMAND VMLINUX SECONDS RESULTS CALL_GRAPH
#
# The guest's half of "make profile". perf runs here too, since only here are
# the runtimes' maps and this kernel's modules. RESULTS is the host's name
# for /results. If COMMAND is stopped after SECONDS, that gets a file "partial".

set -eu
shopt -s nullglob
search=(--search "$2")

for module in /modules/*.ko; do
	insmod "$module"
	search+=(--search "$module")
done

# Each runtime is to name its compiled code in /tmp/perf-PID.map, and keep frame pointers.
java=(IgnoreUnrecognizedVMOptions UnlockDiagnosticVMOptions DumpPerfMapAtExit PreserveFramePointer)
export JDK_JAVA_OPTIONS=${java[*]/#/-XX:+}

# Node then wants a log, and prints that if the folder is read-only. NODE_OPTIONS cannot say no.
if node=$(command -v node); then
	mkdir /tmp/.runtimes
	printf '#!/bin/sh\nexec %s %s %s "$@"\n' "$node" \
		'--perf-basic-prof --interpreted-frames-native-stack' \
		'--no-logfile-per-isolate --logfile=/tmp/.runtimes/v8.log' >/tmp/.runtimes/node
	chmod +x /tmp/.runtimes/node
	PATH=/tmp/.runtimes:$PATH
fi

[ ! -d /guest/tmp ] || cp -a /guest/tmp/. /tmp
[ ! -d /guest/var ] || cp -a /guest/var/tmp/. /tmp

status=0 SECONDS=0
timeout -k 20 "$3" profev record --keep-files --call-graph "$5" \
	-o /results/recording.profev -- bash -c -- "$1" || status=$?
if (($3 && SECONDS >= $3 && (status == 124 || status == 137))); then
	status=124
	touch /results/partial
fi

# The paths in the perf.data are to hold on the host. So the results get the host's name
# for them, and the files that only we have are put out of reach, in favour of their copies.
find /tmp /dev/shm -xdev -type f ! -name 'perf-*.map' -delete
[[ $4 != /var/tmp* ]] || rm /var/tmp
mkdir -p "$4"
cd /results
if [[ $4 = /tmp || $4 = / ]]; then
	cp -R recording.profev* "$4"
else
	mount --bind /results "$4"
fi
[[ $4/ = /results/* ]] || mount -t tmpfs none /results
profev export --format perf "${search[@]}" -o "$4/perf.data" "$4/recording.profev"
[ . -ef "$4" ] || cp -R "$4"/perf.data* .
profev export --format trace -o timeline.json recording.profev
perf script --force --no-inline -i perf.data -F comm,ip,sym,dso >/tmp/.stacks
for map in /tmp/perf-*.map; do
	cp "$map" .
done
grep -aoE '/tmp/perf-[0-9]+\.map' /tmp/.stacks | sort -u | while read -r map; do
	[ -e "$map" ] || echo "No names for generated code: there is no $map." >&2
done
cp /tmp/.stacks stacks.txt
exit "$status"
