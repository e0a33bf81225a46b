/* The places where --report leaks saw things being made, and what each still holds. */
#pragma once

#include "output/reports/common.h"
#include "output/reports/holdings.h"
#include "output/reports/table.h"

struct leak_origin {
	struct table_row row;
	uint64_t made;
	char *example; /* what its newest descriptor refers to, or NULL */
	/* Of what was not released: */
	uint64_t count, bytes;
	uint64_t oldest_ns, newest_ns; /* ages */
	uint64_t first_time, last_time;
	int32_t pid; /* of the first process that held any */
	uint32_t processes;
	int32_t last_pid;
};

/* The row for this call's kind, program, name and stack. scratch is for its key. */
struct leak_origin *leak_origin_of(struct table *origins, enum holding_kind kind,
				   const struct call *call, struct text *scratch);
/* Counts something that a process still held at this time. */
void leak_origin_count(const struct held_thing *holding, int32_t pid, uint64_t time);
/* Appends the origins that hold anything, in text or JSON. */
void leak_origins_put(const struct table *origins, const struct report *report, struct text *out);
void leak_origins_free(struct table *origins);
