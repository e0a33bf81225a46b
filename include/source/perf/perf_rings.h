/* The rings of a set of perf events: one for each CPU, shared by all their threads. */
#pragma once

#include <linux/perf_event.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#include "source/source.h"

struct perf_ring {
	struct perf_event_mmap_page *page; /* NULL for a CPU that is offline */
	int fd;				   /* of an event that never fires */
	bool has_filled;
};

/* Whoever reads them. Both run in the reader's thread. */
struct ring_reading {
	/* The record is whole and aligned, and valid during the call. */
	void (*record)(void *context, int cpu, const struct perf_event_header *record);
	/* A count of 0 says that the ring has just been full, and that the count comes later. */
	void (*lost)(void *context, int cpu, uint64_t count);
	size_t largest; /* record */
};

/* One thread may drain while another opens. */
struct perf_rings {
	pthread_mutex_t lock; /* held during a drain */
	struct perf_ring *rings;
	int cpus;
	size_t size;
	bool are_open;
	const struct ring_reading *reading;
	void *context;
	uint64_t record[(UINT16_MAX + 1) / sizeof(uint64_t)];
};

/* Each ring will have the greatest power of two that size holds. */
void perf_rings_init(struct perf_rings *rings, size_t size, const struct ring_reading *reading,
		     void *context);
/* Makes the rings, unless they are there already. A failure leaves errno set. */
bool perf_rings_open(struct perf_rings *rings);
/* Hands on all that the rings hold, and returns how many bytes that was. */
size_t perf_rings_drain(struct perf_rings *rings);
/* After the last drain: tells the losses that no record has followed. */
void perf_rings_settle(struct perf_rings *rings);
void perf_rings_descriptors(struct perf_rings *rings, struct poll_set *set);
void perf_rings_destroy(struct perf_rings *rings);
