#include "tracker/failures/causes.h"

#include <stdlib.h>

#include "syscalls/syscall.h"
#include "tracker/failures/diagnosis.h"
#include "tracker/failures/standings.h"

struct causes {
	struct sink sink;
	struct sink *standings;
	const struct notes *notes;
	struct note_cause head; /* of the newest */
	struct text words;
	bool were_sought;
};

/* A filter acts before the tracepoint at the entry, so a call that it refuses has only an exit. */
static bool was_filtered(const struct call *call, const struct thread_standing *thread)
{
	return call->lacks_entry && !call->entry_lost && thread->is_seen &&
	       thread->now.has_seccomp && !errno_is_interruption(call->error);
}

static void seek(struct causes *causes, const struct call *call)
{
	const struct thread_standing *thread = standings_of(causes->standings, call->task);
	struct text note = {0};

	causes->words.len = 0;
	causes->head =
		(struct note_cause){call->start, call->task->tid, !was_filtered(call, thread)};
	if (causes->head.is_later)
		diagnose(call, &thread->now, &causes->words);
	else
		text_put(&causes->words, "a seccomp filter refused it");
	if (!causes->words.len)
		return;
	text_add(&note, &causes->head, sizeof(causes->head));
	text_add(&note, causes->words.data, causes->words.len);
	notes_post(causes->notes, NOTE_CAUSE, note.data, note.len);
	text_free(&note);
}

static void on_leave(struct sink *sink, const struct call *call)
{
	struct causes *causes = (struct causes *)sink;
	/* The tracker owns its calls. */
	struct call *own = (struct call *)call;

	own->cause = NULL;
	if (call->kind != CALL_SYSCALL || !call->error)
		return;
	if (causes->standings)
		seek(causes, call);
	if (causes->words.len && causes->head.call_start == call->start &&
	    causes->head.tid == call->task->tid) {
		own->cause = text_string(&causes->words);
		own->cause_is_later = causes->head.is_later;
	}
}

static void on_note(struct sink *sink, enum note_type type, const uint8_t *payload, size_t size)
{
	struct causes *causes = (struct causes *)sink;

	causes->were_sought |= type == NOTE_SETTING && size > strlen(SETTING_WHY_FAILED) &&
			       !memcmp(payload, SETTING_WHY_FAILED, strlen(SETTING_WHY_FAILED));
	if (type != NOTE_CAUSE || size < sizeof(causes->head))
		return;
	memcpy(&causes->head, payload, sizeof(causes->head));
	causes->words.len = 0;
	for (size_t i = sizeof(causes->head); i < size; i++)
		text_char(&causes->words,
			  (char)(payload[i] >= ' ' && payload[i] <= '~' ? payload[i] : '?'));
}

static void on_destroy(struct sink *sink)
{
	text_free(&((struct causes *)sink)->words);
	free(sink);
}

struct sink *causes_create(struct sink *standings, const struct notes *notes)
{
	static const struct sink_ops ops = {
		.leave = on_leave, .note = on_note, .destroy = on_destroy};
	struct causes *causes = xcalloc(1, sizeof(*causes));

	*causes = (struct causes){{&ops, false}, standings, notes, .were_sought = standings};
	return &causes->sink;
}

bool causes_were_sought(const struct sink *causes)
{
	return ((const struct causes *)causes)->were_sought;
}
