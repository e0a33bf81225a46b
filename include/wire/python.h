/*
 * The frames of CPython among the pieces of a stack. A CAPTURED_PYTHON comes first. Each
 * CAPTURED_PYTHON_FRAME follows the CAPTURED_PYTHON_BYTES of those of its parts that differ from
 * the frame before, and the innermost comes first.
 */
#pragma once

#include <stdint.h>

#include "wire/version.h"

enum python_part {
	PYTHON_NAME,
	PYTHON_FILE,
	PYTHON_LINES, /* the table from instructions to lines */
	PYTHON_PARTS,
};

enum python_frame_flag {
	PYTHON_HIDDEN = 1 << 0, /* no traceback shows it, and it has no parts */
	PYTHON_OUTERMOST = 1 << 1,
	PYTHON_LINES_CUT = 1 << 2,
};

struct python_bytes {
	uint64_t address;
	uint32_t size;
	uint32_t width; /* of a character */
};

struct python_frame {
	/*
	 * An address in the native frame of the call of the interpreter that runs it, and that runs
	 * the frames before it which have none. Or 0.
	 */
	uint64_t anchor;
	struct python_bytes parts[PYTHON_PARTS];
	int32_t instruction; /* in bytes; negative before the first */
	int32_t first_line;
	uint32_t flags; /* enum python_frame_flag */
	uint32_t reserved;
};

/* The version of CPython that a file has. */
struct note_python {
	uint64_t file;	  /* its key */
	uint32_t version; /* 11 for 3.11; 0 for a build that cannot be read */
	uint32_t reserved;
};

STORED_SIZE(struct python_frame, 72);
STORED_SIZE(struct note_python, 16);
