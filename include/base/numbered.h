/* A file whose earlier contents are moved aside to FILE.1, FILE.2 and so on, oldest first. */
#pragma once

#include "base/error.h"

struct numbered {
	const char *path;
	unsigned long keep; /* how many files, with the newest; 0 for all */
	bool keeps_first;   /* the oldest is never the one to go */
	/* The numbers that this run's files have. Those of others are never removed. */
	unsigned long oldest, next;
	bool has_moved;
	bool has_first;
};

/* Whether a file can be made at path, and moved. False for a link, a device or a pipe. */
bool numbered_suits(const char *path);
/*
 * Moves whatever has the name to the next number, unless that is an empty file of our own. ours
 * says whether this run wrote it.
 */
bool numbered_move_aside(struct numbered *files, bool ours, struct error *error);
