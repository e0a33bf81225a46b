#include "recording/upgrade/upgrade.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "recording/upgrade/old_captures.h"
#include "recording/upgrade/old_records.h"
#include "stream/merge.h"

struct upgrade {
	struct record_sink out;
	struct merge *merge;
	struct adapters *adapters;
	struct old_stream stream;
	struct old_records records;
};

/* A thread that execs goes on under its leader's id, and its exit under the number of execve. */
static void follow_exec(struct old_stream *stream, const struct capture_record *exec)
{
	struct old_thread before = *old_thread(stream, exec->value);
	struct old_thread *thread = old_thread(stream, exec->kernel_tid);

	thread->in_call = before.in_call;
	thread->nr = before.nr;
	thread->stage = before.stage;
	thread->is_known = thread->has_new_program = true;
	if (exec->value != exec->kernel_tid)
		old_thread_forget(stream, exec->value);
}

static void follow_event(struct old_stream *stream, const struct capture_record *event)
{
	struct old_thread *thread;

	if (event->kind == EVENT_ENTRY || event->kind == EVENT_EXIT) {
		thread = old_thread(stream, event->kernel_tid);
		thread->in_call = event->kind == EVENT_ENTRY;
		thread->nr = event->value;
		thread->is_newborn = thread->has_new_program = false;
	} else if (event->kind == EVENT_BIRTH && event->value != event->kernel_tid) {
		old_thread_forget(stream, event->value);
		thread = old_thread(stream, event->value);
		thread->is_known = thread->is_newborn = true;
	} else if (event->kind == EVENT_ARRIVAL) {
		old_thread(stream, event->kernel_tid)->is_known = true;
	} else if (event->kind == EVENT_EXEC) {
		follow_exec(stream, event);
	} else if (event->kind == EVENT_END) {
		old_thread_forget(stream, event->kernel_tid);
	}
}

static void give(void *context, const struct record *record)
{
	struct upgrade *upgrade = context;

	if (record->kind == RECORD_EVENT)
		follow_event(&upgrade->stream, record_head(record));
	upgrade->out.record(upgrade->out.context, record);
}

static void give_mark(void *context, uint64_t time)
{
	const struct upgrade *upgrade = context;

	upgrade->out.advance(upgrade->out.context, time);
}

static void take(void *context, const struct record *record)
{
	struct upgrade *upgrade = context;
	struct old_stream *stream = &upgrade->stream;
	struct note_thread found;

	if (record->kind == RECORD_TRACEFS) {
		old_records_take(&upgrade->records, record);
		return;
	}
	if (record->kind == RECORD_CAPTURE) {
		old_captures_take(stream, record);
		return;
	}
	if (record->kind == RECORD_NOTE) {
		old_records_see_note(&upgrade->records, record);
		if (note_read(record, NOTE_THREAD, &found, sizeof(found)))
			old_thread(stream, found.kernel_tid)->is_known = true;
		if (old_captures_take_note(stream, record))
			return;
	}
	stream->adapters.record(stream->adapters.context, record);
}

static void advance(void *context, uint64_t time)
{
	struct upgrade *upgrade = context;

	old_records_advance(&upgrade->records, time);
	upgrade->stream.adapters.advance(upgrade->stream.adapters.context, time);
}

struct upgrade *upgrade_create(struct record_sink out)
{
	struct upgrade *upgrade = xcalloc(1, sizeof(*upgrade));

	upgrade->out = out;
	upgrade->merge = merge_create((struct record_sink){take, advance, upgrade});
	upgrade->adapters = adapters_create((struct record_sink){give, give_mark, upgrade});
	upgrade->stream.assembly = adapters_assembly(upgrade->adapters);
	upgrade->stream.adapters = adapters_input(upgrade->adapters);
	upgrade->records.stream = &upgrade->stream;
	return upgrade;
}

static void feed(void *context, const struct chunk *chunk, const void *payload)
{
	struct upgrade *upgrade = context;

	merge_feed(upgrade->merge, chunk, payload);
	if (chunk->kind == CHUNK_MARK && chunk->time == UINT64_MAX)
		old_records_advance(&upgrade->records, UINT64_MAX);
}

struct chunk_sink upgrade_input(struct upgrade *upgrade)
{
	return (struct chunk_sink){feed, upgrade};
}

void upgrade_destroy(struct upgrade *upgrade)
{
	if (!upgrade)
		return;
	merge_destroy(upgrade->merge);
	adapters_destroy(upgrade->adapters);
	old_records_free(&upgrade->records);
	old_threads_free(&upgrade->stream);
	free(upgrade);
}
