/* The instance's per-CPU rings: their size and clock, and reading them without blocking. */
#pragma once

#include "source/tracefs/instance.h"

struct ring {
	struct tracefs_cpu *handle;
	int fd;
	uint16_t cpu;
	bool offline; /* has had no buffer yet, so it cannot be polled */
};

struct rings {
	const struct instance *instance;
	struct ring *items;
	size_t count;
	size_t page_size;
};

/* The size of each ring when none was asked for: their total is capped on large machines. */
uint64_t rings_default_size(size_t cpus);
/* The size is as for tracefs_source_create(). Close it even on failure. */
bool rings_open(struct rings *rings, struct instance *instance, uint64_t size, struct error *error);
void rings_close(struct rings *rings);
/* Reads up to page_size bytes; 0 when the ring is empty. */
size_t ring_read(struct ring *ring, void *page);
/* How many records the ring has lost since it was made. */
uint64_t ring_losses(const struct rings *rings, const struct ring *ring);
