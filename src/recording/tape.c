#include "recording/tape.h"

#include <inttypes.h>
#include <stdlib.h>

#include "output/path_filter.h"
#include "recording/journal.h"
#include "recording/repager.h"
#include "recording/thinning.h"
#include "tracker/saver.h"
#include "wire/probe_notes.h"

struct tape {
	const struct config *config;
	struct tape_listener listener;
	struct tracker *tracker;
	struct merge_consumer decoder;
	struct sieve *sieve; /* or NULL */
	struct repager repager;
	struct notes lookups;
	struct text standing; /* chunks */
};

/* What a later record may rely on, and no checkpoint has. */
static bool stands(unsigned type)
{
	static const unsigned types[] = {
		NOTE_START,	  NOTE_FORMAT,	      NOTE_CAPTURE,	  NOTE_SETTING,
		NOTE_WATCH,	  NOTE_NETWORK_NAMES, NOTE_LOCKS,	  NOTE_LOCK_NAME,
		NOTE_UNWIND_RULE, PROBE_NOTE_SITE,    PROBE_NOTE_REMOVED, PROBE_NOTE_EVENT,
		PROBE_NOTE_FRAME, NOTE_SWITCH,
	};

	for (size_t i = 0; i < COUNT_OF(types); i++)
		if (type == types[i])
			return true;
	return false;
}

static void send(void *context, const struct chunk *chunk, const void *payload)
{
	struct tape *tape = context;

	if (tape->listener.reached && (chunk->kind == CHUNK_NOTE || chunk->kind == ENTRY_LOOKUP) &&
	    stands(chunk->id))
		chunks_add(&tape->standing, chunk, payload);
	tape->listener.out.feed(tape->listener.out.context, chunk, payload);
}

static void post_lookup(void *context, enum note_type type, uint64_t time, const void *payload,
			size_t size)
{
	(void)time;
	send(context, &(struct chunk){ENTRY_LOOKUP, (uint16_t)type, (uint32_t)size, 0}, payload);
}

static void send_setting(struct tape *tape, uint64_t time, char *setting)
{
	send(tape, &(struct chunk){CHUNK_NOTE, NOTE_SETTING, (uint32_t)strlen(setting), time},
	     setting);
	free(setting);
}

static void write_record(void *context, const struct record *record)
{
	struct tape *tape = context;
	const struct filter_config *filter = &tape->config->filter;

	repager_add(&tape->repager, record);
	if (!tape->sieve || record->kind != RECORD_NOTE || record->value != NOTE_START)
		return;
	send_setting(tape, record->time, xasprintf("kept-status=%u", filter->status));
	send_setting(tape, record->time,
		     xasprintf("kept-slower-than=%" PRIu64, filter->slower_than_ns));
	if (tape->config->replay && filter->syscalls_text)
		send_setting(tape, record->time, xasprintf("kept-trace=%s", filter->syscalls_text));
}

static void write_mark(void *context, uint64_t time)
{
	repager_flush(&((struct tape *)context)->repager, time);
}

static void take(void *context, const struct record *record)
{
	struct tape *tape = context;

	tape->decoder.record(tape->decoder.context, record);
	if (tape->sieve)
		sieve_add(tape->sieve, tape->tracker, record);
	else
		write_record(tape, record);
}

static void advance(void *context, uint64_t time)
{
	struct tape *tape = context;

	tape->decoder.advance(tape->decoder.context, time);
	if (tape->sieve)
		sieve_advance(tape->sieve, time);
	else
		write_mark(tape, time);
	if (tape->listener.reached)
		tape->listener.reached(tape->listener.out.context, time);
}

bool tape_would_sieve(const struct config *config)
{
	const struct filter_config *filter = &config->filter;

	return filter->status != STATUS_ALL || filter->slower_than_ns ||
	       path_filter_is_on(filter) || (config->replay && filter->syscalls_text);
}

struct tape *tape_create(const struct config *config, bool sieved, struct tape_listener listener,
			 struct sinks *sinks)
{
	struct tape *tape = xcalloc(1, sizeof(*tape));

	tape->config = config;
	tape->listener = listener;
	tape->repager.out = (struct chunk_sink){send, tape};
	tape->lookups = (struct notes){post_lookup, tape};
	if (sieved) {
		tape->sieve = sieve_create((struct merge_consumer){write_record, write_mark, tape});
		sinks_add(sinks, sieve_sink(tape->sieve));
	}
	return tape;
}

const struct notes *tape_lookups(struct tape *tape)
{
	return &tape->lookups;
}

struct merge_consumer tape_consumer(struct tape *tape, struct tracker *tracker)
{
	tape->tracker = tracker;
	tape->decoder = tracker_consumer(tracker);
	return (struct merge_consumer){take, advance, tape};
}

void tape_flush(struct tape *tape)
{
	if (tape->sieve)
		sieve_drain(tape->sieve);
	repager_flush(&tape->repager, 0);
}

void tape_cut(struct tape *tape, uint64_t now, struct tape_opening *opening)
{
	struct repager state = {.out = {chunks_add, &opening->state}};

	tape_flush(tape);
	opening->state.len = 0;
	opening->standing = tape->standing.len;
	opening->time = tracker_save(tape->tracker, now,
				     (struct merge_consumer){repager_add, NULL, &state});
	repager_flush(&state, 0);
	repager_free(&state);
}

struct redating {
	struct chunk_sink out;
	uint64_t time;
};

static void redate(void *context, const struct chunk *chunk, const void *payload)
{
	const struct redating *redating = context;
	struct chunk copy = *chunk;

	copy.time = copy.kind == CHUNK_NOTE ? redating->time : 0;
	redating->out.feed(redating->out.context, &copy, payload);
}

void tape_put_opening(const struct tape *tape, const struct tape_opening *opening,
		      struct chunk_sink out)
{
	chunks_feed(&tape->standing, opening->standing,
		    (struct chunk_sink){redate, &(struct redating){out, opening->time}});
	chunks_feed(&opening->state, opening->state.len, out);
}

void tape_destroy(struct tape *tape)
{
	if (!tape)
		return;
	sieve_destroy(tape->sieve);
	repager_free(&tape->repager);
	text_free(&tape->standing);
	free(tape);
}
