#include "output/report.h"

#include "base/alloc.h"
#include "base/nearest.h"
#include "output/json.h"
#include "output/path_filter.h"
#include "output/reports/common.h"
#include "output/reports/kinds.h"
#include "output/statistics.h"
#include <stdlib.h>

#define CHOOSE_ONE "choose one, or --record the trace and replay it for each"

static const struct report_kind kinds[] = {
	{"latency", "percentiles and a histogram for each call", .create = latency_create},
	{"errors", "failures by call, errno, process and path", .create = errors_create,
	 .traits = REPORT_ARGUMENTS | REPORT_DESCRIPTORS | REPORT_JSON},
	{"processes", "the process tree, with counts and exit status", .create = processes_create,
	 .traits = REPORT_ARGUMENTS},
	{"files", "bytes read and written, by file and by process", .create = files_create,
	 .traits = REPORT_ARGUMENTS | REPORT_DESCRIPTORS},
	{"touched", "what was read, changed, run, and connected to", .create = touched_create,
	 .traits = REPORT_ARGUMENTS | REPORT_DESCRIPTORS | REPORT_FOLLOWS | REPORT_JSON},
	{"seccomp", "an OCI seccomp profile that allows this run's calls", .create = seccomp_create,
	 .traits = REPORT_DOCUMENT | REPORT_FOLLOWS | REPORT_WHOLE | REPORT_JSON},
	{"systemd", "the same as the directives of a systemd unit", .create = systemd_create,
	 .traits = REPORT_DOCUMENT | REPORT_FOLLOWS | REPORT_WHOLE},
	{"leaks", "descriptors and memory not released, by stack", .create = leaks_create,
	 .traits = REPORT_ARGUMENTS | REPORT_DESCRIPTORS | REPORT_STACKS | REPORT_FOLLOWS |
		   REPORT_WHOLE | REPORT_JSON},
	{"pcap", "socket traffic as packets, for Wireshark", .create = packet_report_create,
	 .traits = REPORT_ARGUMENTS | REPORT_DESCRIPTORS | REPORT_DOCUMENT | REPORT_STREAMS |
		   REPORT_FOLLOWS | REPORT_TRAFFIC},
	{"futex", "waits by address and thread", .create = futex_create,
	 .traits = REPORT_ARGUMENTS | REPORT_FUTEXES},
	{"locks", "deadlocks, and waits by lock, holder and stack", .create = locks_create,
	 .traits = REPORT_ARGUMENTS | REPORT_STACKS | REPORT_LOCKS | REPORT_FUTEXES | REPORT_JSON},
	{"profile", "CPU time by function, and the callers of each", .create = profile_create,
	 .traits = REPORT_SAMPLES | REPORT_JSON},
	{"top", "the busiest calls, each second", .create = top_create, .traits = REPORT_STREAMS},
	{"timeline", "Chrome trace JSON, for Perfetto", .create = timeline_create,
	 .traits = REPORT_STREAMS | REPORT_ARGUMENTS | REPORT_DOCUMENT},
	{"folded", "collapsed stacks weighted by time", .create = folded_create,
	 .traits = REPORT_DOCUMENT | REPORT_JSON},
	{"flamegraph", "running and blocked time by stack, as an SVG image",
	 .create = flamegraph_create,
	 .traits = REPORT_DOCUMENT | REPORT_SAMPLES | REPORT_STACKS | REPORT_WAITS},
};

const struct report_kind *report_kind_at(size_t index)
{
	return index < COUNT_OF(kinds) ? &kinds[index] : NULL;
}

static const struct report_kind *kind_named(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		if (!strcmp(kinds[i].name, name))
			return &kinds[i];
	return NULL;
}

static bool unknown_kind(const char *name, struct error *error)
{
	struct nearest nearest;
	struct text names = {0};

	nearest_init(&nearest, name);
	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		nearest_offer(&nearest, kinds[i].name);
		text_printf(&names, "%s%s", i ? ", " : "", kinds[i].name);
	}
	error_set(error, "no report '%s' among %s%s", name, text_string(&names),
		  nearest_hint(&nearest));
	text_free(&names);
	return false;
}

/* The first of the reports asked for that has the trait, or NULL. */
static const struct report_kind *kind_with(const struct config *config, enum report_trait trait)
{
	for (size_t i = 0; i < config->reports.count; i++) {
		const struct report_kind *kind = kind_named(config->reports.items[i]);

		if (kind && kind->traits & trait)
			return kind;
	}
	return NULL;
}

bool reports_have(const struct config *config, enum report_trait trait)
{
	return kind_with(config, trait);
}

bool reports_check(const struct config *config, struct error *error)
{
	const struct report_kind *document = kind_with(config, REPORT_DOCUMENT);

	for (size_t i = 0; i < config->reports.count; i++) {
		const struct report_kind *kind = kind_named(config->reports.items[i]);

		if (!kind)
			return unknown_kind(config->reports.items[i], error);
		if (config->json && !(kind->traits & REPORT_JSON))
			return fail(error,
				    "--json and --report %s both replace the lines; " CHOOSE_ONE,
				    kind->name);
	}
	if (reports_have(config, REPORT_WHOLE) && filter_hides_calls(&config->filter))
		return fail(error,
			    "--report %s needs every call, so it cannot go with -e, -P, -z, -Z, "
			    "--slower-than or --where",
			    kind_with(config, REPORT_WHOLE)->name);
	if (reports_have(config, REPORT_TRAFFIC) && !config->output)
		return fail(error,
			    "--report pcap writes no text, so it needs -o FILE or -o '|COMMAND'");
	if (document && (config->summary != SUMMARY_NONE || config->reports.count > 1))
		return fail(error, "%s would spoil the file that --report %s writes; " CHOOSE_ONE,
			    config->summary ? "the table of -c or -C" : "another report",
			    document->name);
	if (config->top &&
	    (document || (!config->reports.count && !config->summary && !config->interactive)))
		return fail(error,
			    "--top cuts tables, so it needs -c, -C or a --report that has one");
	return summary_check(config, error);
}

static void put_empty_line(struct sink *sink, uint64_t time)
{
	(void)time;
	text_char(&((struct report *)sink)->output->text, '\n');
}

static void destroy_separator(struct sink *sink)
{
	free(sink);
}

/* One that streams comes first, as it may clear the screen. An empty line parts each from the next.
 */
static void add_reports(const struct config *config, struct output *output, struct sinks *sinks)
{
	static const struct sink_ops separator = {.finish = put_empty_line,
						  .destroy = destroy_separator};
	const struct report_kind *streaming = kind_with(config, REPORT_STREAMS);
	size_t before = sinks->count;

	if (streaming)
		sinks_add(sinks, streaming->create(config, output));
	for (size_t i = 0; i < config->reports.count; i++) {
		const struct report_kind *kind = kind_named(config->reports.items[i]);

		if (!kind || kind == streaming)
			continue;
		if (sinks->count > before && !config->json)
			sinks_add(sinks,
				  report_alloc(sizeof(struct report), &separator, config, output));
		sinks_add(sinks, kind->create(config, output));
	}
}

void reports_create(const struct config *config, struct output *output, bool lines,
		    struct sinks *sinks)
{
	if (lines && config->json)
		sinks_add(sinks, json_create(config, output));
	add_reports(config, output, sinks);
	if (config->summary != SUMMARY_NONE)
		sinks_add(sinks, summary_create(config, output));
	if (config->counters)
		sinks_add(sinks,
			  totals_create(config,
					reports_have(config, REPORT_DOCUMENT) ? NULL : output));
}
