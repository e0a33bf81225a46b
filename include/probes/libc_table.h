/* The prototypes of the C library's common functions, for programs that have no debug info. */
#pragma once

#include <stdbool.h>

/* The letter of its result, then its declaration as symbols/declaration.h reads it; or NULL.
 * is_narrow means a 32-bit program. */
const char *libc_declaration(const char *symbol, bool is_narrow);
