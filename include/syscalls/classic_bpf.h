/* Programs in classic BPF, which filter a socket's packets or a process's calls. */
#pragma once

#include "syscalls/view.h"

/* A struct sock_fprog, with its instructions under -v. */
extern const struct object a_socket_filter, a_seccomp_filter;

extern const struct constants seccomp_actions, seccomp_filter_flags;

/* count instructions at address, or the address without -v. */
void print_socket_instructions(struct view *view, uint64_t address, uint64_t count);
void print_seccomp_instructions(struct view *view, uint64_t address, uint64_t count);
/* Asks for as many at plan->base as those two show. */
void plan_instructions(struct plan *plan, struct operand count);
