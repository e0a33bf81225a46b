/* The journal is read twice: once to measure each part of the file, and once to write them. */
#include "recording/dat_writer.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/alloc.h"
#include "recording/dat_header.h"
#include "recording/dat_records.h"
#include "recording/packing.h"
#include "recording/page_builder.h"
#include "wire/note.h"

#define SMALLEST_PAGE 4096
#define LARGEST_PAGE (128 * 1024)
#define BATCH ((size_t)64 * 1024)

/* A run of the file that is written from its start to its end. */
struct part {
	struct dat_extent extent;
	struct text pending; /* the last bytes counted in extent.size */
};

struct cpu {
	struct part part;
	struct page_builder builder;
};

struct writer {
	int fd;
	int error;
	bool measuring;
	uint32_t page_size;
	uint32_t page_needed; /* for the largest record so far */
	struct dat_header header;
	struct part journal;
	struct cpu *cpus;
	uint32_t cpu_count;
};

static void flush_part(struct writer *writer, struct part *part)
{
	uint64_t offset = part->extent.offset + part->extent.size - part->pending.len;

	for (size_t done = 0; !writer->measuring && !writer->error && done < part->pending.len;) {
		ssize_t wrote = pwrite(writer->fd, part->pending.data + done,
				       part->pending.len - done, (off_t)(offset + done));

		if (wrote > 0)
			done += (size_t)wrote;
		else if (!wrote || errno != EINTR)
			writer->error = wrote ? errno : EIO;
	}
	part->pending.len = 0;
}

static void grow_part(struct writer *writer, struct part *part, size_t added)
{
	part->extent.size += added;
	if (part->pending.len >= BATCH)
		flush_part(writer, part);
}

static void end_page(struct writer *writer, struct cpu *cpu)
{
	const struct text *page = &cpu->builder.page;

	if (!page->len)
		return;
	if (!writer->measuring) {
		text_add(&cpu->part.pending, page->data, page->len);
		text_repeat(&cpu->part.pending, '\0', writer->page_size - page->len);
	}
	grow_part(writer, &cpu->part, writer->page_size);
	page_builder_clear(&cpu->builder);
}

/* NULL past the most that a file can have. */
static struct cpu *find_cpu(struct writer *writer, uint32_t number)
{
	if (number >= JOURNAL_CPUS_MAX)
		return NULL;
	while (writer->cpu_count <= number)
		ARRAY_PUSH(writer->cpus, writer->cpu_count, (struct cpu){0});
	return &writer->cpus[number];
}

static void put_record(void *context, const struct record *record)
{
	struct writer *writer = context;
	struct cpu *cpu = find_cpu(writer, record->cpu);
	size_t room = record->size + PAGE_OVERHEAD;

	if (!cpu || PAGE_HEADER_SIZE + room > LARGEST_PAGE)
		return;
	while (writer->page_needed < PAGE_HEADER_SIZE + room)
		writer->page_needed *= 2;
	if (cpu->builder.closed || cpu->builder.page.len + room > writer->page_size)
		end_page(writer, cpu);
	page_builder_record(&cpu->builder, MAX(record->time, cpu->builder.time), record->data,
			    record->size);
}

static void put_loss(struct writer *writer, const struct note_lost *lost, uint64_t time)
{
	struct cpu *cpu = find_cpu(writer, lost->cpu);

	if (!cpu || !lost->count)
		return;
	end_page(writer, cpu);
	page_builder_lost(&cpu->builder, MAX(time, cpu->builder.time),
			  lost->count == LOST_UNCOUNTED ? 0 : lost->count);
}

static void take_record(void *context, const struct record *record)
{
	struct writer *writer = context;
	struct note_lost lost;

	if (writer->measuring)
		dat_header_learn(&writer->header, record);
	if (record->kind == RECORD_EVENT)
		dat_records_of(record, (struct record_sink){put_record, NULL, writer});
	else if (record->kind == RECORD_TRACEFS &&
		 dat_header_has_format(&writer->header, record_format(record)))
		put_record(writer, record);
	else if (record->kind == RECORD_NOTE && note_read(record, NOTE_LOST, &lost, sizeof(lost)))
		put_loss(writer, &lost, record->time);
}

static void take_entry(struct writer *writer, struct unpacker *unpacker, const struct entry *entry,
		       const uint8_t *payload)
{
	if (!writer->measuring)
		journal_put(&writer->journal.pending, &entry->chunk, payload);
	grow_part(writer, &writer->journal, ENTRY_SPAN(entry->chunk.size));
	if (entry->chunk.kind != CHUNK_MARK)
		unpacker_feed(unpacker, &entry->chunk, payload);
}

static void run_pass(struct writer *writer, int journal, uint64_t journal_size)
{
	struct unpacker unpacker = {.out = {take_record, NULL, writer}};
	struct journal_reader reader;
	struct entry entry = {0};
	const uint8_t *payload;

	journal_open(&reader, journal, 0, journal_size);
	journal_put_header(&writer->journal.pending);
	grow_part(writer, &writer->journal, sizeof(struct journal_header));
	while (!writer->error && (payload = journal_next(&reader, &entry)) && !reader.skipped)
		take_entry(writer, &unpacker, &entry, payload);
	/* Somebody has changed the journal. What is left of it is worth more than a false copy. */
	if (!writer->error && (reader.skipped || entry.chunk.kind != ENTRY_END))
		writer->error = EIO;
	journal_close(&reader);
	unpacker_free(&unpacker);
	for (uint32_t i = 0; i < writer->cpu_count; i++) {
		end_page(writer, &writer->cpus[i]);
		flush_part(writer, &writer->cpus[i].part);
		writer->cpus[i].builder.time = 0;
	}
	flush_part(writer, &writer->journal);
}

/* Gives each measured part its place, and writes the head. */
static void lay_out(struct writer *writer)
{
	uint32_t count = MAX(writer->cpu_count, 1);
	struct dat_extent *cpus = xcalloc(count, sizeof(*cpus));
	struct journal_option option = {
		{JOURNAL_MAGIC, JOURNAL_VERSION}, writer->journal.extent, 0};
	struct part head = {0};

	dat_header_put(&head.pending, &writer->header, writer->page_size, &option, cpus, count);
	head.extent.size = head.pending.len;
	option.extent.offset = roundup(head.extent.size, 8);
	option.file_size = option.extent.offset + option.extent.size;
	uint64_t at = roundup(option.file_size, writer->page_size);

	for (uint32_t i = 0; i < writer->cpu_count; i++) {
		struct dat_extent *extent = &writer->cpus[i].part.extent;

		cpus[i] = (struct dat_extent){at, extent->size};
		*extent = (struct dat_extent){at, 0};
		at += cpus[i].size;
		option.file_size = cpus[i].size ? at : option.file_size;
	}
	head.pending.len = 0;
	dat_header_put(&head.pending, &writer->header, writer->page_size, &option, cpus, count);
	writer->journal.extent = (struct dat_extent){option.extent.offset, 0};
	writer->measuring = false;
	flush_part(writer, &head);
	text_free(&head.pending);
	free(cpus);
}

static void free_writer(struct writer *writer)
{
	for (uint32_t i = 0; i < writer->cpu_count; i++) {
		text_free(&writer->cpus[i].part.pending);
		text_free(&writer->cpus[i].builder.page);
	}
	free(writer->cpus);
	text_free(&writer->journal.pending);
	dat_header_free(&writer->header);
}

/* A record that outgrows the page has the measuring begin again. */
bool dat_write(int out, int journal, uint64_t journal_size)
{
	struct writer writer = {.page_needed = SMALLEST_PAGE};

	while (writer.page_size < writer.page_needed) {
		free_writer(&writer);
		writer = (struct writer){out, .measuring = true, .page_size = writer.page_needed,
					 .page_needed = writer.page_needed};
		dat_header_init(&writer.header);
		run_pass(&writer, journal, journal_size);
	}
	lay_out(&writer);
	run_pass(&writer, journal, journal_size);
	free_writer(&writer);
	errno = writer.error;
	return !writer.error;
}
