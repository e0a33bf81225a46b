/* The prototypes and structs of the running kernel and its modules, from their BTF. */
#pragma once

#include "base/error.h"
#include "symbols/variable.h"

struct kernel_types;

struct kernel_types *kernel_types_create(void);
void kernel_types_destroy(struct kernel_types *types);
/* The parameters of a function at its entry, and its result. module is NULL for the kernel's own.
 */
bool kernel_types_function(struct kernel_types *types, const char *module, const char *name,
			   struct locals *out, struct error *error);
