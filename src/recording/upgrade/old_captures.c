#include "recording/upgrade/old_captures.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "model/memory.h"
#include "wire/pieces.h"

static void pass(const struct old_stream *stream, const void *bytes, size_t size)
{
	struct record record = record_of_event(bytes, size);

	record.kind = RECORD_CAPTURE;
	stream->adapters.record(stream->adapters.context, &record);
}

/* The old program left earlier bytes in the padding. */
static void copy_pieces(struct text *out, struct span pieces)
{
	struct capture_piece piece;

	for (const uint8_t *bytes; pieces_next(&pieces, &piece, &bytes);)
		if (piece.kind != CAPTURED_CALL && piece.kind != CAPTURED_RETURN)
			pieces_add(out, piece.kind, piece.address, bytes, piece.size);
}

static void give_sifted(const struct old_stream *stream, const struct old_thread *thread,
			struct capture_record head, const struct capture_piece *last,
			const uint8_t *bytes)
{
	bool enters = last->kind == CAPTURED_CALL;
	struct event_entry fixed = {.head = {last->address, head.kernel_tid, head.number,
					     .cpu = head.cpu,
					     .kind = enters ? EVENT_ENTRY : EVENT_EXIT,
					     .flags = head.flags & CAPTURED_COMPAT}};
	struct text event = {0};

	memcpy(fixed.args, bytes, MIN(last->size, enters ? sizeof(fixed.args) : sizeof(int64_t)));
	text_add(&event, &fixed, event_fixed_size(fixed.head.kind));
	text_add(&event, thread->sifted.data, thread->sifted.len);
	pass(stream, event.data, event.len);
	text_free(&event);
}

static void take_sifted(struct old_stream *stream, const struct record *capture)
{
	const struct capture_record *head = record_head(capture);
	struct old_thread *thread = old_thread(stream, head->kernel_tid);
	struct span pieces = record_from(capture, sizeof(*head));
	struct capture_piece piece;

	if (!(head->flags & CAPTURED_CONTINUES) || thread->sifted_at != head->time ||
	    thread->sifted.len > MEMORY_BYTES_MAX)
		thread->sifted.len = 0;
	thread->sifted_at = head->time;
	copy_pieces(&thread->sifted, pieces);
	for (const uint8_t *bytes; pieces_next(&pieces, &piece, &bytes);)
		if (piece.kind == CAPTURED_CALL || piece.kind == CAPTURED_RETURN)
			give_sifted(stream, thread, *head, &piece, bytes);
}

static void assemble_stand_in(struct assembly *assembly, const struct stand_in *event,
			      const char *text)
{
	const struct capture_record *head = &event->record;
	const uint64_t *values = event->values;
	struct moment at = {head->time, head->kernel_tid, head->cpu, 0};
	struct event_birth birth = {
		{.value = (int32_t)values[0]}, values[1], (int32_t)values[2], 0, ""};

	if (head->number == STAND_IN_RENAME || head->number == STAND_IN_EXEC)
		at.kernel_tid = (int32_t)values[0];
	switch (head->number) {
	case STAND_IN_ENTRY:
		at.flags = head->value & STAND_IN_UNTIMED ? EVENT_UNTIMED : 0;
		assembly_set_compat(assembly, at.kernel_tid, head->flags & CAPTURED_COMPAT);
		assemble_entry(assembly, at, (int32_t)values[0], values + 1);
		break;
	case STAND_IN_RETURN:
		assemble_exit(assembly, at, (int32_t)values[0], (int64_t)values[1]);
		break;
	case STAND_IN_BIRTH:
		memcpy(birth.name, text, strnlen(text, sizeof(birth.name) - 1));
		assemble_birth(assembly, at, birth);
		break;
	case STAND_IN_RENAME:
		assemble_rename(assembly, at, text);
		break;
	case STAND_IN_EXEC:
		assemble_exec(assembly, at, (int32_t)values[1], text);
		break;
	case STAND_IN_EXIT:
		assemble_end(assembly, at);
		break;
	default:
		assemble_signal(assembly, at, (int)values[0], (int)values[1],
				values[2] ? SIGNAL_HAS_HANDLER : 0);
	}
}

static void take_stand_in(struct old_stream *stream, const struct record *capture)
{
	const struct stand_in *event = (const struct stand_in *)record_head(capture);
	struct old_thread *thread = old_thread(stream, event->record.kernel_tid);

	if (thread->stage != STAGE_STOOD_IN_FOR || capture->size < sizeof(*event) ||
	    (uint16_t)event->record.number > STAND_IN_SIGNAL)
		return;
	char *text = xmemdup(event + 1, capture->size - sizeof(*event));

	if (event->record.value & STAND_IN_LAST)
		thread->stage = STAGE_HANDED_OVER;
	if (!(event->record.value & STAND_IN_EMPTY))
		assemble_stand_in(stream->assembly, event, text);
	free(text);
}

static void take_pieces(const struct old_stream *stream, const struct record *capture)
{
	struct text copy = {0};

	text_add(&copy, capture->data, sizeof(struct capture_record));
	copy_pieces(&copy, record_from(capture, sizeof(struct capture_record)));
	pass(stream, copy.data, copy.len);
	text_free(&copy);
}

void old_captures_take(struct old_stream *stream, const struct record *capture)
{
	const struct capture_record *head = record_head(capture);
	bool of_call = head->kind == CAPTURED_ENTRY || head->kind == CAPTURED_EXIT;
	struct event_signal sending = {0};

	if (of_call && head->flags & CAPTURED_SIFTED) {
		take_sifted(stream, capture);
	} else if (of_call) {
		take_pieces(stream, capture);
	} else if (head->kind == CAPTURED_STAND_IN) {
		take_stand_in(stream, capture);
	} else if (head->kind == CAPTURED_SENDING) {
		memcpy(&sending, head, MIN(capture->size, sizeof(sending)));
		sending.head.kind = EVENT_SENDING;
		pass(stream, &sending, sizeof(sending));
	} else if (!is_event_kind(head->kind)) {
		stream->adapters.record(stream->adapters.context, capture);
	}
}

/* tracefs had a known thread already, unless that had only just been born. */
static void take_arrival(struct old_stream *stream, const struct note_thread *note, uint64_t time)
{
	struct old_thread *thread = old_thread(stream, note->kernel_tid);
	struct event_arrival arrival = {{time, note->kernel_tid, .kind = EVENT_ARRIVAL},
					note->tid,
					note->pid,
					note->parent_pid,
					0,
					""};
	struct record record = record_of_event(&arrival.head, sizeof(arrival));

	if (!thread->is_known || thread->is_newborn)
		thread->stage = STAGE_STOOD_IN_FOR;
	memcpy(arrival.name, note->comm, sizeof(arrival.name));
	stream->assembly->out.record(stream->assembly->out.context, &record);
}

bool old_captures_take_note(struct old_stream *stream, const struct record *note)
{
	struct note_thread arrival;
	struct note_id saved;

	if (note_read(note, (enum note_type)NOTE_ARRIVAL, &arrival, sizeof(arrival)))
		take_arrival(stream, &arrival, note->time);
	else if (note_read(note, (enum note_type)NOTE_STANDING_IN, &saved, sizeof(saved)))
		old_thread(stream, saved.tid)->stage =
			saved.value == STAGE_STOOD_IN_FOR ? STAGE_STOOD_IN_FOR : STAGE_HANDED_OVER;
	else
		return false;
	return true;
}
