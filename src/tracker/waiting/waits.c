/*
 * A thread that is switched out is blocked until it is woken, and then waits for a CPU until it is
 * switched in. Each such absence is charged to all of its open calls; the rest is running.
 */
#include "tracker/waiting/waits.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/map.h"
#include "base/units.h"
#include "tracker/nesting.h"
#include "tracker/stacks/frames.h"
#include "tracker/threads.h"

/* Of prev_state. A thread that is preempted has none of these. */
#define SLEEP_STATES 0xff
/* Of common_flags: hard interrupt, soft interrupt, NMI. */
#define IN_INTERRUPT (0x08 | 0x10 | 0x40)
#define FRAMES_MAX 16
#define COMM_SIZE 16
#define DEPARTED_MAX 32

struct waking {
	uint64_t time; /* 0 if there has been none */
	int32_t kernel_tid;
	int32_t tid; /* as in struct wait_split */
	char comm[COMM_SIZE];
};

/* A thread's latest absence from the CPU. */
struct absence {
	uint64_t era;
	uint64_t start; /* 0 while it runs */
	uint64_t doubt; /* when it last turned out to have been away unseen */
	bool asleep;
	struct waking waking;
	uint32_t frame_count;
	uint64_t frames[FRAMES_MAX];
};

struct waits {
	uint64_t since; /* when the prompt last switched it on */
	struct tracker *tracker;
	size_t room;  /* of struct absence */
	uint64_t era; /* goes up with each loss */
	struct field prev_pid, prev_comm, prev_state, next_pid;
	struct field woken_pid, waker_pid, waker_flags;
	struct field stack_size, stack_callers;
	struct map names; /* of wakers, by waker_key() */
	uint32_t second;  /* of the names that were last looked up */
	/* A thread wakes its parent only after the tracker has seen it exit. */
	struct waking departed[DEPARTED_MAX];
	size_t departures;
};

static bool has_flag(const struct waits *waits, enum start_flag flag)
{
	const struct note_start *start = tracker_start(waits->tracker);

	return start && start->flags & flag;
}

static struct absence *absence_of(const struct waits *waits, struct thread *thread)
{
	struct absence *absence = thread_room(thread, waits->room);

	if (absence->era != waits->era)
		*absence = (struct absence){.era = waits->era};
	return absence;
}

static uint64_t waker_key(uint32_t second, int32_t kernel_tid)
{
	return (uint64_t)second << 32 | (uint32_t)kernel_tid;
}

static void remember_waker(struct waits *waits, const struct note_waker *waker)
{
	uint64_t key = waker_key(waker->second, waker->kernel_tid);

	if (!map_get(&waits->names, key))
		map_put(&waits->names, key, xmemdup(waker->comm, COMM_SIZE - 1));
}

static void look_up_waker(struct waits *waits, uint32_t second, int32_t kernel_tid)
{
	const struct tracker_options *options = tracker_options(waits->tracker);
	struct note_waker waker = {.second = second, .kernel_tid = kernel_tid};

	options->oracle->thread_name(kernel_tid, waker.comm, sizeof(waker.comm));
	if (second != waits->second)
		map_free(&waits->names, free);
	waits->second = second;
	remember_waker(waits, &waker);
	if (options->lookups && *waker.comm)
		notes_post(options->lookups, NOTE_WAKER, &waker, sizeof(waker));
}

/* No record holds the name of a waker that is not traced. */
static void name_waker(struct waits *waits, struct waking *waking, uint64_t now)
{
	uint32_t second = (uint32_t)(now / NS_PER_SEC);
	uint64_t key = waker_key(second, waking->kernel_tid);

	if (waking->tid <= 0 || *waking->comm)
		return;
	if (tracker_options(waits->tracker)->oracle && !map_get(&waits->names, key))
		look_up_waker(waits, second, waking->kernel_tid);
	const char *name = map_get(&waits->names, key);

	if (name)
		memcpy(waking->comm, name, COMM_SIZE);
}

static bool is_sleep_primitive(const char *name)
{
	return strstr(name, "schedule") || !strcmp(name, "wait_woken");
}

/* The caller of the scheduler. What lies above the scheduler's own frame is the tracing. */
static const char *sleeper_of(struct waits *waits, const struct absence *absence)
{
	for (uint32_t i = 0; i < absence->frame_count; i++) {
		const struct frame *frame = frames_kernel(waits->tracker, absence->frames[i], true);
		const char *name = frame ? frame->function : NULL;

		if (name && !frames_is_machinery(name) && !is_sleep_primitive(name) &&
		    !strstr(name, "sched_switch"))
			return name;
	}
	return NULL;
}

static void charge(struct waits *waits, struct call *call, struct absence *absence, uint64_t end,
		   bool seen)
{
	struct waking *waking = &absence->waking;
	uint64_t woken = seen ? end : absence->start;
	struct wait_split *wait = &call->wait;

	if (waking->time)
		woken = MIN(MAX(waking->time, absence->start), end);
	uint64_t blocked = absence->asleep ? woken - absence->start : 0;

	wait->blocked_ns += blocked;
	*(seen ? &wait->runnable_ns : &wait->unseen_ns) += end - absence->start - blocked;
	if (blocked <= wait->longest_ns)
		return;
	name_waker(waits, waking, end);
	wait->longest_ns = blocked;
	wait->blocked_in = sleeper_of(waits, absence);
	wait->waker_tid = waking->time ? waking->tid : -1;
	memcpy(wait->waker_comm, waking->comm, COMM_SIZE);
}

/*
 * Some kernels leave out a switch now and then, with no loss counted. The thread was then back by
 * the time of its next record, but exactly when is not seen.
 */
static void end_absence(struct waits *waits, struct thread *thread, struct absence *absence,
			uint64_t end, bool seen)
{
	struct call *call = thread->top;

	for (; call && call->start > absence->start; call = call->parent) {
		end = MIN(end, call->start);
		seen = false;
	}
	for (; call && end >= absence->start; call = call->parent)
		charge(waits, call, absence, end, seen);
	absence->start = 0;
	absence->waking = (struct waking){0};
}

static void switch_in(struct waits *waits, struct thread *thread, const struct record *record)
{
	struct absence *absence = absence_of(waits, thread);
	struct waking *waking = &absence->waking;

	if (waking->tid && !*waking->comm &&
	    waking->kernel_tid == (int32_t)field_number(waits->prev_pid, record))
		field_string(waits->prev_comm, record, waking->comm, COMM_SIZE);
	if (!absence->start || absence->start > record->time)
		absence->doubt = record->time;
	end_absence(waits, thread, absence, record->time, true);
}

static void on_switch(void *context, struct thread *thread, const struct record *record)
{
	struct waits *waits = context;

	if (!has_flag(waits, START_WHY_SLOW))
		return;
	struct thread *next =
		threads_find(waits->tracker, (int32_t)field_number(waits->next_pid, record));

	if (next)
		switch_in(waits, next, record);
	if (!thread)
		return;
	struct absence *absence = absence_of(waits, thread);

	if (absence->start)
		end_absence(waits, thread, absence, record->time, false);
	absence->start = record->time;
	absence->asleep = field_number(waits->prev_state, record) & SLEEP_STATES;
	absence->frame_count = 0;
}

static void on_task(void *state, struct thread *thread, const struct task_event *event)
{
	struct waits *waits = state;

	if (event->change != TASK_EXITED)
		return;
	struct waking *slot = &waits->departed[waits->departures++ % DEPARTED_MAX];

	*slot = (struct waking){event->time, thread->kernel_tid, thread->task.tid, ""};
	memcpy(slot->comm, thread->task.comm, COMM_SIZE);
}

static void name_departed(const struct waits *waits, struct waking *waking)
{
	for (size_t i = 0; i < DEPARTED_MAX; i++) {
		const struct waking *gone = &waits->departed[i];

		if (gone->kernel_tid == waking->kernel_tid &&
		    waking->time - gone->time < NS_PER_SEC) {
			waking->tid = gone->tid;
			memcpy(waking->comm, gone->comm, COMM_SIZE);
		}
	}
}

/* A waking can come just before the switch that it undoes. A later one replaces it. */
static void on_waking(void *context, struct thread *waker, const struct record *record)
{
	struct waits *waits = context;
	struct thread *woken =
		threads_find(waits->tracker, (int32_t)field_number(waits->woken_pid, record));

	if (!woken)
		return;
	struct waking *waking = &absence_of(waits, woken)->waking;
	int32_t kernel_tid = (int32_t)field_number(waits->waker_pid, record);

	*waking = (struct waking){.time = record->time, .kernel_tid = kernel_tid};
	if (!kernel_tid || field_number(waits->waker_flags, record) & IN_INTERRUPT)
		return;
	if (waker) {
		waking->tid = waker->task.tid;
		memcpy(waking->comm, waker->task.comm, COMM_SIZE);
	} else {
		waking->tid = has_flag(waits, START_PID_NAMESPACE) ? -1 : kernel_tid;
		name_departed(waits, waking);
	}
}

static void on_stack(void *context, struct thread *thread, const struct record *record)
{
	struct waits *waits = context;
	struct absence *absence = thread ? thread_room(thread, waits->room) : NULL;
	size_t offset = waits->stack_callers.offset;

	if (!absence || !absence->start || absence->frame_count || offset > record->size)
		return;
	size_t count = MIN((record->size - offset) / sizeof(uint64_t), FRAMES_MAX);

	absence->frame_count = (uint32_t)MIN(count, field_number(waits->stack_size, record));
	memcpy(absence->frames, record->data + offset, absence->frame_count * sizeof(uint64_t));
}

static void on_leave(void *context, struct thread *thread, struct call *call)
{
	struct waits *waits = context;
	struct wait_split *wait = &call->wait;

	if (!call->timed || call->start < waits->since)
		return;
	struct absence *absence = absence_of(waits, thread);

	if (absence->start)
		end_absence(waits, thread, absence, call->finish, false);
	uint64_t away = wait->blocked_ns + wait->runnable_ns + wait->unseen_ns;

	wait->known = absence->doubt <= call->start && away <= call->finish - call->start;
	wait->running_ns = wait->known ? call->finish - call->start - away : 0;
}

static void on_format(void *state, struct tep_event *event)
{
	struct waits *waits = state;

	if (event_is(event, "sched", "sched_switch")) {
		waits->prev_pid = field_find(event, "prev_pid");
		waits->prev_comm = field_find(event, "prev_comm");
		waits->prev_state = field_find(event, "prev_state");
		waits->next_pid = field_find(event, "next_pid");
		tracker_bind(waits->tracker, event->id, on_switch, waits);
	} else if (event_is(event, "sched", "sched_waking")) {
		waits->woken_pid = field_find(event, "pid");
		waits->waker_pid = field_find(event, "common_pid");
		waits->waker_flags = field_find(event, "common_flags");
		tracker_bind(waits->tracker, event->id, on_waking, waits);
	} else if (event_is(event, "ftrace", "kernel_stack")) {
		waits->stack_size = field_find(event, "size");
		waits->stack_callers = field_find(event, "caller");
		tracker_bind(waits->tracker, event->id, on_stack, waits);
	}
}

static void on_note(void *state, const struct record *note)
{
	struct waits *waits = state;
	struct note_start start;
	struct note_switch change;
	struct note_waker waker;

	if (note_read(note, NOTE_START, &start, sizeof(start)) && start.flags & START_WHY_SLOW)
		tracker_on_leave(waits->tracker, HOOK_OF_WAITS,
				 (struct leave_hook){on_leave, waits});
	if (note_read(note, NOTE_SWITCH, &change, sizeof(change)) &&
	    change.kind == SWITCH_WHY_SLOW) {
		tracker_on_leave(waits->tracker, HOOK_OF_WAITS,
				 (struct leave_hook){change.value ? on_leave : NULL, waits});
		waits->since = note->time;
		waits->era++;
	}
	if (note_read(note, NOTE_WAKER, &waker, sizeof(waker)))
		remember_waker(waits, &waker);
}

static void on_lost(void *state)
{
	((struct waits *)state)->era++;
}

static void *create(struct tracker *tracker)
{
	struct waits *waits = xcalloc(1, sizeof(*waits));

	waits->tracker = tracker;
	waits->room = tracker_reserve_room(tracker, sizeof(struct absence));
	return waits;
}

static void destroy(void *state)
{
	map_free(&((struct waits *)state)->names, free);
	free(state);
}

const struct decoder waits_decoder = {
	.create = create,
	.format = on_format,
	.note = on_note,
	.task = on_task,
	.lost = on_lost,
	.destroy = destroy,
};
