/* Syscall arguments and results in strace's notation. */
#pragma once

#include "base/escape.h"
#include "model/call.h"
#include "syscalls/set.h"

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

/* strace's defaults. */
void style_init(struct style *style);

/*
 * An input that is not in call->memory holds up an open call's arguments, as the exit may yet bring
 * it, unless call->settled. In a call that has ended it prints as its address.
 */
extern const struct call_printer syscall_printer;

/* The first path that the call names, as it was passed; data is NULL if none was captured. */
struct span syscall_path(const struct call *call, bool *cut);
