/*
 * Private to src/symbols/elf/: an image's elfutils handles, and ways through its DWARF. There a
 * "unit" is what one source file compiled to, and a "DIE" is one entry, such as a function.
 */
#pragma once

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include "symbols/source.h"

/* Damaged debug info can nest without end. */
#define DIE_DEPTH_LIMIT 128

#define FOR_EACH_CHILD(child, parent) \
	for (int more_ = dwarf_child(parent, &(child)); more_ == 0; \
	     more_ = dwarf_siblingof(&(child), &(child)))

struct unit_range {
	uint64_t low, high;
	Dwarf_Die unit;
};

/* All zeros if there is none. */
struct debug_file {
	char *path;
	const char *root;
	int fd;
	struct stat status; /* when it was opened */
};

struct image_debug {
	Elf *elf;
	Dwfl *dwfl;
	Dwfl_Module *module;
	char *root;		    /* where the image's own / lies, or "" */
	char *given;		    /* the file of --debuginfo, if it suits */
	char *folder;		    /* of --debuginfo, or NULL */
	struct debug_file separate; /* that holds its debug info, unless the image does */
	struct debug_file shared;   /* that dwz has made for several debug files */
	Dwarf *shared_dwarf;
	bool is_awaited;	   /* a server has been asked, and has not answered yet */
	struct split_units *split; /* NULL until the DWARF is loaded */
	Dwarf *dwarf;
	Dwarf_Addr bias; /* add it to an address of the DWARF to get the image's */
	bool have_symbols;
	struct unit_range *ranges; /* read only if there is no .debug_aranges to go by */
	size_t range_count;
	struct code_extent *frames; /* what the unwind table covers, by address, once have_frames */
	size_t frame_count;
	bool have_frames;
};

/* Gives the next unit, or false after the last. Start with *cursor = NULL. */
bool debug_next_unit(struct image_debug *debug, Dwarf_CU **cursor, Dwarf_Die *unit);
/* Finds the unit whose code holds pc, an address as the DWARF has it. False if there is none. */
bool debug_unit_at(struct image_debug *debug, uint64_t pc, Dwarf_Die *unit);
/* False only if no entry can have this name, which is much quicker to tell than the opposite. */
bool debug_may_name(const struct image_debug *debug, const char *name);

/* False only if nothing in the unit refers to the entry, which is of another unit. */
bool debug_may_refer(Dwarf_Die *unit, Dwarf_Die *entry);

/* One copy of a function's code: the real one, or an inlined one. */
struct function_copy {
	Dwarf_Die die;
	Dwarf_Die frame;
	uint64_t entry;
};

/*
 * Lists the copies of functions in a unit, outer before inner: those around pc, or all if that is
 * 0. Returns how many there are; the caller frees *out.
 */
size_t debug_copies(Dwarf_Die *unit, uint64_t pc, struct function_copy **out);
/* The source point for pc within a copy. A line of 0 stands for the function's first. */
struct source_point debug_point(const struct image_debug *debug, struct function_copy *copy,
				uint64_t pc, unsigned line);

/*
 * Each of these reads an attribute of an entry, or of the declaration that the entry refers to.
 * Where there is none they give false, NULL, "?" for the name, and void for the type.
 */
bool die_number(Dwarf_Die *die, unsigned attribute, Dwarf_Word *value);
bool die_flag(Dwarf_Die *die, unsigned attribute);
const char *die_file(Dwarf_Die *die, unsigned attribute);
const char *die_symbol_name(Dwarf_Die *die);
struct data_type die_type(Dwarf *dwarf, Dwarf_Die *die);

/* Where a point's variables are worked out. */
struct frame_view {
	struct image *image;
	Dwarf_Die *function; /* the real one, or NULL */
	uint64_t pc;
	bool at_entry;
};

/* Fills in variable->pieces from the entry of a variable. */
void location_read(const struct frame_view *view, Dwarf_Die *die, struct variable *variable);
/* Whether the entry gives one place in the frame for the whole function, prologue or not. */
bool location_ignores_prologue(Dwarf_Die *die);
