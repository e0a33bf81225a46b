/*
 * Turns what the sources wrote into the events of wire/event.h. Each source has one adapter. Notes,
 * and the records of probes, tracepoints and samples, pass through as they are.
 */
#pragma once

#include "stream/assembly.h"
#include "stream/merge.h"

struct adapters;

struct adapters *adapters_create(struct record_sink out);
/* Takes the merge's records. */
struct record_sink adapters_input(struct adapters *adapters);
/* Lets them look ahead in the merge that gives those records. */
void adapters_set_merge(struct adapters *adapters, struct merge *merge);
/* For whoever has other records to make events of. */
struct assembly *adapters_assembly(struct adapters *adapters);
/* At the end of the stream: gives out what it still holds. */
void adapters_finish(struct adapters *adapters);
/* Accepts NULL. */
void adapters_destroy(struct adapters *adapters);
