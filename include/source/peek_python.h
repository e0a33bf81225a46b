/* Reads the frames of CPython from a thread that is blocked. */
#pragma once

#include <sys/types.h>

#include "base/text.h"

/* Adds the pieces of wire/python.h, if it has such frames. */
void peek_python(struct text *pieces, pid_t tid);
