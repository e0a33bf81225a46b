#include "recording/redaction.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "recording/piece_edit.h"
#include "recording/redacted_probes.h"
#include "syscalls/secrets.h"
#include "syscalls/uring.h"
#include "tracker/stacks/unwinding.h"
#include "tracker/threads.h"
#include "wire/event.h"
#include "wire/pieces.h"

#define SMALLEST_PAGE 4096
#define VARIABLE "variable "

struct redaction {
	struct tracker *tracker;
	struct record_sink next;
	struct redacted_probes probes;
	struct text room;
	/* Of the record at hand: */
	struct call call;
	bool keeps_all;
};

static bool is_memory(uint32_t kind)
{
	return kind == CAPTURED_INPUT || kind == CAPTURED_LATE_INPUT || kind == CAPTURED_OUTPUT;
}

/* A copy goes page by page. One that has ended in a NUL may be followed by anything. */
static void keep_open_pieces(void *context, struct span pieces, struct text *out)
{
	const struct redaction *self = context;
	struct capture_piece piece;
	uint64_t goes_on_at = 0;

	for (const uint8_t *bytes; pieces_next(&pieces, &piece, &bytes);) {
		uint64_t end = piece.address + piece.size;
		size_t whole = 0;
		bool stays = !is_memory(piece.kind) || self->keeps_all ||
			     (goes_on_at && piece.address == goes_on_at) ||
			     call_may_keep(&self->call, piece.address, &whole);
		bool goes_on = stays && is_memory(piece.kind) && piece.size &&
			       end % SMALLEST_PAGE == 0 &&
			       (whole ? piece.size < whole : bytes[piece.size - 1] != 0);

		if (stays)
			pieces_add(out, piece.kind, piece.address, bytes, piece.size);
		goes_on_at = goes_on ? end : 0;
	}
}

static void know_open_call(struct redaction *self, int32_t kernel_tid)
{
	const struct thread *thread = threads_find(self->tracker, kernel_tid);

	self->call = thread && thread->syscall ? *thread->syscall : (struct call){0};
}

static void know_call(struct redaction *self, const struct record *record)
{
	const struct capture_record *head = record_head(record);
	enum abi abi = tracker_start(self->tracker)->abi;
	const void *args = NULL;

	if (head->kind == EVENT_EXIT)
		args = pieces_find_arguments(record_from(record, sizeof(struct event_exit)));
	else if (head->kind == EVENT_ENTRY || head->kind == EVENT_CALL)
		args = ((const struct event_entry *)head)->args;
	if (args) {
		abi = head->flags & CAPTURED_COMPAT ? abi_compat(abi) : abi;
		self->call = (struct call){.syscall = syscall_by_number(abi, head->value),
					   .abi = abi,
					   .nr = head->value};
		memcpy(self->call.args, args, sizeof(self->call.args));
	} else if (head->kind == EVENT_EXIT) {
		know_open_call(self, head->kernel_tid);
	} else if (head->kind == CAPTURED_SUBMISSION || head->kind == CAPTURED_COMPLETION) {
		const struct uring_operation *operation = uring_operation(head->number);

		self->keeps_all =
			operation && syscall_has_no_secret(syscall_by_name(operation->row.name));
	}
}

static void pass_note(void *context, enum note_type type, uint64_t time, const void *payload,
		      size_t size)
{
	const struct redaction *self = context;

	self->next.record(self->next.context, &(struct record){time, payload, type, (uint32_t)size,
							       .kind = RECORD_NOTE});
}

static void pass_surroundings(struct redaction *self, const struct record *note)
{
	char *strings = xmemdup(note->data, note->size);

	self->room.len = 0;
	for (const char *at = strings; at < strings + note->size; at += strlen(at) + 1)
		if (strncmp(at, VARIABLE, strlen(VARIABLE)) != 0)
			text_add(&self->room, at, strlen(at) + 1);
		else
			text_printf(&self->room, "%.*s=" REDACTED "%c", (int)strcspn(at, "="), at,
				    0);
	pass_note(self, NOTE_SURROUNDINGS, note->time, self->room.data, self->room.len);
	free(strings);
}

/* Returns whether the note has been dealt with. */
static bool take_note(struct redaction *self, const struct record *note)
{
	struct note_memory memory;

	if (note_read(note, NOTE_MEMORY, &memory, sizeof(memory))) {
		know_open_call(self, memory.kernel_tid);
		return note->size > sizeof(memory) &&
		       !call_may_keep(&self->call, memory.address, &(size_t){0});
	}
	if (note->value == NOTE_SURROUNDINGS)
		pass_surroundings(self, note);
	return note->value == NOTE_SURROUNDINGS || note->value == NOTE_LAUNCH ||
	       redacted_probes_take_note(&self->probes, note, &(struct notes){pass_note, self});
}

static void take(void *context, const struct record *record)
{
	struct redaction *self = context;
	struct record copy = *record;

	self->call.syscall = NULL;
	self->keeps_all = false;
	unwinding_keep_trail(self->tracker);
	if (record->kind == RECORD_TRACEFS) {
		if (!redacted_probes_clear(&self->probes, self->tracker, &copy, &self->room))
			return;
	} else if (record->kind != RECORD_NOTE) {
		know_call(self, record);
		copy = record_edit_pieces(record, keep_open_pieces, self, &self->room);
	} else if (take_note(self, record)) {
		return;
	}
	self->next.record(self->next.context, &copy);
}

static void advance(void *context, uint64_t time)
{
	const struct redaction *self = context;

	self->next.advance(self->next.context, time);
}

struct redaction *redaction_create(void)
{
	return xcalloc(1, sizeof(struct redaction));
}

struct record_sink redaction_consumer(struct redaction *redaction, struct tracker *tracker,
				      struct record_sink next)
{
	redaction->tracker = tracker;
	redaction->next = next;
	redacted_probes_forget(&redaction->probes);
	return (struct record_sink){take, advance, redaction};
}

bool redaction_kept_probes(const struct redaction *redaction, struct error *error)
{
	return !redaction->probes.has_left_out ||
	       fail(error, "--redact has left out a probe whose filter compares a string");
}

void redaction_destroy(struct redaction *redaction)
{
	if (!redaction)
		return;
	redacted_probes_forget(&redaction->probes);
	text_free(&redaction->room);
	free(redaction);
}

struct trailing {
	const struct tracker *tracker;
	bool is_due; /* the registers came in this record, or in the one that it continues */
};

static void put_trail(void *context, struct span pieces, struct text *out)
{
	struct trailing *trailing = context;
	struct capture_piece piece;

	for (const uint8_t *bytes; pieces_next(&pieces, &piece, &bytes);)
		if (piece.kind == CAPTURED_REGISTERS)
			trailing->is_due = true;
		else if (piece.kind != CAPTURED_STACK_BYTES && piece.kind != CAPTURED_TRAIL)
			pieces_add(out, piece.kind, piece.address, bytes, piece.size);
	if (trailing->is_due)
		unwinding_put_trail(trailing->tracker, out);
	trailing->is_due = false;
}

struct record redact_stacks(struct tracker *tracker, const struct record *record, struct text *room)
{
	struct trailing trailing = {tracker, record->kind == RECORD_CAPTURE};

	return record_edit_pieces(record, put_trail, &trailing, room);
}
