/* Samples added up by function, and by the chains of callers that led to each. */
#pragma once

#include "model/call.h"
#include "output/reports/table.h"

/* Code that has no name counts as one function for each object. */
struct function_time {
	struct table_row row;
	struct frame frame;	     /* one of its frames; the address and the line mean nothing */
	uint64_t own_ns;	     /* with the code that is inlined into it */
	uint64_t total_ns;	     /* a recursive function counts once */
	struct caller_time *callers; /* its own time, at the root of a tree; or NULL */
	const struct line_time *hottest; /* or NULL */
	uint64_t latest_stack;
};

/* The own time of a function at one line. */
struct line_time {
	struct table_row row;
	const char *file;
	uint32_t line;
	uint64_t ns;
};

struct caller_time {
	struct table_row row;
	const struct function_time *function;
	struct caller_time *callee;
	uint64_t ns;
	/* Set by function_times_finish(), the longest first: */
	struct caller_time *first_caller;
	struct caller_time *next;
};

/* Starts as all zeros. */
struct function_times {
	struct table functions;
	struct table lines;
	struct table callers;
	struct table waiting; /* stacks with frames that may yet get a name */
	struct map by_frame;
	struct text key;
	uint64_t stacks; /* that have been added up */
	uint64_t samples;
	uint64_t ns;
	uint64_t cut_ns; /* of the samples whose stacks lack their outer end */
};

void function_times_add(struct function_times *times, const struct call *sample);
/* Returns the functions by own and then total time, ended by NULL, in an array to free(). */
void **function_times_finish(struct function_times *times);
void function_times_free(struct function_times *times);
