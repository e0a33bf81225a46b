#include "source/perf/sampler.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/units.h"
#include "source/perf/stack_samples.h"

struct sampler {
	struct source source;
	struct stack_samples samples;
	uint32_t hz;
};

/* Each sample then stands for the same time, and no hardware counter is needed. */
static bool sample_thread(struct sampler *sampler, pid_t tid, bool from_exec, struct error *error)
{
	struct perf_event_attr attributes = {.type = PERF_TYPE_SOFTWARE,
					     .config = PERF_COUNT_SW_CPU_CLOCK,
					     .sample_period =
						     sampler->hz ? NS_PER_SEC / sampler->hz : 0,
					     .exclude_idle = 1,
					     .enable_on_exec = from_exec};

	return !sampler->hz || stack_samples_open(&sampler->samples, attributes, tid) ||
	       fail(error, "cannot take samples: perf_event_open: %m");
}

static bool add(struct source *source, const struct source_threads *threads, struct error *error)
{
	for (const struct source_thread *thread = threads->items;
	     thread < threads->items + threads->count; thread++)
		if (thread->origin != ORIGIN_ID_ONLY &&
		    !sample_thread((struct sampler *)source, thread->tid,
				   thread->origin == ORIGIN_LAUNCHED, error))
			return false;
	return true;
}

bool sampler_add_machine(struct source *source, struct error *error)
{
	return sample_thread((struct sampler *)source, -1, false, error);
}

void sampler_restart(struct source *source, uint32_t hz)
{
	struct sampler *sampler = (struct sampler *)source;

	perf_rings_close(&sampler->samples.rings);
	sampler->hz = hz;
}

static size_t drain(struct source *source, struct outbox *outbox, uint64_t until)
{
	(void)until;
	/* A sample's size is no reason for the reader to hurry. */
	return stack_samples_drain(&((struct sampler *)source)->samples, outbox) > 0;
}

static void destroy(struct source *source)
{
	stack_samples_destroy(&((struct sampler *)source)->samples);
	free(source);
}

struct source *sampler_create(const struct notes *notes, uint32_t hz)
{
	static const struct source_ops ops = {.drain = drain, .add = add, .destroy = destroy};
	struct sampler *sampler = xcalloc(1, sizeof(*sampler));

	sampler->source.ops = &ops;
	sampler->hz = hz;
	stack_samples_init(&sampler->samples, notes, CAPTURED_SAMPLE, SAMPLER_SET, true);
	return &sampler->source;
}
