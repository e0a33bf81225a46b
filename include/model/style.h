/* How arguments and results are to be printed. style_init() in syscalls/print.h has the defaults.
 */
#pragma once

#include "base/escape.h"
#include "model/syscall_set.h"

enum constant_style {
	CONSTANTS_NAMED,   /* -X abbrev */
	CONSTANTS_RAW,	   /* -X raw */
	CONSTANTS_VERBOSE, /* -X verbose */
};

struct style {
	uint32_t string_limit; /* -s */
	enum escape_mode escape;
	enum constant_style constants;
	unsigned descriptors;		/* 1 for -y, 2 for -yy */
	struct syscall_set raw;		/* -e raw: numbers only */
	struct syscall_set abbreviated; /* -e abbrev; -v empties it */
	struct syscall_set verbose;	/* -e verbose: structs are decoded */
	int32_t utc_offset_s;		/* of the traced machine, for dates in comments */
};
