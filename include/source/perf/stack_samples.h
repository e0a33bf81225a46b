/* Perf's samples of registers and stacks, as records of wire/capture.h. */
#pragma once

#include "source/outbox.h"
#include "source/perf/perf_rings.h"
#include "wire/capture.h"

enum {
	SAMPLER_SET = 1,
	FIRST_WATCH_SET,
};

/* A set of events that all give such samples. */
struct stack_samples {
	struct perf_rings rings;
	const struct notes *notes;
	enum capture_kind kind; /* CAPTURED_SAMPLE or CAPTURED_ACCESS */
	unsigned set;
	bool with_stack;
	struct outbox *outbox; /* during a drain */
	struct text record;
};

void stack_samples_init(struct stack_samples *samples, const struct notes *notes,
			enum capture_kind kind, unsigned set, bool with_stack);
/* As perf_rings_open(), with the attributes of the samples added. */
bool stack_samples_open(struct stack_samples *samples, struct perf_event_attr attributes,
			pid_t tid);
/* Returns the bytes read. */
size_t stack_samples_drain(struct stack_samples *samples, struct outbox *outbox);
void stack_samples_destroy(struct stack_samples *samples);
