# SPDX-License-Identifier: GPL-2.0
# What one operation costs more: with nobody listening, and with each observer.

function more(who, base, name)
{
	return cost(who, name, "round") - cost(base, name, "round")
}

# Without static keys a hook is a load and a branch, and on x86 a test between them.
function idle(    i, name, before, limit, extra)
{
	table("Instructions added with nobody listening; at most " \
	      (modern ? "0.3%:" : "a load, its test and a branch for each hook that is passed:"),
	      "Operation | Unpatched | Added | Bound")
	for (i = 1; name = what[i]; i++) {
		before = cost(alone, name, "round")
		limit = modern ? int(before * 3 / 1000) : 3 * hooks[name]
		extra = more("ours nobody", alone, name)
		row(label[name] " | " number(before) " | " judged(signed(extra), extra <= limit) " | " \
		    number(limit))
	}
}

function cell(who, name,    word, text)
{
	split(who, word)
	text = signed(more(who, word[1] " nobody", name))
	return who ~ /typed|chains/ ? text : text " (" cost(who, name, "records") ")"
}

function observers(    i, name)
{
	table("What each adds, without its reader (records in brackets):",
	      "Operation | Typed listener | Notifier chains | Recorder" (modern ? " | Tracepoints" : ""))
	for (i = 1; name = what[i]; i++)
		row(label[name] " | " cell("ours typed", name) " | " cell("ours chains", name) " | " \
		    cell("ours recorder", name) (modern ? " | " cell("ours tracepoints", name) : ""))
}

function side_band(    i, name)
{
	table("What perf's side-band records add; at most 1% more in all, where none is new:",
	      "Operation | Unpatched | Patched | Ratio, in all | With `attr.munmap`")
	for (i = 1; name = what[i]; i++)
		row(label[name] " | " cell(perf, name) " | " cell("ours perf", name) " | " \
		    (name == "mremap-file" ? "new records" : \
		     ratio(cost("ours perf", name, "round"), cost(perf, name, "round"), 1.01, 4)) \
		    " | " cell("ours perf-munmap", name))
}

# $count is how many hooks it passes on 2.6.0-test2.
function operation(name, text, count)
{
	declare(name, text)
	hooks[name] = count
}

function report()
{
	operation("data-mmap+munmap", "data mmap, munmap", 2)
	operation("code-mmap", "executable mmap of a file", 1)
	operation("code-mmap+munmap", "the same, and munmap", 2)
	operation("mprotect-off+on", "mprotect off and on", 4)
	operation("mremap-grow+shrink", "mremap of anonymous code: grow, shrink", 2)
	operation("mremap-move+back", "the same: move and back", 4)
	operation("mremap-file", "mremap of a file's code: move and back", 4)
	operation("brk-up+down", "brk up and down", 2)
	operation("fork+exit", "fork, exit", 2)
	operation("fork+exec+exit", "fork, exec, exit", 10)
	operation("module-load+unload", "module load, unload", 3)

	idle()
	observers()
	if (modern)
		side_band()
}
