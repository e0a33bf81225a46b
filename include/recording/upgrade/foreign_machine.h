/* Finds out which processor another tool's file is from, as its syscalls' names depend on that. */
#pragma once

#include <stddef.h>

struct tracecmd_input;

/* The machine as uname names it, from what the file says of itself; or NULL. */
const char *foreign_machine_stated(const char *file, size_t size);
/* The same from the numbers of its calls. It reads the inputs up to the first that tells. */
const char *foreign_machine_shown(struct tracecmd_input **inputs, size_t count);
