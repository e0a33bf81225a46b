/* What --why-slow adds to a line. */
#pragma once

#include "model/call.h"

/* Appends " [running 9.10us, blocked 100ms in ...]" after the duration, if the split is known. */
void wait_text(struct text *out, const struct wait_split *wait);
