/* How the kernel names a call to a program: by a number, and a machine from linux/audit.h. */
#pragma once

#include "syscalls/view.h"

extern const struct constants audit_machines;

/* Names the call if the target's own kernel can run that machine's programs. */
void print_call_number(struct view *view, uint64_t number, uint32_t machine);
