/* Private to src/symbols/elf/: says how to get debug info that is missing. */
#pragma once

#include "base/text.h"

/* Appends how to get the debug info of a file, or of the kernel if path is NULL. */
void debug_advice(struct text *out, const char *path);
