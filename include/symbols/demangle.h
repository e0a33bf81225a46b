/* C++ and Rust names, by libiberty. */
#pragma once

#include <stdbool.h>

#include "base/text.h"

/* Replaces the contents of out. False if the name is neither, or the build has no libiberty. */
bool demangle_into(struct text *out, const char *symbol, bool parameters);
