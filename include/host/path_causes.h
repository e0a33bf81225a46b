/* Follows a path as the kernel did for a thread, to find what made its call fail. */
#pragma once

#include "host/standing.h"

struct path_use {
	int access;   /* R_OK, W_OK and X_OK: what it needs of the file itself */
	bool follows; /* a link at the end */
	bool creates; /* the file need not exist */
	bool unlinks; /* its name is removed or replaced */
	bool runs;
	bool owns; /* only its owner may do this */
};

struct path_failure {
	const struct standing *who;
	const char *root; /* as for target_file_open() */
	struct path_use use;
	int error;
};

/* Appends what in this absolute path would give the error now. False if nothing would. */
bool path_cause(const struct path_failure *failure, const char *path, struct text *out);
