/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_EXPORT_H
#define PROFEV_EXPORT_H

#include "../model/model.h"
#include "draft.h"

struct export {
	const char *recording;
	__u64 recorded;			/* seconds since 1970, at the latest; 0: not known */
	const char * const *search;	/* where the recorded files may be, up to a NULL */
	const char *kept;		/* where "record" may have kept them, or NULL */
	struct draft draft;
	struct model model;		/* the format keeps it up to date */
};

/* Each publishes the draft. If the recording cannot be read, they say why and return false. */
bool export_perf_data(struct export *export);
bool export_timeline(struct export *export);

#endif
