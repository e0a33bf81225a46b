/* A decoder gives meaning to one family of events. This is what the tracker offers it. */
#pragma once

#include "tracker/tracker.h"
#include "wire/field.h"

/* Kept by tracker/syscall_calls.c and tracker/captures.c. */
struct syscall_state {
	struct call *open;
	const struct syscall *interrupted; /* what a restart_syscall would resume */
	struct memory early;		   /* captured ahead of the entry record of early_nr */
	const void *early_first;	   /* the event that gave the first of them */
	int32_t early_nr;
	int32_t last_nr; /* of the last exit */
	uint8_t entry_sources;
	uint8_t exit_sources;
	bool seen;	/* has had a syscall record */
	bool newborn;	/* returns from a clone that it did not enter */
	bool launching; /* inside the execve that starts the command */
	bool asked;	/* the oracle knows of the open call */
};

/* Kept by tracker/threads.c. */
struct life_state {
	struct process *process;
	int32_t child_tid; /* the local id of the child it is creating */
	int status;	   /* -1 until known */
	/* An ignored signal that came during the open syscall, to be shown after it. */
	int held_signal;
	int held_code;
	uint64_t held_since;
	bool killed;
	bool ended; /* a leader, whose end is told after that of its threads */
};

struct thread {
	struct task task;
	int32_t kernel_tid;
	struct call *top; /* the innermost open call */
	struct call
		*newest;  /* the call that the thread's last record opened, if that is still open */
	bool hidden;	  /* launched, and still running systrail's own code */
	void *wait_state; /* the scheduler decoder's; freed with free() */
	struct syscall_state syscalls;
	struct life_state life;
};

/* A task is the first member of its thread. */
static inline const struct thread *thread_of(const struct task *task)
{
	return (const struct thread *)task;
}

/* thread is the one that was running; NULL if it is not traced, as with a waker. */
typedef void record_handler(void *context, struct thread *thread, const struct record *record);

/* All but create may be NULL. */
struct decoder {
	void *(*create)(struct tracker *tracker);
	/* An event's format became known, maybe after the stream began. */
	void (*format)(void *state, struct tep_event *event);
	/* Sees every note. */
	void (*note)(void *state, const struct record *note);
	/* Sees each change to a thread, before the sinks do. */
	void (*task)(void *state, struct thread *thread, const struct task_event *event);
	/* Records were lost, and every open call has been ended. */
	void (*lost)(void *state);
	void (*tick)(void *state, uint64_t time);
	void (*destroy)(void *state);
};

const struct tracker_options *tracker_options(const struct tracker *tracker);
const struct note_start *tracker_start(const struct tracker *tracker);
/* The state of another decoder. */
void *tracker_decoder_state(const struct tracker *tracker, const struct decoder *decoder);
/* NULL until the event's NOTE_FORMAT has come. */
struct tep_event *tracker_event(const struct tracker *tracker, int id);
/* Adds a handler for an event's records. Handlers run in the order bound. */
void tracker_bind(struct tracker *tracker, int id, record_handler *handler, void *context);
/* Frees this with free() when the tracker ends, and returns it. */
void *tracker_own(struct tracker *tracker, void *allocation);

/* NULL if the thread is not traced. */
struct thread *tracker_thread(struct tracker *tracker, int32_t kernel_tid);

/*
 * A call's life: tracker_push() puts it on the thread's stack, the decoder fills in name, printer
 * and its own fields, and tracker_enter() shows it. tracker_leave() ends it, and first any open
 * call inside it as CALL_UNWOUND. For a single point, tracker_point() stands for both.
 */
struct call *tracker_push(struct tracker *tracker, struct thread *thread, enum call_kind kind,
			  const struct record *record);
void tracker_enter(struct tracker *tracker, struct call *call);
void tracker_leave(struct tracker *tracker, struct thread *thread, struct call *call,
		   enum call_end end, uint64_t time);
/* When stacks are on, it stays thread->newest until its stack records have come. */
void tracker_point(struct tracker *tracker, struct thread *thread, struct call *call);
/* Called for each call about to be left, before the sinks see it. One decoder may set this. */
void tracker_on_leave(struct tracker *tracker,
		      void (*hook)(void *context, struct thread *thread, struct call *call),
		      void *context);
/* Whether lost records may lie between the call's entry and this record. */
bool tracker_spans_gap(const struct tracker *tracker, const struct call *call, uint16_t cpu,
		       uint64_t time);
/* Reports returns that the kernel missed. */
void tracker_missed(struct tracker *tracker, const char *probe, uint64_t count, uint64_t time);
