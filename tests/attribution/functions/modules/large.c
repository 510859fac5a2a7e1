// SPDX-License-Identifier: GPL-2.0
#define NAME	large
#define PLACE	2
#include "spinner.h"

/* /proc/modules adds this to the size of the text, so that it seems to cover other modules. */
static char ballast[256 << 10] __used;
