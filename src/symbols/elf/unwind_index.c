/* libdw splits .eh_frame into entries, and leaves their addresses and exception tables encoded. */
#include "symbols/unwind_index.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "symbols/contents.h"
#include "symbols/elf/debug.h"
#include "symbols/linkage.h"

struct table_reader {
	const uint8_t *at;
	size_t left;
	uint64_t address;
	unsigned word;
	bool bad;
};

/* How the entries under one common entry hold their addresses. */
struct encodings {
	uint8_t code;
	uint8_t handlers;
	bool is_usable;
};

static struct table_reader cursor_at(const struct image *image, uint64_t address)
{
	struct table_reader in = {.address = address, .word = image->machine->word};

	in.at = image_bytes(image, address, &in.left);
	return in;
}

static uint8_t read_byte(struct table_reader *in)
{
	in->bad |= !in->left;
	if (in->bad)
		return 0;
	in->left--;
	in->address++;
	return *in->at++;
}

static uint64_t read_number(struct table_reader *in, uint8_t encoding)
{
	unsigned form = encoding & 7;
	bool is_leb = form == DW_EH_PE_uleb128;
	unsigned size = form ? 1U << (form - 1) : in->word;
	uint64_t value = 0;
	unsigned bits = 0;

	for (bool more = true; more && bits < 64;) {
		uint8_t byte = read_byte(in);

		value |= (uint64_t)(is_leb ? byte & 0x7f : byte) << bits;
		bits += is_leb ? 7 : 8;
		more = is_leb ? byte & 0x80 : bits < 8 * size;
	}
	uint64_t sign = encoding & DW_EH_PE_signed && bits < 64 ? UINT64_C(1) << (bits - 1) : 0;

	return (value ^ sign) - sign;
}

static uint64_t read_address(struct table_reader *in, uint8_t encoding)
{
	uint64_t here = in->address;
	uint64_t value = encoding == DW_EH_PE_omit ? 0 : read_number(in, encoding);

	return value && (encoding & 0x70) == DW_EH_PE_pcrel ? here + value : value;
}

static struct encodings read_encodings(const struct image *image, const Dwarf_CIE *common)
{
	struct table_reader in = {.at = common->augmentation_data,
				  .left = common->augmentation_data_size,
				  .word = image->machine->word};
	struct encodings encodings = {DW_EH_PE_absptr, DW_EH_PE_omit, true};

	for (const char *letter = common->augmentation; *letter; letter++) {
		if (*letter == 'R')
			encodings.code = read_byte(&in);
		else if (*letter == 'L')
			encodings.handlers = read_byte(&in);
		else if (*letter == 'P')
			read_number(&in, read_byte(&in));
	}
	/* The entry for the end of a signal handler begins a byte before its code. */
	encodings.is_usable = !in.bad && !strchr(common->augmentation, 'S');
	return encodings;
}

static void add_frame(struct image *image, uint64_t address, struct encodings encodings)
{
	struct table_reader in = cursor_at(image, address);
	struct code_extent frame = {.start = read_address(&in, encodings.code)};

	frame.size = read_number(&in, encodings.code);
	if (encodings.handlers != DW_EH_PE_omit && read_number(&in, DW_EH_PE_uleb128))
		frame.handlers = read_address(&in, encodings.handlers);
	if (!in.bad && frame.start && frame.size)
		ARRAY_PUSH(image->debug->frames, image->debug->frame_count, frame);
}

static void read_table(struct image *image, const struct segment *section)
{
	Elf_Data data = {.d_buf = (void *)(image->bytes + section->offset),
			 .d_size = section->size};
	Dwarf_CFI_Entry entry, common;
	Dwarf_Off next, ignored;

	for (Dwarf_Off at = 0; dwarf_next_cfi(image->bytes, &data, true, at, &next, &entry) == 0;
	     at = next) {
		if (dwarf_cfi_cie_p(&entry) ||
		    dwarf_next_cfi(image->bytes, &data, true, entry.fde.CIE_pointer, &ignored,
				   &common) != 0 ||
		    !dwarf_cfi_cie_p(&common))
			continue;
		struct encodings encodings = read_encodings(image, &common.cie);
		uint64_t into = (uint64_t)(entry.fde.start - (const uint8_t *)data.d_buf);

		if (encodings.is_usable)
			add_frame(image, section->address + into, encodings);
	}
}

static int compare_starts(const void *left, const void *right)
{
	uint64_t a = ((const struct code_extent *)left)->start;
	uint64_t b = ((const struct code_extent *)right)->start;

	return (a > b) - (a < b);
}

size_t image_frames(struct image *image, const struct code_extent **out)
{
	struct image_debug *debug = image->debug;
	struct segment section;
	const char *name;

	for (size_t i = 1; !debug->have_frames && image_section(image, i, &name, &section); i++)
		if (!strcmp(name, ".eh_frame"))
			read_table(image, &section);
	if (!debug->have_frames && debug->frame_count)
		qsort(debug->frames, debug->frame_count, sizeof(*debug->frames), compare_starts);
	debug->have_frames = true;
	*out = debug->frames;
	return debug->frame_count;
}

static int compare_with_extent(const void *key, const void *item)
{
	uint64_t address = *(const uint64_t *)key;
	const struct code_extent *extent = item;

	return address < extent->start ? -1 : address - extent->start >= extent->size;
}

const struct code_extent *image_frame_at(struct image *image, uint64_t address)
{
	const struct code_extent *frames;
	size_t count = image_frames(image, &frames);

	return count ? bsearch(&address, frames, count, sizeof(*frames), compare_with_extent)
		     : NULL;
}

/* After a header comes a row for each run of calls: its start, its length, its pad, its action. */
size_t image_landing_pads(struct image *image, uint64_t address, uint64_t **out)
{
	const struct code_extent *frame = image_frame_at(image, address);
	size_t count = 0;

	*out = NULL;
	if (!frame || !frame->handlers)
		return 0;
	struct table_reader in = cursor_at(image, frame->handlers);
	uint64_t base = read_address(&in, read_byte(&in)) ?: frame->start;

	if (read_byte(&in) != DW_EH_PE_omit)
		read_number(&in, DW_EH_PE_uleb128);
	uint8_t encoding = read_byte(&in);
	uint64_t size = read_number(&in, DW_EH_PE_uleb128);

	for (uint64_t rows = in.address; !in.bad && in.address - rows < size;) {
		read_number(&in, encoding);
		read_number(&in, encoding);
		uint64_t pad = read_number(&in, encoding);

		read_number(&in, DW_EH_PE_uleb128);
		if (pad && !in.bad)
			ARRAY_PUSH(*out, count, base + pad);
	}
	return count;
}
