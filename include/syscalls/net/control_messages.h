/* The control messages of sendmsg and recvmsg. */
#pragma once

#include "syscalls/view.h"

extern const struct object a_ucred;

/* The list of size bytes at address; the address unless all of it was captured. */
void print_control_messages(struct view *view, uint64_t address, uint64_t size);
/* Visits each descriptor that such a list passes. */
void control_descriptors_visit(struct view *view, uint64_t address, uint64_t size,
			       void (*visit)(void *context, int fd), void *context);
/* Asks for such a list at plan->base, and under -y for what its descriptors refer to. */
void plan_control_messages(struct plan *plan, struct operand size);
