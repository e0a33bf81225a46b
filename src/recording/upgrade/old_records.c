#include "recording/upgrade/old_records.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/units.h"
#include "wire/per_call.h"

/* A mark is written in the same run of the tracepoint as its entry. */
#define MARK_DELAY_MAX_NS NS_PER_MS
#define COPIES_MAX 6

enum old_role {
	OLD_ENTRY,
	OLD_EXIT,
	OLD_END,
	OLD_LIFE, /* any other that had a stand-in */
	OLD_MARK,
};

enum call_origin {
	FROM_RAW = 1 << 0,
	FROM_PER_CALL = 1 << 1,
};

struct old_format {
	enum old_role role;
	enum call_origin origin;
	struct field nr, ret, args[6];
	struct field copies[COPIES_MAX];
	size_t copy_count;
};

struct held_entry {
	const struct old_format *format;
	struct record record;
	uint8_t bytes[];
};

static bool find_role(struct old_format *format, const struct tep_event *event)
{
	bool raw = !strcmp(event->system, "raw_syscalls");

	format->origin = raw ? FROM_RAW : FROM_PER_CALL;
	if (raw || !strcmp(event->system, "syscalls"))
		format->role = strncmp(event->name, "sys_enter", strlen("sys_enter")) ? OLD_EXIT
										      : OLD_ENTRY;
	else if (event_is(event, "sched", "sched_process_exit"))
		format->role = OLD_END;
	else if (event_is(event, "ftrace", "kernel_stack"))
		format->role = OLD_MARK;
	else if (!strcmp(event->system, "task") || event_is(event, "sched", "sched_process_exec") ||
		 event_is(event, "signal", "signal_deliver"))
		format->role = OLD_LIFE;
	else
		return false;
	return true;
}

static void add_format(void *context, struct tep_event *event)
{
	struct old_records *records = context;
	struct old_format format = {.ret = field_find(event, "ret")};

	if (!find_role(&format, event) || map_get(&records->formats, (uint64_t)event->id))
		return;
	per_call_fields(event, &format.nr, format.args);
	for (const struct tep_format_field *field = event->format.fields; field;
	     field = field->next)
		if (field->flags & TEP_FIELD_IS_DYNAMIC && format.copy_count < COPIES_MAX)
			format.copies[format.copy_count++] = field_from(field);
	map_put(&records->formats, (uint64_t)event->id, xmemdup(&format, sizeof(format)));
}

void old_records_see_note(struct old_records *records, const struct record *note)
{
	struct note_start start;

	if (note->value == NOTE_FORMAT)
		format_visit(record_from(note, 0), add_format, records);
	if (note_read(note, NOTE_START, &start, sizeof(start)))
		records->has_marks = start.flags & START_ALTERED_MARKS &&
				     !(start.flags & START_NO_KERNEL_COPIES);
	records->had_loss |= note->value == NOTE_LOST;
}

static void pass(const struct old_records *records, const struct record *record)
{
	records->stream->adapters.record(records->stream->adapters.context, record);
}

/* The kernel wrote a dot for each byte that it altered, so only what lies before the first holds.
 */
static void cut_copies(struct held_entry *held)
{
	for (size_t i = 0; i < held->format->copy_count; i++) {
		struct field copy = held->format->copies[i];
		struct span string = field_bytes(copy, held->bytes, held->record.size);
		const uint8_t *dot = string.size ? memchr(string.data, '.', string.size) : NULL;

		if (dot && copy.size == sizeof(uint32_t))
			memcpy(held->bytes + copy.offset + sizeof(uint16_t),
			       &(uint16_t){(uint16_t)(dot - string.data)}, sizeof(uint16_t));
	}
}

static void release_held(struct old_records *records, int32_t kernel_tid, bool is_marked)
{
	struct held_entry *held = map_remove(&records->held, (uint32_t)kernel_tid);

	if (held && is_marked)
		cut_copies(held);
	if (held)
		pass(records, &held->record);
	free(held);
}

static void hold(struct old_records *records, const struct old_format *format,
		 const struct record *record)
{
	struct held_entry *held = xcalloc(1, sizeof(*held) + record->size);

	held->format = format;
	held->record = *record;
	held->record.data = memcpy(held->bytes, record->data, record->size);
	map_put(&records->held, (uint32_t)record_thread(record), held);
}

void old_records_advance(struct old_records *records, uint64_t time)
{
	size_t cursor = 0;

	for (const struct held_entry *held; (held = map_next(&records->held, &cursor));) {
		if (held->record.time + MARK_DELAY_MAX_NS < time) {
			release_held(records, record_thread(&held->record), false);
			cursor = 0;
		}
	}
}

/* A 32-bit program fires no per-call event, not even for the return of the exec that began it. */
static void end_unseen_exec(const struct old_records *records, struct old_thread *thread,
			    struct moment at)
{
	if (!thread->in_call || !thread->has_new_program || records->had_loss)
		return;
	at.flags = EVENT_UNTIMED | CAPTURED_COMPAT;
	assembly_set_compat(records->stream->assembly, at.kernel_tid, true);
	assemble_exit(records->stream->assembly, at, thread->nr, 0);
}

/* Whether the other kind of event has told of the same entry or exit already. */
static bool is_repeat(struct old_thread *thread, const struct old_format *format, int32_t nr)
{
	bool repeats = thread->in_call == (format->role == OLD_ENTRY) && thread->nr == nr &&
		       thread->origins && !(thread->origins & format->origin);

	thread->origins = (uint8_t)((repeats ? thread->origins : 0) | format->origin);
	return repeats;
}

static void take_per_call_entry(struct old_records *records, const struct old_format *format,
				const struct record *record, int32_t nr)
{
	bool may_be_marked = records->has_marks && format->copy_count;
	uint64_t args[COUNT_OF(format->args)];

	for (size_t i = 0; i < COUNT_OF(args); i++)
		args[i] = field_number(format->args[i], record);
	if (!may_be_marked)
		pass(records, record);
	/* Only native calls have events of their own. */
	assembly_set_compat(records->stream->assembly, record_thread(record), false);
	assemble_entry(records->stream->assembly, moment_of(record), nr, args);
	if (may_be_marked)
		hold(records, format, record);
}

static void take_call(struct old_records *records, struct old_thread *thread,
		      const struct old_format *format, const struct record *record)
{
	int32_t nr = (int32_t)field_number(format->nr, record);
	int64_t result = (int64_t)field_number(format->ret, record);
	bool enters = format->role == OLD_ENTRY;

	if (enters || (result && nr != thread->nr))
		end_unseen_exec(records, thread, moment_of(record));
	if (is_repeat(thread, format, nr)) {
		if (enters && format->origin == FROM_PER_CALL)
			pass(records, record);
	} else if (format->origin == FROM_RAW) {
		pass(records, record);
	} else if (enters) {
		take_per_call_entry(records, format, record, nr);
	} else {
		assemble_exit(records->stream->assembly, moment_of(record), nr, result);
	}
}

/* The last return that was stood in for may yet come from tracefs too. */
static bool is_stood_in_for(struct old_thread *thread, const struct old_format *format)
{
	if (thread->stage == STAGE_HANDED_OVER && format->role == OLD_ENTRY)
		thread->stage = STAGE_TRACEFS;
	if (thread->stage == STAGE_HANDED_OVER)
		return format->role == OLD_EXIT;
	return thread->stage == STAGE_STOOD_IN_FOR && format->role != OLD_MARK;
}

void old_records_take(struct old_records *records, const struct record *record)
{
	const struct old_format *format = map_get(&records->formats, record_format(record));

	if (records->held.count)
		release_held(records, record_thread(record), format && format->role == OLD_MARK);
	if (!format) {
		pass(records, record);
		return;
	}
	struct old_thread *thread = old_thread(records->stream, record_thread(record));

	if (is_stood_in_for(thread, format))
		return;
	if (format->role == OLD_END)
		end_unseen_exec(records, thread, moment_of(record));
	if (format->role == OLD_ENTRY || format->role == OLD_EXIT)
		take_call(records, thread, format, record);
	else
		pass(records, record);
}

void old_records_free(struct old_records *records)
{
	map_free(&records->formats, free);
	map_free(&records->held, free);
}
