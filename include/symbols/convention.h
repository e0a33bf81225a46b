/*
 * Where the C calling convention has a function's arguments at its first instruction. This serves
 * where debug info is missing, or is wrong until the function's prologue has run.
 */
#pragma once

#include "symbols/variable.h"

/*
 * Where argument number index is, counted from 0, provided that it and all before it are integers
 * or pointers. is_go picks Go's registers in place of C's.
 */
struct place convention_argument(const struct machine *machine, bool is_go, unsigned index);
/*
 * Fills in where each parameter is, going by its type and those before it. With scalars_only it
 * gives up at the first struct, for a language that passes those its own way. What it cannot place
 * is left as PLACE_UNREACHABLE.
 */
void convention_place(const struct machine *machine, struct variable *parameters, size_t count,
		      struct data_type result, bool scalars_only);
