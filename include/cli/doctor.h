/* --doctor: what this kernel and these rights allow, and the fix for what they do not. */
#pragma once

#include <stdbool.h>

#include "base/text.h"
#include "model/config.h"

/* Returns whether syscalls can be traced at all. */
bool doctor_report(const struct config *config, struct text *out);
