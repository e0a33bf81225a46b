/*
 * The prompt has two fronts: a console if stdin is a terminal, and else a script, which reads
 * commands a line at a time. prompt.c uses either through this interface.
 */
#pragma once

#include <poll.h>

#include "prompt/dialogue.h"

/* How many descriptors a front may wait on. */
#define FRONT_FDS 2

struct front;

/* The functions of prompt.h, for one front. */
struct front_ops {
	/* Lines of the trace. Returns false, with errno, if they could not be written. */
	bool (*show)(struct front *front, const char *bytes, size_t size);
	void (*say)(struct front *front, const char *lines);
	int (*prepare)(struct front *front, struct pollfd fds[FRONT_FDS]);
	void (*work)(struct front *front, const struct pollfd fds[FRONT_FDS]);
	void (*destroy)(struct front *front);
	void (*signal)(struct front *front, int signal); /* may be NULL */
};

/* The first member of each front's own struct. */
struct front {
	const struct front_ops *ops;
	int command_terminal; /* what the launched command gets in place of the terminal, or -1 */
};

/*
 * Takes over the terminal on stdin. Returns NULL on failure. The dialogue must outlast the front.
 */
struct front *console_create(struct dialogue *dialogue, struct error *error);
/* Reads commands from stdin. The dialogue must outlast the front. */
struct front *script_create(struct dialogue *dialogue);
