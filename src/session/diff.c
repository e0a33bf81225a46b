/* --diff: each recording is read twice, first for its accidents and then for its calls. */
#include <stdlib.h>
#include <sys/wait.h>

#include "output/diff/differences.h"
#include "output/filter.h"
#include "output/output.h"
#include "recording/replay.h"
#include "session/run.h"
#include "tracker/decoders.h"
#include "tracker/tracker.h"

enum {
	STATUS_SAME,
	STATUS_DIFFERENT,
	STATUS_TROUBLE,
};

struct comparison_of_runs {
	const struct config *config;
	struct replay *replays[RUNS];
	struct accidents accidents;
	struct ledger ledger;
};

static bool wants_more(void *context)
{
	(void)context;
	return true;
}

/* Destroys the sink. */
static bool play(struct replay *replay, struct sink *sink, bool descriptors, struct error *error)
{
	struct tracker *tracker = tracker_create(&(struct tracker_options){
		.decoders = all_decoders, .sink = sink, .descriptors = descriptors});
	enum replay_result result = replay_records(
		replay, (struct replay_listener){tracker_consumer(tracker), wants_more, NULL}, true,
		error);

	tracker_finish(tracker);
	SINK_CALL(sink, destroy);
	tracker_destroy(tracker);
	return result != REPLAY_DAMAGED;
}

static bool read_both(struct comparison_of_runs *runs, struct error *error)
{
	const struct config *config = runs->config;

	for (enum run run = RUN_A; run < RUNS; run++) {
		runs->replays[run] = replay_open(config->compared[run], error);
		if (!runs->replays[run] ||
		    !play(runs->replays[run], accidents_survey(&runs->accidents, run), false,
			  error))
			return false;
		if (replay_reads(runs->replays[run], config->output))
			return fail(
				error,
				"writing to '%s' would destroy the recording; name another file",
				config->output);
	}
	for (enum run run = RUN_A; run < RUNS; run++) {
		struct sinks sinks = {0};

		sinks_add(&sinks, ledger_sink(&runs->ledger, &runs->accidents, run));
		if (!play(runs->replays[run], filter_create(&config->filter, sinks), true, error))
			return false;
	}
	return true;
}

static void warn_of_gaps(const struct comparison_of_runs *runs)
{
	struct text lines = {0};

	for (enum run run = RUN_A; run < RUNS; run++) {
		const char *name = runs->config->compared[run];

		if (runs->ledger.had_losses[run])
			text_printf(&lines,
				    "'%s' has lost records, which may show as differences\n", name);
		if (!runs->accidents.surroundings[run].len)
			text_printf(&lines,
				    "'%s' does not tell its user, folder, limits and environment\n",
				    name);
	}
	run_say(runs->config, text_string(&lines));
	text_free(&lines);
}

int run_diff(const struct config *config)
{
	struct comparison_of_runs runs = {.config = config};
	struct output output = {0};
	struct error error, later;
	bool ok =
		read_both(&runs, &error) &&
		output_open(&output, config->output, config->append ? OUTPUT_APPEND : 0, &error) &&
		output_begin(&output, &error);

	if (ok && !config->output)
		output_use_stdout(&output);
	if (ok)
		warn_of_gaps(&runs);
	bool differ = ok && differences_put(&runs.ledger, &runs.accidents, config, &output.text);

	ok &= output_close(&output, ok ? &error : &later);
	if (!ok)
		run_say(config, error.text);
	for (enum run run = RUN_A; run < RUNS; run++)
		replay_close(runs.replays[run]);
	ledger_free(&runs.ledger);
	accidents_free(&runs.accidents);
	return W_EXITCODE(!ok ? STATUS_TROUBLE : differ ? STATUS_DIFFERENT : STATUS_SAME, 0);
}
