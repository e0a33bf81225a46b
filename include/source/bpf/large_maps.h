/*
 * Makes the program's large maps: its rings, the map that it finds them in, and the array of
 * threads. The kernel is slow to clear each, and an entry for a ring waits for all CPUs. So each is
 * made by a thread of its own, while the program is prepared.
 */
#pragma once

#include <pthread.h>
#include <stdbool.h>

#include "source/bpf/steps.h"

struct large_maps {
	int rings_fd;	      /* of the map of all */
	uint32_t count, size; /* of the rings */
	struct map_maker {
		const struct large_maps *all;
		pthread_t thread;
		bool has_thread;
		int fd, error;
	} rings[CAPTURE_RINGS_MAX], threads;
};

/* These set errno on failure. Once the first has been called, the last must be. */
bool large_maps_begin(struct large_maps *maps, uint64_t size_for_each_cpu);
bool large_maps_wait_for_threads(struct large_maps *maps);
bool large_maps_wait(struct large_maps *maps);
void large_maps_close(struct large_maps *maps);
