#include "symbols/go_table.h"

#include "symbols/linkage.h"

#define HEADER_SIZE 8

struct go_table {
	const uint8_t *bytes;
	uint64_t size;
	uint64_t text; /* the address of the code */
};

static struct go_table find_table(struct image *image)
{
	struct go_table table = {0};
	struct segment section;
	const char *name;

	for (size_t i = 1; image_section(image, i, &name, &section); i++) {
		if (strstr(name, ".gopclntab"))
			table = (struct go_table){image->bytes + section.offset, section.size,
						  table.text};
		else if (!strcmp(name, ".text"))
			table.text = section.address;
	}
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

/*
 * The header's words give the count of functions and the offsets of the parts. The last part is
 * pairs of a function's address and the offset of its record, in which its name's offset comes
 * second. From 1.18 on, these have 32 bits, and addresses count from the header's third word.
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
	uint64_t base = is_new ? header[2] ?: table.text : 0;
	uint64_t names = header[2 + is_new];
	uint64_t pairs = header[6 + is_new];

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
