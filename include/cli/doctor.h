/* --doctor: what this kernel and these rights allow, and the fix for what they do not. */
#pragma once

#include <stdbool.h>

#include "base/text.h"

/* Returns whether syscalls can be traced at all. */
bool doctor_report(struct text *out);
