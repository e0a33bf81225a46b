/* Any bytes as a recording, through the merge, the tracker and every sink. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "output/filter.h"
#include "output/report.h"
#include "output/text.h"
#include "recording/dat_header.h"
#include "recording/packing.h"
#include "recording/replay.h"
#include "recording/upgrade/upgrade.h"
#include "syscalls/print.h"
#include "tracker/decoders.h"
#include "tracker/tracker.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
const char *__lsan_default_suppressions(void);

/* The library drops a few bytes for each format that it cannot parse. */
const char *__lsan_default_suppressions(void)
{
	return "leak:libtraceevent";
}

/* Mends a journal's checksums, or no change would get past them to the code behind. */
static void seal(uint8_t *file, size_t size)
{
	struct entry entry;

	for (size_t at = sizeof(struct journal_header); at + sizeof(entry) <= size;
	     at += ENTRY_SPAN(entry.chunk.size)) {
		memcpy(&entry, file + at, sizeof(entry));
		if (entry.chunk.size > size - at - sizeof(entry))
			return;
		entry.payload_sum = journal_checksum(file + at + sizeof(entry), entry.chunk.size);
		entry.header_sum = journal_checksum(&entry, offsetof(struct entry, header_sum));
		memcpy(file + at, &entry, sizeof(entry));
	}
}

static void check_output(void *context, const char *bytes, size_t size)
{
	/* Packets are no text. */
	if (reports_have(context, REPORT_TRAFFIC))
		return;
	for (size_t i = 0; i < size; i++)
		if (((uint8_t)bytes[i] < ' ' && bytes[i] != '\n') || bytes[i] == '\177')
			abort();
}

static bool feed(void *context, const struct chunk *chunk, const void *payload)
{
	const struct chunk_sink *sink = context;

	sink->feed(sink->context, chunk, payload);
	return true;
}

static struct sink *create_sinks(struct config *config, struct output *output, size_t choice)
{
	struct sinks sinks = {0};
	size_t kinds = 1;

	while (report_kind_at(kinds))
		kinds++;
	*config = (struct config){
		.filter = {.signals = UINT64_MAX, .status = STATUS_ALL},
		.text = {.clock = CLOCK_STYLE_TIME, .durations = true, .duration_decimals = 6},
		.json = true,
		.reports = {(char **)&report_kind_at(choice % kinds)->name, 1},
		.summary = SUMMARY_ALSO,
		.counters = !(report_kind_at(choice % kinds)->traits & REPORT_DOCUMENT),
	};
	style_init(&config->style);
	config->style.descriptors = DETAIL_ALL;
	config->filter.syscalls = config->style.verbose;
	sinks_add(&sinks, text_sink_create(config, output, NULL));
	reports_create(config, output, true, &sinks);
	return filter_create(&config->filter, sinks);
}

/*
 * A file with formats costs a fork, and most changes to it only spoil those. So one with none
 * borrows the sample's, which lets the fuzzer work quickly on records and notes.
 */
static void lend_formats(struct chunk_sink sink)
{
	int fd = open("tests/samples/recording.journal", O_RDONLY | O_CLOEXEC);
	struct journal_reader reader;
	struct entry entry;

	if (!journal_open(&reader, fd, 0, (uint64_t)lseek(fd, 0, SEEK_END)))
		abort();
	for (const uint8_t *payload; (payload = journal_next(&reader, &entry));) {
		const uint8_t *print = memmem(payload, entry.chunk.size, "print fmt:", 10);

		if (entry.chunk.kind != CHUNK_NOTE || entry.chunk.id != NOTE_FORMAT || !print)
			continue;
		/* Parsing the print formats would take most of the time. */
		entry.chunk.size = (uint32_t)(print - payload);
		sink.feed(sink.context, &entry.chunk, payload);
	}
	journal_close(&reader);
	close(fd);
}

static void play(struct replay *replay, size_t choice, bool has_formats, bool is_old)
{
	struct config config;
	struct output output = {.divert = check_output, .divert_context = &config};
	struct error error;
	struct sink *sink = create_sinks(&config, &output, choice);
	struct tracker *tracker = tracker_create(&(struct tracker_options){
		.decoders = all_decoders, .sink = sink, .descriptors = true});
	struct unpacker unpacker = {.out = tracker_consumer(tracker)};
	struct upgrade *upgrade = upgrade_create(unpacker.out);
	struct chunk_sink input =
		is_old ? upgrade_input(upgrade) : (struct chunk_sink){unpacker_feed, &unpacker};

	if (!has_formats)
		lend_formats(input);
	replay_run(replay, (struct replay_consumer){feed, &input}, false, &error);
	tracker_finish(tracker);
	output_flush(&output);
	upgrade_destroy(upgrade);
	unpacker_free(&unpacker);
	SINK_CALL(sink, destroy);
	tracker_destroy(tracker);
	text_free(&output.text);
	free(output.refusal);
}

/* Another tool's file is read by a child process, whose faults are the library's. */
static bool is_foreign(int fd, const uint8_t *data, size_t size)
{
	struct window file = {.fd = fd, .end = size};
	struct journal_option option;
	bool foreign = size && *data == *DAT_MAGIC &&
		       (!dat_header_find_journal(&file, &option) || option.extent.offset > size ||
			!memmem(data + option.extent.offset, size - option.extent.offset,
				JOURNAL_MAGIC, sizeof(JOURNAL_MAGIC)));

	text_free(&file.buffer);
	return foreign;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	uint8_t *file = xmemdup(data, size);
	int fd = memfd_create("recording", MFD_CLOEXEC);
	char *path = xasprintf("/proc/self/fd/%d", fd);
	struct error error;

	if (*file == *JOURNAL_MAGIC)
		seal(file, size);
	if (!file_write_all(fd, file, size))
		abort();
	struct replay *replay = is_foreign(fd, file, size) ? NULL : replay_open(path, &error);

	if (replay)
		play(replay, size, memmem(file, size, "\nformat:\n", 9),
		     !memmem(file, size, &(struct journal_header){JOURNAL_MAGIC, JOURNAL_VERSION},
			     sizeof(struct journal_header)));
	replay_close(replay);
	close(fd);
	free(path);
	free(file);
	return 0;
}
