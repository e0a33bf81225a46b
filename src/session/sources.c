#include "session/sources.h"

#include <pthread.h>
#include <unistd.h>

#include "host/proc.h"
#include "output/path_filter.h"
#include "output/report.h"
#include "session/pipeline.h"
#include "source/bpf/arrivals.h"
#include "source/bpf/bpf_capture.h"
#include "source/perf/counters.h"
#include "source/perf/sampler.h"
#include "source/perf/sideband.h"
#include "source/perf/watchpoints.h"
#include "source/tracefs/capture/tracefs_capture.h"
#include "source/tracefs/rings.h"
#include "source/tracefs/tracefs_source.h"
#include "syscalls/set.h"

/* A stack takes as much room as fifty calls. */
#define STACK_RING_FACTOR 4

struct bpf_attempt {
	struct bpf_capture_options options;
	struct error *cause;
};

bool config_may_probe(const struct config *config)
{
	return config->interactive || config->probes.count || config->probe_files.count ||
	       config->library_calls.count;
}

bool config_only_samples(const struct config *config)
{
	const struct syscall_set *calls = &config->filter.syscalls;

	for (size_t i = 0; i < COUNT_OF(calls->rows); i++)
		if (calls->rows[i])
			return false;
	return config->sample_hz && !calls->unknown && !config_may_probe(config) &&
	       !config->watches.count && !config->events.count && !config->target.detach_on_exec &&
	       !config_tracks_descriptors(config);
}

static bool shows_only_syscalls(const struct config *config)
{
	return !config->interactive && !config->watches.count && !config->probes.count &&
	       !config->probe_files.count && !config->library_calls.count &&
	       !config->events.count && !config->sample_hz && !config->why_slow &&
	       !config->kernel_stacks && !reports_have(config, REPORT_LOCKS | REPORT_WAITS);
}

static bool only_counts(const struct config *config)
{
	return config->summary == SUMMARY_ONLY && !config->reports.count && !config->record &&
	       !config_tracks_descriptors(config) && !path_filter_is_on(&config->filter) &&
	       !config->filter.syscall_limit && !config->history.kept_bytes && !config->target.all;
}

/* Whether most calls will leave no line, and nothing else needs them one by one. */
static bool sifts_calls(const struct config *config)
{
	bool selective =
		config->filter.slower_than_ns || !(config->filter.status & STATUS_SUCCESSFUL);

	return shows_only_syscalls(config) && (!config->record || config_records_only(config)) &&
	       !config->target.detach_on_exec && (selective || only_counts(config));
}

/* A call with a short buffer takes half as much room there as in tracefs. */
static uint64_t bpf_ring_size(const struct config *config)
{
	uint64_t size = rings_default_size((size_t)sysconf(_SC_NPROCESSORS_ONLN)) / 2;

	if (config->buffer_size)
		return config->buffer_size;
	if (config_only_samples(config))
		return size / 16;
	return config->user_stacks ? size * STACK_RING_FACTOR : size;
}

static struct bpf_capture_options bpf_options(const struct config *config,
					      const struct notes *notes)
{
	return (struct bpf_capture_options){
		.described = config_tracks_descriptors(config) ? DESCRIBE_ALL
			     : config->record		       ? DESCRIBE_NEW
							       : DESCRIBE_NONE,
		.sifts = sifts_calls(config),
		.counts = sifts_calls(config) && only_counts(config),
		.style = &config->style,
		.notes = notes,
		.ring_size = bpf_ring_size(config),
		.stacks = config->user_stacks || config->interactive,
		.restyles = config->interactive,
		.watches = config->watches.count || config->interactive,
		.uring = !config->filter.no_uring &&
			 (config->interactive || syscall_set_has_uring(&config->filter.syscalls)),
		.no_calls = config_only_samples(config),
		.follow = config->target.follow,
		.everyone = config->target.all,
	};
}

static void *try_bpf(void *context)
{
	struct bpf_attempt *attempt = context;

	return bpf_capture_create(&attempt->options, attempt->cause);
}

/*
 * Setting up the rings is mostly waiting for the kernel, so BPF is loaded meanwhile. Counts need no
 * pointer data, but only BPF tells each call's ABI, so it is tried for them too.
 */
static struct source *open_rings_and_bpf(struct opened_sources *out, const struct config *config,
					 struct pid_list *pids, struct error *error)
{
	struct bpf_attempt attempt = {bpf_options(config, instance_notes(pids->instance)),
				      &out->bpf_cause};
	void *capture = NULL;
	pthread_t loader;
	int code = pthread_create(&loader, NULL, try_bpf, &attempt);

	if (code) {
		error_set(error, "cannot start a thread: %s", strerror(code));
		return NULL;
	}
	struct source *rings = tracefs_source_create(pids, config->buffer_size, true, error);

	pthread_join(loader, &capture);
	out->capture = capture;
	return rings;
}

static bool settle_capture(struct opened_sources *out, const struct config *config,
			   struct instance *instance, struct error *error)
{
	if (out->capture)
		return true;
	if (config->capture == CAPTURE_BY_BPF)
		return fail(error, "cannot capture by BPF: %s", out->bpf_cause.text);
	out->capture = config->capture == CAPTURE_NOTHING
			       ? no_capture()
			       : tracefs_capture_create(instance, &config->style);
	return true;
}

static struct source *open_sideband(struct opened_sources *out, const struct config *config,
				    const struct notes *notes, unsigned flags)
{
	struct source *sideband = sideband_create(
		notes, flags | (config->target.follow || config->target.all ? SIDEBAND_FOLLOW : 0));
	struct error error;

	sources_keep(&out->sources, sideband);
	if (config->target.all && !(flags & SIDEBAND_ASLEEP) &&
	    !sideband_watch_machine(sideband, &error))
		text_printf(&out->remarks, "%s\n", error.text);
	return sideband;
}

/* The prompt may ask for any of these later. Until then they cost nothing. */
static bool open_perf(struct opened_sources *out, const struct config *config,
		      const struct notes *notes, struct error *error)
{
	bool names_code = config->user_stacks || config->sample_hz || config->watches.count;

	if (config->target.follow && proc_in_pid_namespace())
		open_sideband(out, config, notes, SIDEBAND_LOCAL_IDS);
	if (names_code || config_may_probe(config))
		out->mappings = open_sideband(
			out, config, notes, SIDEBAND_MAPPINGS | (names_code ? 0 : SIDEBAND_ASLEEP));
	if (config->sample_hz || config->interactive)
		sources_keep(&out->sources,
			     out->sampler = sampler_create(notes, config->sample_hz));
	if (config->watches.count || config->interactive)
		sources_keep(&out->sources, out->watchpoints = watchpoints_create(
						    notes, out->capture, config->user_stacks));
	return !config->target.all || !out->sampler || sampler_add_machine(out->sampler, error);
}

static bool open_counters(struct opened_sources *out, const struct config *config,
			  const struct notes *notes, struct error *error)
{
	if (!config->counters)
		return true;
	struct source *counters = counters_create(notes, config, &out->remarks, error);

	return sources_keep(&out->sources, counters) &&
	       (!config->target.all || counters_add_machine(counters, error));
}

bool sources_open(struct opened_sources *out, const struct config *config, struct pid_list *pids,
		  struct error *error)
{
	const struct notes *notes = instance_notes(pids->instance);
	struct source *rings =
		config->capture == CAPTURE_BY_BEST || config->capture == CAPTURE_BY_BPF
			? open_rings_and_bpf(out, config, pids, error)
			: tracefs_source_create(pids, config->buffer_size, config_may_probe(config),
						error);
	bool ok = rings && settle_capture(out, config, pids->instance, error) &&
		  open_counters(out, config, notes, error);

	if (ok && config->style.instruction_pointers &&
	    !(out->capture->start_flags & START_BPF_CAPTURE))
		text_put(&out->remarks, "-i shows no addresses without the BPF capture\n");
	ok = ok && open_perf(out, config, notes, error);
	if (out->capture)
		sources_keep(&out->sources, out->capture->source);
	if (ok)
		sources_keep(&out->sources, out->arrivals = arrivals_create(notes, out->capture));
	/* Last: once tracefs shows a thread's calls, the others must have what goes with them. */
	sources_keep(&out->sources, rings);
	return ok;
}
