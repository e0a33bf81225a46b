#include "session/pipeline.h"

#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "output/filter.h"
#include "output/report.h"
#include "output/slice.h"
#include "output/statistics.h"
#include "output/style_notes.h"
#include "output/text.h"
#include "output/text_files.h"
#include "recording/redaction.h"
#include "tracker/decoder.h"
#include "tracker/decoders.h"
#include "tracker/failures/causes.h"
#include "tracker/failures/standings.h"

#define PAST_BYTES ((uint64_t)64 << 20)

bool config_dumps_to_files(const struct config *config)
{
	return config->history.kept_bytes && config->output && !strchr("|!", *config->output) &&
	       !config->append && numbered_suits(config->output);
}

static bool wants_color(const struct config *config, const struct output *output)
{
	const char *no_color = getenv("NO_COLOR");
	const char *terminal = getenv("TERM");

	if (config->text.color != COLOR_AUTO)
		return config->text.color == COLOR_ALWAYS;
	return output->terminal && !(no_color && *no_color) &&
	       !(terminal && !strcmp(terminal, "dumb"));
}

static bool can_create_beside(const char *prefix, struct error *error)
{
	char *path = xasprintf("%s.PID", prefix);
	bool ok = file_allows(dirname(path), W_OK | X_OK) ||
		  fail(error, "cannot write the trace to '%s.PID': %m; give -o another place",
		       prefix);

	free(path);
	return ok;
}

static bool can_number(const char *name, const char *option, struct error *error)
{
	if (!name)
		return true;
	if (strchr("|!", *name) || !numbered_suits(name))
		return fail(error, "%s moves older files aside, so '%s' must be a plain file",
			    option, name);
	char *path = xstrdup(name);
	bool ok = file_allows(dirname(path), W_OK | X_OK) ||
		  fail(error, "cannot make files beside '%s': %m", name);

	free(path);
	return ok;
}

static bool are_one_file(const char *left, const char *right)
{
	struct stat a;
	struct stat b;

	return !stat(left, &a) && !stat(right, &b) && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino && !S_ISCHR(a.st_mode);
}

static bool check_history(const struct config *config, struct error *error)
{
	const struct history_config *history = &config->history;
	const char *option = history->kept_bytes ? "--keep-last" : "--rotate";

	if (!history->kept_bytes && !history->part_bytes)
		return true;
	if (config->record && config->output && !strcmp(config->record, config->output))
		return fail(error, "-o and --record name the same file");
	return can_number(config->record, option, error) &&
	       ((history->kept_bytes && !config_dumps_to_files(config)) ||
		can_number(config->output, option, error));
}

bool pipeline_open(struct pipeline *pipeline, const struct config *config, struct error *error)
{
	bool separate = config->text.separate_files;
	bool later = separate || config_dumps_to_files(config);
	unsigned how = (config->append ? OUTPUT_APPEND : 0) |
		       (config->history.is_dump ? OUTPUT_OWN : 0) |
		       (config->tls ? OUTPUT_PRIVATE : 0);

	*pipeline = (struct pipeline){.config = config};
	if (!check_history(config, error))
		return false;
	if ((separate && !can_create_beside(config->output, error)) ||
	    !output_open(&pipeline->output, later ? NULL : config->output, how, error))
		return config->as_strace &&
		       fail(error, "Can't fopen '%s': %s", config->output, strerror(error->code));
	/* A replay has no command to leave stdout to. */
	if (config->mode == MODE_REPLAY && !config->output)
		output_use_stdout(&pipeline->output);
	pipeline->output.color = wants_color(config, &pipeline->output);
	if (!config->record || config->history.kept_bytes)
		return true;
	return recording_open(&pipeline->recording, config, error) &&
	       (!config->output || !are_one_file(config->record, config->output) ||
		fail(error, "-o and --record name the same file"));
}

bool pipeline_begin(struct pipeline *pipeline, struct error *error)
{
	const struct config *config = pipeline->config;
	const struct history_config *history = &config->history;

	return (config->output && history->part_bytes && !history->kept_bytes
			? rotation_begin(&pipeline->rotation, &pipeline->output,
					 history->part_bytes, history->file_count, error)
			: output_begin(&pipeline->output, error)) &&
	       recording_begin(&pipeline->recording, error);
}

static void count_loss(struct sink *sink, const struct lost_event *event)
{
	struct loss_totals *totals = (struct loss_totals *)sink;

	*(event->probe ? &totals->returns : &totals->counts[event->kind]) += event->count;
	totals->uncounted_gaps += !event->count;
}

static void guard_plain_text(struct sink *sink, enum note_type type, const uint8_t *payload,
			     size_t size)
{
	struct pipeline *pipeline = (void *)((char *)sink - offsetof(struct pipeline, losses));
	struct note_switch change;

	if (switch_read(type, payload, size, &change) && change.kind == SWITCH_TLS)
		output_keep_private(&pipeline->output);
}

static void add_outputs(struct pipeline *pipeline, struct sinks *sinks)
{
	const struct config *config = pipeline->config;
	bool lines = config_shows_lines(config);

	if (config->history.kept_bytes) {
		pipeline->flight = flight_create(config, pipeline->dump_writer, sinks);
		return;
	}
	if (lines && !config->json)
		sinks_add(sinks, config->text.separate_files
					 ? text_files_create(config, &pipeline->files_error)
					 : text_sink_create(config, &pipeline->output, NULL));
	reports_create(config, &pipeline->output, lines, sinks);
	recording_start(&pipeline->recording,
			config_records_only(config) && tape_would_thin(config), sinks);
}

static void post_lookup(void *context, enum note_type type, uint64_t time, const void *payload,
			size_t size)
{
	struct pipeline *pipeline = context;

	for (size_t i = 0; i < COUNT_OF(pipeline->tapes); i++)
		if (pipeline->tapes[i])
			tape_lookups(pipeline->tapes[i])
				->post(pipeline->tapes[i], type, time, payload, size);
}

static void post_annotation(void *context, enum note_type type, uint64_t time, const void *payload,
			    size_t size)
{
	struct pipeline *pipeline = context;

	for (size_t i = 0; i < COUNT_OF(pipeline->tapes); i++)
		if (pipeline->tapes[i])
			tape_annotations(pipeline->tapes[i])
				.post(pipeline->tapes[i], type, time, payload, size);
}

/* Returns where what is looked up must go, or NULL. */
static const struct notes *add_tapes(struct pipeline *pipeline, struct sinks *sinks)
{
	pipeline->tapes[0] =
		pipeline->flight ? flight_tape(pipeline->flight) : pipeline->recording.tape;
	if (pipeline->config->interactive && !pipeline->flight) {
		pipeline->past_config = (struct config){.filter.status = STATUS_ALL,
							.redacts = pipeline->config->redacts,
							.history.kept_bytes = PAST_BYTES};
		pipeline->past =
			flight_create(&pipeline->past_config, (struct flight_writer){0}, sinks);
		pipeline->tapes[1] = flight_tape(pipeline->past);
	}
	pipeline->lookups = (struct notes){post_lookup, pipeline};
	pipeline->annotations = (struct notes){post_annotation, pipeline};
	return pipeline->tapes[0] || pipeline->tapes[1] ? &pipeline->lookups : NULL;
}

static void redact_input(struct pipeline *pipeline)
{
	if (pipeline->redaction)
		pipeline->input =
			redaction_consumer(pipeline->redaction, pipeline->tracker, pipeline->input);
}

void pipeline_start(struct pipeline *pipeline, const struct tracker_oracle *oracle,
		    struct sinks own)
{
	static const struct sink_ops loss_ops = {.lost = count_loss, .note = guard_plain_text};
	const struct config *config = pipeline->config;
	struct sinks sinks = {0};
	struct sink *standings = config->why_failed && oracle ? standings_create() : NULL;

	if (config->why_failed) {
		pipeline->causes = causes_create(standings, &pipeline->annotations);
		sinks_add(&sinks, pipeline->causes);
	}
	add_outputs(pipeline, &sinks);
	const struct notes *lookups = add_tapes(pipeline, &sinks);
	bool is_cut = config->history.kept_bytes || config->interactive ||
		      (config->record && config->history.part_bytes);

	if (config->interactive) {
		pipeline->statistics = statistics_create(config);
		sinks_add(&sinks, pipeline->statistics);
	}
	pipeline->losses.sink.ops = &loss_ops;
	sinks_add(&sinks, &pipeline->losses.sink);
	for (size_t i = 0; i < own.count; i++)
		sinks_add(&sinks, own.items[i]);
	pipeline->filter = filter_create(&config->filter, sinks);
	if (oracle)
		filter_look_up_names(pipeline->filter, lookups);
	filter_add_witness(pipeline->filter, standings);
	if (config->mode == MODE_REPLAY)
		pipeline->slice = slice_create(config->filter.slice.text, pipeline->filter);
	pipeline->tracker = tracker_create(&(struct tracker_options){
		.decoders = all_decoders,
		.oracle = oracle,
		.sink = pipeline->slice ?: pipeline->filter,
		.descriptors =
			config_tracks_descriptors(config) || is_cut || pipeline->records_renames,
		.pids = config->style.pids,
		.live = oracle,
		.lookups = lookups,
		.annotations = &pipeline->annotations,
		.names_containers = config->json || lookups || config->target.containers.count,
		.remarks = &pipeline->remarks,
		.frame_limit = config->frame_limit,
		.debuginfo = config->debuginfo,
		.frames_have_parameters = config->as_strace,
	});
	pipeline->input = tracker_consumer(pipeline->tracker);
	for (size_t i = 0; i < COUNT_OF(pipeline->tapes); i++)
		if (pipeline->tapes[i])
			pipeline->input = tape_consumer(pipeline->tapes[i], pipeline->tracker,
							pipeline->input);
	pipeline->redaction = config->redacts ? redaction_create() : NULL;
	redact_input(pipeline);
}

void pipeline_start_again(struct pipeline *pipeline, bool after_gap)
{
	struct tracker *old = pipeline->tracker;

	tracker_end_threads(old);
	if (after_gap)
		SINK_CALL(pipeline->filter, lost,
			  &(struct lost_event){.time = tracker_position(old)->time});
	ARRAY_PUSH(pipeline->ended, pipeline->ended_count, old);
	pipeline->tracker = tracker_create(tracker_options(old));
	pipeline->input = tracker_consumer(pipeline->tracker);
	redact_input(pipeline);
}

bool pipeline_writes(const struct pipeline *pipeline, const char *path)
{
	const struct config *config = pipeline->config;

	return path && ((config->output && are_one_file(path, config->output)) ||
			(config->record && are_one_file(path, config->record)));
}

bool pipeline_has_failed(const struct pipeline *pipeline)
{
	return pipeline->output.error || pipeline->files_error.text[0] ||
	       recording_failed(&pipeline->recording);
}

bool pipeline_has_enough(const struct pipeline *pipeline)
{
	return pipeline->filter && pipeline->filter->has_enough;
}

void pipeline_finish(struct pipeline *pipeline)
{
	if (pipeline->tracker)
		tracker_finish(pipeline->tracker);
	if (pipeline->flight)
		flight_finish(pipeline->flight);
	output_flush(&pipeline->output);
}

void pipeline_describe_losses(const struct pipeline *pipeline, struct text *out)
{
	static const char *const meanings[LOST_KINDS] = {
		[LOST_CAPTURES] = ", so some pointers show as addresses",
		[LOST_RUNS] = ", which the kernel skipped; they may have been for other processes",
	};
	const struct loss_totals *losses = &pipeline->losses;

	for (enum lost_kind kind = 0; kind < LOST_KINDS; kind++)
		if (losses->counts[kind])
			text_printf(out, "lost %" PRIu64 " %s in all%s\n", losses->counts[kind],
				    lost_kind_name(kind), meanings[kind] ?: "");
	if (losses->uncounted_gaps)
		text_printf(out, "lost an unknown number of records in %" PRIu64 " places\n",
			    losses->uncounted_gaps);
	if (losses->returns)
		text_printf(out, "missed %" PRIu64 " returns of probed functions in all\n",
			    losses->returns);
}

/* Some options turn out to be in vain only once the whole stream has been seen. */
static bool was_obeyed(const struct pipeline *pipeline, struct error *error)
{
	if (pipeline->causes && !causes_were_sought(pipeline->causes))
		return fail(error,
			    "--why-failed looks at the machine while the trace runs, and this "
			    "recording was made without it");
	return (!pipeline->redaction || redaction_kept_probes(pipeline->redaction, error)) &&
	       (!pipeline->slice || slice_was_met(pipeline->slice, error)) &&
	       filter_was_met(pipeline->filter, error);
}

bool pipeline_close(struct pipeline *pipeline, struct error *error)
{
	struct error later;

	if (pipeline->filter && !pipeline->config->history.is_dump && !pipeline->output.refusal &&
	    !was_obeyed(pipeline, &later))
		pipeline->output.refusal = xstrdup(later.text);
	if (pipeline->slice)
		SINK_CALL(pipeline->slice, destroy);
	if (pipeline->filter)
		SINK_CALL(pipeline->filter, destroy);
	tracker_destroy(pipeline->tracker);
	while (pipeline->ended_count)
		tracker_destroy(pipeline->ended[--pipeline->ended_count]);
	free(pipeline->ended);
	redaction_destroy(pipeline->redaction);
	flight_destroy(pipeline->flight);
	flight_destroy(pipeline->past);
	text_free(&pipeline->remarks);
	bool ok = recording_close(&pipeline->recording, error);

	ok &= output_close(&pipeline->output, ok ? error : &later);
	if (ok && pipeline->files_error.text[0]) {
		*error = pipeline->files_error;
		ok = false;
	}
	return ok;
}
