/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_ATTACHMENTS_H
#define PROFEV_ATTACHMENTS_H

#include "../sources/format.h"

/* Each writes a whole list, and returns its end. The second needs a name and an identity. */
__u8 *put_attachments(__u8 *at, const struct record *record, struct history *history);
__u8 *put_file_attachment(__u8 *start, const struct record *file, struct history *last);

#endif
