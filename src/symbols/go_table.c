#include "symbols/go_table.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/map.h"
#include "symbols/code.h"
#include "symbols/contents.h"
#include "symbols/linkage.h"

#define HEADER_SIZE 8
#define SETS_STACK_POINTER 2 /* among a function's flags */
#define INLINING_SEQUENCE 2
#define INLINING_DATA 3

/* Words of the runtime's description of its module, whose first points at the table. */
enum {
	MODULE_NAMES = 1,
	MODULE_CODE_END = 21,
	MODULE_CODE = 22,
	MODULE_FUNCTION_DATA = 38, /* two more from 1.20 on */
};

/* The 32-bit fields of a function's record, after its address. */
enum function_field {
	FUNCTION_NAME,
	FUNCTION_FRAME_SIZES = 3,
	FUNCTION_FILES,
	FUNCTION_LINES,
	FUNCTION_SEQUENCE_COUNT,
	FUNCTION_UNIT,
	FUNCTION_KINDS, /* one more from 1.20 on; the sequences and then the data follow it */
};

struct go_table {
	const uint8_t *bytes;
	uint64_t size;
	uint64_t address;
	unsigned release;      /* 0 if there is no table that can be read */
	unsigned address_size; /* in the pairs and the records */
	uint64_t count;	       /* of functions */
	uint64_t code;	       /* what their addresses count from */
	uint64_t function_data;
	/* The offsets of the parts. The last is pairs of a function's address and its record. */
	uint64_t names, units, files, sequences, records, pairs;
};

struct go_function {
	uint64_t start, end;
	uint64_t fields; /* their offset */
};

/* 0 outside the table. */
static uint64_t number_at(const struct go_table *table, uint64_t at, unsigned size)
{
	uint64_t value = 0;

	if (at < table->size && size <= table->size - at)
		memcpy(&value, table->bytes + at, size);
	return value;
}

static uint32_t item_at(const struct go_table *table, uint64_t array, uint64_t index)
{
	return (uint32_t)number_at(table, array + index * sizeof(uint32_t), sizeof(uint32_t));
}

static const char *string_at(const struct go_table *table, uint64_t at)
{
	return at < table->size && memchr(table->bytes + at, 0, table->size - at)
		       ? (const char *)table->bytes + at
		       : NULL;
}

/* The magic number, two zeros, the size of the shortest instruction and that of a word. */
static unsigned release_of(const struct go_table *table, unsigned word)
{
	static const unsigned releases[] = {[0xb] = 2, [0xa] = 16, [0] = 18, [1] = 20, [0xf] = 0};

	return table->size > HEADER_SIZE && number_at(table, 0, 6) >> 4 == 0xfffffff &&
			       table->bytes[7] == word
		       ? releases[*table->bytes & 0xf]
		       : 0;
}

static struct go_function function_at(const struct go_table *table, uint64_t index)
{
	unsigned size = table->address_size;
	uint64_t pair = table->pairs + 2 * index * size;

	return (struct go_function){table->code + number_at(table, pair, size),
				    table->code + number_at(table, pair + 2UL * size, size),
				    table->records + number_at(table, pair + size, size) + size};
}

/* The words after the header give the count of functions, and from 1.16 on the parts. */
static bool read_header(struct go_table *table, unsigned word)
{
	unsigned release = release_of(table, word);
	uint64_t header[8];

	if (!release)
		return false;
	for (size_t i = 0; i < COUNT_OF(header); i++)
		header[i] = number_at(table, HEADER_SIZE + i * word, word);
	const uint64_t *parts = header + 2 + (release >= 18);

	*table = (struct go_table){table->bytes,
				   table->size,
				   table->address,
				   release,
				   release >= 18 ? sizeof(uint32_t) : word,
				   header[0],
				   release >= 18 ? header[2] : 0,
				   .pairs = HEADER_SIZE + word};
	if (release >= 16) {
		table->names = parts[0];
		table->units = parts[1];
		table->files = parts[2];
		table->sequences = parts[3];
		table->records = table->pairs = parts[4];
	}
	struct go_function first = function_at(table, 0);

	/* A record begins with its function's address. */
	if (table->count && table->count < table->size && first.start < first.end &&
	    number_at(table, first.fields - table->address_size, table->address_size) ==
		    first.start - table->code)
		return true;
	table->release = 0;
	return false;
}

static bool search_for_header(struct go_table *table, const struct image *image,
			      const struct segment *segment)
{
	unsigned word = image->machine->word;

	for (uint64_t skip = -segment->address % word; skip < segment->size; skip += word) {
		*table =
			(struct go_table){image->bytes + segment->offset + skip,
					  segment->size - skip, .address = segment->address + skip};
		if (read_header(table, word))
			return true;
	}
	return false;
}

/* Another linker than Go's may have put it into a section with other data. */
static bool find_table(struct go_table *table, struct image *image)
{
	struct segment section;
	const char *name;

	for (size_t i = 1; image_section(image, i, &name, &section); i++)
		if (strstr(name, ".gopclntab") && search_for_header(table, image, &section))
			return true;
	for (size_t i = image->segment_count; i--;)
		if (search_for_header(table, image, &image->segments[i]))
			return true;
	return false;
}

/* In a file that can be loaded anywhere, a pointer may be only in its relocation. */
static uint64_t pointer_at(const struct image *image, const struct map *slots, uint64_t address)
{
	const struct linkage_slot *slot = map_get(slots, address);

	return slot ? slot->value : image_word(image, address);
}

static bool search_for_module(struct go_table *table, const struct image *image,
			      const struct segment *segment, const struct map *slots)
{
	uint64_t word = image->machine->word;
	uint64_t code_size = function_at(table, table->count).start - table->code;

	for (uint64_t at = (segment->address + word - 1) & -word;
	     at - segment->address < segment->size; at += word) {
		if (pointer_at(image, slots, at) != table->address ||
		    pointer_at(image, slots, at + MODULE_NAMES * word) !=
			    table->address + table->names)
			continue;
		uint64_t code = pointer_at(image, slots, at + MODULE_CODE * word);

		if (pointer_at(image, slots, at + MODULE_CODE_END * word) - code != code_size)
			continue;
		table->code = code;
		table->function_data =
			pointer_at(image, slots,
				   at + (MODULE_FUNCTION_DATA + 2 * (table->release >= 20)) * word);
		return true;
	}
	return false;
}

/* From Go 1.26 on only the module says where the code starts. With cgo, other code comes first. */
static void read_module(struct go_table *table, struct image *image)
{
	struct map by_address = {0};
	struct linkage_slot *slots;
	size_t count = image_slots(image, &slots);

	for (size_t i = 0; i < count; i++)
		map_put(&by_address, slots[i].address, &slots[i]);
	for (size_t i = image->segment_count;
	     i-- && !search_for_module(table, image, &image->segments[i], &by_address);)
		continue;
	map_free(&by_address, NULL);
	free(slots);
}

static const struct go_table *table_of(struct image *image)
{
	if (image->go_table)
		return image->go_table;
	struct go_table *table = image->go_table = xcalloc(1, sizeof(*table));

	if (!image->is_go || !find_table(table, image))
		*table = (struct go_table){0};
	if (table->release >= 18)
		read_module(table, image);
	if (!code_segment(image, function_at(table, 0).start) ||
	    (table->release >= 18 && !table->code))
		table->count = 0;
	return table;
}

unsigned go_table_release(struct image *image)
{
	return table_of(image)->release;
}

static const char *name_of(const struct go_table *table, const struct go_function *function)
{
	return string_at(table, table->names + item_at(table, function->fields, FUNCTION_NAME));
}

void go_table_list(struct image *image, void (*visit)(struct image *image, struct symbol symbol))
{
	const struct go_table *table = table_of(image);

	for (uint64_t i = 0; i < table->count; i++) {
		struct go_function function = function_at(table, i);
		const char *name = name_of(table, &function);

		if (function.end > function.start && name)
			visit(image, (struct symbol){.address = function.start,
						     .size = function.end - function.start,
						     .name = name,
						     .is_function = true,
						     .is_global = true});
	}
}

static bool find_function(const struct go_table *table, uint64_t address, struct go_function *out)
{
	for (uint64_t low = 0, high = table->count; low < high;) {
		uint64_t middle = low + (high - low) / 2;

		*out = function_at(table, middle);
		if (address < out->start)
			high = middle;
		else if (address >= out->end)
			low = middle + 1;
		else
			return true;
	}
	return false;
}

static uint32_t next_varint(const struct go_table *table, uint64_t *at)
{
	uint32_t value = 0;

	for (unsigned shift = 0, byte = 0x80; byte & 0x80 && shift < 32; shift += 7) {
		byte = (unsigned)number_at(table, (*at)++, 1);
		value |= (byte & 0x7f) << shift;
	}
	return value;
}

/* A sequence is pairs of a signed change to the value and the length of its code. -1 if it has
 * none. */
static int32_t value_at(const struct go_table *table, const struct go_function *function,
			unsigned field, uint64_t address)
{
	uint32_t offset = item_at(table, function->fields, field);
	uint64_t at = table->sequences + offset;
	uint32_t value = UINT32_MAX;

	for (uint64_t end = function->start; offset && at < table->size;) {
		uint32_t change = next_varint(table, &at);

		if (!change && end != function->start)
			break;
		value += (change >> 1) ^ -(change & 1);
		end += (uint64_t)next_varint(table, &at) * table->bytes[6];
		if (address < end)
			return (int32_t)value;
	}
	return -1;
}

static unsigned kinds_field(const struct go_table *table)
{
	return FUNCTION_KINDS + (table->release >= 20);
}

bool go_table_place(struct image *image, uint64_t address, struct go_place *out)
{
	const struct go_table *table = table_of(image);
	struct go_function function;

	if (!find_function(table, address, &function))
		return false;
	*out = (struct go_place){name_of(table, &function),
				 value_at(table, &function, FUNCTION_FRAME_SIZES, address),
				 table->release >= 16 &&
					 item_at(table, function.fields, kinds_field(table)) >> 8 &
						 SETS_STACK_POINTER};
	return out->function && out->frame_size >= 0;
}

/* Which of the function's inlined calls the address lies in, or -1. */
static int32_t inlining_at(const struct go_table *table, const struct go_function *function,
			   uint64_t address)
{
	return item_at(table, function->fields, FUNCTION_SEQUENCE_COUNT) > INLINING_SEQUENCE
		       ? value_at(table, function, kinds_field(table) + 1 + INLINING_SEQUENCE,
				  address)
		       : -1;
}

/* The name of an inlined function. *address becomes that of its call. NULL if it cannot be read. */
static const char *leave_inlined(const struct image *image, const struct go_function *function,
				 int32_t index, uint64_t *address)
{
	const struct go_table *table = image->go_table;
	uint64_t data = kinds_field(table) + 1UL +
			item_at(table, function->fields, FUNCTION_SEQUENCE_COUNT);
	uint64_t entry =
		table->release >= 20 ? 16UL * (uint32_t)index + 4 : 20UL * (uint32_t)index + 12;
	struct {
		uint32_t name, call;
	} inlined;
	size_t size;
	const uint8_t *bytes =
		image_bytes(image,
			    table->function_data +
				    item_at(table, function->fields, data + INLINING_DATA) + entry,
			    &size);

	if (!table->function_data || size < sizeof(inlined))
		return NULL;
	memcpy(&inlined, bytes, sizeof(inlined));
	*address = function->start + inlined.call;
	/* The module's layout is not promised, so what it led to has to fit. */
	if (*address >= function->end || inlining_at(table, function, *address) >= index ||
	    !inlined.name || inlined.name >= table->units - table->names ||
	    number_at(table, table->names + inlined.name - 1, 1))
		return NULL;
	return string_at(table, table->names + inlined.name);
}

const char *go_table_inlined_at(struct image *image, uint64_t address, unsigned depth,
				const char **file, uint32_t *line)
{
	const struct go_table *table = table_of(image);
	struct go_function function;
	const char *name = NULL;
	uint64_t call = address;

	if (table->release < 16 || !find_function(table, address, &function))
		return NULL;
	for (unsigned level = 0; level <= depth; level++) {
		int32_t index = inlining_at(table, &function, address = call);

		name = index < 0 ? NULL : leave_inlined(image, &function, index, &call);
		if (!name && index >= 0)
			return NULL;
	}
	int32_t file_index = value_at(table, &function, FUNCTION_FILES, address);
	int32_t number = value_at(table, &function, FUNCTION_LINES, address);
	uint64_t unit = item_at(table, function.fields, FUNCTION_UNIT);

	if (file_index >= 0 && number > 0) {
		*file = string_at(table, table->files + item_at(table, table->units,
								unit + (uint32_t)file_index));
		*line = (uint32_t)number;
	}
	return name;
}
