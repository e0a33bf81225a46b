/* The probes of a live trace, and the threads that they are confined to. */
#include <unistd.h>

#include "session/session.h"
#include "source/perf/probe_hits.h"
#include "source/tracefs/rings.h"
#include "symbols/debuginfod.h"

static void follow_mappings(void *session)
{
	session_follow_mappings(session);
}

/* Without BPF, only the instance can give a hit its stack. */
static void open_hits(struct session *session)
{
	const struct config *config = session->config;
	uint64_t ring_size =
		config->buffer_size ? config->buffer_size
				    : rings_default_size((size_t)sysconf(_SC_NPROCESSORS_ONLN)) / 2;

	if (session->plan.may_probe && !config->target.all &&
	    (!config->user_stacks || session->capture->stacks))
		sources_keep(&session->sources,
			     session->hits = probe_hits_create(session->thread_events,
							       session->notes, ring_size));
}

static void say(const void *session, const char *line)
{
	voice_say(session_voice((struct session *)session), "%s", line);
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
	if (!config->interactive)
		probe_set_fix(set);
	for (size_t i = 0; ok && i < config->probe_files.count; i++)
		ok = probe_set_add_file(set, config->probe_files.items[i], &scope, &remarks, error);
	for (size_t i = 0; ok && i < config->probes.count; i++)
		ok = probe_set_add(set, config->probes.items[i], &scope, &remarks, error);
	for (size_t i = 0; ok && i < config->library_calls.count; i++)
		ok = probe_set_add_calls(set, config->library_calls.items[i], &scope, &remarks,
					 error);
	for (size_t i = 0; ok && i < config->events.count; i++)
		ok = probe_set_add_event(set, config->events.items[i], &remarks, error);
	ok = ok && (!config->tls || session_add_tls(session, &remarks, error)) &&
	     probe_set_start(set, &remarks, error);
	session_say_remarks(session, &remarks);
	for (size_t i = 0; ok && i < config->watches.count; i++)
		ok = session_watch(session, config->watches.items[i], error);
	if (!config->target.hold || config->target.pid_count)
		debuginfod_stop_waiting(servers);
	return ok;
}
