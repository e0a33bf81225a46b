#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "output/report.h"
#include "output/slice.h"
#include "recording/series.h"
#include "session/explorer.h"
#include "session/pipeline.h"
#include "session/run.h"
#include "session/slicing.h"
#include "session/unrecorded.h"

struct player {
	struct pipeline *pipeline;
	bool has_begun;
};

static bool wants_more(void *player)
{
	const struct pipeline *pipeline = ((struct player *)player)->pipeline;

	return !pipeline_has_failed(pipeline) && !slice_is_over(pipeline->slice) &&
	       !(pipeline_has_enough(pipeline) && !pipeline->config->counters);
}

static struct record_sink begin_stream(void *context, bool after_gap)
{
	struct player *player = context;

	if (player->has_begun)
		pipeline_start_again(player->pipeline, after_gap);
	player->has_begun = true;
	return player->pipeline->input;
}

/* Whether output reaches the terminal before the end, where a line of progress would spoil it. */
static bool is_screen_busy(const struct config *config, const struct output *output)
{
	struct stat status;
	bool is_piped = !fstat(output->fd, &status) && S_ISFIFO(status.st_mode);

	return (output->terminal || is_piped) &&
	       (config_shows_lines(config) || reports_have(config, REPORT_STREAMS));
}

static int play(const struct config *config, struct series *series, struct pipeline *pipeline)
{
	bool busy_screen = is_screen_busy(config, &pipeline->output);
	struct sink *unrecorded = unrecorded_create(config);
	struct player player = {.pipeline = pipeline};
	struct text messages = {0};
	struct text troubles = {0};

	pipeline_start(pipeline, NULL, (struct sinks){&unrecorded, 1});
	enum replay_result result =
		series_play(series, (struct series_listener){begin_stream, wants_more, &player},
			    !busy_screen, &troubles);

	pipeline_finish(pipeline);
	unrecorded_describe(unrecorded, &messages);
	pipeline_describe_losses(pipeline, &messages);
	text_put(&messages, text_string(&troubles));
	run_say(config, text_string(&messages));
	text_free(&messages);
	text_free(&troubles);
	return W_EXITCODE(result == REPLAY_DAMAGED, 0);
}

static void play_again(void *series, struct pipeline *pipeline, struct text *messages)
{
	series_play(series,
		    (struct series_listener){begin_stream, wants_more,
					     &(struct player){.pipeline = pipeline}},
		    false, messages);
}

static bool check_series(const struct config *config, const struct series *series,
			 struct error *error)
{
	const char *victim = series_reads(series, config->output) ? config->output : config->record;

	if (series_reads(series, victim))
		return fail(error, "writing to '%s' would destroy the recording; name another file",
			    victim);
	if ((config->record || config->counters) && !series_is_one_stream(series))
		return fail(error,
			    "%s takes one trace with no part missing; replay these recordings one "
			    "at a time",
			    config->record ? "--record" : "--counters");
	return true;
}

static int replay_slice(struct config *config)
{
	struct pipeline pipeline = {0};
	struct error error;
	struct series *series = series_open(&config->replays, &error);
	int status = W_EXITCODE(1, 0);

	if (series && config->interactive) {
		status = explorer_run(config, series, (struct past_trace){play_again, series});
	} else if (series && check_series(config, series, &error) &&
		   slicing_resolve(config, series, &error) &&
		   pipeline_open(&pipeline, config, &error) && pipeline_begin(&pipeline, &error)) {
		signal(SIGXFSZ, SIG_IGN);
		status = play(config, series, &pipeline);
	} else {
		run_say(config, error.text);
	}
	series_close(series);
	if (pipeline_close(&pipeline, &error))
		return status;
	run_say(config, error.text);
	return W_EXITCODE(1, 0);
}

int run_replay(const struct config *config)
{
	struct config sliced = *config;
	int status = replay_slice(&sliced);

	free(sliced.filter.slice.text);
	return status;
}
