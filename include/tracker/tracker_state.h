/* The inside of the tracker's core: tracker.c, decoder.c, nesting.c and threads.c. Not for
 * decoders. */
#pragma once

#include "base/map.h"
#include "model/network_names.h"
#include "tracker/leave_hook.h"
#include "tracker/options.h"
#include "tracker/position.h"
#include "tracker/thread.h"
#include "wire/record.h"

#define EVENT_IDS (UINT16_MAX + 1)

/* Calls one function of every decoder that has it. */
#define EACH_DECODER(tracker, op, ...) \
	for (size_t i = 0; (tracker)->options.decoders[i]; i++) \
		if ((tracker)->options.decoders[i]->op) \
	(tracker)->options.decoders[i]->op((tracker)->states[i], ##__VA_ARGS__)

struct binding {
	void (*handler)(void *context, struct thread *thread, const struct record *record);
	void *context;
	struct binding *next;
};

struct tracker {
	struct tracker_options options;
	struct note_start start;
	struct stream_position position;
	struct network_names network_names;
	struct tep_handle *formats;
	struct binding **bindings;			      /* by the id of a format */
	struct binding *takers[EVENT_STOP - EVENT_ENTRY + 1]; /* by kind */
	uint16_t stack_ids[2]; /* these events belong to the record before them */
	void **states;	       /* of the decoders, in their order */
	void **owned;
	size_t owned_count;

	struct map threads;	  /* by kernel id */
	struct map local_threads; /* by the id that the user sees */
	struct map processes;	  /* by pid */
	struct thread *recent;
	size_t thread_size; /* with the decoders' rooms */
	uint64_t serial;

	struct call *spare_calls;
	uint32_t call_count; /* spare or open */
	void (*on_syscall)(void *context, struct thread *thread);
	void *on_syscall_context;
	struct leave_hook on_leave[LEAVE_HOOKS];
	bool keeps_trail;
	struct text trail; /* see tracker/stacks/unwinding.h */

	uint64_t next_tick;
	uint64_t gap_until;
	bool has_points; /* a thread may have a CALL_POINT that waits for its stack */
	bool started;
};
