/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ATTRIBUTION_PAGES_H
#define ATTRIBUTION_PAGES_H

/* The pages of library.c: in the program itself, and in two libraries. */
extern char own_before[], own_hot[], own_after[];
extern char first_before[], first_hot[];
extern char second_before[], second_hot[], second_after[];

#endif
