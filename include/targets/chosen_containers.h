/* Turns the words of --container into cgroups, also as containers are made anew under a name. */
#pragma once

#include "base/map.h"
#include "host/cgroups.h"
#include "host/containers.h"
#include "model/config.h"
#include "model/voice.h"

/* Starts as all zeros. */
struct chosen_containers {
	struct words words;	 /* those that are names */
	struct containers taken; /* whose cgroups are among the places */
	struct containers known; /* as the runtimes last listed them */
	struct map asked_about;	 /* the ids that were running by then, by their hashes */
};

/* Appends the cgroups of those that the word means. A name that none has is waited for. */
bool chosen_containers_add(struct chosen_containers *chosen, const char *word,
			   struct cgroup_places *places, struct voice voice, struct error *error);
/* Appends those of new containers with a chosen name, and returns whether there are any. */
bool chosen_containers_renew(struct chosen_containers *chosen, struct cgroup_places *places,
			     struct voice voice);
/* Its name if that is known, or else its short id; to be freed. */
char *chosen_containers_label(const struct chosen_containers *chosen, const char *id);
void chosen_containers_free(struct chosen_containers *chosen);
