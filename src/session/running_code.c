/* Samples and watchpoints, and the mappings that they and stacks are named by. */
#include <stdlib.h>

#include "base/alloc.h"
#include "host/mapping_seed.h"
#include "session/session.h"
#include "source/perf/sampler.h"
#include "source/perf/sideband.h"
#include "source/perf/watchpoints.h"
#include "wire/probe_notes.h"

static void add_thread(struct source_threads *threads, const struct session *session,
		       struct source_thread thread)
{
	bool held = thread.tid == session->command.pid && command_is_held(&session->command);

	thread.origin = held ? ORIGIN_LAUNCHED : ORIGIN_FOUND;
	ARRAY_PUSH(threads->items, threads->count, thread);
}

static void add_unseen_root(struct source_threads *threads, struct session *session, pid_t root)
{
	struct note_thread thread;
	struct ids tids = {0};

	if (session->config->target.follow)
		proc_list(&tids, root);
	else
		ARRAY_PUSH(tids.items, tids.count, root);
	for (size_t i = 0; i < tids.count; i++)
		if (proc_describe(tids.items[i], &thread))
			add_thread(threads, session,
				   (struct source_thread){
					   pid_list_translate(&session->pids, thread.tid),
					   thread.tid, .pid = thread.pid});
	free(tids.items);
}

struct source_threads session_threads(struct session *session)
{
	const struct targets *targets = &session->targets;
	struct source_threads threads = {0};
	size_t cursor = 0;

	for (size_t i = 0; i < targets->fresh_count; i++)
		add_thread(&threads, session,
			   (struct source_thread){targets->fresh[i].kernel_tid,
						  targets->fresh[i].tid,
						  .pid = targets->fresh[i].pid});
	for (const struct live_thread *thread; (thread = map_next(&targets->live, &cursor));)
		add_thread(&threads, session,
			   (struct source_thread){thread->kernel_tid, thread->tid,
						  .pid = thread->pid});
	/* A script's first command may come before the stream's first record. */
	for (size_t i = 0; !targets->fresh_count && i < targets->roots.count; i++)
		if (!map_get(&targets->live, (uint32_t)targets->roots.items[i]))
			add_unseen_root(&threads, session, targets->roots.items[i]);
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

bool session_follow_mappings(struct session *session, struct error *error)
{
	struct source_threads threads = session_threads(session);
	bool ok = follow_mappings(session, &threads, error);

	seed_mappings(session);
	free(threads.items);
	return ok;
}

bool session_sample(struct session *session, uint32_t hz, struct error *error)
{
	struct source_threads threads = session_threads(session);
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
	struct source_threads threads = session_threads(session);
	bool ok = follow_mappings(session, &threads, error) &&
		  watch_spec_read(&spec, text, probe_set_resolver(session->probes), &scope, error);

	ok = ok && watchpoints_add(session->watchpoints, &spec, &threads, error);
	if (ok)
		seed_mappings(session);
	free(threads.items);
	return ok;
}

static bool see_first_mapping(void *context, const struct maps_entry *mapping)
{
	struct session *session = context;
	struct text remarks = {0};

	watchpoints_see_mapping(session->watchpoints, session->command.pid, mapping, true,
				&remarks);
	session_say_remarks(session, &remarks);
	return false;
}

/* Where a program's variables lie is chosen at random, during its exec. */
void session_release_command(struct session *session)
{
	struct command *command = &session->command;

	debuginfod_stop_waiting(resolver_servers(probe_set_resolver(session->probes)));
	if (!session->watchpoints || !watchpoints_have_variable(session->watchpoints)) {
		command_release(command);
	} else if (command_release_until_loaded(command)) {
		maps_find(command->pid, see_first_mapping, session);
		command_resume(command);
	}
}

static void see_mapping(struct session *session, pid_t pid, const struct maps_entry *mapping)
{
	struct probe_scope scope = session_scope(session);
	struct text remarks = {0};

	scope.pids = &pid;
	scope.pid_count = 1;
	probe_set_see_mapping(session->probes, mapping, session->stopping ? NULL : &scope,
			      &remarks);
	if (session->watchpoints && !session->stopping)
		watchpoints_see_mapping(session->watchpoints, pid, mapping, false, &remarks);
	session_say_remarks(session, &remarks);
}

void session_see_note(struct session *session, const struct record *note)
{
	uint64_t numbers[5];
	const char *path;

	if (note->value == NOTE_MAPPINGS_LOST && !session->stopping)
		seed_mappings(session);
	if (note->value == PROBE_NOTE_EXEC && probe_note_read(note, numbers, 1, NULL, 0)) {
		if ((pid_t)numbers[0] == session->command.pid && !session->command_has_begun)
			session->command_has_begun = true;
		else if (session->watchpoints)
			watchpoints_forget_process(session->watchpoints, (pid_t)numbers[0]);
	}
	/* Until its exec, the command has systrail's own libraries. */
	if (note->value == PROBE_NOTE_MAPPING && probe_note_read(note, numbers, 5, &path, 1) &&
	    (session->command_has_begun || (pid_t)numbers[0] != session->command.pid))
		see_mapping(session, (pid_t)numbers[0],
			    &(struct maps_entry){.start = numbers[1],
						 .offset = numbers[3],
						 .inode = numbers[4],
						 .path = path});
}
