/*
 * --redact takes the secrets out of the stream before the tracker sees it, so no output can have
 * them. Only the copies of stacks go on to the tracker. On a tape, their frames take their place.
 */
#pragma once

#include "tracker/tracker.h"

struct redaction;

struct redaction *redaction_create(void);
void redaction_destroy(struct redaction *redaction);
/* What the stream must be fed to. next leads to the tracker. */
struct record_sink redaction_consumer(struct redaction *redaction, struct tracker *tracker,
				      struct record_sink next);
/* False if a probe had to be left out. */
bool redaction_kept_probes(const struct redaction *redaction, struct error *error);

/* A record that the tracker has just seen, as a tape may have it. It may lie in room. */
struct record redact_stacks(struct tracker *tracker, const struct record *record,
			    struct text *room);
