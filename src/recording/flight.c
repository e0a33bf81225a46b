#include "recording/flight.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/escape.h"
#include "base/units.h"
#include "output/triggers.h"
#include "recording/squeezed.h"

/* The past is forgotten in this many steps. */
#define LEGS 8
#define SQUEEZED_AT_ONCE ((uint64_t)128 * 1024)
#define OWN_MAPPING_FROM (512 * 1024)
#define AFTERMATH_MAX_NS NS_PER_SEC
/* Dumps that follow one another closely come ever further apart, up to this. */
#define PAUSE_MAX_NS (60 * NS_PER_SEC)

/* A part of the past that can be replayed from its own opening. */
struct leg {
	struct leg *next;
	struct tape_opening opening;
	uint64_t begins;
	struct squeezed chunks;
};

struct amount {
	uint64_t in_memory, in_a_dump;
};

struct flight {
	const struct history_config *config;
	struct flight_writer writer;
	struct tape *tape;
	struct leg *oldest, *newest;
	struct squeezer *squeezer;
	struct amount sealed; /* of all legs but the newest */
	bool has_fallen_short;
	uint64_t now;
	bool ends_in_mark;

	/* The dump that is to come. */
	uint64_t due; /* 0 if there is none */
	uint64_t fired;
	uint64_t more_triggers;
	uint64_t last_firing; /* when the last trigger's call began */
	bool requested;
	struct text cause;

	uint64_t last_dump;
	uint64_t pause_ns;
};

static void keep(void *context, const struct chunk *chunk, const void *payload)
{
	struct flight *flight = context;
	struct squeezed *chunks = &flight->newest->chunks;

	if (chunk->kind == CHUNK_MARK && (flight->ends_in_mark || !chunks->plain_size))
		return;
	flight->ends_in_mark = chunk->kind == CHUNK_MARK;
	squeezed_add(chunks, flight->squeezer, chunk, payload);
}

static void free_leg(struct leg *leg)
{
	text_free(&leg->opening.state);
	squeezed_free(&leg->chunks);
	free(leg);
}

static struct amount with_leg(struct amount amount, const struct leg *leg)
{
	return (struct amount){amount.in_memory + squeezed_size(&leg->chunks),
			       amount.in_a_dump + leg->chunks.plain_size};
}

/* --rotate limits the size of a dump. */
static bool fills_legs(const struct flight *flight, struct amount amount, unsigned legs)
{
	const struct history_config *config = flight->config;

	return amount.in_memory >= config->kept_bytes / LEGS * legs ||
	       (config->part_bytes && amount.in_a_dump >= config->part_bytes / LEGS * legs);
}

/* An opening costs time to make, so a trickle of records gets few. */
static bool needs_cut(const struct flight *flight)
{
	const struct leg *newest = flight->newest;
	uint64_t kept_ns = flight->config->kept_ns;
	uint64_t age = flight->now - newest->begins;

	if (fills_legs(flight, with_leg((struct amount){0}, newest), 1))
		return true;
	return kept_ns && newest->chunks.plain_size &&
	       age >= (newest->chunks.plain_size >= newest->opening.state.len / LEGS
			       ? kept_ns / LEGS
			       : kept_ns);
}

static void cut(struct flight *flight)
{
	struct leg *leg = xcalloc(1, sizeof(*leg));

	tape_cut(flight->tape, flight->now, &leg->opening);
	squeezed_seal(&flight->newest->chunks, flight->squeezer);
	flight->sealed = with_leg(flight->sealed, flight->newest);
	leg->begins = flight->now;
	flight->newest->next = leg;
	flight->newest = leg;
}

static void dump(struct flight *flight)
{
	struct text description = {0};

	tape_flush(flight->tape);
	text_seconds(&description, flight->now - MIN(flight->oldest->begins, flight->now), 1);
	text_printf(&description, " s around %s", text_string(&flight->cause));
	if (flight->more_triggers)
		text_printf(&description, ", and %" PRIu64 " more", flight->more_triggers);
	flight->writer.write(flight->writer.context, text_string(&description), flight->requested);
	text_free(&description);
	if (!flight->requested) {
		bool storm =
			flight->last_dump &&
			flight->fired < flight->last_dump + flight->pause_ns + AFTERMATH_MAX_NS;

		flight->pause_ns = storm ? MIN(2 * flight->pause_ns + NS_PER_SEC, PAUSE_MAX_NS) : 0;
		flight->last_dump = flight->now;
	}
	flight->due = flight->more_triggers = flight->requested = 0;
}

/* What led up to a trigger is written before it can be forgotten. */
static void forget(struct flight *flight)
{
	const struct history_config *config = flight->config;

	for (struct leg *oldest; (oldest = flight->oldest)->next;) {
		uint64_t until = flight->due ? flight->fired : flight->now;
		bool is_full =
			fills_legs(flight, with_leg(flight->sealed, flight->newest), LEGS - 1);

		if (!is_full &&
		    !(config->kept_ns && oldest->next->begins + config->kept_ns <= until))
			return;
		if (is_full && flight->due &&
		    (!oldest->next->next || oldest->next->next->begins > flight->fired))
			dump(flight);
		if (!flight->has_fallen_short &&
		    oldest->next->begins + config->kept_ns > flight->now && config->kept_ns) {
			flight->has_fallen_short = true;
			flight->writer.fall_short(flight->writer.context,
						  flight->now - oldest->next->begins);
		}
		flight->sealed.in_memory -= squeezed_size(&oldest->chunks);
		flight->sealed.in_a_dump -= oldest->chunks.plain_size;
		flight->oldest = oldest->next;
		free_leg(oldest);
	}
}

static void reached(void *context, uint64_t time)
{
	struct flight *flight = context;

	flight->now = time;
	flight->newest->begins = flight->newest->begins ? flight->newest->begins : time;
	if (flight->due && time >= flight->due)
		dump(flight);
	if (needs_cut(flight))
		cut(flight);
	forget(flight);
}

/* Returns whether this is the first cause of the dump. */
static bool schedule(struct flight *flight, uint64_t time, uint64_t not_before)
{
	uint64_t kept_ns = flight->config->kept_ns;
	uint64_t due = MAX(time + (kept_ns ? MIN(kept_ns / 4, AFTERMATH_MAX_NS) : AFTERMATH_MAX_NS),
			   not_before);
	bool first = !flight->due;

	flight->due = first ? due : MIN(flight->due, due);
	if (first) {
		flight->fired = time;
		flight->cause.len = 0;
	}
	return first;
}

void flight_request(struct flight *flight, uint64_t time, const char *cause)
{
	if (schedule(flight, time, 0))
		text_put(&flight->cause, cause);
	flight->requested = true;
}

static void fire(void *context, const struct firing *firing)
{
	struct flight *flight = context;
	const char *who = firing->call ? firing->call->name : NULL;
	uint64_t began = firing->call ? firing->call->start : firing->time;
	/* A slow call fires while it lasts, and again as it ends. */
	bool is_new = began != flight->last_firing;

	flight->last_firing = began;
	if (!schedule(flight, firing->time, flight->last_dump + flight->pause_ns)) {
		flight->more_triggers += is_new;
		return;
	}
	text_printf(&flight->cause, "%s (%s%s", firing->trigger->text, who ? who : "",
		    who ? " in " : "");
	escape_name(&flight->cause, firing->task->comm);
	text_printf(&flight->cause, " %d)", firing->task->tid);
}

struct flight *flight_create(const struct config *config, struct flight_writer writer,
			     struct sinks *sinks)
{
	struct flight *flight = xcalloc(1, sizeof(*flight));

	/* Left to itself, malloc would move the legs to the heap, which does not shrink again. */
	mallopt(M_MMAP_THRESHOLD, OWN_MAPPING_FROM);
	flight->config = &config->history;
	flight->writer = writer;
	flight->squeezer =
		squeezer_create(MIN(SQUEEZED_AT_ONCE, config->history.kept_bytes / LEGS / 2));
	flight->oldest = flight->newest = xcalloc(1, sizeof(*flight->newest));
	flight->tape = tape_create(config, tape_would_thin(config),
				   (struct tape_listener){{keep, flight}, reached}, sinks);
	triggers_create(flight->config, (struct trigger_listener){fire, flight}, sinks);
	return flight;
}

struct tape *flight_tape(const struct flight *flight)
{
	return flight->tape;
}

void flight_play(const struct flight *flight, struct chunk_sink out)
{
	tape_put_opening(flight->tape, &flight->oldest->opening, out);
	for (const struct leg *leg = flight->oldest; leg; leg = leg->next)
		squeezed_feed(&leg->chunks, out);
	out.feed(out.context, &(struct chunk){CHUNK_NOTE, NOTE_PAUSED, .time = flight->now}, "");
	out.feed(out.context, &(struct chunk){.kind = CHUNK_MARK, .time = flight->now}, NULL);
	out.feed(out.context, &(struct chunk){.kind = CHUNK_MARK, .time = UINT64_MAX}, NULL);
}

uint64_t flight_holds_only(const struct flight *flight)
{
	return flight->oldest->opening.time ? flight->now - flight->oldest->opening.time : 0;
}

void flight_finish(struct flight *flight)
{
	if (flight->due)
		dump(flight);
}

void flight_destroy(struct flight *flight)
{
	if (!flight)
		return;
	for (struct leg *next; flight->oldest; flight->oldest = next) {
		next = flight->oldest->next;
		free_leg(flight->oldest);
	}
	tape_destroy(flight->tape);
	squeezer_destroy(flight->squeezer);
	text_free(&flight->cause);
	free(flight);
}
