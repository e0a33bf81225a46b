/* The rings of a set of perf events: one for each CPU, shared by all the threads that they are on.
 */
#pragma once

#include <linux/perf_event.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct perf_ring {
	struct perf_event_mmap_page *page;
	int fd;
};

/* One thread may drain while another opens and closes events. */
struct perf_rings {
	pthread_mutex_t lock;
	struct perf_ring *rings;
	int cpus;
	size_t size;
	int *fds;
	size_t fd_count;
	size_t fds_checked; /* how many were left when those of ended threads were last closed */
	void (*opened)(void *context,
		       int fd); /* sees each new event before it is on; may be NULL */
	void *context;
	uint64_t record[(UINT16_MAX + 1) / sizeof(uint64_t)];
};

/* A PERF_RECORD_LOST. */
struct perf_lost {
	struct perf_event_header header;
	uint64_t id, count;
};

/* The record is whole and aligned, and valid during the call. full says that later ones were lost.
 */
typedef void perf_handler(void *context, int cpu, const struct perf_event_header *record,
			  bool full);

/* size is that of each ring, and a power of two. */
void perf_rings_init(struct perf_rings *rings, size_t size);
/*
 * Opens the event on each CPU, for a thread and all that it creates, or with a tid of -1 for the
 * machine. Its times are on our clock. A thread that has gone is no failure; others leave errno
 * set.
 */
bool perf_rings_open(struct perf_rings *rings, struct perf_event_attr attributes, pid_t tid);
/* Hands on all that the rings hold, and returns how many bytes that was. */
size_t perf_rings_drain(struct perf_rings *rings, perf_handler *handler, void *context);
/* Closes the events and drops what is unread. Others may be opened afterwards. */
void perf_rings_close(struct perf_rings *rings);
void perf_rings_destroy(struct perf_rings *rings);
