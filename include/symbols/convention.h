/* Where the C calling convention has a function's arguments at its first instruction. */
#pragma once

#include "symbols/variable.h"

/* Argument index, counted from 0, if all before it are integers or pointers. */
struct place convention_argument(const struct machine *machine, bool is_go, unsigned index);
/*
 * Places the parameters by their types. With scalars_only it gives up at the first struct, for a
 * language that passes those its own way. What it cannot place is left unreachable.
 */
void convention_place(const struct machine *machine, struct variable *parameters, size_t count,
		      struct data_type result, bool scalars_only);
