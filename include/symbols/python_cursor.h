/* How far a walk of symbols/python_walk.h has come. */
#pragma once

#include "symbols/python_layout.h"
#include "symbols/python_layouts.h"
#include "wire/python.h"

struct python_cursor {
	uint64_t frame, call;
	uint64_t code_type;
	struct python_bytes last[PYTHON_PARTS]; /* that were copied */
	int32_t budget;				/* in bytes */
	uint32_t layout;			/* its index */
	int32_t tid;				/* for python_read() */
};
