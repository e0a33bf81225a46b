/* What CPython's files and objects mean. */
#pragma once

#include "base/span.h"
#include "symbols/image.h"

/* Whether a native function of this name is the one that runs bytecode. It may be NULL. */
bool python_is_interpreter(const char *function);
/* 11 for an image with CPython 3.11; 0 unless it has one whose frames can be read. */
unsigned python_version(struct image *image);
/* The versions that can be, for a message. */
void python_put_versions(struct text *out);
/* Appends a string with characters of 1, 2 or 4 bytes as UTF-8. */
void python_put_string(struct text *out, struct span string, unsigned width);
/* The line of an instruction, by the start of its code's table; 0 if it has none there. */
uint32_t python_line(unsigned version, struct span table, bool is_whole, int32_t first_line,
		     int32_t instruction);
