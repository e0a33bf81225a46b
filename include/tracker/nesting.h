/*
 * Each thread's stack of open calls. tracker_push() puts a call on it, the decoder fills in name,
 * printer and its own fields, tracker_enter() shows it, and tracker_leave() ends it. For a single
 * point, tracker_point() stands for the last two.
 */
#pragma once

#include "tracker/decoder.h"
#include "tracker/leave_hook.h"

/* Opens a call at the record's time and CPU, inside the thread's innermost one. */
struct call *tracker_push(struct tracker *tracker, struct thread *thread, enum call_kind kind,
			  const struct record *record);
/* Tells the sink that the call has begun, unless its thread is hidden. */
void tracker_enter(struct tracker *tracker, struct call *call);
/* Ends the call, and first any open call inside it as CALL_UNWOUND. It is not valid afterwards. */
void tracker_leave(struct tracker *tracker, struct thread *thread, struct call *call,
		   enum call_end end, uint64_t time);
/* Ends all the thread's open calls in the same way, innermost first. */
void tracker_leave_all(struct tracker *tracker, struct thread *thread, enum call_end end,
		       uint64_t time);
/* Ends a call with no duration. When stacks are on, it stays open until its stack has come. */
void tracker_point(struct tracker *tracker, struct thread *thread, struct call *call);
/* Ends the point that was waiting for its stack, if there is one. */
void tracker_close_point(struct tracker *tracker, struct thread *thread);
/* Opens a syscall that overlaps the thread's others, and so is on no stack. */
struct call *tracker_open_apart(struct tracker *tracker, struct thread *thread, uint16_t cpu,
				uint64_t time);
/* Tells the sink that such a call has ended as its members say. It can then begin again. */
void tracker_show_end(struct tracker *tracker, struct call *call);
void tracker_release_apart(struct tracker *tracker, struct call *call);
/* The hook sees each thread that begins a syscall, before the sinks do. One decoder may set it. */
void tracker_on_syscall(struct tracker *tracker, void (*hook)(void *context, struct thread *thread),
			void *context);
/* The hook sees each call about to be left, before the sinks do. */
void tracker_on_leave(struct tracker *tracker, enum leave_hook_owner owner, struct leave_hook hook);
/* Whether lost records may lie between the call's entry and a record of this CPU and time. */
bool tracker_spans_gap(const struct tracker *tracker, const struct call *call, uint16_t cpu,
		       uint64_t time);
/* For the core, as it is destroyed: frees the calls that were kept for reuse. */
void tracker_free_calls(struct tracker *tracker);
