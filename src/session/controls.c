/* What the prompt's commands do to the session. */
#include "prompt/controls.h"

#include <signal.h>

#include "base/units.h"
#include "output/report.h"
#include "session/list.h"
#include "session/session.h"
#include "session/so_far.h"
#include "session/switches.h"
#include "source/perf/sampler.h"
#include "source/perf/watchpoints.h"

/* How long the command has to end by itself after quit. */
#define QUIT_GRACE_NS NS_PER_SEC

static struct probe_set *probes(void *context)
{
	return ((struct session *)context)->probes;
}

static struct probe_scope scope(void *context)
{
	return session_scope(context);
}

static bool trace(void *context, const struct syscall_set *set, const char *text,
		  struct error *error)
{
	struct session *session = context;

	if (!session_trace(session, set, text, error))
		return false;
	session->now.filter.syscalls_text = settings_keep(&session->settings, text);
	return true;
}

static void slower_than(void *context, uint64_t ns)
{
	((struct session *)context)->now.filter.slower_than_ns = ns;
	session_set_slowness(context, ns);
}

static bool where(void *context, const char *test, struct error *error)
{
	return session_set_where(context, test, error);
}

static bool set_switch(void *context, enum switch_kind kind, uint32_t value, struct error *error)
{
	return session_switch(context, kind, value, error);
}

static bool set(void *context, enum setting which, const char *value, struct error *error)
{
	return session_set(context, which, value, error);
}

static void describe(void *context, struct text *out)
{
	settings_describe(&((struct session *)context)->settings, out);
}

static bool review(void *context, const struct review *asked, struct text *out, struct error *error)
{
	struct session *session = context;
	char *kind = (char *)asked->report;
	bool lacks_files =
		kind && reports_have(&(struct config){.reports = {&kind, 1}}, REPORT_DESCRIPTORS) &&
		!config_streams_descriptors(session->config);

	if (!session_review(session, asked, out, error))
		return false;
	if (lacks_files)
		text_put(out, "Descriptors are followed only from now on; -y follows them from the "
			      "start\n");
	return !lacks_files || session_follow_descriptors(session, error);
}

static void threads(void *context)
{
	session_follow_mappings(context);
	session_ask_threads(context);
}

static bool sample(void *context, const char *rate, uint32_t *hz, struct error *error)
{
	uint64_t number = *rate ? 0 : SAMPLE_HZ_DEFAULT;

	if (*rate && strcmp(rate, "off") != 0 &&
	    !parse_number(rate, 1, SAMPLE_HZ_MAX, &number, error))
		return false;
	*hz = (uint32_t)number;
	if (!session_sample(context, *hz, error))
		return false;
	((struct session *)context)->now.sample_hz = *hz;
	return true;
}

static bool watch(void *context, const char *spec, struct error *error)
{
	return session_watch(context, spec, error);
}

static bool unwatch(void *context, const char *name)
{
	return watchpoints_remove(((struct session *)context)->watchpoints, name);
}

static bool dump(void *context)
{
	return session_dump(context, "the dump command");
}

static bool attach(void *context, pid_t pid, struct error *error)
{
	return targets_attach(&((struct session *)context)->targets, pid, error);
}

static bool tree(void *context, pid_t pid, struct error *error)
{
	return targets_add_tree(&((struct session *)context)->targets, pid, error);
}

static bool name(void *context, const char *glob, struct error *error)
{
	return targets_add_name(&((struct session *)context)->targets, glob, error);
}

static bool container(void *context, const char *word, struct error *error)
{
	return targets_add_container(&((struct session *)context)->targets, word, error);
}

static bool cgroup(void *context, const char *word, struct error *error)
{
	return targets_add_cgroup(&((struct session *)context)->targets, word, error);
}

static void duration(void *context, uint64_t ns)
{
	session_leave_after(context, ns);
}

static bool detach(void *context, pid_t pid, struct error *error)
{
	return targets_detach(&((struct session *)context)->targets, pid, error);
}

static bool list(void *context, const char *kind, const char *glob, struct text *out,
		 struct error *error)
{
	struct probe_scope where = session_scope(context);

	return list_kind(probe_set_resolver(probes(context)), &where, kind, glob, out, error);
}

static const struct tracker *tracker(void *context)
{
	return ((struct session *)context)->pipeline.tracker;
}

static const struct sink *statistics(void *context)
{
	return ((struct session *)context)->pipeline.statistics;
}

static bool is_held(void *context)
{
	return command_is_held(&((struct session *)context)->command);
}

static bool run(void *context, struct error *error)
{
	(void)error;
	session_release_command(context);
	return true;
}

static void quit(void *context)
{
	struct session *session = context;
	struct command *command = &session->command;
	bool running = command_runs(command);

	session->quit = true;
	session->stop_at = monotonic_ns() + (running ? QUIT_GRACE_NS : 0);
	if (running)
		command_signal(command, SIGTERM);
}

struct controls session_controls(struct session *session)
{
	return (struct controls){
		.context = session,
		.probes = probes,
		.scope = scope,
		.trace = trace,
		.slower_than = slower_than,
		.where = where,
		.set = set,
		.describe = describe,
		.review = review,
		.threads = threads,
		.set_switch = set_switch,
		.sample = sample,
		.watch = watch,
		.unwatch = unwatch,
		.dump = dump,
		.attach = attach,
		.tree = tree,
		.name = name,
		.cgroup = cgroup,
		.container = container,
		.duration = duration,
		.detach = detach,
		.list = list,
		.tracker = tracker,
		.statistics = statistics,
		.is_held = is_held,
		.run = run,
		.quit = quit,
	};
}
