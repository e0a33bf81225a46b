/* Samples and watchpoints, and the mappings that they and stacks are named by. */
#include <stdlib.h>

#include "base/alloc.h"
#include "host/mapping_seed.h"
#include "session/session.h"
#include "source/perf/sampler.h"
#include "source/perf/sideband.h"
#include "source/perf/watchpoints.h"
#include "wire/probe_notes.h"

static void add_thread(struct source_threads *threads, const struct session *session, pid_t tid,
		       pid_t pid)
{
	bool held = tid == session->command.pid && command_is_held(&session->command);

	ARRAY_PUSH(threads->items, threads->count,
		   (struct source_thread){.tid = tid,
					  .pid = pid,
					  .origin = held ? ORIGIN_LAUNCHED : ORIGIN_FOUND});
}

/* Those that the stream has shown, or before it has begun, those that have been announced. */
static struct source_threads traced_threads(const struct session *session)
{
	const struct targets *targets = &session->targets;
	struct source_threads threads = {0};
	size_t cursor = 0;

	for (size_t i = 0; i < targets->fresh_count; i++)
		add_thread(&threads, session, targets->fresh[i].tid, targets->fresh[i].pid);
	for (const struct live_thread *thread; (thread = map_next(&targets->live, &cursor));)
		add_thread(&threads, session, thread->tid, thread->pid);
	return threads;
}

static void seed_mappings(const struct session *session)
{
	size_t cursor = 0;
	struct map seeded = {0};

	for (struct live_thread *thread; (thread = map_next(&session->targets.live, &cursor));) {
		if (!map_get(&seeded, (uint32_t)thread->pid))
			mapping_seed(session->notes, thread->pid);
		map_put(&seeded, (uint32_t)thread->pid, thread);
	}
	map_free(&seeded, NULL);
}

static bool follow_mappings(struct session *session, const struct source_threads *threads,
			    struct error *error)
{
	if (!sideband_wake(session->mappings))
		return true;
	session->command_has_begun = !command_is_held(&session->command);
	return session->config->target.all
		       ? sideband_watch_machine(session->mappings, error)
		       : session->mappings->ops->add(session->mappings, threads, error);
}

bool session_sample(struct session *session, uint32_t hz, struct error *error)
{
	struct source_threads threads = traced_threads(session);
	struct source *sampler = session->sampler;

	sampler_restart(sampler, hz);
	bool ok = !hz ||
		  (follow_mappings(session, &threads, error) &&
		   (session->config->target.all ? sampler_add_machine(sampler, error)
						: sampler->ops->add(sampler, &threads, error)));

	free(threads.items);
	return ok;
}

bool session_watch(struct session *session, const char *text, struct error *error)
{
	struct probe_scope scope = session_scope(session);
	struct watch_spec spec;

	if (session->config->target.all)
		return fail(error,
			    "a watchpoint is set in certain processes, so it cannot go with --all");
	struct source_threads threads = traced_threads(session);
	bool ok = follow_mappings(session, &threads, error) &&
		  watch_spec_read(&spec, text, probe_set_resolver(session->probes), &scope, error);

	/* Only --watch keeps the command's addresses from being chosen at random. */
	if (ok) {
		spec.in_program &= session->config->watches.count || !spec.alignment;
		ok = watchpoints_add(session->watchpoints, &spec, &threads, error);
	}
	if (ok)
		seed_mappings(session);
	free(threads.items);
	return ok;
}

void session_see_note(struct session *session, const struct record *note)
{
	struct text remarks = {0};
	uint64_t numbers[5];

	if (session->stopping)
		return;
	if (note->value == NOTE_MAPPINGS_LOST)
		seed_mappings(session);
	if (!session->watchpoints)
		return;
	if (note->value == PROBE_NOTE_EXEC && probe_note_read(note, numbers, 1, NULL, 0)) {
		session->command_has_begun |= (pid_t)numbers[0] == session->command.pid;
		watchpoints_forget_process(session->watchpoints, (pid_t)numbers[0]);
	}
	/* Until its exec, the command has systrail's own libraries. */
	if (note->value == PROBE_NOTE_MAPPING && probe_note_read(note, numbers, 5, NULL, 0) &&
	    (session->command_has_begun || (pid_t)numbers[0] != session->command.pid))
		watchpoints_see_mapping(session->watchpoints, (pid_t)numbers[0],
					&(struct maps_entry){.start = numbers[1],
							     .offset = numbers[3],
							     .inode = numbers[4]},
					&remarks);
	session_say_remarks(session, &remarks);
}
