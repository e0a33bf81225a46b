/*
 * Makes the program's rings, and the map that it finds them in. Each entry of that map waits for
 * all CPUs, so each ring has a thread of its own, and they wait while the program is loaded.
 */
#pragma once

#include <pthread.h>
#include <stdbool.h>

#include "source/bpf/steps.h"

struct ring_maps {
	int fd; /* of the map of all */
	uint32_t count, size;
	struct ring_maker {
		const struct ring_maps *all;
		pthread_t thread;
		bool has_thread;
		int fd, error;
	} rings[CAPTURE_RINGS_MAX];
};

/* These two set errno on failure. Once the first has been called, the last must be. */
bool ring_maps_begin(struct ring_maps *maps, uint64_t size_for_each_cpu);
bool ring_maps_wait(struct ring_maps *maps);
void ring_maps_close(struct ring_maps *maps);
