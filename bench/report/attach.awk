# SPDX-License-Identifier: GPL-2.0
# A reader that attaches must not hold others up for longer, the more threads there are.

function longest(text, who, limit,    few, many)
{
	few = cost(who, 1000, "longest")
	many = cost(who, 30000, "longest")
	row(text " | " number(few / 1000) " | " number(many / 1000) " | " \
	    (limit ? ratio(many, few, limit) " | " limit : " | none"))
}

function report()
{
	table("Microseconds of the longest fork, exec and exit, by threads in the system:",
	      "While | 1,000 | 30,000 | Ratio | Bound")
	longest("nobody attaches", "ours nobody")
	longest("a reader attaches on another CPU, and has its replay", "ours recorder", 1.5)
}
