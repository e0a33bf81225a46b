#include "recording/tape.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "output/path_filter.h"
#include "output/slice.h"
#include "recording/journal.h"
#include "recording/packing.h"
#include "recording/redaction.h"
#include "recording/thinning.h"
#include "tracker/saver.h"
#include "wire/probe_notes.h"

/* The tape is cut only at marks. After a stall, more than a whole window can lie between two. */
#define UNMARKED_USUAL 256
#define UNMARKED_MAX 4096

struct tape {
	const struct config *config;
	struct tape_listener listener;
	struct tracker *tracker;
	struct record_sink decoder;
	struct thinning *thinning; /* or NULL */
	struct packer packer;
	struct notes lookups;
	uint64_t time;	   /* of the newest record */
	uint64_t latest;   /* of any record or mark; a note may come late */
	unsigned unmarked; /* records since the last mark */
	bool owes_mark;
	struct text standing; /* chunks */
	struct text room;     /* for a record that is changed */
};

/* What a later record may rely on, and no checkpoint has. */
static bool stands(unsigned type)
{
	static const unsigned types[] = {
		NOTE_START,	  NOTE_FORMAT,	      NOTE_CAPTURE,	  NOTE_SETTING,
		NOTE_WATCH,	  NOTE_NETWORK_NAMES, NOTE_LOCKS,	  NOTE_LOCK_NAME,
		NOTE_UNWIND_RULE, PROBE_NOTE_SITE,    PROBE_NOTE_REMOVED, PROBE_NOTE_EVENT,
		PROBE_NOTE_FRAME, NOTE_SWITCH,	      NOTE_SURROUNDINGS,  NOTE_KEPT_PATHS,
		NOTE_CLOCK,	  NOTE_CHOSEN_PATHS,  NOTE_CODE_REPLACED, NOTE_PYTHON,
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

static void send_kept_paths(struct tape *tape, uint64_t time)
{
	struct text note = {0};

	path_filter_put_note(&note, &tape->config->filter);
	send(tape, &(struct chunk){CHUNK_NOTE, NOTE_KEPT_PATHS, (uint32_t)note.len, time},
	     note.data);
	text_free(&note);
}

static void write_record(void *context, const struct record *record)
{
	struct tape *tape = context;
	const struct filter_config *filter = &tape->config->filter;

	packer_add(&tape->packer, record);
	if (!tape->thinning || record->kind != RECORD_NOTE || record->value != NOTE_START)
		return;
	send_setting(tape, record->time, xasprintf("kept-status=%u", filter->status));
	send_setting(tape, record->time,
		     xasprintf("kept-slower-than=%" PRIu64, filter->slower_than_ns));
	if (filter->slice.text)
		send_setting(tape, record->time,
			     xasprintf(SETTING_KEPT_SLICE "%s", filter->slice.text));
	if (filter->where && !tape->config->interactive)
		send_setting(tape, record->time, xasprintf("kept-where=%s", filter->where));
	if (tape->config->mode == MODE_REPLAY && filter->syscalls_text)
		send_setting(tape, record->time, xasprintf("kept-trace=%s", filter->syscalls_text));
	if (path_filter_is_on(filter))
		send_kept_paths(tape, record->time);
}

static void write_mark(void *context, uint64_t time)
{
	packer_flush(&((struct tape *)context)->packer, time);
}

static void keep(struct tape *tape, const struct record *record)
{
	if (tape->thinning)
		thinning_add(tape->thinning, tape->tracker, record);
	else
		write_record(tape, record);
}

static void annotate(void *context, enum note_type type, uint64_t time, const void *payload,
		     size_t size)
{
	struct tape *tape = context;

	(void)time;
	keep(tape,
	     &(struct record){tape->time, payload, type, (uint32_t)size, .kind = RECORD_NOTE});
}

struct notes tape_annotations(struct tape *tape)
{
	return (struct notes){annotate, tape};
}

static void advance(void *context, uint64_t time)
{
	struct tape *tape = context;

	tape->latest = MAX(tape->latest, time);
	tape->unmarked = 0;
	tape->owes_mark = false;
	tape->decoder.advance(tape->decoder.context, time);
	if (tape->thinning)
		thinning_advance(tape->thinning, time);
	else
		write_mark(tape, time);
	if (tape->listener.reached)
		tape->listener.reached(tape->listener.out.context, time);
}

/* A stack or a piece is a record of its own, so the end of a call is the best place for a mark. */
static bool is_due_a_mark(const struct tape *tape, const struct record *record)
{
	bool ends_call = record->kind == RECORD_EVENT && (record_head(record)->kind == EVENT_EXIT ||
							  record_head(record)->kind == EVENT_CALL);

	return tape->listener.reached &&
	       tape->unmarked >= (ends_call ? UNMARKED_USUAL : UNMARKED_MAX);
}

static void take(void *context, const struct record *record)
{
	struct tape *tape = context;

	if (tape->owes_mark && record->time > tape->latest)
		advance(tape, record->time);
	tape->time = record->time;
	tape->latest = MAX(tape->latest, record->time);
	tape->unmarked++;
	tape->owes_mark = is_due_a_mark(tape, record);
	tape->decoder.record(tape->decoder.context, record);
	if (tape->config->redacts)
		keep(tape, (struct record[]){redact_stacks(tape->tracker, record, &tape->room)});
	else
		keep(tape, record);
}

bool tape_would_thin(const struct config *config)
{
	const struct filter_config *filter = &config->filter;

	return filter->status != STATUS_ALL || filter->slower_than_ns || filter->where ||
	       filter->slice.text || path_filter_is_on(filter) ||
	       (config->mode == MODE_REPLAY && filter->syscalls_text);
}

struct tape *tape_create(const struct config *config, bool thins, struct tape_listener listener,
			 struct sinks *sinks)
{
	struct tape *tape = xcalloc(1, sizeof(*tape));

	tape->config = config;
	tape->listener = listener;
	tape->packer.out = (struct chunk_sink){send, tape};
	tape->lookups = (struct notes){post_lookup, tape};
	if (thins) {
		tape->thinning =
			thinning_create((struct record_sink){write_record, write_mark, tape});
		sinks_add(sinks, thinning_sink(tape->thinning));
	}
	return tape;
}

const struct notes *tape_lookups(struct tape *tape)
{
	return &tape->lookups;
}

struct record_sink tape_consumer(struct tape *tape, struct tracker *tracker,
				 struct record_sink next)
{
	tape->tracker = tracker;
	tape->decoder = next;
	return (struct record_sink){take, advance, tape};
}

void tape_flush(struct tape *tape)
{
	if (tape->thinning)
		thinning_drain(tape->thinning);
	packer_flush(&tape->packer, 0);
}

struct cutting {
	const struct tape *tape;
	struct packer state;
};

static void save_record(void *context, const struct record *record)
{
	struct cutting *cutting = context;
	const struct tape *tape = cutting->tape;

	if (!tape->thinning || !thinning_hides(tape->thinning, tape->tracker, record))
		packer_add(&cutting->state, record);
}

void tape_cut(struct tape *tape, uint64_t now, struct tape_opening *opening)
{
	struct cutting cutting = {tape, {.out = {chunks_add, &opening->state}}};

	tape_flush(tape);
	opening->state.len = 0;
	opening->standing = tape->standing.len;
	opening->time =
		tracker_save(tape->tracker, now, (struct record_sink){save_record, NULL, &cutting});
	packer_add(&cutting.state,
		   &(struct record){now, (const uint8_t *)"", NOTE_RESUMED, .kind = RECORD_NOTE});
	packer_free(&cutting.state);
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
	thinning_destroy(tape->thinning);
	packer_free(&tape->packer);
	text_free(&tape->standing);
	text_free(&tape->room);
	free(tape);
}
