/* Finds the file that a spec's BINARY means, be that a path or a short name such as libc. */
#pragma once

#include "probes/scope.h"
#include "symbols/image.h"

struct located {
	int fd;
	char *path;    /* as the target sees it; to be freed */
	char root[32]; /* where the target's / lies if that is not ours, else "" */
};

/*
 * Finds the file and opens it; the caller closes out->fd. It looks among the files that the running
 * targets have mapped and that the command would load, then in the working directory, the loader's
 * cache and PATH. program is the command's image, or NULL.
 */
bool locate_binary(const char *binary, const struct probe_scope *scope, const struct image *program,
		   struct located *out, struct error *error);
/* Calls visit with the short name of each file that the targets have loaded, or will. */
void locate_list(const struct probe_scope *scope, const struct image *program,
		 void (*visit)(void *context, const char *name), void *context);
/* Whether a spec's BINARY stands for the file with this path. */
bool locate_means(const char *binary, const char *path);
/* Whether BINARY is not to be found, but looks like a library and not like a slip of the finger. */
bool locate_may_come(const char *binary, const struct probe_scope *scope,
		     const struct image *program);
