#include "recording/dat_header.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "model/arch.h"
#include "recording/dat_records.h"
#include "wire/note.h"

#define COMM_SIZE 16

static void name_thread(struct dat_header *header, int32_t tid, const char *comm)
{
	char *name = map_get(&header->comms, (uint32_t)tid);

	if (!name) {
		name = xcalloc(1, COMM_SIZE);
		map_put(&header->comms, (uint32_t)tid, name);
	}
	memset(name, 0, COMM_SIZE);
	/* The list has a line for each thread, and other tools print the names as they are. */
	for (size_t i = 0; i < COMM_SIZE - 1 && comm[i]; i++)
		name[i] = comm[i] >= ' ' && comm[i] <= '~' ? comm[i] : '?';
}

void dat_header_init(struct dat_header *header)
{
	*header = (struct dat_header){0};
	for (struct text note = {0}; dat_records_format(&note, header->format_count);
	     note = (struct text){0})
		ARRAY_PUSH(header->formats, header->format_count, note);
}

static void learn_format(struct dat_header *header, const uint8_t *payload, size_t size)
{
	const char *line = memmem(payload, size, "\nID: ", strlen("\nID: "));
	struct text note = {0};

	if (!memchr(payload, '\0', size) || !line ||
	    dat_records_replace((const char *)payload, size))
		return;
	text_add(&note, payload, size);
	line = text_string(&note) + (line - (const char *)payload);
	map_put(&header->format_ids, strtoul(line + strlen("\nID: "), NULL, 10), header);
	ARRAY_PUSH(header->formats, header->format_count, note);
}

bool dat_header_has_format(const struct dat_header *header, uint16_t id)
{
	return map_get(&header->format_ids, id);
}

static void learn_name(struct dat_header *header, const struct capture_record *event)
{
	if (event->kind == EVENT_ARRIVAL)
		name_thread(header, event->kernel_tid, ((const struct event_arrival *)event)->name);
	else if (event->kind == EVENT_BIRTH)
		name_thread(header, event->value, ((const struct event_birth *)event)->name);
	else if (event->kind == EVENT_RENAME)
		name_thread(header, event->kernel_tid, ((const struct event_rename *)event)->name);
}

void dat_header_learn(struct dat_header *header, const struct record *record)
{
	struct note_thread thread;
	struct note_start start;

	if (record->kind == RECORD_NOTE && note_read(record, NOTE_START, &start, sizeof(start)) &&
	    start.abi < ABI_COUNT && !(start.flags & START_ABI_IS_UNKNOWN))
		header->machine = abi_name(start.abi);
	else if (record->kind == RECORD_EVENT)
		learn_name(header, record_head(record));
	else if (record->kind == RECORD_NOTE && record->value == NOTE_FORMAT)
		learn_format(header, record->data, record->size);
	else if (record->kind == RECORD_NOTE &&
		 note_read(record, NOTE_THREAD, &thread, sizeof(thread)))
		name_thread(header, thread.kernel_tid, thread.comm);
}

/* The file is little-endian, like every machine that systrail is built for. */
static void put_number(struct text *out, uint64_t value, size_t size)
{
	text_add(out, &value, size);
}

static void put_word(struct text *out, const char *word)
{
	text_add(out, word, strlen(word) + 1);
}

static void put_block(struct text *out, const char *bytes, size_t size)
{
	put_number(out, size, 8);
	text_add(out, bytes, size);
}

static void put_ring_layout(struct text *out, uint32_t page_size)
{
	struct text layout = {0};

	put_word(out, "header_page");
	text_printf(&layout,
		    "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
		    "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
		    "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
		    "\tfield: char data;\toffset:16;\tsize:%u;\tsigned:0;\n",
		    page_size - PAGE_HEADER_SIZE);
	put_block(out, layout.data, layout.len);
	put_word(out, "header_event");
	layout.len = 0;
	text_put(&layout, "\ttype_len    :    5 bits\n\ttime_delta  :   27 bits\n"
			  "\tarray       :   32 bits\n");
	put_block(out, layout.data, layout.len);
	text_free(&layout);
}

/* The count of the system's formats, and then each. */
static void put_system(struct text *out, const struct dat_header *header, const char *system)
{
	size_t count_at = out->len;
	size_t skip = strlen(system) + 1;
	uint32_t count = 0;

	put_number(out, 0, sizeof(count));
	for (size_t i = 0; i < header->format_count; i++) {
		const struct text *note = &header->formats[i];

		if (strcmp(note->data, system) != 0)
			continue;
		put_block(out, note->data + skip, note->len - skip);
		count++;
	}
	memcpy(out->data + count_at, &count, sizeof(count));
}

static void put_formats(struct text *out, const struct dat_header *header)
{
	put_system(out, header, "ftrace");
	size_t count_at = out->len;
	uint32_t count = 0;

	put_number(out, 0, sizeof(count));
	for (size_t i = 0; i < header->format_count; i++) {
		const char *system = header->formats[i].data;
		size_t first = 0;

		while (strcmp(header->formats[first].data, system) != 0)
			first++;
		if (first < i || !strcmp(system, "ftrace"))
			continue;
		put_word(out, system);
		put_system(out, header, system);
		count++;
	}
	memcpy(out->data + count_at, &count, sizeof(count));
}

static void put_names(struct text *out, const struct dat_header *header)
{
	struct text list = {0};

	for (size_t i = 0; i < header->comms.capacity; i++) {
		const struct map_slot *slot = &header->comms.slots[i];

		if (slot->value && *(const char *)slot->value)
			text_printf(&list, "%d %s\n", (int)slot->key, (const char *)slot->value);
	}
	put_block(out, list.data, list.len);
	text_free(&list);
}

static void put_machine(struct text *out, const struct dat_header *header)
{
	struct text formats = {0};

	if (header->machine)
		text_printf(&formats, DAT_MACHINE_SIGN "%s\"\n", header->machine);
	put_number(out, formats.len, 4);
	text_add(out, formats.data, formats.len);
	text_free(&formats);
}

void dat_header_put(struct text *out, const struct dat_header *header, uint32_t page_size,
		    const struct journal_option *option, const struct dat_extent *cpus,
		    uint32_t cpu_count)
{
	put_word(out, DAT_MAGIC "6");
	put_number(out, 0, 1); /* little-endian */
	put_number(out, 8, 1); /* the size of a long */
	put_number(out, page_size, 4);
	put_ring_layout(out, page_size);
	put_formats(out, header);
	put_number(out, 0, 4); /* no kallsyms */
	put_machine(out, header);
	put_names(out, header);
	put_number(out, cpu_count, 4);
	put_word(out, "options  ");
	put_number(out, DAT_OPTION_JOURNAL, 2);
	put_number(out, sizeof(*option), 4);
	text_add(out, option, sizeof(*option));
	put_number(out, 0, 2);
	put_word(out, "flyrecord");
	text_add(out, cpus, cpu_count * sizeof(*cpus));
}

void dat_header_free(struct dat_header *header)
{
	for (size_t i = 0; i < header->format_count; i++)
		text_free(&header->formats[i]);
	free(header->formats);
	map_free(&header->comms, free);
	map_free(&header->format_ids, NULL);
}

/* Once a read fails, all that follow give zeros, which ends every loop. */
struct scanner {
	struct window *file;
	uint64_t at;
	bool failed;
};

static void skip(struct scanner *scanner, uint64_t size)
{
	scanner->failed |= size > scanner->file->end - scanner->at;
	if (!scanner->failed)
		scanner->at += size;
}

static const uint8_t *take(struct scanner *scanner, size_t size)
{
	const uint8_t *bytes = scanner->failed ? NULL : window_at(scanner->file, scanner->at, size);

	scanner->failed = !bytes;
	skip(scanner, size);
	return bytes;
}

static uint64_t take_number(struct scanner *scanner, size_t size)
{
	const uint8_t *bytes = take(scanner, size);
	uint64_t value = 0;

	if (bytes)
		memcpy(&value, bytes, size);
	return value;
}

static void expect_word(struct scanner *scanner, const char *word)
{
	const uint8_t *bytes = take(scanner, strlen(word) + 1);

	scanner->failed = !bytes || memcmp(bytes, word, strlen(word) + 1) != 0;
}

static void skip_blocks(struct scanner *scanner, uint64_t count, size_t size_of_size)
{
	while (count-- && !scanner->failed)
		skip(scanner, take_number(scanner, size_of_size));
}

/* Returns the number of CPUs. */
static uint64_t skip_to_options(struct scanner *scanner)
{
	expect_word(scanner, DAT_MAGIC "6");
	skip(scanner, 1 + 1 + 4);
	expect_word(scanner, "header_page");
	skip_blocks(scanner, 1, 8);
	expect_word(scanner, "header_event");
	skip_blocks(scanner, 1, 8);
	skip_blocks(scanner, take_number(scanner, 4), 8);
	for (uint64_t systems = take_number(scanner, 4); systems && !scanner->failed; systems--) {
		while (take_number(scanner, 1))
			continue;
		skip_blocks(scanner, take_number(scanner, 4), 8);
	}
	skip_blocks(scanner, 2, 4);
	skip_blocks(scanner, 1, 8);
	uint64_t cpus = take_number(scanner, 4);

	expect_word(scanner, "options  ");
	return cpus;
}

bool dat_header_find_journal(struct window *file, struct journal_option *option)
{
	struct scanner scanner = {.file = file};

	skip_to_options(&scanner);
	for (uint64_t id; (id = take_number(&scanner, 2));) {
		uint64_t size = take_number(&scanner, 4);

		if (id != DAT_OPTION_JOURNAL || size < offsetof(struct journal_option, file_size)) {
			skip(&scanner, size);
			continue;
		}
		const uint8_t *bytes = take(&scanner, MIN(size, sizeof(*option)));

		if (!bytes)
			return false;
		*option = (struct journal_option){0};
		memcpy(option, bytes, MIN(size, sizeof(*option)));
		return !memcmp(option->header.magic, JOURNAL_MAGIC, sizeof(JOURNAL_MAGIC));
	}
	return false;
}

uint64_t dat_header_pages_end(struct window *file)
{
	struct scanner scanner = {.file = file};
	uint64_t cpus = skip_to_options(&scanner);
	uint64_t end = 0;

	while (take_number(&scanner, 2))
		skip_blocks(&scanner, 1, 4);
	expect_word(&scanner, "flyrecord");
	while (cpus-- && !scanner.failed) {
		uint64_t offset = take_number(&scanner, 8);
		uint64_t size = take_number(&scanner, 8);

		end = MAX(end, offset + size);
	}
	return end;
}
