/* A set of syscalls, as plain data. syscalls/set.h parses it and asks it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define SYSCALL_ROWS_MAX 640

enum futex_part {
	FUTEX_WAITS = 1 << 0,
	FUTEX_OTHERS = 1 << 1,
};

struct syscall_set {
	uint64_t rows[SYSCALL_ROWS_MAX / 64]; /* by syscall_index() */
	/* Those of them that are left out for 64-bit programs, and for 32-bit ones. */
	uint64_t except[2][SYSCALL_ROWS_MAX / 64];
	uint8_t futex_left_out; /* enum futex_part: only its waits are in %idle */
	bool unknown;		/* numbers with no row: in "all", and in what starts with "!" */
};
