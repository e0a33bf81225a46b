/* Where one version of CPython keeps what its stack is read from, on a 64-bit processor. */
#pragma once

#include <stdint.h>

/* These are the same in every version. */
enum {
	PYTHON_OBJECT_TYPE = 8,
	PYTHON_LENGTH = 16,
	PYTHON_TYPE_SIZE = 32,
	PYTHON_STRING_STATE = 32,
	PYTHON_BYTES_DATA = 32,
	/* In a string's state: */
	PYTHON_WIDTH_SHIFT = 2,
	PYTHON_COMPACT = 1 << 5,
	PYTHON_ASCII = 1 << 6,
};

/* Offsets, unless they say otherwise. Where a version lacks something that may be absent, it is 0.
 */
struct python_layout {
	uint16_t version; /* 11 for 3.11 */
	/* The sizes of a code object and of a type, which tell the versions apart. */
	uint16_t code_size; /* from 3.11 on, its bytecode follows */
	uint16_t type_size; /* may be absent */
	uint16_t thread_id;
	uint16_t thread_frame; /* if it is absent, the call has the frame */
	uint16_t thread_call;  /* a struct on the stack of the interpreter's function; may be absent
				*/
	uint16_t call_frame, call_previous;
	uint16_t frame_previous, frame_code, frame_instruction;
	uint16_t instruction_unit; /* its bytes, if that is an index; absent for a pointer */
	uint16_t frame_is_entry;   /* may be absent */
	uint16_t frame_owner;	   /* may be absent */
	uint16_t generator_owner;  /* a value of that */
	uint16_t entry_owner; /* the least value for a mere mark on the native stack; may be absent
			       */
	uint16_t code_name, code_file, code_lines, code_first_line;
	uint16_t code_traceable; /* the first instruction after a frame's set-up; may be absent */
	uint16_t ascii_size, compact_size; /* of the heads of strings */
};
