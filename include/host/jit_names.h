/*
 * The names that a just-in-time compiler gives its code in /tmp/perf-PID.map. Anybody can make such
 * a file, and ids are used again, so it counts only if the process itself can have written it.
 */
#pragma once

#include <sys/types.h>

#include "base/text.h"

/* Starts as all zeros, and holds what has been read of one process's file. */
struct jit_names {
	pid_t pid;
	ino_t inode;
	struct text lines;
};

/* The name of the code at address, for the caller to free, and where it starts; or NULL. */
char *jit_names_find(struct jit_names *names, pid_t pid, uint64_t address, uint64_t *start);
