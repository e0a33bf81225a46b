/* What a run began with, for --diff: its user, its folder, its limits and its environment. */
#pragma once

#include <sys/types.h>

#include "wire/note.h"

struct surroundings_of {
	pid_t pid;
	char *const *environment; /* NULL for that which /proc has */
	const char *user;	  /* the name that it is about to take, or NULL */
	bool with_values; /* of every variable, and not only of those that hold no secrets */
};

/* Posts a NOTE_SURROUNDINGS. */
void surroundings_post(const struct surroundings_of *of, const struct notes *notes);
