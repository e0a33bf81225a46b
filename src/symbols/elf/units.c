/* Ways through DWARF: units, the copies of functions in them, and attributes. */
#include <stdlib.h>

#include "base/alloc.h"
#include "symbols/elf/debug.h"
#include "symbols/elf/split_units.h"

/* Compilers keep strings this short in the entry itself. */
#define INLINE_STRING_MAX 8

bool die_number(Dwarf_Die *die, unsigned attribute, Dwarf_Word *value)
{
	Dwarf_Attribute storage;

	*value = 0;
	return dwarf_formudata(dwarf_attr_integrate(die, attribute, &storage), value) == 0;
}

bool die_flag(Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute storage;
	bool flag = false;

	dwarf_formflag(dwarf_attr_integrate(die, attribute, &storage), &flag);
	return flag;
}

/* dwarf_decl_file() takes file 0 to mean none, which DWARF 5 no longer does. */
const char *die_file(Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute storage;
	Dwarf_Files *files;
	Dwarf_Word index;
	Dwarf_Die unit;

	if (dwarf_formudata(dwarf_attr_integrate(die, attribute, &storage), &index) != 0 ||
	    !dwarf_cu_die(storage.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
	    dwarf_getsrcfiles(&unit, &files, NULL) != 0)
		return NULL;
	return dwarf_filesrc(files, index, NULL, NULL);
}

const char *die_symbol_name(Dwarf_Die *die)
{
	static const unsigned attributes[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name,
					      DW_AT_name};
	Dwarf_Attribute storage;

	for (size_t i = 0; i < COUNT_OF(attributes); i++) {
		const char *name =
			dwarf_formstring(dwarf_attr_integrate(die, attributes[i], &storage));

		/* A C library's linkage names are its internal aliases. */
		if (name && (attributes[i] == DW_AT_name || !strncmp(name, "_Z", 2) ||
			     !strncmp(name, "_R", 2)))
			return name;
	}
	return "?";
}

bool debug_next_unit(struct image_debug *debug, Dwarf_CU **cursor, Dwarf_Die *unit)
{
	while (dwarf_get_units(debug->dwarf, *cursor, cursor, NULL, NULL, unit, NULL) == 0) {
		split_units_follow(debug, unit);
		if (unit->addr)
			return true;
	}
	return false;
}

static void read_ranges(struct image_debug *debug)
{
	struct unit_range range;
	Dwarf_Addr base;

	for (Dwarf_CU *cursor = NULL; debug_next_unit(debug, &cursor, &range.unit);)
		for (ptrdiff_t at = 0;
		     (at = dwarf_ranges(&range.unit, at, &base, &range.low, &range.high)) > 0;)
			if (range.low)
				ARRAY_PUSH(debug->ranges, debug->range_count, range);
}

bool debug_unit_at(struct image_debug *debug, uint64_t pc, Dwarf_Die *unit)
{
	if (dwarf_addrdie(debug->dwarf, pc, unit)) {
		split_units_follow(debug, unit);
		return true;
	}
	if (!debug->ranges)
		read_ranges(debug);
	for (size_t i = 0; debug->ranges && i < debug->range_count; i++) {
		if (pc >= debug->ranges[i].low && pc < debug->ranges[i].high) {
			*unit = debug->ranges[i].unit;
			return true;
		}
	}
	return false;
}

/* The linker merges a string into any longer one that ends with it. */
static bool has_string(Dwarf *dwarf, const char *name)
{
	size_t wanted = strlen(name);
	const char *string;
	size_t len;

	for (Dwarf_Off at = 0; (string = dwarf_getstring(dwarf, at, &len)); at += len + 1)
		if (len >= wanted && !memcmp(string + len - wanted, name, wanted))
			return true;
	return false;
}

bool debug_may_name(const struct image_debug *debug, const char *name)
{
	Dwarf *shared = dwarf_getalt(debug->dwarf);
	Dwarf_CU *first;
	uint8_t type = 0;

	/* Split units keep their strings in files of their own. */
	dwarf_get_units(debug->dwarf, NULL, &first, NULL, &type, NULL, NULL);
	return type == DW_UT_skeleton || strlen(name) < INLINE_STRING_MAX / 2 ||
	       strpbrk(name, ":(<.") || has_string(debug->dwarf, name) ||
	       (shared && has_string(shared, name));
}

/* Such a reference is the entry's offset, and looking for those bytes needs no decoding. */
bool debug_may_refer(Dwarf_Die *unit, Dwarf_Die *entry)
{
	Dwarf *dwarf = dwarf_cu_getdwarf(unit->cu);
	uint32_t wanted = (uint32_t)dwarf_dieoffset(entry);
	Dwarf_Off start = dwarf_dieoffset(unit);
	Dwarf_Off end;
	Dwarf_Die last;

	if (dwarf_tag(unit) != DW_TAG_compile_unit ||
	    dwarf_nextcu(dwarf, start - dwarf_cuoffset(unit), &end, NULL, NULL, NULL, NULL) != 0 ||
	    end <= start || !dwarf_offdie(dwarf, end - 1, &last))
		return true;
	return memmem(unit->addr, end - start, &wanted, sizeof(wanted));
}

/* 0 if it has no code. The first range is the entry's even if a cold one lies lower. */
static uint64_t entry_of(Dwarf_Die *die)
{
	Dwarf_Addr entry;
	Dwarf_Addr base;
	Dwarf_Addr end;

	if (dwarf_entrypc(die, &entry) == 0)
		return entry;
	return dwarf_ranges(die, 0, &base, &entry, &end) > 0 ? entry : 0;
}

struct copy_search {
	uint64_t pc;
	struct function_copy *copies;
	size_t count;
};

/* The methods of lambdas and of Rust's types are defined inside their structs. */
static bool may_hold_code(int tag)
{
	return tag != DW_TAG_enumeration_type && tag != DW_TAG_call_site &&
	       tag != DW_TAG_GNU_call_site;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is bounded */
static void collect(struct copy_search *search, Dwarf_Die *parent, Dwarf_Die *frame, int depth)
{
	Dwarf_Die die;

	FOR_EACH_CHILD(die, parent)
	{
		int tag = dwarf_tag(&die);
		bool real = tag == DW_TAG_subprogram;
		bool is_function = real || (tag == DW_TAG_inlined_subroutine && frame);
		uint64_t entry = is_function ? entry_of(&die) : 0;

		if (entry && (!search->pc || dwarf_haspc(&die, search->pc) > 0))
			ARRAY_PUSH(search->copies, search->count,
				   (struct function_copy){die, real ? die : *frame, entry});
		if (depth < DIE_DEPTH_LIMIT && may_hold_code(tag) && dwarf_haschildren(&die))
			collect(search, &die, real ? &die : frame, depth + 1);
	}
}

size_t debug_copies(Dwarf_Die *unit, uint64_t pc, struct function_copy **out)
{
	struct copy_search search = {.pc = pc};

	collect(&search, unit, NULL, 0);
	*out = search.copies;
	return search.count;
}

struct source_point debug_point(const struct image_debug *debug, struct function_copy *copy,
				uint64_t pc, unsigned line)
{
	Dwarf_Attribute storage;
	Dwarf_Word declared;
	Dwarf_Die unit;

	die_number(&copy->die, DW_AT_decl_line, &declared);
	dwarf_diecu(&copy->die, &unit, NULL, NULL);
	return (struct source_point){
		.address = pc + debug->bias,
		.line = line ? line : (unsigned)declared,
		.function = die_symbol_name(&copy->die),
		.file = die_file(&copy->die, DW_AT_decl_file),
		.directory =
			dwarf_formstring(dwarf_attr_integrate(&unit, DW_AT_comp_dir, &storage)),
		.function_line = (unsigned)declared,
		.inlined = copy->die.addr != copy->frame.addr,
		.copy = copy->die.addr,
		.frame = copy->frame.addr,
	};
}

bool source_position(struct image *image, uint64_t address, const char **file, uint32_t *line)
{
	uint64_t pc = address - image->debug->bias;
	Dwarf_Die unit;
	Dwarf_Line *row =
		debug_unit_at(image->debug, pc, &unit) ? dwarf_getsrc_die(&unit, pc) : NULL;
	int number;

	if (!row || dwarf_lineno(row, &number) != 0 || number <= 0)
		return false;
	*file = dwarf_linesrc(row, NULL, NULL);
	*line = (uint32_t)number;
	return true;
}

const char *source_inlined_at(struct image *image, uint64_t address, unsigned depth,
			      const char **file, uint32_t *line)
{
	uint64_t pc = address - image->debug->bias;
	struct function_copy *copies = NULL;
	const char *function = NULL;
	Dwarf_Word number;
	Dwarf_Die unit;
	size_t count =
		debug_unit_at(image->debug, pc, &unit) ? debug_copies(&unit, pc, &copies) : 0;

	if (depth && depth < count) {
		Dwarf_Die *callee = &copies[count - depth].die;

		*file = die_number(callee, DW_AT_call_line, &number)
				? die_file(callee, DW_AT_call_file)
				: NULL;
		*line = *file ? (uint32_t)number : 0;
	}
	if (depth < count && dwarf_tag(&copies[count - depth - 1].die) == DW_TAG_inlined_subroutine)
		function = die_symbol_name(&copies[count - depth - 1].die);
	free(copies);
	return function;
}

bool source_point_at(struct image *image, uint64_t address, bool outermost,
		     struct source_point *out)
{
	uint64_t pc = address - image->debug->bias;
	struct function_copy *copies = NULL;
	Dwarf_Die unit;
	size_t count =
		debug_unit_at(image->debug, pc, &unit) ? debug_copies(&unit, pc, &copies) : 0;
	const char *file;
	uint32_t line = 0;

	if (!outermost)
		source_position(image, address, &file, &line);
	if (count)
		*out = debug_point(image->debug, &copies[outermost ? 0 : count - 1], pc, line);
	free(copies);
	return count;
}
