/* The instance as a source: the pages of its rings, and its pid list. */
#pragma once

#include "source/source.h"
#include "source/tracefs/own_moves.h"
#include "source/tracefs/pid_list.h"

/* Sizes and opens the rings; a size of 0 is the default. The first two must outlive the source. */
struct source *tracefs_source_create(struct pid_list *pids, struct own_moves *moves,
				     uint64_t ring_size, struct error *error);
