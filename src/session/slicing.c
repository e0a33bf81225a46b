#include "session/slicing.h"

#include <sys/param.h>

#include "base/units.h"
#include "output/slice.h"

#define DAY_NS ((int64_t)(86400 * NS_PER_SEC))

struct extent_of_trace {
	struct note_start start;
	uint64_t first, last;
	bool needs_last;
};

static void see_record(void *context, const struct record *record)
{
	struct extent_of_trace *extent = context;

	if (!extent->first && record->kind == RECORD_NOTE)
		note_read(record, NOTE_START, &extent->start, sizeof(extent->start));
	/* Setting up takes a while, and is no part of the trace. */
	if (!extent->first && record->kind != RECORD_NOTE)
		extent->first = MAX(record->time, 1);
	if (record->kind != RECORD_NOTE || record->value == NOTE_END)
		extent->last = MAX(extent->last, record->time);
}

static void see_mark(void *context, uint64_t time)
{
	(void)context;
	(void)time;
}

static struct record_sink begin_stream(void *context, bool after_gap)
{
	(void)after_gap;
	return (struct record_sink){see_record, see_mark, context};
}

static bool wants_more(void *context)
{
	const struct extent_of_trace *extent = context;

	return !extent->first || extent->needs_last;
}

/* A time of day is in the recording's own zone: the first in the trace, or else the nearest. */
static uint64_t time_of(const struct extent_of_trace *extent, struct slice_edge edge,
			uint64_t otherwise)
{
	if (edge.kind == EDGE_FROM_START)
		return extent->first + edge.ns;
	if (edge.kind == EDGE_FROM_END)
		return extent->last - MIN(edge.ns, extent->last);
	if (edge.kind == EDGE_NONE)
		return otherwise;
	int64_t local = (int64_t)(extent->first + (uint64_t)extent->start.wall_offset_ns +
				  (uint64_t)extent->start.utc_offset_s * NS_PER_SEC);
	uint64_t ahead = (uint64_t)(((int64_t)edge.ns - local % DAY_NS + DAY_NS) % DAY_NS);

	if (ahead > DAY_NS / 2 && extent->first + ahead > extent->last)
		return extent->first - MIN(DAY_NS - ahead, extent->first);
	return extent->first + ahead;
}

bool slicing_resolve(struct config *config, struct series *series, struct error *error)
{
	struct slice_config *slice = &config->filter.slice;
	struct extent_of_trace extent = {.needs_last = slice->since.kind ||
						       slice->until.kind > EDGE_FROM_START};
	struct text ignored = {0};

	if (slice->since.kind || slice->until.kind)
		series_play(series, (struct series_listener){begin_stream, wants_more, &extent},
			    false, &ignored);
	text_free(&ignored);
	uint64_t since = time_of(&extent, slice->since, 0);
	uint64_t until = time_of(&extent, slice->until, UINT64_MAX);

	if (since > until)
		return fail(error, "--since is later than --until");
	if (since > extent.last || until < extent.first)
		return fail(error, "%s of the recording, which lasts %.3fs",
			    since > extent.last ? "--since lies after the end"
						: "--until lies before the start",
			    (double)(extent.last - MIN(extent.first, extent.last)) / NS_PER_SEC);
	slice->text = slice_describe(&config->target, since, until);
	return true;
}
