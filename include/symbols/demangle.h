/* Turns the symbols of C++ and Rust back into the names in their source, by libiberty. */
#pragma once

#include <stdbool.h>

#include "base/text.h"

/*
 * Replaces the contents of out with the symbol's readable name, and its parameter types if asked.
 * Returns false if the symbol is of neither language, or if the build has no libiberty.
 */
bool demangle_into(struct text *out, const char *symbol, bool parameters);
