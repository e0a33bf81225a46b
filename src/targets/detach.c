/* Taking threads out of the trace. */
#include <stdlib.h>

#include "base/alloc.h"
#include "base/units.h"
#include "targets/targets.h"

bool targets_detach(struct targets *targets, pid_t pid, struct error *error)
{
	const struct surroundings *run = &targets->run;
	struct source_threads ids = {0};
	size_t cursor = 0;

	if (pid == run->command->pid && command_is_held(run->command))
		return fail(error, "%d has not started, and would run untraced; use quit", pid);
	for (const struct live_thread *thread; (thread = map_next(&targets->live, &cursor));) {
		if (thread->pid != pid && thread->tid != pid)
			continue;
		notes_post(run->notes, NOTE_DETACH, &(struct note_id){.tid = thread->tid},
			   sizeof(struct note_id));
		source_threads_add_id(&ids, thread->kernel_tid);
	}
	bool ok = ids.count ? sources_remove(run->sources, &ids, error)
			    : fail(error, "%d is not being traced", pid);

	free(ids.items);
	targets->changed_until = monotonic_ns();
	if (ok)
		targets_drop_root(targets, pid);
	if (ok && selection_is_open(&targets->selection)) {
		selection_find_ours(&targets->selection);
		ARRAY_PUSH(targets->selection.ours.items, targets->selection.ours.count, pid);
	}
	if (ok && !(run->config->filter.quiet & QUIET_ATTACH))
		voice_say(run->voice, "Process %d detached", pid);
	return ok;
}
