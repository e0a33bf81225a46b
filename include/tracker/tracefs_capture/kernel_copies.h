/* The copies of paths and buffers that newer kernels put in syscalls/sys_enter_NAME by themselves.
 */
#pragma once

#include "model/call.h"
#include "wire/field.h"

#define KERNEL_COPIES_MAX 3

/* Those of one event. */
struct kernel_copies {
	struct {
		struct field field;
		uint8_t arg;
		bool string;
	} items[KERNEL_COPIES_MAX];
	size_t count;
};

/* Whether the kernel's copy of this argument is an input, and whether it is made as a string. */
bool kernel_copy_is_usable(const struct syscall *syscall, unsigned arg, bool *string);
/* Fills in copies, which starts as all zeros, with the usable ones of a sys_enter_NAME event. */
void kernel_copies_find(struct kernel_copies *copies, struct tep_event *event);
/* Adds what one record of that event holds to the memory of a call with these arguments. */
void kernel_copies_add(struct memory *memory, const uint64_t *args,
		       const struct kernel_copies *copies, const struct record *record);
/* How much of a string that the kernel copied is surely exact; sets *cut if that is not all. */
size_t kernel_string_exact_length(const uint8_t *bytes, size_t size, bool *cut);
