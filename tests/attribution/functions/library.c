// SPDX-License-Identifier: GPL-2.0
/* Three pages in a row, each with a function: NAME_before, NAME_hot and NAME_after. */
#include "hot.h"

#define ON_NEXT_PAGE __attribute__((aligned(4096), no_reorder, noipa))

ON_NEXT_PAGE unsigned long JOIN(NAME, before)(void)
{
	return SPIN_AT(PLACE);
}

ON_NEXT_PAGE unsigned long JOIN(NAME, hot)(void)
{
	return SPIN_AT(PLACE);
}

ON_NEXT_PAGE unsigned long JOIN(NAME, after)(void)
{
	return SPIN_AT(PLACE);
}
