/*
 * The names that a just-in-time compiler gives its code in /tmp/perf-PID.map. Anybody can make such
 * a file, and ids are used again, so it counts only if the process itself can have written it.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct jit_name {
	uint64_t start, size;
	uint64_t after, by; /* its line was written between these times, on CLOCK_MONOTONIC */
	size_t line;
	char name[];
};

struct jit_names *jit_names_create(pid_t pid);
void jit_names_destroy(struct jit_names *names);
/* Whether the process has been seen to have such a file. */
bool jit_names_exist(const struct jit_names *names);
/*
 * The name of the code that lay at address at this time, or else the first that it got later. NULL
 * if there is none, or if it cannot be told which of two it was. It reads on in the file if that
 * was last done before fresh_from.
 */
const struct jit_name *jit_names_find(struct jit_names *names, uint64_t address, uint64_t time,
				      uint64_t fresh_from);
