// SPDX-License-Identifier: GPL-2.0
/*
 * A map from addresses to images: a treap whose nodes can belong to many maps.
 * A shared node is never changed. A change copies the path that leads to it,
 * so it costs the logarithm of the map's size, and a fork costs nothing.
 */
#include <stdlib.h>

#include "../lib/util.h"
#include "images.h"

struct node {
	struct image image;
	struct node *left, *right;
	unsigned int priority;		/* random, and no less than the children's */
	unsigned int holds;		/* by parents and by maps */
};

static struct node *hold(struct node *node)
{
	if (node)
		node->holds++;
	return node;
}

static void release(struct node *node)
{
	if (!node || --node->holds)
		return;
	release(node->left);
	release(node->right);
	file_release(node->image.file);
	free(node);
}

static struct node *new_node(const struct image *image)
{
	struct node *node = must_have(malloc(sizeof(*node)));

	*node = (struct node){ .image = *image, .priority = mrand48(), .holds = 1 };
	file_hold(image->file);
	return node;
}

/* Trades a hold on @node for a node that is ours to change. */
static struct node *own(struct node *node)
{
	struct node *copy;

	if (node->holds == 1)
		return node;
	copy = new_node(&node->image);
	copy->priority = node->priority;
	copy->left = hold(node->left);
	copy->right = hold(node->right);
	node->holds--;
	return copy;
}

/* Parts the images that start below @address from the others. */
static void split(struct node *node, __u64 address, struct node **low, struct node **high)
{
	while (node) {
		node = own(node);
		if (node->image.start < address) {
			*low = node;
			low = &node->right;
			node = node->right;
		} else {
			*high = node;
			high = &node->left;
			node = node->left;
		}
	}
	*low = NULL;
	*high = NULL;
}

static struct node *join(struct node *low, struct node *high)
{
	if (!low || !high)
		return low ? low : high;
	if (low->priority > high->priority) {
		low = own(low);
		low->right = join(low->right, high);
		return low;
	}
	high = own(high);
	high->left = join(low, high->left);
	return high;
}

/* The last node of either half of a split lies on the path that the split made ours. */
static struct node *last_of(struct node *node)
{
	while (node && node->right)
		node = node->right;
	return node;
}

/* Puts @replacement, which may be NULL, in place of the range. */
static void replace(struct images *images, __u64 start, __u64 end, struct node *replacement)
{
	struct node *low, *inside, *high, *last;

	split(images->root, end, &low, &high);
	last = last_of(low);
	if (last && last->image.end > end) {
		struct image rest = last->image;

		rest.offset += end - rest.start;
		rest.start = end;
		high = join(new_node(&rest), high);
	}

	split(low, start, &low, &inside);
	last = last_of(low);
	if (last && last->image.end > start)
		last->image.end = start;

	release(inside);
	images->root = join(join(low, replacement), high);
}

void images_add(struct images *images, const struct image *image)
{
	replace(images, image->start, image->end, new_node(image));
}

void images_remove(struct images *images, __u64 start, __u64 end)
{
	replace(images, start, end, NULL);
}

void images_clear(struct images *images)
{
	release(images->root);
	images->root = NULL;
}

void images_copy(struct images *to, const struct images *from)
{
	struct node *root = hold(from->root);

	release(to->root);
	to->root = root;
}

const struct image *images_next(const struct images *images, __u64 address)
{
	const struct image *found = NULL;

	for (const struct node *node = images->root; node;) {
		if (node->image.end <= address) {
			node = node->right;
			continue;
		}
		found = &node->image;
		node = found->start > address ? node->left : NULL;
	}
	return found;
}

const struct image *images_find(const struct images *images, __u64 address)
{
	const struct image *image = images_next(images, address);

	return image && image->start <= address ? image : NULL;
}

const struct image *images_overlap(const struct images *images, __u64 start, __u64 end)
{
	const struct image *image = images_next(images, start);

	return image && image->start < end ? image : NULL;
}
