#include "session/review.h"

#include "output/report.h"

static void collect(void *out, const char *bytes, size_t size)
{
	text_add(out, bytes, size);
}

bool review_run(const struct config *base, const struct review *review, struct past_trace trace,
		struct text *out, struct error *error)
{
	char *report = (char *)review->report;
	struct config config = *base;
	struct text messages = {0};
	struct pipeline pipeline = {0};
	struct error later;

	config.history = (struct history_config){0};
	config.interactive = config.counters = config.text.separate_files = config.append = false;
	config.json &= review->lines != 0;
	config.summary = SUMMARY_NONE;
	config.output = review->file && report ? review->file : NULL;
	config.record = report ? NULL : review->file;
	config.reports = (struct words){&report, report != NULL};
	config.filter.syscall_limit = review->lines;
	config.top = report && !reports_have(&config, REPORT_DOCUMENT) ? config.top : 0;
	bool ok = reports_check(&config, error) && pipeline_open(&pipeline, &config, error) &&
		  pipeline_begin(&pipeline, error);

	if (ok && !config.output) {
		pipeline.output.divert = collect;
		pipeline.output.divert_context = out;
		pipeline.output.terminal = false;
	}
	if (ok) {
		pipeline_start(&pipeline, NULL, (struct sinks){0});
		trace.play(trace.context, &pipeline, &messages);
		pipeline_finish(&pipeline);
		text_add(out, messages.data, messages.len);
	}
	text_free(&messages);
	return pipeline_close(&pipeline, ok ? error : &later) && ok;
}
