// SPDX-License-Identifier: GPL-2.0
#define NAME	beta
#define PLACE	1
#include "spinner.h"
