/* Counts the runs of BPF programs that the kernel has skipped, as source/bpf/hooks.h describes. */
#pragma once

#include <bpf/libbpf.h>

#include "wire/note.h"

/* Starts as all zeros. */
struct skipped_runs {
	uint64_t noted;
	uint64_t next_look;
};

/* Posts a note if there are new ones. It looks only now and then, unless this is the last time. */
void skipped_runs_note(struct skipped_runs *runs, const struct bpf_object *programs,
		       const struct notes *notes, bool last);
