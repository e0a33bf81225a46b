/* The inside of the tracker, for its own parts: dispatch, nesting, lives and syscalls. */
#pragma once

#include "base/map.h"
#include "tracker/decoder.h"

#define DECODERS_MAX 12

struct binding {
	record_handler *handler;
	void *context;
	struct binding *next;
};

struct tracker {
	struct tracker_options options;
	struct note_start start;
	struct tep_handle *formats;
	struct binding **bindings; /* by event id */
	uint16_t stack_ids[2];	   /* these events belong to the record before them */
	void *states[DECODERS_MAX];
	void **owned;
	size_t owned_count;

	struct map threads; /* by kernel id */
	struct thread *recent;
	uint64_t serial;

	struct call *spare_calls;
	void (*on_leave)(void *context, struct thread *thread, struct call *call);
	void *on_leave_context;

	uint64_t time; /* of the last record */
	uint64_t next_tick;
	uint64_t signals_held_until;
	uint64_t gap_until;
	bool in_gap;
	bool had_loss;
	bool losses_are_noted;
	bool started;
	bool descriptors;
};

/* The decoders, in the order in which they see things; NULL past the last. */
const struct decoder *decoder_at(size_t index);

/* Tells the decoders and the sink. */
void tracker_task_event(struct tracker *tracker, struct thread *thread, struct task_event event);
/* The threads, oldest first, in an array to free(). They may be removed while it is walked. */
struct thread **tracker_threads(const struct tracker *tracker, size_t *count);
/* Ends all the thread's open calls. */
void tracker_leave_all(struct tracker *tracker, struct thread *thread, enum call_end end,
		       uint64_t time);
/* Ends the single point that was waiting for its stack. */
void tracker_close_point(struct tracker *tracker, struct thread *thread);
void tracker_free_calls(struct tracker *tracker);

/* Copies a note's fixed part; false if the note is of another type or too short. */
static inline bool note_read(const struct record *note, enum note_type type, void *out, size_t size)
{
	if (note->value != type || note->size < size)
		return false;
	memcpy(out, note->data, size);
	return true;
}

static inline bool event_is(const struct tep_event *event, const char *system, const char *name)
{
	return !strcmp(event->name, name) && !strcmp(event->system, system);
}
