#include "symbols/go_table.h"

#include <stdlib.h>

#include "base/map.h"
#include "symbols/contents.h"
#include "symbols/linkage.h"

#define HEADER_SIZE 8

/* Words of the runtime's description of its module, whose first points at the table. */
enum {
	MODULE_NAMES = 1,
	MODULE_CODE_END = 21,
	MODULE_CODE = 22,
};

struct go_table {
	const uint8_t *bytes;
	uint64_t size;
	uint64_t address;
};

static struct go_table find_table(struct image *image)
{
	struct go_table table = {0};
	struct segment section;
	const char *name;

	for (size_t i = 1; image_section(image, i, &name, &section); i++)
		if (strstr(name, ".gopclntab"))
			table = (struct go_table){image->bytes + section.offset, section.size,
						  section.address};
	return table;
}

/* 0 outside the table. */
static uint64_t number_at(const struct go_table *table, uint64_t at, unsigned size)
{
	uint64_t value = 0;

	if (at < table->size && size <= table->size - at)
		memcpy(&value, table->bytes + at, size);
	return value;
}

static unsigned release_of(const struct go_table *table)
{
	switch (number_at(table, 0, sizeof(uint32_t))) {
	case 0xfffffffa:
		return 16;
	case 0xfffffff0:
		return 18;
	case 0xfffffff1:
		return 20;
	default:
		return 0;
	}
}

unsigned go_table_release(struct image *image)
{
	struct go_table table = find_table(image);

	return release_of(&table);
}

/* In a file that can be loaded anywhere, a pointer may be only in its relocation. */
static uint64_t pointer_at(const struct image *image, const struct map *slots, uint64_t address)
{
	const struct slot *slot = map_get(slots, address);

	return slot ? slot->value : image_word(image, address);
}

static uint64_t search_segment(const struct image *image, const struct segment *segment,
			       const struct map *slots, const uint64_t expected[static 3])
{
	uint64_t word = image->machine->word;

	for (uint64_t at = (segment->address + word - 1) & -word;
	     at - segment->address < segment->size; at += word) {
		if (pointer_at(image, slots, at) != expected[0] ||
		    pointer_at(image, slots, at + MODULE_NAMES * word) != expected[1])
			continue;
		uint64_t code = pointer_at(image, slots, at + MODULE_CODE * word);

		if (pointer_at(image, slots, at + MODULE_CODE_END * word) - code == expected[2])
			return code;
	}
	return 0;
}

/*
 * Where Go's code starts, or 0. From Go 1.26 on the table does not say, and with cgo other code
 * comes first in the section. names and code_size identify the module's description.
 */
static uint64_t find_code(struct image *image, const struct go_table *table, uint64_t names,
			  uint64_t code_size)
{
	const uint64_t expected[] = {table->address, table->address + names, code_size};
	struct map by_address = {0};
	struct slot *slots;
	size_t count = image_slots(image, &slots);
	uint64_t code = 0;

	for (size_t i = 0; i < count; i++)
		map_put(&by_address, slots[i].address, &slots[i]);
	for (size_t i = image->segment_count; !code && i--;)
		code = search_segment(image, &image->segments[i], &by_address, expected);
	map_free(&by_address, NULL);
	free(slots);
	return code;
}

/*
 * The header's words give the count of functions and the offsets of the parts. The last part is
 * pairs of a function's address and the offset of its record, in which its name's offset comes
 * second. From 1.18 on, these have 32 bits, and addresses count from the start of Go's code.
 */
void go_table_list(struct image *image, void (*visit)(struct image *image, struct symbol symbol))
{
	struct go_table table = find_table(image);
	uint64_t word = image->machine->word;
	bool is_new = release_of(&table) >= 18;
	unsigned size = is_new ? sizeof(uint32_t) : image->machine->word;
	uint64_t header[8];

	for (size_t i = 0; i < sizeof(header) / sizeof(*header); i++)
		header[i] = number_at(&table, HEADER_SIZE + i * word, image->machine->word);
	uint64_t names = header[2 + is_new];
	uint64_t pairs = header[6 + is_new];
	uint64_t code_size = number_at(&table, pairs + 2 * header[0] * size, size);
	uint64_t base = is_new ? header[2] ?: find_code(image, &table, names, code_size) : 0;

	if (is_new && !base)
		return;
	for (uint64_t i = 0; release_of(&table) && i < header[0] && i < table.size / size; i++) {
		uint64_t pair = pairs + 2 * i * size;
		uint64_t start = number_at(&table, pair, size);
		uint64_t end = number_at(&table, pair + 2UL * size, size);
		uint64_t record = pairs + number_at(&table, pair + size, size);
		uint64_t name = names + number_at(&table, record + size, sizeof(uint32_t));

		if (end > start && name < table.size &&
		    memchr(table.bytes + name, 0, table.size - name))
			visit(image, (struct symbol){.address = base + start,
						     .size = end - start,
						     .name = (const char *)table.bytes + name,
						     .is_function = true,
						     .is_global = true});
	}
}
