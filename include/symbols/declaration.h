/*
 * Types for code that has no debug info. A declaration is words of the form LETTER:NAME[:TYPE],
 * where the letter is one of plain_type()'s and TYPE is as in a spec.
 */
#pragma once

#include "symbols/variable.h"

/*
 * v is void, i and u int and unsigned, l and z long and size_t, p a pointer, s a string, c a char,
 * f and d float and double. b, h and q are signed and of 1, 2 and 8 bytes, B, H and Q unsigned, and
 * w is a word that may be anything.
 */
struct data_type plain_type(const struct machine *machine, char letter);
/* Adds a parameter, with no place, for each word. It cuts up the text, and points into it. */
void declaration_read(const struct machine *machine, char *text, struct locals *out);
