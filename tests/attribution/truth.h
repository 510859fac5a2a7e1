/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ATTRIBUTION_TRUTH_H
#define ATTRIBUTION_TRUTH_H

/*
 * A workload states where each of its loops is and which image holds it. No
 * two loops ever share an address, even where their images do, so the address
 * of a sample alone says what was running, whatever any profiler was told.
 */
#define TRUTH_FILE	"/tmp/truth"	/* lines of "START END IMAGE", in hex */
#define ANONYMOUS	"[anon]"

/* /proc/modules while the module was loaded, appended once for each load. */
#define MODULES_FILE	"/tmp/modules"

#endif
