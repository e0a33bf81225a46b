/* The probes of a live trace, and the threads that they are confined to. */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "session/session.h"
#include "session/sources.h"
#include "source/perf/probe_hits.h"
#include "source/tracefs/rings.h"
#include "symbols/debuginfod.h"
#include "tracker/thread.h"

static struct source_threads list_threads(void *session)
{
	return session_threads(session);
}

static bool follow_mappings(void *session, struct error *error)
{
	return session_follow_mappings(session, error);
}

/* Without BPF, only the instance can give a hit its stack. */
static void open_hits(struct session *session)
{
	const struct config *config = session->config;
	struct probe_hits_options options = {
		.notes = session->notes,
		.follow = config->target.follow,
		.ring_size =
			config->buffer_size
				? config->buffer_size
				: rings_default_size((size_t)sysconf(_SC_NPROCESSORS_ONLN)) / 2,
		.threads = list_threads,
		.context = session,
	};

	if (config_may_probe(config) && !config->target.all &&
	    (!config->user_stacks || session->capture->stacks))
		sources_keep(&session->sources, session->hits = probe_hits_create(&options));
}

static void say(const void *session, const char *line)
{
	session_say((struct session *)session, "%s", line);
}

bool session_add_probes(struct session *session, struct error *error)
{
	const struct config *config = session->config;
	struct probe_scope scope = session_scope(session);
	struct text remarks = {0};
	bool ok = true;

	open_hits(session);
	struct probe_set *set = session->probes = probe_set_create(
		&(struct probe_set_options){session->instance, session->capture, session->hits,
					    config->target.all ? NULL : follow_mappings, session});
	struct debuginfod *servers =
		debuginfod_create((struct debuginfod_voice){say, session}, DEBUGINFOD_WAIT_BRIEFLY);

	resolver_allow_fetching(probe_set_resolver(set), servers);
	for (size_t i = 0; ok && i < config->probe_files.count; i++)
		ok = probe_set_add_file(set, config->probe_files.items[i], &scope, &remarks, error);
	for (size_t i = 0; ok && i < config->probes.count; i++)
		ok = probe_set_add(set, config->probes.items[i], &scope, &remarks, error);
	for (size_t i = 0; ok && i < config->library_calls.count; i++)
		ok = probe_set_add_calls(set, config->library_calls.items[i], &scope, &remarks,
					 error);
	for (size_t i = 0; ok && i < config->events.count; i++)
		ok = probe_set_add_event(set, config->events.items[i], &remarks, error);
	session_say_remarks(session, &remarks);
	for (size_t i = 0; ok && i < config->watches.count; i++)
		ok = session_watch(session, config->watches.items[i], error);
	if (!config->target.hold || config->target.pid_count)
		debuginfod_stop_waiting(servers);
	return ok;
}

/* The kernel closes the perf events of a thread whose new program has other rights than its user.
 */
static bool has_gained_rights(const struct task_event *event)
{
	char *path = xasprintf("/proc/%d/exe", event->task->tid);
	struct stat program;
	bool known = !stat(path, &program) || (event->path && !stat(event->path, &program));

	free(path);
	return known && program.st_mode & (S_ISUID | S_ISGID);
}

void session_keep_probing(struct session *session, const struct task_event *event)
{
	const struct task *task = event->task;
	struct source_thread thread = {thread_of(task)->kernel_tid, task->tid, task->pid,
				       ORIGIN_FOUND};
	struct error error;
	bool ok = true;

	if (!session->hits || !probe_hits_in_use(session->hits))
		return;
	if (event->change == TASK_EXEC && has_gained_rights(event)) {
		session_say(
			session,
			"Process %d runs a set-id program, whose first calls the probes may miss",
			task->pid);
		ok = session->stopping || probe_hits_renew(session->hits, &thread, &error);
	} else if (event->change == TASK_BORN && !session->stopping) {
		ok = probe_hits_see_birth(session->hits, &thread, event->other, event->time,
					  &error);
	}
	if (!ok)
		session_say(session, "%s", error.text);
}
