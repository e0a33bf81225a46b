#include "session/so_far.h"

#include <stdlib.h>

#include "base/escape.h"
#include "output/reports/grid.h"
#include "output/reports/lock_text.h"
#include "prompt/prompt.h"
#include "session/review.h"
#include "source/peek.h"
#include "tracker/threads.h"

#define THREADS_ASKED "threads="

static void play(void *flight, struct pipeline *pipeline, struct text *messages)
{
	uint64_t held_ns = flight_holds_only(flight);

	flight_files_feed(flight, pipeline);
	if (!held_ns)
		return;
	text_put(messages, "This covers only the last ");
	text_duration(messages, held_ns);
	text_put(messages, ", as no more is kept\n");
}

bool session_review(struct session *session, const struct review *review, struct text *out,
		    struct error *error)
{
	const struct pipeline *live = &session->pipeline;

	if (pipeline_writes(live, review->file))
		return fail(error, "the trace is being written to '%s'; name another file",
			    review->file);
	return review_run(live->config, review,
			  (struct past_trace){play, live->flight ?: live->past}, out, error);
}

void session_ask_threads(struct session *session)
{
	size_t cursor = 0;

	for (const struct thread *thread;
	     (thread = threads_next(session->pipeline.tracker, &cursor));)
		if (thread->syscall)
			peek_stack(session->notes, thread->syscall, thread->kernel_tid,
				   session->capture);
	notes_post(session->notes, NOTE_SETTING, THREADS_ASKED, strlen(THREADS_ASKED));
}

static void put_thread(struct text *out, const struct thread *thread, const struct style *style)
{
	const struct call *call = thread->syscall;

	lock_text_thread(out, thread->task.tid, thread->task.comm);
	if (!call || thread->hidden) {
		text_put(out, thread->hidden ? ": held\n"
					     : ": running, or in a call that is not traced\n");
		return;
	}
	struct call settled = *call;

	settled.settled = true;
	text_printf(out, ": %s(", call->name);
	call->printer->arguments(out, &settled, 0, style);
	text_put(out, out->data[out->len - 1] == ' ' ? "...)\n" : ")\n");
	lock_text_stack(out, call);
}

void session_answer_threads(struct session *session, enum note_type type, const uint8_t *payload,
			    size_t size)
{
	struct text lines = {0};
	size_t count;

	if (type != NOTE_SETTING || size != strlen(THREADS_ASKED) ||
	    memcmp(payload, THREADS_ASKED, size) != 0 || !session->prompt)
		return;
	struct thread **threads = threads_by_age(session->pipeline.tracker, &count);

	for (size_t i = 0; i < count; i++)
		put_thread(&lines, threads[i], &session->config->style);
	prompt_say(session->prompt, count ? text_string(&lines) : "No thread is traced\n");
	text_free(&lines);
	free(threads);
}
