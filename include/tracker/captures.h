/* Gives syscalls the memory that was captured for them, by whatever means the kernel has. */
#pragma once

#include "tracker/decoder.h"

/* The names of the fields in systrail's own capture events. */
#define CAPTURE_NR "nr"
#define CAPTURE_ADDRESS "at"
/* Strings that are empty unless the first and the last word of the data could be read. */
#define CAPTURE_FIRST_PROOF "p0"
#define CAPTURE_LAST_PROOF "p1"
#define CAPTURE_STRING "s"
#define CAPTURE_DATA "d" /* numbered from 0; of a string, its first byte */
#define CAPTURE_CODE "code"

#define KERNEL_COPIES_MAX 3

/* What newer kernels copy into syscalls/sys_enter_NAME by themselves. */
struct kernel_copies {
	struct {
		struct field field;
		uint8_t arg;
		bool string;
	} items[KERNEL_COPIES_MAX];
	size_t count;
};

extern const struct decoder capture_decoder;

/* Whether the kernel's copy of this argument is an input, and whether it is made as a string. */
bool kernel_copy_is_usable(const struct syscall *syscall, unsigned arg, bool *string);
void captures_find_copies(struct kernel_copies *copies, struct tep_event *event);
void captures_add_copies(struct call *call, const struct kernel_copies *copies,
			 const struct record *record);
/* The path and arguments with which systrail itself started the command. */
void captures_add_launch(struct tracker *tracker, struct call *call);
/* How much of a string that the kernel copied is surely exact; sets *cut if that is not all. */
size_t kernel_string_exact_length(const uint8_t *bytes, size_t size, bool *cut);
