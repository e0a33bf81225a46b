/* The cgroups that a path or a systemd unit stands for, in version 1 or 2, and what is in them. */
#pragma once

#include "base/error.h"
#include "host/proc.h"
#include "model/selectors.h"

/* A cgroup in one hierarchy, or a unit in all of them. It need not exist now. */
struct cgroup_place {
	char *path; /* of its folder; for a unit, its full name */
	struct cgroup_selector selector;
};

/* Starts as all zeros. */
struct cgroup_places {
	struct cgroup_place *items;
	size_t count;
};

/*
 * Appends what word stands for: a folder below a cgroup mount, a path as /proc/PID/cgroup shows it,
 * or with no slash a unit. Of a path, at least the parent must exist.
 */
bool cgroups_resolve(struct cgroup_places *places, const char *word, struct error *error);
/* Appends the cgroups of this name, wherever they lie. */
void cgroups_add_anywhere(struct cgroup_places *places, const char *name);
/* If they are more than the kernel can look out for, drops those from before on, and fails. */
bool cgroups_keep_within_limit(struct cgroup_places *places, size_t before, struct error *error);
/* Visits the name of each cgroup that exists now. */
void cgroups_each_name(void (*visit)(void *context, const char *name), void *context);
/* Appends the processes that are in this place or below it. */
void cgroups_list(const struct cgroup_place *place, struct ids *processes);
void cgroups_free(struct cgroup_places *places);
