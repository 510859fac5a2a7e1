/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_IMAGES_H
#define PROFEV_IMAGES_H

#include "files.h"

struct image {
	__u64 start, end;
	__u64 offset;		/* of @start within what was loaded */
	__u64 time;		/* of the load, which may have been an ancestor's */
	struct file *file;
};

/* The images of one address space. They never overlap. Zeroed, it is empty. */
struct images {
	struct node *root;
};

/* Whatever was in the range goes, or is trimmed. Its start is below its end. */
void images_add(struct images *images, const struct image *image);
void images_remove(struct images *images, __u64 start, __u64 end);
void images_clear(struct images *images);

/* Takes constant time and memory: the two share whatever neither has changed. */
void images_copy(struct images *to, const struct images *from);

/*
 * Both return NULL or an image that lasts until the next change. images_next()
 * gives the first that ends after @address, so that this visits them all:
 *
 *	for (image = images_next(images, 0); image; image = images_next(images, image->end))
 */
const struct image *images_find(const struct images *images, __u64 address);
const struct image *images_next(const struct images *images, __u64 address);

/* The first that has a part in the range, or NULL. */
const struct image *images_overlap(const struct images *images, __u64 start, __u64 end);

#endif
