/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DEMO_SPIN_H
#define DEMO_SPIN_H

/* Where the module's two loops are, by its own account. Ends are exclusive. */
struct spin_loops {
	unsigned long long init_start, init_end;
	unsigned long long core_start, core_end;
};

#endif
