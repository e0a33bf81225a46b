#include "tracker/processes/exit_status.h"

#include <stdlib.h>

#include "base/alloc.h"

static uint64_t key_of(int32_t kernel_tid, uint64_t time)
{
	return time ^ (uint64_t)(uint32_t)kernel_tid << 40;
}

/* What was asked of the live system goes into the recording, where a replay finds it. */
int exit_statuses_look_up(struct exit_statuses *statuses, const struct thread *thread,
			  uint64_t time)
{
	const struct tracker_options *options = tracker_options(statuses->tracker);
	const struct note_status *known =
		map_get(&statuses->recorded, key_of(thread->kernel_tid, time));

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
 * No tracefs event holds the exit status. The BPF capture does, as do the arguments of exit calls
 * and a probe on do_exit; else a killed process has to be asked about, or its signal seen as it was
 * sent.
 */
int exit_statuses_settle(struct exit_statuses *statuses, struct thread *thread, uint64_t time)
{
	struct process *process = thread->process;

	/* The threads that an exec kills have the status 0, and their process goes on. */
	if (thread->killed && thread->status > 0)
		process->status = thread->status;
	if (thread->status >= 0)
		return thread->status;
	if (process->status >= 0)
		return process->status;
	if (process->in_exec)
		return 0;
	int status = exit_statuses_look_up(statuses, thread, time);

	if (status < 0 && thread->killed && process->last.signal)
		status = process->last.signal;
	if (status >= 0)
		process->status = status;
	/* An untraced thread's exit_group reaches this one as SIGKILL too. */
	bool by_signal = thread->killed && (tracker_start(statuses->tracker)->flags & START_FOLLOW);

	return status < 0 && by_signal ? STATUS_KILLED_UNKNOWN : status;
}

void exit_statuses_take_note(struct exit_statuses *statuses, const struct record *note)
{
	struct note_status status;

	if (!note_read(note, NOTE_STATUS, &status, sizeof(status)))
		return;
	uint64_t key = key_of(status.kernel_tid, status.exit_time);

	if (!map_get(&statuses->recorded, key))
		map_put(&statuses->recorded, key, xmemdup(&status, sizeof(status)));
}

void exit_statuses_free(struct exit_statuses *statuses)
{
	map_free(&statuses->recorded, free);
}
