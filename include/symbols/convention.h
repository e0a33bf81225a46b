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
 * Fills in where each parameter is, going by its type and those before it. What it cannot place
 * with certainty is left as PLACE_UNREACHABLE.
 */
void convention_place(const struct machine *machine, struct variable *parameters, size_t count,
		      struct data_type result, enum language language);
/* Fills in where a result of the variable's type is as the function returns, in the same way. */
void convention_result(const struct machine *machine, enum language language,
		       struct variable *result);
/* The same for all the results of a Go function that takes registers. */
void convention_go_results(const struct machine *machine, struct variable *results, size_t count);
