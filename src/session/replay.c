#include "recording/replay.h"

#include <signal.h>
#include <sys/wait.h>

#include "output/report.h"
#include "session/pipeline.h"
#include "session/run.h"

static bool wants_more(void *pipeline)
{
	return !pipeline_has_failed(pipeline);
}

/* Whether output reaches the terminal before the end, where a line of progress would spoil it. */
static bool is_screen_busy(const struct config *config, const struct output *output)
{
	return (output->terminal || output->command) &&
	       (config_shows_lines(config) || reports_have(config, REPORT_STREAMS));
}

static int play(const struct config *config, struct replay *replay, struct pipeline *pipeline)
{
	bool busy_screen = is_screen_busy(config, &pipeline->output);
	struct text losses = {0};
	struct error error;

	pipeline_start(pipeline, NULL, (struct sinks){0});
	enum replay_result result = replay_records(
		replay, (struct replay_listener){pipeline->input, wants_more, pipeline},
		!busy_screen, &error);

	pipeline_finish(pipeline);
	pipeline_describe_losses(pipeline, &losses);
	run_say(config, text_string(&losses));
	text_free(&losses);
	if (result != REPLAY_DONE)
		run_say(config, error.text);
	return W_EXITCODE(result == REPLAY_DAMAGED, 0);
}

int run_replay(const struct config *config)
{
	struct pipeline pipeline = {0};
	struct error error;
	struct replay *replay = replay_open(config->replay, &error);
	bool ok = replay;
	int status = W_EXITCODE(1, 0);

	if (ok && (replay_reads(replay, config->output) || replay_reads(replay, config->record)))
		ok = fail(&error, "writing to '%s' would destroy the recording; name another file",
			  config->replay);
	if (ok && pipeline_open(&pipeline, config, &error) && pipeline_begin(&pipeline, &error)) {
		signal(SIGXFSZ, SIG_IGN);
		status = play(config, replay, &pipeline);
	} else {
		run_say(config, error.text);
	}
	replay_close(replay);
	if (pipeline_close(&pipeline, &error))
		return status;
	run_say(config, error.text);
	return W_EXITCODE(1, 0);
}
