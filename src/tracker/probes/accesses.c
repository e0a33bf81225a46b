#include "tracker/probes/accesses.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "tracker/nesting.h"
#include "tracker/stacks/frames.h"
#include "tracker/stacks/unwinding.h"
#include "wire/pieces.h"

struct known_watch {
	struct note_watch note;
	const char *name;
};

struct accesses {
	struct tracker *tracker;
	struct known_watch *watches;
	size_t count;
};

/* What call->site points at. */
struct access {
	const struct note_watch *watch;
	const struct frame *frame; /* or NULL */
	const uint8_t *value;	   /* or NULL */
};

enum {
	ACCESS_VALUE,
	ACCESS_FUNCTION,
	ACCESS_PLACE,
	ACCESS_ARGUMENTS,
};

static enum value_kind put_value(struct text *out, const struct note_watch *watch,
				 const uint8_t *bytes)
{
	unsigned unused = 64 - 8 * watch->size;
	union {
		uint64_t bits;
		float single;
		double whole;
	} value = {0};

	memcpy(&value, bytes, watch->size);
	if (watch->format == WATCH_SIGNED) {
		text_int(out, (int64_t)(value.bits << unused) >> unused);
	} else if (watch->format == WATCH_UNSIGNED) {
		text_uint(out, value.bits);
	} else if (watch->format == WATCH_FLOAT) {
		text_printf(out, "%.*g", unused ? 9 : 17, unused ? value.single : value.whole);
		return VALUE_TEXT;
	} else {
		text_hex(out, value.bits);
		return VALUE_POINTER;
	}
	return VALUE_NUMBER;
}

static bool give_argument(struct value *out, const struct call *call, unsigned index,
			  const struct style *style)
{
	static const char *const names[] = {"value", "by", "at"};
	const struct access *access = call->site;
	const struct frame *frame = access->frame;

	(void)style;
	if (index >= ACCESS_ARGUMENTS)
		return false;
	*out = (struct value){names[index], VALUE_TEXT, .text = out->text};
	out->text.len = 0;
	if (index == ACCESS_VALUE && access->value) {
		out->kind = put_value(&out->text, access->watch, access->value);
	} else if (index == ACCESS_FUNCTION && frame && frame->function) {
		escape_name(&out->text, frame->function);
	} else if (index == ACCESS_PLACE && frame && frame->file) {
		escape_name(&out->text, frame->file);
		text_printf(&out->text, ":%u", frame->line);
	} else if (index == ACCESS_PLACE && frame) {
		escape_name(&out->text, frame->object ? frame->object : "?");
		text_char(&out->text, '+');
		text_hex(&out->text, frame->address);
	} else {
		out->kind = VALUE_NONE;
	}
	return true;
}

static unsigned print_arguments(struct text *out, const struct call *call, unsigned first,
				const struct style *style)
{
	struct value value = {0};
	size_t start = out->len;

	for (unsigned i = first; give_argument(&value, call, i, style); i++)
		if (value.kind != VALUE_NONE)
			text_printf(out, "%s%s=%s", out->len > start ? ", " : "", value.name,
				    text_string(&value.text));
	text_free(&value.text);
	return ACCESS_ARGUMENTS;
}

/* A watchpoint stays on through an exec, where its address comes to mean something else. */
static const struct known_watch *find(const struct accesses *self, int32_t pid, uint64_t address)
{
	for (size_t i = self->count; i--;) {
		const struct note_watch *note = &self->watches[i].note;

		if (note->address == address &&
		    (!note->inode ||
		     frames_inode_at(self->tracker, pid, note->code_address) == note->inode))
			return &self->watches[i];
	}
	return NULL;
}

void accesses_take(struct tracker *tracker, struct thread *thread,
		   const struct capture_record *head, struct span pieces)
{
	static const struct call_printer printer = {.arguments = print_arguments,
						    .argument = give_argument};
	const struct note_start *start = tracker_start(tracker);
	struct capture_piece piece;
	struct span rest = pieces;
	const uint8_t *bytes;

	if (!pieces_next(&rest, &piece, &bytes) || piece.kind != CAPTURED_WATCHED)
		return;
	const struct known_watch *watch = find(tracker_decoder_state(tracker, &accesses_decoder),
					       thread->task.pid, piece.address);

	if (!watch)
		return;
	/* x86 reports an access after its instruction, and Arm before it. */
	bool past = !abi_is_arm(start->abi);
	bool has_value = piece.size == sizeof(uint64_t) && watch->note.format != WATCH_NO_VALUE;
	struct access access = {
		&watch->note,
		frames_user(tracker, thread->task.pid, unwinding_pc(tracker, pieces), past),
		has_value ? bytes + piece.address % sizeof(uint64_t) : NULL};

	/* The kernel clears a new program's variables while the old one's registers still stand. */
	if (watch->note.inode && !access.frame)
		return;
	struct call *call = tracker_push(tracker, thread, CALL_EVENT,
					 &(struct record){.time = head->time, .cpu = head->cpu});

	call->name = watch->name;
	call->printer = &printer;
	call->site = &access;
	call->end = CALL_POINT;
	if (start->flags & START_USER_STACKS)
		unwinding_add_frames(tracker, call, pieces, past ? STANDS_PAST : STANDS_AT);
	tracker_close_point(tracker, thread);
}

static void on_note(void *state, const struct record *note)
{
	struct accesses *self = state;
	struct known_watch watch;
	struct text name = {0};

	if (!note_read(note, NOTE_WATCH, &watch.note, sizeof(watch.note)) || !watch.note.size ||
	    watch.note.address % sizeof(uint64_t) + watch.note.size > sizeof(uint64_t))
		return;
	const char *text = (const char *)note->data + sizeof(watch.note);

	text_put(&name, "watch:");
	escape_bytes(&name, text, strnlen(text, note->size - sizeof(watch.note)), ESCAPE_OCTAL);
	watch.name = tracker_own(self->tracker, text_string(&name));
	ARRAY_PUSH(self->watches, self->count, watch);
}

static void *create(struct tracker *tracker)
{
	struct accesses *self = xcalloc(1, sizeof(*self));

	self->tracker = tracker;
	return self;
}

static void destroy(void *state)
{
	free(((struct accesses *)state)->watches);
	free(state);
}

const struct decoder accesses_decoder = {
	.create = create,
	.note = on_note,
	.destroy = destroy,
};
