/*
 * How the return of a program's function is caught. The kernel's own way is to put a trampoline in
 * place of the return address, which breaks whatever reads or moves that: an exception, the end of
 * a thread, a switch of stacks. So breakpoints go on the instructions at which the call ends.
 */
#pragma once

#include "probes/exits.h"
#include "probes/point.h"

/* What the points of one spec share. Starts as all zeros. */
struct return_choices {
	size_t callers;
};

/*
 * Finds the exits for the entry of a function or of a library call: with stays, only in its own
 * file. Returns why its return cannot be seen, or NULL. Free the exits either way.
 */
const char *returns_find(struct return_choices *choices, const struct points *points,
			 const struct point *point, bool stays, struct exits *exits);
void exits_free(struct exits *exits);
/* Whether the point is in a function that runs on a goroutine's stack. */
bool point_is_go(const struct point *point);
/* Whether the program is seen to run coroutines, whose stacks may lie side by side. */
bool returns_may_switch_stacks(const struct points *points);
