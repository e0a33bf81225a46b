/* The journal is read twice: once to measure each part of the file, and once to write them. */
#include "recording/dat_writer.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/alloc.h"
#include "recording/dat_header.h"
#include "recording/page_builder.h"

#define SMALLEST_PAGE 4096
#define BATCH ((size_t)64 * 1024)

/* A run of the file that is written from its start to its end. */
struct part {
	struct dat_extent extent;
	struct text pending; /* the last bytes counted in extent.size */
};

struct cpu {
	uint16_t id; /* as a chunk has it */
	struct part part;
	struct page_builder builder;
};

struct writer {
	int fd;
	int error;
	bool measuring;
	uint32_t page_size;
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

static void put_entry(struct writer *writer, const struct chunk *chunk, const void *payload)
{
	journal_put(&writer->journal.pending, chunk, payload);
	grow_part(writer, &writer->journal, ENTRY_SPAN(chunk->size));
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

/* To trace-cmd, the pages of uprobes are those of further CPUs, after the real ones. */
static struct cpu *find_cpu(struct writer *writer, uint16_t id)
{
	uint32_t at = id & PAGE_OF_HITS ? 0 : MIN(id, writer->cpu_count);

	while (at && (at == writer->cpu_count || writer->cpus[at].id > id))
		at--;
	while (at < writer->cpu_count && writer->cpus[at].id < id)
		at++;
	while (at == writer->cpu_count || writer->cpus[at].id > id) {
		uint16_t next = id & PAGE_OF_HITS ? id : (uint16_t)at;

		ARRAY_PUSH(writer->cpus, writer->cpu_count, (struct cpu){0});
		memmove(writer->cpus + at + 1, writer->cpus + at,
			(writer->cpu_count - 1 - at) * sizeof(*writer->cpus));
		writer->cpus[at] = (struct cpu){.id = next};
		at += next != id;
	}
	return &writer->cpus[at];
}

/* A quiet target gives many pages of a few records each, so pages are joined where they fit. */
static void put_page(struct writer *writer, const struct entry *entry, const uint8_t *page)
{
	struct chunk chunk = entry->chunk;

	struct cpu *cpu = find_cpu(writer, chunk.id);
	struct stored_page stored = {.size = chunk.size, .sum = entry->payload_sum};

	while (!page_builder_join(&cpu->builder, page, chunk.size, writer->page_size))
		end_page(writer, cpu);
	memcpy(stored.header, page, PAGE_HEADER_SIZE);
	stored.offset = cpu->part.extent.offset + cpu->part.extent.size + cpu->builder.page.len -
			(chunk.size - PAGE_HEADER_SIZE);
	chunk.kind = ENTRY_STORED_PAGE;
	chunk.size = sizeof(stored);
	put_entry(writer, &chunk, &stored);
}

static void take_entry(struct writer *writer, const struct entry *entry, const uint8_t *payload)
{
	const struct chunk *chunk = &entry->chunk;

	if (writer->measuring)
		dat_header_learn(&writer->header, chunk, payload);
	if (chunk->kind != CHUNK_PAGE)
		put_entry(writer, chunk, payload);
	else if (chunk->size >= PAGE_HEADER_SIZE && chunk->size <= writer->page_size &&
		 (chunk->id & ~PAGE_OF_HITS) < JOURNAL_CPUS_MAX)
		put_page(writer, entry, payload);
}

static void run_pass(struct writer *writer, int journal, uint64_t journal_size)
{
	struct journal_reader reader;
	struct entry entry = {0};
	const uint8_t *payload;

	journal_open(&reader, journal, 0, journal_size);
	journal_put_header(&writer->journal.pending);
	grow_part(writer, &writer->journal, sizeof(struct journal_header));
	while (!writer->error && (payload = journal_next(&reader, &entry)) && !reader.skipped)
		take_entry(writer, &entry, payload);
	/* Somebody has changed the journal. What is left of it is worth more than a false copy. */
	if (!writer->error && (reader.skipped || entry.chunk.kind != ENTRY_END))
		writer->error = EIO;
	journal_close(&reader);
	for (uint32_t i = 0; i < writer->cpu_count; i++) {
		end_page(writer, &writer->cpus[i]);
		flush_part(writer, &writer->cpus[i].part);
	}
	flush_part(writer, &writer->journal);
}

/* Gives each measured part its place, and writes the head. */
static void lay_out(struct writer *writer)
{
	uint32_t count = MAX(writer->cpu_count, 1);
	struct dat_extent *cpus = xcalloc(count, sizeof(*cpus));
	struct dat_extent *journal = &writer->journal.extent;
	struct part head = {0};

	dat_header_put(&head.pending, &writer->header, writer->page_size, *journal, cpus, count);
	head.extent.size = head.pending.len;
	journal->offset = roundup(head.extent.size, 8);
	uint64_t at = roundup(journal->offset + journal->size, writer->page_size);

	for (uint32_t i = 0; i < writer->cpu_count; i++) {
		struct dat_extent *extent = &writer->cpus[i].part.extent;

		cpus[i] = (struct dat_extent){at, extent->size};
		*extent = (struct dat_extent){at, 0};
		at += cpus[i].size;
	}
	head.pending.len = 0;
	dat_header_put(&head.pending, &writer->header, writer->page_size, *journal, cpus, count);
	journal->size = 0;
	writer->measuring = false;
	flush_part(writer, &head);
	text_free(&head.pending);
	free(cpus);
}

bool dat_write(int out, int journal, uint64_t journal_size, uint32_t largest_page)
{
	struct writer writer = {.fd = out, .measuring = true, .page_size = SMALLEST_PAGE};

	while (writer.page_size < largest_page)
		writer.page_size *= 2;
	run_pass(&writer, journal, journal_size);
	lay_out(&writer);
	run_pass(&writer, journal, journal_size);
	for (uint32_t i = 0; i < writer.cpu_count; i++) {
		text_free(&writer.cpus[i].part.pending);
		text_free(&writer.cpus[i].builder.page);
	}
	free(writer.cpus);
	text_free(&writer.journal.pending);
	dat_header_free(&writer.header);
	errno = writer.error;
	return !writer.error;
}
