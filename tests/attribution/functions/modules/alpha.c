// SPDX-License-Identifier: GPL-2.0
#define NAME	alpha
#define PLACE	0
#include "spinner.h"
