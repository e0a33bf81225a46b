#include "recording/series.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "wire/note.h"

/* How a recording stands to those before it. */
enum seam {
	SEAM_OTHER_TRACE,
	SEAM_GAP,
	SEAM_MEETS,
	SEAM_OVERLAPS,
};

struct series_part {
	struct replay *replay;
	struct replay_span span;
	size_t place;	    /* in the order given */
	size_t trace_place; /* that of the first recording of its trace */
	enum seam seam;
	uint64_t told_until; /* by the parts before it */
};

struct series {
	struct series_part *parts;
	size_t count;
};

static bool add_file(struct series *series, const char *path, struct error *error)
{
	for (struct replay *replay = replay_open(path, error); replay;
	     replay = replay_open_next(replay, error)) {
		size_t place = series->count;

		ARRAY_PUSH(series->parts, series->count,
			   (struct series_part){replay, .place = place, .trace_place = place});
		if (!replay_has_next(replay))
			return true;
	}
	return false;
}

static int by_trace_and_time(const void *left, const void *right)
{
	const struct series_part *a = left;
	const struct series_part *b = right;

	if (a->trace_place != b->trace_place)
		return a->trace_place < b->trace_place ? -1 : 1;
	if (a->span.from != b->span.from)
		return a->span.from < b->span.from ? -1 : 1;
	return a->place < b->place ? -1 : 1;
}

static void arrange(struct series *series)
{
	struct series_part *parts = series->parts;

	for (size_t i = 0; i < series->count; i++) {
		parts[i].span = replay_span(parts[i].replay);
		for (size_t earlier = 0; parts[i].span.run && earlier < i; earlier++)
			if (parts[earlier].span.run == parts[i].span.run)
				parts[i].trace_place = parts[earlier].trace_place;
	}
	qsort(parts, series->count, sizeof(*parts), by_trace_and_time);
	for (struct series_part *part = parts + 1; part < parts + series->count; part++) {
		if (part->trace_place != part[-1].trace_place)
			continue;
		part->told_until = MAX(part[-1].told_until, part[-1].span.until);
		part->seam = part->span.from > part->told_until	  ? SEAM_GAP
			     : part->span.from < part->told_until ? SEAM_OVERLAPS
								  : SEAM_MEETS;
	}
}

struct series *series_open(const struct words *paths, struct error *error)
{
	struct series *series = xcalloc(1, sizeof(*series));

	for (size_t i = 0; i < paths->count; i++) {
		if (!add_file(series, paths->items[i], error)) {
			series_close(series);
			return NULL;
		}
	}
	if (series->count > 1)
		arrange(series);
	return series;
}

bool series_reads(const struct series *series, const char *path)
{
	for (size_t i = 0; i < series->count; i++)
		if (replay_reads(series->parts[i].replay, path))
			return true;
	return false;
}

bool series_is_one_stream(const struct series *series)
{
	for (size_t i = 1; i < series->count; i++)
		if (series->parts[i].seam < SEAM_MEETS)
			return false;
	return true;
}

/* Passes on what a part adds to the stream that is under way. */
struct sequel {
	const struct series_part *part;
	struct record_sink out;
	bool is_past_checkpoint;
};

static void take_news(void *context, const struct record *record)
{
	struct sequel *sequel = context;
	bool is_lookup = record->kind == RECORD_NOTE && !record->time;

	if (record->kind == RECORD_NOTE && record->value == NOTE_RESUMED)
		sequel->is_past_checkpoint = true;
	else if (is_lookup || record->time > sequel->part->told_until ||
		 (sequel->is_past_checkpoint && sequel->part->seam == SEAM_MEETS))
		sequel->out.record(sequel->out.context, record);
}

static void take_later_mark(void *context, uint64_t time)
{
	const struct sequel *sequel = context;

	if (time > sequel->part->told_until)
		sequel->out.advance(sequel->out.context, time);
}

enum replay_result series_play(struct series *series, struct series_listener listener,
			       bool progress, struct text *messages)
{
	enum replay_result worst = REPLAY_DONE;
	struct record_sink stream = {0};
	struct error error;

	for (size_t i = 0; i < series->count && (!i || listener.wants_more(listener.context));
	     i++) {
		const struct series_part *part = &series->parts[i];
		struct sequel sequel = {part, .out = stream};
		struct record_sink records = {take_news, take_later_mark, &sequel};

		if (part->seam < SEAM_MEETS)
			records = stream =
				listener.begin_stream(listener.context, part->seam == SEAM_GAP);
		enum replay_result result = replay_records(
			part->replay,
			(struct replay_listener){records, listener.wants_more, listener.context},
			progress, &error);

		if (result != REPLAY_DONE)
			text_printf(messages, "%s\n", error.text);
		worst = MAX(worst, result);
	}
	return worst;
}

void series_close(struct series *series)
{
	if (!series)
		return;
	for (size_t i = 0; i < series->count; i++)
		replay_close(series->parts[i].replay);
	free(series->parts);
	free(series);
}
