/*
 * The open calls of Go functions. A goroutine moves between threads and its stack moves in memory,
 * so its calls wait here for their returns, and not on a thread.
 */
#pragma once

#include "base/map.h"
#include "base/text.h"

struct go_call {
	void *site;
	uint64_t depth; /* of the stack pointer, below the top of the stack */
	uint64_t start;
	uint16_t cpu;
	struct text record; /* of its entry */
};

struct goroutine {
	int32_t pid;
	uint64_t key;
	struct go_call *calls; /* the outermost first */
	size_t count;
};

/* Starts as all zeros. */
struct goroutines {
	struct map all; /* those with an open call */
};

/* Finds or makes the one at this address. */
struct goroutine *goroutines_get(struct goroutines *goroutines, int32_t pid, uint64_t address);
/* Takes off its innermost call. */
void goroutine_pop(struct goroutine *goroutine);
/* Frees it if it has no open call. */
void goroutines_tidy(struct goroutines *goroutines, struct goroutine *goroutine);
/* Those of a process, the oldest call first. Returns how many there are; the caller frees *out. */
size_t goroutines_of(const struct goroutines *goroutines, int32_t pid, struct goroutine ***out);
void goroutines_free(struct goroutines *goroutines);
