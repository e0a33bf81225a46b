/*
 * The source that notices threads as they take a wanted name or enter a wanted cgroup. It posts a
 * NOTE_ARRIVAL for each, and stands in for tracefs until it is told that the pid list has the
 * thread. wire/stand_in.h has its records.
 */
#pragma once

#include "model/selectors.h"
#include "source/capture.h"
#include "wire/note.h"

/* What a source that has been started can do. The caller keeps within model/selectors.h. */
struct arrivals_ops {
	void (*want_name)(struct source *arrivals, const struct name_selector *name);
	void (*want_cgroup)(struct source *arrivals, const struct cgroup_selector *cgroup);
	/* While this is set, the children of traced threads are stood in for too. */
	void (*cover_births)(struct source *arrivals, bool on);
	/* Tells it that the pid list has these threads now. */
	bool (*hand_over)(struct source *arrivals, const struct source_threads *threads,
			  struct error *error);
};

/* It costs nothing until it is started. NULL in a build without BPF. */
struct source *arrivals_create(const struct notes *notes, struct capture *capture);
/* Loads and attaches the program. NULL if that cannot be done. */
const struct arrivals_ops *arrivals_start(struct source *source, struct error *error);
