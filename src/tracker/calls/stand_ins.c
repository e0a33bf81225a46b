#include "tracker/calls/stand_ins.h"

#include <limits.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "tracker/processes/lifecycle.h"
#include "tracker/saver.h"
#include "tracker/threads.h"
#include "wire/stand_in.h"

/* For the fixed fields of any of the events. */
#define FIELDS_ROOM 256

struct stood_for {
	const char *system;
	const char *name;
	const char *values[3]; /* an array takes all the values that are left */
	const char *text;
};

static const struct stood_for events[] = {
	[STAND_IN_ENTRY] = {"raw_syscalls", "sys_enter", {"id", "args"}, NULL},
	[STAND_IN_RETURN] = {"raw_syscalls", "sys_exit", {"id", "ret"}, NULL},
	[STAND_IN_BIRTH] = {"task", "task_newtask", {"pid", "clone_flags"}, "comm"},
	[STAND_IN_RENAME] = {"task", "task_rename", {"pid"}, "newcomm"},
	[STAND_IN_EXEC] = {"sched", "sched_process_exec", {"pid", "old_pid"}, "filename"},
	[STAND_IN_EXIT] = {"sched", "sched_process_exit", {NULL}, NULL},
	[STAND_IN_SIGNAL] = {"signal", "signal_deliver", {"sig", "code", "sa_handler"}, NULL},
};

struct stood_layout {
	uint16_t id; /* 0 until the format is known */
	struct field values[3];
	struct field text;
};

struct stand_ins {
	struct tracker *tracker;
	struct stood_layout layouts[COUNT_OF(events)];
	uint8_t made[FIELDS_ROOM + PATH_MAX];
};

static struct field find_within_room(struct tep_event *event, const char *name)
{
	struct field field = name ? field_find(event, name) : (struct field){0};

	return field.offset + field.size <= FIELDS_ROOM ? field : (struct field){0};
}

static void on_format(void *state, struct tep_event *event)
{
	struct stand_ins *self = state;

	for (size_t kind = 0; kind < COUNT_OF(events); kind++) {
		struct stood_layout *layout = &self->layouts[kind];

		if (!event_is(event, events[kind].system, events[kind].name))
			continue;
		layout->id = (uint16_t)event->id;
		for (size_t i = 0; i < COUNT_OF(layout->values); i++)
			layout->values[i] = find_within_room(event, events[kind].values[i]);
		layout->text = find_within_room(event, events[kind].text);
	}
}

/* Every supported processor is little-endian, so a narrow field takes the start of a value. */
static uint32_t make_record(struct stand_ins *self, const struct stood_layout *layout,
			    int32_t kernel_tid, const uint64_t *values, struct span text)
{
	struct field place = layout->text;
	size_t size = MIN(text.size, place.dynamic ? PATH_MAX : place.size);

	memset(self->made, 0, FIELDS_ROOM);
	memcpy(self->made + COMMON_TYPE_OFFSET, &layout->id, sizeof(layout->id));
	memcpy(self->made + COMMON_PID_OFFSET, &kernel_tid, sizeof(kernel_tid));
	for (size_t i = 0; i < COUNT_OF(layout->values); i++)
		memcpy(self->made + layout->values[i].offset, values + i,
		       MIN(layout->values[i].size, (STAND_IN_VALUES - i) * sizeof(*values)));
	memcpy(self->made + (place.dynamic ? FIELDS_ROOM : place.offset), text.data, size);
	if (!place.dynamic)
		return FIELDS_ROOM;
	uint32_t location = (uint32_t)size << 16 | FIELDS_ROOM;

	memcpy(self->made + place.offset, &location, MIN(place.size, sizeof(location)));
	return FIELDS_ROOM + (uint32_t)size;
}

static void on_capture(void *state, struct thread *thread, const struct capture_record *head,
		       struct span rest)
{
	struct stand_ins *self = state;
	enum abi native = tracker_start(self->tracker)->abi;
	uint64_t values[STAND_IN_VALUES];

	if (head->kind != CAPTURED_STAND_IN || thread->records != RECORDS_FROM_STAND_IN ||
	    (size_t)head->number >= COUNT_OF(events) || rest.size < sizeof(values))
		return;
	const struct stood_layout *layout = &self->layouts[head->number];
	struct record record = {.time = head->time, .data = self->made, .cpu = head->cpu};

	memcpy(values, rest.data, sizeof(values));
	record.size =
		make_record(self, layout, head->kernel_tid, values,
			    (struct span){rest.data + sizeof(values), rest.size - sizeof(values)});
	if (head->number == STAND_IN_ENTRY)
		thread->task.abi = head->flags & CAPTURED_COMPAT ? abi_compat(native) : native;
	else if (head->number == STAND_IN_BIRTH)
		lifecycle_expect_child(self->tracker, thread, (int32_t)values[2]);
	else if (head->number == STAND_IN_EXIT || head->value & STAND_IN_LAST)
		thread->records = RECORDS_FROM_NEXT_CALL;
	if (!(head->value & STAND_IN_EMPTY))
		tracker_dispatch(self->tracker, &record);
	/* The dispatch may have freed the thread. */
	thread = threads_find(self->tracker, head->kernel_tid);
	if (head->value & STAND_IN_UNTIMED && thread && thread->syscall) {
		thread->syscall->timed = false;
		thread->launching = true;
	}
}

/* The last return that was stood in for may yet come from tracefs too. */
static bool admits(void *state, struct thread *thread, uint16_t id)
{
	const struct stand_ins *self = state;

	if (thread->records == RECORDS_FROM_NEXT_CALL) {
		if (id == self->layouts[STAND_IN_ENTRY].id)
			thread->records = RECORDS_FROM_TRACEFS;
		return id != self->layouts[STAND_IN_RETURN].id;
	}
	for (size_t kind = 0; kind < COUNT_OF(events); kind++)
		if (id == self->layouts[kind].id)
			return false;
	return true;
}

/* tracefs has a known thread already, unless that has only just been born. */
static void on_note(void *state, const struct record *note)
{
	const struct stand_ins *self = state;
	struct note_thread arrival;
	struct note_id saved;

	if (note_read(note, NOTE_STANDING_IN, &saved, sizeof(saved)) &&
	    threads_find(self->tracker, saved.tid))
		threads_find(self->tracker, saved.tid)->records =
			saved.value == RECORDS_FROM_STAND_IN ? RECORDS_FROM_STAND_IN
							     : RECORDS_FROM_NEXT_CALL;
	if (!note_read(note, NOTE_ARRIVAL, &arrival, sizeof(arrival)))
		return;
	struct thread *thread = threads_find(self->tracker, arrival.kernel_tid);

	if (thread) {
		if (thread->newborn)
			thread->records = RECORDS_FROM_STAND_IN;
		return;
	}
	thread = threads_add(self->tracker, arrival.kernel_tid,
			     lifecycle_task_of(self->tracker, &arrival));
	thread->records = RECORDS_FROM_STAND_IN;
	threads_tell_found(self->tracker, thread, note->time);
}

/* Dated last, so that the records of the calls that are open get through. */
static void save(void *state, struct saver *saver)
{
	const struct stand_ins *self = state;
	size_t cursor = 0;

	for (const struct thread *thread; (thread = threads_next(self->tracker, &cursor));)
		if (thread->records != RECORDS_FROM_TRACEFS)
			saver->notes.post(saver->notes.context, NOTE_STANDING_IN,
					  tracker_position(self->tracker)->time,
					  &(struct note_id){thread->kernel_tid, thread->records},
					  sizeof(struct note_id));
}

static void *create(struct tracker *tracker)
{
	struct stand_ins *self = tracker_own(tracker, xcalloc(1, sizeof(*self)));

	self->tracker = tracker;
	tracker_set_gate(tracker, admits, self);
	return self;
}

const struct decoder stand_ins_decoder = {
	.create = create,
	.format = on_format,
	.note = on_note,
	.capture = on_capture,
	.save = save,
};
