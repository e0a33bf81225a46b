/* Reads the arguments of a static marker, which the compiler gives in the assembler's notation. */
#pragma once

#include "symbols/image.h"
#include "symbols/variable.h"

/*
 * Reads the argument at *text into a variable with a type and a place, and moves past it. False if
 * there are no more. What a probe cannot fetch is PLACE_UNREACHABLE.
 */
bool operand_read(struct image *image, const char **text, struct variable *out);
