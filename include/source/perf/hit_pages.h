/* Turns perf's samples of probes into ring pages. */
#pragma once

#include "base/map.h"
#include "recording/page_builder.h"
#include "source/perf/perf_rings.h"

#define HIT_SAMPLE_TYPE \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_READ | PERF_SAMPLE_RAW)

struct hit_pages {
	struct perf_rings rings;
	const struct notes *notes;
	struct map opened_at;  /* by perf's id of an event; under the rings' lock */
	struct last_hit *last; /* on each CPU */
	struct outbox *outbox; /* from the first drain on */
	struct page_builder builder;
	int cpu; /* of the page */
};

void hit_pages_init(struct hit_pages *pages, const struct notes *notes, uint64_t ring_size);
/* Learns of an event that is about to go on. A failure leaves errno set. */
bool hit_pages_expect(struct hit_pages *pages, int fd);
/* Returns the bytes read. */
size_t hit_pages_drain(struct hit_pages *pages, struct outbox *outbox);
void hit_pages_destroy(struct hit_pages *pages);
