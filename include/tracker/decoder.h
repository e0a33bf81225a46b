/*
 * A decoder interprets one family of events or records. This is the table that it fills in, and
 * what it may ask of the tracker's core. tracker/threads.h has the threads, and
 * tracker/nesting.h their calls.
 */
#pragma once

#include "tracker/options.h"
#include "tracker/position.h"
#include "tracker/thread.h"
#include "wire/capture.h"
#include "wire/field.h"

struct saver;
struct tracker;

/* thread is the one that was running; NULL if it is not traced, as with a waker. */
typedef void record_handler(void *context, struct thread *thread, const struct record *record);

/* All but create may be NULL. */
struct decoder {
	/* Returns the state that the other functions are given. */
	void *(*create)(struct tracker *tracker);
	/* A format of tracefs became known, maybe after the stream began. Bind to it here. */
	void (*format)(void *state, struct tep_event *event);
	/* Sees every note. */
	void (*note)(void *state, const struct record *note);
	/* Sees each record of the BPF capture for a traced thread, and the bytes after its head. */
	void (*capture)(void *state, struct thread *thread, const struct capture_record *head,
			struct span rest);
	/* Sees each change to a thread, before the sinks do. */
	void (*task)(void *state, struct thread *thread, const struct task_event *event);
	/* Records were lost, and every open call has been ended. */
	void (*lost)(void *state);
	/* The stream has passed this time, as in struct sink_ops. */
	void (*tick)(void *state, uint64_t time);
	/* The stream is over. The threads that are left after this are detached. */
	void (*finish)(void *state, uint64_t time);
	/* Adds what a new tracker needs to go on from here; see tracker/saver.h. */
	void (*save)(void *state, struct saver *saver);
	void (*destroy)(void *state);
};

/* These three stay at the same address, and up to date, while the tracker lives. */
const struct tracker_options *tracker_options(const struct tracker *tracker);
const struct note_start *tracker_start(const struct tracker *tracker);
const struct stream_position *tracker_position(const struct tracker *tracker);

/* What a decoder's create() returned, for that decoder's public functions. */
void *tracker_decoder_state(const struct tracker *tracker, const struct decoder *decoder);
/* The format of the event with this id; NULL until its NOTE_FORMAT has come. */
struct tep_event *tracker_event(const struct tracker *tracker, int id);
/* Adds a handler for the tracefs records of one format. Handlers run in the order bound. */
void tracker_bind(struct tracker *tracker, int id, record_handler *handler, void *context);
/* Likewise for a kind of event. It gets only whole ones. */
void tracker_take_events(struct tracker *tracker, enum event_kind kind, record_handler *handler,
			 void *context);
/* Frees this with free() when the tracker ends, and returns it. */
void *tracker_own(struct tracker *tracker, void *allocation);
/* Only in create(): gives every thread size more bytes, at first all zeros, for thread_room(). */
size_t tracker_reserve_room(struct tracker *tracker, size_t size);

/* Tells the decoders, and then the sink, of a change to the thread. Fills in event.task. */
void tracker_task_event(struct tracker *tracker, struct thread *thread, struct task_event event);
/* Tells the sink that the kernel missed so many returns of a probe. */
void tracker_missed(struct tracker *tracker, const char *probe, uint64_t count, uint64_t time);
