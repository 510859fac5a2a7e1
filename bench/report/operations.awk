# SPDX-License-Identifier: GPL-2.0
# What one operation costs more: with nobody listening, and with each observer.

# The last two are what it may cost idle, unless 0.2% of the operation is more.
function operation(name, text, modern_allowance, old_allowance)
{
	declare(name, text)
	allowance[name] = modern ? modern_allowance : old_allowance
}

# $who is "KERNEL OBSERVER".
function cost(who, name, quantity)
{
	return figure(who " " name " " quantity)
}

# Loading a module sleeps, and the ticks that pass meanwhile would hide the hooks.
function added(who, base, name,    quantity)
{
	quantity = name ~ /^module/ ? "round-own" : "round"
	return cost(who, name, quantity) - cost(base, name, quantity)
}

function idle(    i, name, alone, bound, more)
{
	table("Instructions added with nobody listening:",
	      "Operation | Unpatched | Added | Bound")
	for (i = 1; name = what[i]; i++) {
		alone = cost("unpatched nobody", name, "round")
		bound = alone / 500 > allowance[name] ? alone / 500 : allowance[name]
		more = added("ours nobody", "unpatched nobody", name)
		row(label[name] " | " number(alone) " | " judged(signed(more), more <= bound) " | " \
		    number(int(bound)))
	}
}

function cell(who, name,    word, text)
{
	split(who, word)
	text = signed(added(who, word[1] " nobody", name))
	return who ~ /typed|chains/ ? text : text " (" cost(who, name, "records") ")"
}

function observers(title, heading, list,    who, i, j, name, cells)
{
	table(title, "Operation | " heading)
	split(list, who, ",")
	for (i = 1; name = what[i]; i++) {
		cells = label[name]
		for (j = 1; j in who; j++)
			cells = cells " | " cell(who[j], name)
		row(cells)
	}
}

function perf_ratio(name)
{
	return ratio(cost("ours perf", name, "round"), cost("unpatched perf", name, "round"), 1.01, 4)
}

function perf(    i, name)
{
	table("What perf's side-band records add; at most 1% more in all:",
	      "Operation | Unpatched | Patched | Ratio, in all | With `attr.munmap`")
	for (i = 1; name = what[i]; i++) {
		row(label[name] " | " cell("unpatched perf", name) " | " cell("ours perf", name) " | " \
		    perf_ratio(name) " | " cell("ours perf-munmap", name))
	}
}

function data_while_recording(    more)
{
	more = added("ours recorder", "unpatched nobody", "data-mmap+munmap")
	note("While recording, a data mmap and munmap costs " judged(signed(more), more <= 20) \
	     " over the unpatched kernel; at most 20.")
}

function report()
{
	operation("data-mmap+munmap", "data mmap, munmap", 5, 7)
	operation("code-mmap", "executable mmap of a file", 1, 4)
	operation("code-mmap+munmap", "the same, and munmap", 5, -26)
	operation("new-file-mmap", "executable mmap of a new file", 1, 4)
	operation("mprotect-off+on", "mprotect off and on", 0, 20)
	operation("mremap-grow+shrink", "mremap grow, shrink", 6, 8)
	operation("mremap-move+back", "mremap move and back", 12, 8)
	operation("brk-up+down", "brk up and down", 6, 6)
	operation("fork+exit", "fork, exit", 6, -49)
	operation("fork+exec+exit", "fork, exec, exit", 24, -50)
	operation("module-load+unload", "module load, unload *", 0, 0)

	idle()
	note("\\* Here and below, what is added is counted in the series' files alone.")
	observers("What our observers add, without their readers (records in brackets):",
		  "Typed listener | Notifier chains | Recorder | Recorder, stream 1",
		  "ours typed,ours chains,ours recorder,ours recorder-1")
	data_while_recording()
	if (!modern)
		return
	perf()
	observers("What tracing adds:", "Our tracepoints | `sched_process_*` | Proc connector",
		  "ours tracepoints,unpatched sched-trace,unpatched connector")
}
