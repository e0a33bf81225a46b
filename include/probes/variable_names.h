/* Names the static variable that an address lies in, in this machine's kernel or in a process. */
#pragma once

#include "model/mappings.h"

struct variable_names;

/* debuginfo is the value of --debuginfo, or NULL. It must outlast the result. */
struct variable_names *variable_names_create(const char *debuginfo);
/* Accepts NULL. */
void variable_names_destroy(struct variable_names *names);

/* "name" or "name+0x28", to free(); or NULL. */
char *variable_name_in_kernel(struct variable_names *names, uint64_t address);
/* The same in the file that has its code in this mapping of a process, which may have exited. */
char *variable_name_in_process(struct variable_names *names, int32_t pid,
			       const struct mapping *code, uint64_t address);
