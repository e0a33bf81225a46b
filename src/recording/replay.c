#include "recording/replay.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "recording/dat_header.h"
#include "recording/format_trial.h"
#include "recording/packing.h"
#include "recording/progress.h"
#include "recording/upgrade/foreign.h"
#include "recording/upgrade/stored_pages.h"
#include "recording/upgrade/upgrade.h"
#include "wire/note.h"

struct replay {
	char *name;
	int fd;
	uint64_t base; /* where it begins in the file. All other offsets count from there */
	uint64_t size;
	uint64_t rest; /* the size of the recordings that follow it in the file */
	bool foreign;
	bool is_old;		   /* or foreign */
	struct dat_extent journal; /* the part of it that the file holds */
	uint64_t full_size;	   /* of the file, as far as is known, before any cut */
};

/* One run over a journal. */
struct playback {
	const struct replay *replay;
	struct replay_consumer consumer;
	struct format_trial formats;
	struct stored_pages pages;
	uint64_t mark;
	uint64_t gaps;
	bool in_gap; /* nothing has been readable since the last gap was reported */
	bool ended;
	bool stopped;
};

/* A pipe cannot be read twice, so it is copied to a file that has no name. */
static int copy_pipe(int pipe)
{
	const char *directory = getenv("TMPDIR");
	char *path = xasprintf("%s/systrail-XXXXXX", directory && *directory ? directory : "/tmp");
	int fd = mkostemp(path, O_CLOEXEC);
	char buffer[65536];
	ssize_t got = -1;

	if (fd >= 0)
		unlink(path);
	free(path);
	while (fd >= 0 && (got = read(pipe, buffer, sizeof(buffer))))
		if (got < 0 ? errno != EINTR : !file_write_all(fd, buffer, (size_t)got))
			break;
	int code = errno;

	close(pipe);
	if (got && fd >= 0)
		close(fd);
	errno = code;
	return got ? -1 : fd;
}

static bool open_file(struct replay *replay, struct error *error)
{
	struct stat status;

	replay->fd = strcmp(replay->name, "-") ? open(replay->name, O_RDONLY | O_CLOEXEC | O_NOCTTY)
					       : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
	if (replay->fd >= 0 && !fstat(replay->fd, &status) && S_ISFIFO(status.st_mode))
		replay->fd = copy_pipe(replay->fd);
	if (replay->fd < 0 || fstat(replay->fd, &status))
		return fail(error, "cannot read '%s': %m%s", replay->name,
			    errno == EACCES ? "; a recording is private to the user who made it, "
					      "so chown it or use sudo"
					    : "");
	if (!S_ISREG(status.st_mode))
		return fail(error, "'%s' is not a file; --replay reads what --record wrote",
			    replay->name);
	replay->size = (uint64_t)status.st_size;
	return true;
}

static uint32_t open_journal(const struct replay *replay, struct journal_reader *reader)
{
	return journal_open_at(reader, replay->fd, replay->base, replay->journal.offset,
			       replay->journal.offset + replay->journal.size);
}

static bool has_at(struct window *file, uint64_t offset, const char *magic)
{
	const uint8_t *bytes = window_at(file, offset, strlen(magic));

	return bytes && !memcmp(bytes, magic, strlen(magic));
}

static bool starts_recording(struct window *file, uint64_t offset)
{
	return has_at(file, offset, DAT_MAGIC) || has_at(file, offset, JOURNAL_MAGIC);
}

/* One whose recorder was killed has no entry that ends it. */
static uint64_t bare_journal_end(const struct replay *replay)
{
	struct journal_reader reader;
	struct entry entry = {0};

	open_journal(replay, &reader);
	while (entry.chunk.kind != ENTRY_END && !starts_recording(&reader.window, reader.offset) &&
	       journal_next(&reader, &entry))
		continue;
	journal_close(&reader);
	return reader.offset;
}

/* Leaves out the recordings that cat has put after this one. */
static void find_end(struct replay *replay, bool is_dat)
{
	struct window file = {replay->fd, replay->size, .base = replay->base};
	uint64_t end = is_dat ? MAX(replay->full_size, dat_header_pages_end(&file))
			      : bare_journal_end(replay);

	if (end && starts_recording(&file, end)) {
		replay->rest = replay->size - end;
		replay->size = replay->full_size = end;
		replay->journal.size = is_dat ? replay->journal.size : end;
	}
	text_free(&file.buffer);
}

static bool identify(struct replay *replay, struct error *error)
{
	struct window file = {replay->fd, replay->size, .base = replay->base};
	bool is_dat = has_at(&file, 0, DAT_MAGIC);
	struct journal_option option = {.extent.size = replay->size};
	bool ours = !is_dat || dat_header_find_journal(&file, &option);
	struct dat_extent journal = option.extent;
	struct journal_reader reader;

	text_free(&file.buffer);
	replay->full_size = MAX(journal.offset + journal.size, option.file_size);
	replay->journal.offset = MIN(journal.offset, replay->size);
	replay->journal.size = MIN(journal.size, replay->size - replay->journal.offset);
	uint32_t version = ours ? open_journal(replay, &reader) : 0;

	if (ours)
		journal_close(&reader);
	/* trace-cmd copies our option when it rewrites a file, but not the journal. */
	replay->foreign = is_dat && !version;
	replay->is_old = version < JOURNAL_VERSION;
	if (replay->foreign && replay->base)
		return fail(error, FOREIGN_IS_JOINED, replay->name);
	if (replay->foreign)
		return foreign_supported(replay->name, error);
	if (!version)
		return fail(error, "'%s' is %s; --replay reads what --record or trace-cmd wrote",
			    replay->name, replay->size ? "not a recording" : "empty");
	if (version > JOURNAL_VERSION)
		return fail(error,
			    "'%s' is a recording of version %" PRIu32 ", and this systrail reads "
			    "version %d; use a newer one",
			    replay->name, version, JOURNAL_VERSION);
	find_end(replay, is_dat);
	return true;
}

struct replay *replay_open(const char *path, struct error *error)
{
	struct replay *replay = xcalloc(1, sizeof(*replay));

	replay->name = xstrdup(path);
	if (open_file(replay, error) && identify(replay, error))
		return replay;
	replay_close(replay);
	return NULL;
}

bool replay_has_next(const struct replay *replay)
{
	return replay->rest;
}

struct replay *replay_open_next(const struct replay *replay, struct error *error)
{
	struct replay *next = xcalloc(1, sizeof(*next));

	*next = (struct replay){xstrdup(replay->name), replay->fd, replay->base + replay->size,
				.size = replay->rest};
	if (identify(next, error))
		return next;
	replay_close(next);
	return NULL;
}

struct replay_span replay_span(const struct replay *replay)
{
	struct replay_span span = {0};
	struct journal_reader reader;
	struct note_start start;
	struct entry entry;

	if (replay->is_old)
		return span;
	open_journal(replay, &reader);
	for (const uint8_t *payload; (payload = journal_next(&reader, &entry));) {
		const struct chunk *chunk = &entry.chunk;
		bool is_note = chunk->kind == CHUNK_NOTE;

		if (is_note && chunk->id == NOTE_START && chunk->size >= sizeof(start)) {
			memcpy(&start, payload, sizeof(start));
			span.run = start.wall_offset_ns;
		}
		if (is_note && chunk->id == NOTE_RESUMED)
			span.from = chunk->time;
		if (chunk->time != UINT64_MAX)
			span.until = MAX(span.until, chunk->time);
	}
	journal_close(&reader);
	return span;
}

bool replay_reads(const struct replay *replay, const char *path)
{
	struct stat other;
	struct stat own;

	return path && !stat(path, &other) && !fstat(replay->fd, &own) &&
	       other.st_dev == own.st_dev && other.st_ino == own.st_ino;
}

static void feed(struct playback *playback, const struct chunk *chunk, const void *payload)
{
	if (!playback->stopped)
		playback->stopped =
			!playback->consumer.feed(playback->consumer.context, chunk, payload);
}

/* What cannot be read is a loss like any other, so no call is paired across it. */
static void feed_gap(struct playback *playback, uint16_t cpu, uint64_t time)
{
	struct note_lost lost = {.count = LOST_UNCOUNTED, .cpu = cpu, .until = time};

	playback->gaps++;
	if (!playback->in_gap)
		feed(playback, &(struct chunk){CHUNK_NOTE, NOTE_LOST, sizeof(lost), time}, &lost);
	playback->in_gap = true;
}

static void feed_stored_page(struct playback *playback, struct chunk chunk, const uint8_t *payload)
{
	if (stored_pages_read(&playback->pages, &chunk, payload)) {
		playback->in_gap = false;
		feed(playback, &chunk, playback->pages.page.data);
	} else {
		feed_gap(playback, chunk.id, MAX(chunk.time, playback->mark));
	}
}

static bool is_format(const struct chunk *chunk)
{
	return chunk->kind == CHUNK_NOTE && chunk->id == NOTE_FORMAT;
}

static void play_entry(struct playback *playback, const struct chunk *chunk, const uint8_t *payload)
{
	switch (chunk->kind) {
	case ENTRY_STORED_PAGE:
		feed_stored_page(playback, *chunk, payload);
		break;
	case CHUNK_RECORDS:
	case CHUNK_PAGE:
		playback->in_gap = false;
		feed(playback, chunk, payload);
		break;
	case CHUNK_CAPTURE:
		feed(playback, chunk, payload);
		break;
	case CHUNK_NOTE:
		if (is_format(chunk) && !format_trial_next_is_safe(&playback->formats))
			feed_gap(playback, 0, chunk->time);
		else
			feed(playback, chunk, payload);
		break;
	case CHUNK_MARK:
		/* The closing mark is fed at the end, whether or not the file has it. */
		if (chunk->time == UINT64_MAX)
			break;
		playback->mark = chunk->time;
		feed(playback, chunk, payload);
		break;
	default:
		playback->ended = chunk->kind == ENTRY_END;
	}
}

/* Lookups were saved after the records that needed them. A time of 0 puts them before all else. */
static void look_ahead(struct playback *playback)
{
	struct journal_reader reader;
	struct entry entry;
	const uint8_t *payload;

	open_journal(playback->replay, &reader);
	while (!playback->stopped && (payload = journal_next(&reader, &entry))) {
		const struct chunk *chunk = &entry.chunk;

		if (chunk->kind == ENTRY_LOOKUP && chunk->id != NOTE_FORMAT)
			feed(playback, &(struct chunk){CHUNK_NOTE, chunk->id, chunk->size, 0},
			     payload);
		if (is_format(chunk))
			format_trial_add(&playback->formats, payload, chunk->size);
	}
	journal_close(&reader);
	format_trial_run(&playback->formats);
}

static void play_stream(struct playback *playback, struct progress *progress)
{
	const struct dat_extent *journal = &playback->replay->journal;
	struct journal_reader reader;
	struct entry entry;

	open_journal(playback->replay, &reader);
	while (!playback->stopped && !playback->ended) {
		const uint8_t *payload = journal_next(&reader, &entry);

		if (reader.skipped)
			feed_gap(playback, 0, playback->mark);
		if (!payload)
			break;
		play_entry(playback, &entry.chunk, payload);
		progress_update(progress, reader.offset - journal->offset, journal->size);
	}
	journal_close(&reader);
}

static enum replay_result verdict(const struct playback *playback, struct error *error)
{
	const struct replay *replay = playback->replay;

	if (playback->stopped)
		return REPLAY_DONE;
	if (playback->pages.is_cut || replay->full_size > replay->size) {
		error_set(error,
			  "'%s' is cut short at byte %" PRIu64 "; what it still holds was "
			  "replayed, so copy it again if you can",
			  replay->name, replay->size);
		return REPLAY_DAMAGED;
	}
	if (playback->gaps) {
		error_set(error,
			  "'%s' is damaged in %" PRIu64 " place%s; the rest was replayed, and "
			  "the gaps show as lost records",
			  replay->name, playback->gaps, playback->gaps == 1 ? "" : "s");
		return REPLAY_DAMAGED;
	}
	if (playback->ended)
		return REPLAY_DONE;
	error_set(error,
		  "'%s' is cut short: its recorder was killed, ran out of room or is still "
		  "running; all that it holds was replayed",
		  replay->name);
	return REPLAY_UNFINISHED;
}

enum replay_result replay_run(struct replay *replay, struct replay_consumer consumer, bool progress,
			      struct error *error)
{
	struct playback playback = {
		replay, consumer,
		.pages = {replay->fd, replay->size, replay->base, .bytes_read = 0}};
	struct progress line;
	enum replay_result result;

	progress_init(&line, progress);
	if (replay->foreign) {
		result = foreign_run(replay->name, replay->fd, consumer, &line, error);
	} else {
		look_ahead(&playback);
		play_stream(&playback, &line);
		result = verdict(&playback, error);
	}
	progress_clear(&line);
	feed(&playback, &(struct chunk){.kind = CHUNK_MARK, .time = UINT64_MAX}, NULL);
	text_free(&playback.pages.page);
	format_trial_free(&playback.formats);
	return result;
}

struct record_feeder {
	struct chunk_sink chunks;
	struct replay_listener listener;
};

static bool feed_records(void *context, const struct chunk *chunk, const void *payload)
{
	const struct record_feeder *feeder = context;

	feeder->chunks.feed(feeder->chunks.context, chunk, payload);
	return feeder->listener.wants_more(feeder->listener.context);
}

enum replay_result replay_records(struct replay *replay, struct replay_listener listener,
				  bool progress, struct error *error)
{
	struct unpacker unpacker = {.out = listener.records};
	struct upgrade *upgrade = replay->is_old ? upgrade_create(listener.records) : NULL;
	struct record_feeder feeder = {upgrade ? upgrade_input(upgrade)
					       : (struct chunk_sink){unpacker_feed, &unpacker},
				       listener};
	enum replay_result result = replay_run(
		replay, (struct replay_consumer){feed_records, &feeder}, progress, error);

	upgrade_destroy(upgrade);
	unpacker_free(&unpacker);
	return result;
}

void replay_close(struct replay *replay)
{
	if (!replay)
		return;
	if (replay->fd >= 0 && !replay->base)
		close(replay->fd);
	free(replay->name);
	free(replay);
}
