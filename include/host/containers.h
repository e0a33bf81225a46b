/* The containers of Docker, Podman and CRI runtimes: as their tools list them, and by their
 * cgroups. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#define CONTAINER_ID_SIZE 64
#define CONTAINER_SHORT_ID_SIZE 12

struct container {
	char id[CONTAINER_ID_SIZE + 1];
	char *name;   /* or NULL */
	char *cgroup; /* its folder's name, if that exists now; or NULL */
	/* What stands before the id in that name, for its runtime. The list ends with NULL. */
	const char *const *prefixes;
};

/* Starts as all zeros. */
struct containers {
	struct container *items;
	size_t count;
	bool has_runtime; /* a tool has answered */
};

/* Adds those that have a cgroup now. That is quick. */
void containers_find_running(struct containers *containers);
/* Adds those that the tools on the PATH know, stopped ones too, and gives the others their names.
 */
void containers_ask_runtimes(struct containers *containers);
/* NULL if it is not among them. */
struct container *containers_with_id(const struct containers *containers, const char *id);
void containers_free(struct containers *containers);

/* The id of the container that a process is in, or "". False if the process is gone. */
bool container_of_process(pid_t pid, char id[CONTAINER_ID_SIZE + 1]);
