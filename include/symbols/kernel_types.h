/*
 * The prototypes and structs of the running kernel and its modules. They come from BTF, the compact
 * type information in /sys/kernel/btf, so no debug package is needed.
 */
#pragma once

#include "base/error.h"
#include "symbols/variable.h"

struct kernel_types;

/*
 * Reads nothing yet: the BTF of the kernel, and of each module, is loaded when it is first needed.
 */
struct kernel_types *kernel_types_create(void);
/* Frees it, and with it every type that it has given out. */
void kernel_types_destroy(struct kernel_types *types);
/*
 * Gives a function's parameters, as they are at its entry, and the type of its result. module is
 * NULL for a function of the kernel itself. The caller frees out->items.
 */
bool kernel_types_function(struct kernel_types *types, const char *module, const char *name,
			   struct locals *out, struct error *error);
