#include "session/plan.h"

#include "host/proc.h"
#include "output/needs.h"
#include "output/path_filter.h"
#include "output/report.h"
#include "source/bpf/bpf_tracer.h"
#include "source/tracefs/syscall_events.h"
#include "syscalls/set.h"

struct kernel_abilities kernel_abilities_guess(const struct config *config)
{
	return (struct kernel_abilities){
		.has_bpf = true,
		.bpf_keeps_calls = bpf_tracer_keeps_calls(),
		.has_unnamed_calls = config->filter.syscalls.unknown && syscall_events_name_more(),
		.in_pid_namespace = proc_in_pid_namespace(),
	};
}

static bool may_probe(const struct config *config)
{
	return config->interactive || config->probes.count || config->probe_files.count ||
	       config->library_calls.count || config->tls;
}

static bool wants_only_samples(const struct config *config)
{
	return config->sample_hz && syscall_set_is_empty(&config->filter.syscalls) &&
	       !may_probe(config) && !config->watches.count && !config->events.count &&
	       !config->target.detach_on_exec && !config_tracks_descriptors(config);
}

/* Whether the instance has records of its own to give, beside calls. */
static bool uses_tracepoints(const struct config *config)
{
	return may_probe(config) || config->watches.count || config->events.count ||
	       config->why_slow || reports_have(config, REPORT_LOCKS | REPORT_WAITS);
}

static bool only_counts(const struct config *config)
{
	return config->summary == SUMMARY_ONLY && !config->reports.count && !config->record &&
	       !config_tracks_descriptors(config) && !path_filter_is_on(&config->filter) &&
	       !config->filter.where && !config->filter.syscall_limit &&
	       !config->history.kept_bytes && !config->target.all;
}

static bool filters_results(const struct config *config)
{
	return config->filter.where || config->filter.slower_than_ns ||
	       !(config->filter.status & STATUS_SUCCESSFUL);
}

/* Whether most calls will leave no line, and nothing else needs them one by one. */
static bool can_sift(const struct config *config)
{
	return !uses_tracepoints(config) && !config->sample_hz &&
	       (!config->record || config_records_only(config)) &&
	       (filters_results(config) || only_counts(config));
}

static bool has_selectors(const struct config *config)
{
	return config->target.names.count || config->target.cgroups.count ||
	       config->target.containers.count;
}

/* Whether the run is about volume, and not about lines that somebody watches. */
static bool is_about_volume(const struct config *config)
{
	return config->output || config->record || !config_shows_lines(config) ||
	       config->history.kept_bytes || has_selectors(config) || filters_results(config) ||
	       !config->filter.syscalls.unknown;
}

static enum source_choice choose_source(const struct config *config, struct kernel_abilities kernel)
{
	bool spares_bpf =
		config->capture == CAPTURE_BY_TRACEFS || config->capture == CAPTURE_NOTHING;

	if (config->source != SOURCE_BEST)
		return config->source;
	if (!kernel.has_bpf || !kernel.bpf_keeps_calls || config->interactive)
		return SOURCE_TRACEFS;
	return (spares_bpf ? has_selectors(config) : is_about_volume(config)) ? SOURCE_BPF
									      : SOURCE_TRACEFS;
}

/* The janitor kills by the pid list, and a namespace's ids are translated through tracefs. */
static bool needs_instance(const struct config *config, const struct run_plan *plan,
			   struct kernel_abilities kernel)
{
	return plan->source == SOURCE_TRACEFS || plan->capture == CAPTURE_BY_TRACEFS ||
	       uses_tracepoints(config) || config->target.kill_on_exit || kernel.in_pid_namespace ||
	       kernel.has_unnamed_calls;
}

/* Counts need no memory, but only BPF tells each call's ABI, so it is the capture for them too. */
struct run_plan plan_make(const struct config *config, struct kernel_abilities kernel)
{
	struct run_plan plan = {.source = choose_source(config, kernel),
				.capture = config->capture,
				.may_probe = may_probe(config),
				.only_samples = wants_only_samples(config)};

	if (plan.capture == CAPTURE_BY_BEST)
		plan.capture = kernel.has_bpf ? CAPTURE_BY_BPF : CAPTURE_BY_TRACEFS;
	plan.selects = kernel.has_bpf && !config->target.all &&
		       (has_selectors(config) || (config->interactive && config->target.follow));
	plan.loads_bpf =
		plan.source == SOURCE_BPF || plan.capture == CAPTURE_BY_BPF || plan.selects;
	plan.sifts = plan.source == SOURCE_BPF && can_sift(config);
	plan.counts = plan.sifts && only_counts(config);
	plan.has_instance = needs_instance(config, &plan, kernel);
	return plan;
}
