/* A set of syscalls, as plain data. syscalls/set.h parses it and asks it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define SYSCALL_ROWS_MAX 640

struct syscall_set {
	uint64_t rows[SYSCALL_ROWS_MAX / 64]; /* by syscall_index() */
	bool unknown; /* numbers with no row: in "all", and in what starts with "!" */
};
