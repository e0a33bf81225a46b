#include "tracker/exit_status.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "tracker/threads.h"
#include "tracker/tracker_state.h"

static uint64_t key_of(int32_t kernel_tid, uint64_t time)
{
	return time ^ (uint64_t)(uint32_t)kernel_tid << 40;
}

/* What was asked of the live system goes into the recording, where a replay finds it. */
int ends_look_up(struct ends *ends, const struct thread *thread, uint64_t time)
{
	const struct tracker_options *options = &ends->tracker->options;
	const struct note_status *known =
		map_get(&ends->statuses, key_of(thread->kernel_tid, time));

	if (!options->oracle)
		return known && known->kernel_tid == thread->kernel_tid ? known->status : -1;
	struct note_status note = {
		time, thread->kernel_tid,
		options->oracle->exit_status(options->oracle->context, &thread->task)};

	if (options->lookups)
		notes_post(options->lookups, NOTE_STATUS, &note, sizeof(note));
	return note.status;
}

/*
 * No tracepoint holds the exit status. The arguments of exit calls do, and a probe on do_exit where
 * there are kprobes; else a killed process has to be asked about, or its signal seen as it was
 * sent.
 */
int ends_final_status(struct ends *ends, struct thread *thread, uint64_t time)
{
	struct process *process = thread->life.process;

	if (thread->life.status >= 0)
		return thread->life.status;
	if (process->status >= 0)
		return process->status;
	if (process->in_exec)
		return 0;
	int status = ends_look_up(ends, thread, time);

	if (status < 0 && thread->life.killed && process->last_signal)
		status = process->last_signal;
	if (status >= 0)
		process->status = status;
	/* An untraced thread's exit_group reaches this one as SIGKILL too. */
	bool by_signal = thread->life.killed && (ends->tracker->start.flags & START_FOLLOW);

	return status < 0 && by_signal ? STATUS_KILLED_UNKNOWN : status;
}

void ends_take_note(struct ends *ends, const struct record *note)
{
	struct note_status status;

	if (!note_read(note, NOTE_STATUS, &status, sizeof(status)))
		return;
	uint64_t key = key_of(status.kernel_tid, status.exit_time);

	if (!map_get(&ends->statuses, key))
		map_put(&ends->statuses, key, xmemdup(&status, sizeof(status)));
}

void ends_free(struct ends *ends)
{
	map_free(&ends->statuses, free);
}
