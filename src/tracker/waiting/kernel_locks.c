#include "tracker/waiting/kernel_locks.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "tracker/stacks/frames.h"
#include "tracker/waiting/lock_names.h"
#include "wire/lock_notes.h"

/* Of common_flags: hard interrupt, soft interrupt, NMI. */
#define IN_INTERRUPT (0x08 | 0x10 | 0x40)
/* A thread that waits for a sleeping lock may also wait for the spinlock inside it. */
#define DEPTH_MAX 3
#define FRAMES_MAX 32

/* The kernel's LCB_F_ flags, which no header exports. */
enum {
	FLAG_SPIN = 1 << 0,
	FLAG_READ_OR_WRITE = 1 << 1 | 1 << 2,
	FLAG_RT = 1 << 3,
	FLAG_PERCPU = 1 << 4,
	FLAG_MUTEX = 1 << 5,
};

struct contention {
	uint64_t address;
	uint64_t start;
	enum lock_kind kind;
	uint32_t frame_count;
	const struct frame *frames[FRAMES_MAX];
};

/* Those that one thread is in, outermost first. */
struct contentions {
	uint64_t era;
	uint32_t count;
	bool awaits_stack;
	struct contention items[DEPTH_MAX];
};

struct kernel_locks {
	struct tracker *tracker;
	size_t room;  /* of a pointer to struct contentions */
	uint64_t era; /* goes up with each loss */
	bool on;
	struct field context, begin_address, flags, end_address;
	struct field stack_size, stack_callers;
};

static struct contentions **slot_of(const struct kernel_locks *locks, struct thread *thread)
{
	return thread_room(thread, locks->room);
}

/* NULL unless the record is of a traced thread's own doing. */
static struct contentions *contentions_of(const struct kernel_locks *locks, struct thread *thread,
					  const struct record *record)
{
	if (!locks->on || !thread || thread->hidden)
		return NULL;
	struct contentions **slot = slot_of(locks, thread);

	if (!*slot)
		*slot = xcalloc(1, sizeof(**slot));
	if ((*slot)->era != locks->era || tracker_position(locks->tracker)->in_gap)
		(*slot)->count = 0;
	(*slot)->era = locks->era;
	(*slot)->awaits_stack = false;
	return field_number(locks->context, record) & IN_INTERRUPT ? NULL : *slot;
}

static enum lock_kind kind_of(uint64_t flags)
{
	if (flags & FLAG_MUTEX)
		return LOCK_KERNEL_MUTEX;
	if (flags & FLAG_PERCPU)
		return LOCK_KERNEL_PERCPU_RWSEM;
	if (flags & FLAG_RT)
		return LOCK_KERNEL_RT;
	if (flags & FLAG_READ_OR_WRITE)
		return flags & FLAG_SPIN ? LOCK_KERNEL_RWLOCK : LOCK_KERNEL_RWSEM;
	return flags & FLAG_SPIN ? LOCK_KERNEL_SPIN : LOCK_KERNEL_SEMAPHORE;
}

static void on_begin(void *context, struct thread *thread, const struct record *record)
{
	const struct kernel_locks *locks = context;
	struct contentions *open = contentions_of(locks, thread, record);
	uint64_t address = field_number(locks->begin_address, record);
	enum lock_kind kind = kind_of(field_number(locks->flags, record));

	if (!open || tracker_position(locks->tracker)->in_gap)
		return;
	/* A mutex begins again each time that it goes from spinning to sleeping. */
	if (open->count == DEPTH_MAX ||
	    (open->count && open->items[open->count - 1].address == address &&
	     open->items[open->count - 1].kind == kind))
		return;
	open->items[open->count++] = (struct contention){address, record->time, .kind = kind};
	open->awaits_stack = true;
}

static void on_stack(void *context, struct thread *thread, const struct record *record)
{
	const struct kernel_locks *locks = context;
	struct contentions *open = thread ? *slot_of(locks, thread) : NULL;
	size_t offset = locks->stack_callers.offset;
	uint64_t address;

	if (!open || !open->awaits_stack || open->era != locks->era || offset > record->size)
		return;
	struct contention *wait = &open->items[open->count - 1];
	size_t count = MIN((record->size - offset) / sizeof(address),
			   field_number(locks->stack_size, record));

	open->awaits_stack = false;
	for (size_t i = 0; i < count && wait->frame_count < FRAMES_MAX; i++) {
		memcpy(&address, record->data + offset + i * sizeof(address), sizeof(address));
		const struct frame *frame = frames_kernel(locks->tracker, address, true);

		if (frame->function && !frames_is_machinery(frame->function))
			wait->frames[wait->frame_count++] = frame;
	}
}

static void tell(const struct kernel_locks *locks, const struct thread *thread,
		 const struct contention *contention, uint64_t time, bool unfinished)
{
	struct lock_wait wait = {
		.lock = {contention->address,
			 lock_names_variable(locks->tracker, 0, contention->address),
			 .kind = contention->kind},
		.task = &thread->task,
		.duration_ns = time - MIN(time, contention->start),
		.unfinished = unfinished,
		.kernel_frames = contention->frames,
		.kernel_frame_count = contention->frame_count,
		.call = thread->syscall,
	};

	SINK_CALL(tracker_options(locks->tracker)->sink, kernel_lock, &wait);
}

static void on_end(void *context, struct thread *thread, const struct record *record)
{
	const struct kernel_locks *locks = context;
	struct contentions *open = contentions_of(locks, thread, record);
	uint64_t address = field_number(locks->end_address, record);

	for (uint32_t i = open ? open->count : 0; i--;) {
		if (open->items[i].address == address) {
			tell(locks, thread, &open->items[i], record->time, false);
			open->count = i;
			return;
		}
	}
}

static void on_task(void *state, struct thread *thread, const struct task_event *event)
{
	const struct kernel_locks *locks = state;
	struct contentions **slot = slot_of(locks, thread);

	if (event->change <= TASK_EXEC || !*slot)
		return;
	if (event->change == TASK_DETACHED && (*slot)->count && (*slot)->era == locks->era)
		tell(locks, thread, &(*slot)->items[0], event->time, true);
	free(*slot);
	*slot = NULL;
}

static void on_format(void *state, struct tep_event *event)
{
	struct kernel_locks *locks = state;

	if (event_is(event, "lock", "contention_begin")) {
		locks->context = field_find(event, "common_flags");
		locks->begin_address = field_find(event, "lock_addr");
		locks->flags = field_find(event, "flags");
		tracker_bind(locks->tracker, event->id, on_begin, locks);
	} else if (event_is(event, "lock", "contention_end")) {
		locks->end_address = field_find(event, "lock_addr");
		tracker_bind(locks->tracker, event->id, on_end, locks);
	} else if (event_is(event, "ftrace", "kernel_stack")) {
		locks->stack_size = field_find(event, "size");
		locks->stack_callers = field_find(event, "caller");
		tracker_bind(locks->tracker, event->id, on_stack, locks);
	}
}

static void on_note(void *state, const struct record *note)
{
	struct note_locks start;

	if (note_read(note, NOTE_LOCKS, &start, sizeof(start)))
		((struct kernel_locks *)state)->on = start.flags & LOCKS_KERNEL;
}

static void on_lost(void *state)
{
	((struct kernel_locks *)state)->era++;
}

static void *create(struct tracker *tracker)
{
	struct kernel_locks *locks = xcalloc(1, sizeof(*locks));

	locks->tracker = tracker;
	locks->room = tracker_reserve_room(tracker, sizeof(struct contentions *));
	return locks;
}

const struct decoder kernel_locks_decoder = {
	.create = create,
	.format = on_format,
	.note = on_note,
	.task = on_task,
	.lost = on_lost,
	.destroy = free,
};
