#include "session/sources.h"

#include <unistd.h>

#include "source/bpf/bpf_capture.h"
#include "source/perf/counters.h"
#include "source/perf/sideband.h"
#include "source/tracefs/rings.h"
#include "source/tracefs/tracefs_capture.h"
#include "source/tracefs/tracefs_source.h"

static struct capture *try_bpf(struct session *session, struct error *error)
{
	const struct config *config = session->config;
	struct bpf_capture_options options = {
		.described = config_tracks_descriptors(config) ? DESCRIBE_ALL
			     : config->record		       ? DESCRIBE_NEW
							       : DESCRIBE_NONE,
		.style = &config->style,
		.notes = session->notes,
		.ring_size = config->buffer_size
				     ? config->buffer_size
				     : rings_default_size((size_t)sysconf(_SC_NPROCESSORS_CONF)),
		.follow = config->target.follow,
		.everyone = config->target.all,
	};

	return bpf_capture_create(&options, error);
}

/* Counts need no pointer data, but only BPF tells each call's ABI, so it is tried for them too. */
bool session_choose_capture(struct session *session, struct error *error)
{
	const struct config *config = session->config;
	enum capture_choice choice = config->capture;
	struct error cause;

	if (choice == CAPTURE_NOTHING) {
		session->capture = no_capture();
		return true;
	}
	if (choice != CAPTURE_BY_TRACEFS && (session->capture = try_bpf(session, &cause)))
		return true;
	if (choice == CAPTURE_BY_BPF)
		return fail(error, "cannot capture by BPF: %s", cause.text);
	if (choice == CAPTURE_BY_BEST && session_captures(config) && !config->as_strace)
		session_say(session,
			    "cannot capture by BPF: %s\n"
			    "capturing by tracefs, which is slower and shows more pointers as "
			    "addresses; see --doctor, or silence this with --capture=tracefs",
			    cause.text);
	session->capture = tracefs_capture_create(session->instance, &config->style);
	return true;
}

static void open_sideband(struct session *session)
{
	const struct config *config = session->config;
	unsigned flags =
		(config->user_stacks ? SIDEBAND_MAPPINGS : 0) |
		(config->target.follow && proc_in_pid_namespace() ? SIDEBAND_LOCAL_IDS : 0);
	struct error error;

	if (!flags)
		return;
	struct source *sideband = sideband_create(
		session->notes, flags | (config->target.follow ? SIDEBAND_FOLLOW : 0));

	sources_keep(&session->sources, sideband);
	if (config->target.all && !sideband_watch_machine(sideband, &error))
		session_say(session, "%s", error.text);
}

static bool open_counters(struct session *session, struct error *error)
{
	const struct config *config = session->config;

	if (!config->counters)
		return true;
	struct source *counters = counters_create(session->notes, config->target.follow);

	sources_keep(&session->sources, counters);
	return !config->target.all || counters_add_machine(counters, error);
}

/* tracefs comes last: once it shows a thread's calls, the others must have what goes with them. */
bool session_open_sources(struct session *session, struct error *error)
{
	const struct config *config = session->config;

	open_sideband(session);
	bool shared_clock = sources_keep(&session->sources, session->capture->source);

	return open_counters(session, error) &&
	       pid_list_open(&session->pids, session->instance, config->target.follow, error) &&
	       sources_keep(&session->sources,
			    tracefs_source_create(&session->pids, config->buffer_size, shared_clock,
						  error));
}
