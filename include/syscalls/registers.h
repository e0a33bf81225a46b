/* A thread's registers as ptrace hands them over, in the layout of the caller's ABI. */
#pragma once

#include "syscalls/view.h"

/* No set that is decoded has more bytes. */
#define REGISTER_SET_MAX 512

/* The size of the set with this NT_ number, or 0 if it is not decoded. */
size_t register_set_size(enum abi abi, uint32_t set);
/* The first size bytes of that set, or their address. */
void print_register_set(struct view *view, uint32_t set, uint64_t address, uint64_t size);
/* An array of count registers of unit bytes each, as far as -s allows. */
void print_registers(struct view *view, const void *bytes, size_t unit, size_t count);
/* An offset in struct user, by the name of what lies there. */
void print_user_offset(struct view *view, uint64_t offset);
