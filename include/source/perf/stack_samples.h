/* Perf's samples of registers and stacks, as records of wire/capture.h. */
#pragma once

#include "source/perf/event_row.h"
#include "wire/capture.h"

/* The first member of a source whose rows all give such samples. */
struct stack_samples {
	struct source source;
	struct perf_rings rings;
	const struct notes *notes;
	enum capture_kind kind; /* CAPTURED_SAMPLE or CAPTURED_ACCESS */
	bool with_stack;
	struct throttling *throttling; /* on each CPU */
	struct outbox *outbox;	       /* during a drain */
	struct text record;
};

void stack_samples_init(struct stack_samples *samples, const struct notes *notes,
			enum capture_kind kind, bool with_stack);
/* Has a row give its samples here. */
void stack_samples_take(struct stack_samples *samples, struct event_row *row);
/* These two are as in struct source_ops. */
size_t stack_samples_drain(struct source *source, struct outbox *outbox, uint64_t until);
void stack_samples_settle(struct source *source);
void stack_samples_destroy(struct stack_samples *samples);
