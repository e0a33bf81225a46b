/* Turns perf's samples of probes into ring pages, and counts those that did not fit its rings. */
#pragma once

#include "recording/page_builder.h"
#include "source/perf/perf_rings.h"
#include "source/source.h"

#define HIT_SAMPLE_TYPE \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_READ | PERF_SAMPLE_RAW)

struct hit_pages {
	struct perf_rings rings; /* owned by events that never fire */
	const struct notes *notes;
	struct last_hit *last; /* on each CPU */
	struct outbox *outbox; /* during a drain, like the page and its CPU */
	struct page_builder builder;
	int cpu;
	uint64_t accounted; /* samples that were read, or told as lost */
	uint64_t expected;  /* atomic */
};

void hit_pages_init(struct hit_pages *pages, const struct notes *notes, uint64_t ring_size);
/* Makes the rings, unless they are there already. */
bool hit_pages_open(struct hit_pages *pages, struct error *error);
/* Adds the hits of an event that is off to those that the rings must have had. */
void hit_pages_expect(struct hit_pages *pages, int fd);

/* These three are as in struct source_ops. */
size_t hit_pages_drain(struct hit_pages *pages, struct outbox *outbox);
void hit_pages_descriptors(struct hit_pages *pages, struct poll_set *set);
void hit_pages_settle(struct hit_pages *pages);
void hit_pages_destroy(struct hit_pages *pages);
