/*
 * How the return of a program's function is caught. The kernel does it by putting its trampoline in
 * place of the return address, which an exception cannot unwind through and Go cannot move. Where
 * those may come, the return instructions are probed instead.
 */
#pragma once

#include "probes/point.h"
#include "symbols/code.h"

/* Of an exception or a switch of stacks, which the trampoline does not survive. */
enum hazard {
	HAZARD_UNKNOWN,
	HAZARD_NONE,
	HAZARD_POSSIBLE,
	HAZARD_LIKELY,
};

/* What the points of one spec share. Starts as all zeros. */
struct return_choices {
	enum hazard hazard;
	size_t after_calls;
};

struct returns {
	bool wanted;
	bool by_trampoline;
	bool after_calls; /* the exits are in the caller, and not at the end of the function */
	bool is_partial;  /* some returns will not show */
	struct code_exits exits;
};

/*
 * Chooses for the entry of a function, starting from the trampoline. Returns why there can be no
 * return probe, or NULL. Free returns->exits.items either way.
 */
const char *returns_choose(struct return_choices *choices, const struct points *points,
			   const struct point *point, struct returns *returns);
