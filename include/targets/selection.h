/*
 * The targets that are chosen by a rule, and not one by one: --tree, --name, --cgroup and
 * --container. It finds those that are running, and has the kernel tell of later ones.
 */
#pragma once

#include "host/cgroups.h"
#include "model/config.h"
#include "source/call_source.h"
#include "targets/chosen_containers.h"

/* Starts as all zeros. */
struct selection {
	/* For the caller to fill in: where systrail writes, and its other process. */
	int outputs[3];
	size_t output_count;
	pid_t janitor;

	struct ids trees; /* until they have been searched */
	struct words names;
	struct cgroup_places cgroups;
	struct chosen_containers containers; /* their cgroups are among those */
	size_t told_names, told_cgroups;     /* how many of each the kernel knows of */
	struct ids ours; /* passed over: they would feed the trace, or were detached */
	bool polls;	 /* the kernel cannot tell of later ones */
};

bool selection_add_name(struct selection *selection, const char *glob, struct error *error);
bool selection_add_cgroup(struct selection *selection, const char *word, struct error *error);
/* Whether a process that nothing traced has started may yet come to be traced. */
bool selection_is_open(const struct selection *selection);
/* These append the running processes in its trees, and of its names and cgroups; some twice. */
void selection_find_trees(struct selection *selection, struct ids *processes);
void selection_find_matches(struct selection *selection, struct ids *processes);
/* Has the source look out for what was added since the last time. */
void selection_await(struct selection *selection, struct call_source *source);
/* Fills in the processes that are systrail, or that carry its output. */
void selection_find_ours(struct selection *selection);
void selection_free(struct selection *selection);
