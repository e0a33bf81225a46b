/* Taking threads out of the trace. */
#include <stdlib.h>

#include "base/alloc.h"
#include "session/session.h"

bool targets_has_root(const struct targets *targets, pid_t pid)
{
	return ids_contain(&targets->roots, pid);
}

bool targets_drop_root(struct targets *targets, pid_t pid)
{
	struct ids *roots = &targets->roots;
	size_t kept = 0;

	for (size_t i = 0; i < roots->count; i++)
		if (roots->items[i] != pid)
			roots->items[kept++] = roots->items[i];
	bool dropped = kept < roots->count;

	roots->count = kept;
	return dropped;
}

bool targets_detach(struct targets *targets, pid_t pid, struct error *error)
{
	struct session *session = targets->session;
	struct source_threads ids = {0};
	size_t cursor = 0;

	if (pid == session->command.pid && command_is_held(&session->command))
		return fail(error, "%d has not started, and would run untraced; use quit", pid);
	for (const struct live_thread *thread; (thread = map_next(&targets->live, &cursor));) {
		if (thread->pid != pid && thread->tid != pid)
			continue;
		notes_post(session->notes, NOTE_DETACH, &(struct note_id){.tid = thread->tid},
			   sizeof(struct note_id));
		source_threads_add_id(&ids, thread->kernel_tid);
	}
	bool ok = ids.count ? sources_remove(&session->sources, &ids, error)
			    : fail(error, "%d is not being traced", pid);

	free(ids.items);
	if (ok)
		targets_drop_root(targets, pid);
	if (ok && selection_is_open(&targets->selection)) {
		selection_find_ours(&targets->selection);
		ARRAY_PUSH(targets->selection.ours.items, targets->selection.ours.count, pid);
	}
	if (ok && !(session->config->filter.quiet & QUIET_ATTACH))
		session_say(session, "Process %d detached", pid);
	return ok;
}
