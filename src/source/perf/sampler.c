#include "source/perf/sampler.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/units.h"
#include "source/perf/stack_samples.h"
#include "source/perf/thread_events.h"

struct sampler {
	struct stack_samples samples;
	struct source *thread_events;
	struct capture *capture;
	struct event_row row;
};

static bool refused(void *context, struct error *error)
{
	(void)context;
	return fail(error, "cannot take samples: perf_event_open: %m");
}

static bool opened(void *context, int fd)
{
	struct capture *capture = context;

	if (capture->ops->follow_samples)
		capture->ops->follow_samples(capture, fd);
	return true;
}

bool sampler_set_rate(struct source *source, uint32_t hz, struct error *error)
{
	static const struct row_kind kind = {"samples", ROW_FROM_EXEC, refused, .opened = opened};
	struct sampler *sampler = (struct sampler *)source;

	thread_events_close(sampler->thread_events, &sampler->row);
	if (!hz)
		return true;
	/* By this clock each sample stands for the same time, and no hardware counter is needed. */
	sampler->row = (struct event_row){
		&kind, sampler->capture,
		.attributes = {PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_CLOCK,
			       .sample_period = NS_PER_SEC / hz, .exclude_idle = 1}};
	stack_samples_take(&sampler->samples, &sampler->row);
	return thread_events_open(sampler->thread_events, &sampler->row, error);
}

static void destroy(struct source *source)
{
	struct sampler *sampler = (struct sampler *)source;

	thread_events_close(sampler->thread_events, &sampler->row);
	stack_samples_destroy(&sampler->samples);
	free(sampler);
}

struct source *sampler_create(struct source *thread_events, const struct notes *notes,
			      struct capture *capture)
{
	static const struct source_ops ops = {
		.drain = stack_samples_drain, .settle = stack_samples_settle, .destroy = destroy};
	struct sampler *sampler = xcalloc(1, sizeof(*sampler));

	sampler->samples.source.ops = &ops;
	sampler->thread_events = thread_events;
	sampler->capture = capture;
	stack_samples_init(&sampler->samples, notes, CAPTURED_SAMPLE, true);
	return &sampler->samples.source;
}
