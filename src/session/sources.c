#include "session/sources.h"

#include <unistd.h>

#include "host/proc.h"
#include "session/pipeline.h"
#include "source/bpf/bpf_capture.h"
#include "source/perf/counters.h"
#include "source/perf/sideband.h"
#include "source/tracefs/rings.h"
#include "source/tracefs/tracefs_capture.h"
#include "source/tracefs/tracefs_source.h"

static struct capture *try_bpf(const struct config *config, const struct notes *notes,
			       struct error *error)
{
	struct bpf_capture_options options = {
		.described = config_tracks_descriptors(config) ? DESCRIBE_ALL
			     : config->record		       ? DESCRIBE_NEW
							       : DESCRIBE_NONE,
		.style = &config->style,
		.notes = notes,
		.ring_size = config->buffer_size
				     ? config->buffer_size
				     : rings_default_size((size_t)sysconf(_SC_NPROCESSORS_CONF)),
		.follow = config->target.follow,
		.everyone = config->target.all,
	};

	return bpf_capture_create(&options, error);
}

/* Counts need no pointer data, but only BPF tells each call's ABI, so it is tried for them too. */
struct capture *sources_choose_capture(const struct config *config, struct instance *instance,
				       struct error *bpf_cause, struct error *error)
{
	if (config->capture == CAPTURE_NOTHING)
		return no_capture();
	struct capture *capture = config->capture == CAPTURE_BY_TRACEFS
					  ? NULL
					  : try_bpf(config, instance_notes(instance), bpf_cause);

	if (!capture && config->capture == CAPTURE_BY_BPF)
		error_set(error, "cannot capture by BPF: %s", bpf_cause->text);
	else if (!capture)
		capture = tracefs_capture_create(instance, &config->style);
	return capture;
}

static void open_sideband(struct sources *sources, const struct config *config,
			  const struct notes *notes, struct text *remarks)
{
	unsigned flags =
		(config->user_stacks ? SIDEBAND_MAPPINGS : 0) |
		(config->target.follow && proc_in_pid_namespace() ? SIDEBAND_LOCAL_IDS : 0);
	struct error error;

	if (!flags)
		return;
	struct source *sideband =
		sideband_create(notes, flags | (config->target.follow ? SIDEBAND_FOLLOW : 0));

	sources_keep(sources, sideband);
	if (config->target.all && !sideband_watch_machine(sideband, &error))
		text_printf(remarks, "%s\n", error.text);
}

static bool open_counters(struct sources *sources, const struct config *config,
			  const struct notes *notes, struct error *error)
{
	if (!config->counters)
		return true;
	struct source *counters = counters_create(notes, config->target.follow);

	sources_keep(sources, counters);
	return !config->target.all || counters_add_machine(counters, error);
}

/* tracefs comes last: once it shows a thread's calls, the others must have what goes with them. */
bool sources_open(struct sources *sources, const struct config *config, struct capture *capture,
		  struct pid_list *pids, struct text *remarks, struct error *error)
{
	const struct notes *notes = instance_notes(pids->instance);

	open_sideband(sources, config, notes, remarks);
	bool shared_clock = sources_keep(sources, capture->source);

	return open_counters(sources, config, notes, error) &&
	       sources_keep(sources,
			    tracefs_source_create(pids, config->buffer_size, shared_clock, error));
}
