#include "symbols/elf/split_units.h"

#include <elfutils/version.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/map.h"
#include "host/target_files.h"
#include "symbols/elf/debug_files.h"
#include "symbols/elf/unpack.h"

#define INDEX_HEADER_WORDS 4
/* From this version on, libdw looks for a package by itself whenever it links a unit. */
#define LIBDW_READS_PACKAGES _ELFUTILS_PREREQ(0, 191)

struct split_units {
	char *holder; /* the path of the file with the skeletons */
	const char *root;
	Elf_Data *strings;
	char *names;	  /* a copy of those, with room to spare */
	struct map found; /* of each skeleton's offset, its split unit or else itself */
};

static Elf_Scn *find_section(Elf *elf, const char *wanted, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;
	size_t names = 0;

	elf_getshdrstrndx(elf, &names);
	while (wanted && (section = elf_nextscn(elf, section)) && gelf_getshdr(section, header))
		if (!strcmp(elf_strptr(elf, names, header->sh_name) ?: "", wanted))
			return section;
	return NULL;
}

/* A .dwp, and its .debug_cu_index: a row for each unit, and a column for each section. */
struct package {
	Elf *elf;
	int copy;
	const uint32_t *index;
	size_t columns, rows, slots;
};

static bool read_index(struct package *package)
{
	GElf_Shdr header;
	Elf_Data *data = elf_getdata(find_section(package->elf, ".debug_cu_index", &header), NULL);

	if (!data || !data->d_buf || data->d_size < INDEX_HEADER_WORDS * sizeof(uint32_t))
		return false;
	package->index = xmemdup(data->d_buf, data->d_size);
	package->columns = package->index[1];
	package->rows = package->index[2];
	package->slots = package->index[3];
	return package->columns <= UINT8_MAX &&
	       INDEX_HEADER_WORDS + 3 * package->slots +
			       (2 * package->rows + 1) * package->columns <=
		       data->d_size / sizeof(uint32_t);
}

/* Counted from 1; 0 if the package lacks the unit. */
static size_t find_row(const struct package *package, uint64_t id)
{
	const uint32_t *ids = package->index + INDEX_HEADER_WORDS;

	for (size_t i = 0; i < package->slots; i++)
		if (!memcmp(ids + 2 * i, &id, sizeof(id)) &&
		    ids[2 * package->slots + i] <= package->rows)
			return ids[2 * package->slots + i];
	return 0;
}

/* Narrows the copy's sections to one unit's parts of them, which makes it that unit's .dwo. */
static void select_row(const struct package *package, size_t row)
{
	static const char *const names[][9] = {
		{[1] = ".debug_info.dwo",
		 [3] = ".debug_abbrev.dwo",
		 ".debug_line.dwo",
		 ".debug_loc.dwo",
		 ".debug_str_offsets.dwo"},
		{[1] = ".debug_info.dwo",
		 [3] = ".debug_abbrev.dwo",
		 ".debug_line.dwo",
		 ".debug_loclists.dwo",
		 ".debug_str_offsets.dwo",
		 [8] = ".debug_rnglists.dwo"},
	};
	const uint32_t *kinds = package->index + INDEX_HEADER_WORDS + 3 * package->slots;
	GElf_Shdr header;

	for (size_t i = 0; i < package->columns; i++) {
		const char *name =
			kinds[i] < COUNT_OF(*names) ? names[*package->index == 5][kinds[i]] : NULL;
		Elf_Scn *section = find_section(package->elf, name, &header);

		if (!section)
			continue;
		header.sh_offset += kinds[row * package->columns + i];
		header.sh_size = kinds[(package->rows + row) * package->columns + i];
		unpack_write_header(package->copy, package->elf, section, &header);
	}
}

static const char *string_of(Dwarf_Die *unit, unsigned attribute)
{
	Dwarf_Attribute storage;

	return dwarf_formstring(dwarf_attr(unit, attribute, &storage));
}

static const char *file_name_of(Dwarf_Die *skeleton)
{
	return string_of(skeleton, DW_AT_dwo_name) ?: string_of(skeleton, DW_AT_GNU_dwo_name);
}

/*
 * libdw opens the file that a skeleton names, once, and has no hook for that. So while it looks,
 * the section of strings is swapped for one in which that name is the descriptor's.
 */
static void link_unit(struct split_units *units, Dwarf_Die *skeleton, int fd)
{
	const char *name = file_name_of(skeleton);
	Elf_Data *strings = units->strings;
	size_t at = (uintptr_t)name - (uintptr_t)strings->d_buf;
	Elf_Data original = *strings;
	Dwarf_Die split = {0};

	if (!units->names) {
		units->names = xcalloc(strings->d_size + NAME_MAX, 1);
		memcpy(units->names, strings->d_buf, strings->d_size);
	}
	if (at < strings->d_size) {
		size_t len = (size_t)snprintf(units->names + at, NAME_MAX, "/proc/self/fd/%d", fd);

		strings->d_buf = units->names;
		strings->d_size += NAME_MAX;
		dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
		*strings = original;
		memcpy(units->names + at, name, MIN(len + 1, strings->d_size - at));
	}
	if (split.addr)
		debug_hide_shared(dwarf_cu_getdwarf(split.cu));
	map_put(&units->found, dwarf_dieoffset(skeleton),
		xmemdup(split.addr ? &split : skeleton, sizeof(split)));
}

/* False unless it is a skeleton. */
static bool skeleton_id(Dwarf_CU *unit, uint64_t *id)
{
	uint8_t type;

	return !dwarf_cu_info(unit, NULL, &type, NULL, NULL, id, NULL, NULL) &&
	       type == DW_UT_skeleton;
}

/* With these, libdw takes the copy for a program, and ignores the sections of a .dwo. */
static void hide_indexes(const struct package *package)
{
	static const char *const names[] = {".debug_cu_index", ".debug_tu_index"};
	GElf_Shdr header;

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		Elf_Scn *section = find_section(package->elf, names[i], &header);

		header.sh_name = 0;
		if (section)
			unpack_write_header(package->copy, package->elf, section, &header);
	}
}

/* Closes fd. */
static void link_package(struct split_units *units, Dwarf *dwarf, int fd)
{
	struct package package = {.elf = elf_begin(fd, ELF_C_READ_MMAP, NULL)};
	Dwarf_Die skeleton;
	uint64_t id;

	if (package.elf && read_index(&package) && (package.copy = unpack_copy(package.elf)) >= 0) {
		hide_indexes(&package);
		for (Dwarf_CU *unit = NULL;
		     !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &skeleton, NULL);) {
			if (!skeleton_id(unit, &id) || !find_row(&package, id))
				continue;
			select_row(&package, find_row(&package, id));
			link_unit(units, &skeleton, package.copy);
		}
		close(package.copy);
	}
	free((void *)package.index);
	elf_end(package.elf);
	close(fd);
}

void split_units_begin(struct image_debug *debug, const char *path)
{
	const struct debug_file *separate = &debug->separate;
	GElf_Shdr header;
	Elf_Data *strings =
		elf_getdata(find_section(dwarf_getelf(debug->dwarf), ".debug_str", &header), NULL);
	char *package = xasprintf("%s.dwp", path);
	int fd = target_file_open(debug->root, package, 0);
	bool is_unfit = fd < 0 && errno != ENOENT;

	free(package);
	if (strings && strings->d_buf && !(LIBDW_READS_PACKAGES && is_unfit)) {
		debug->split = xcalloc(1, sizeof(*debug->split));
		*debug->split = (struct split_units){xstrdup(separate->path ?: path),
						     separate->path ? separate->root : debug->root,
						     .strings = strings};
	}
	if (fd >= 0 && debug->split && !LIBDW_READS_PACKAGES)
		link_package(debug->split, debug->dwarf, unpack_zstd(fd));
	else if (fd >= 0)
		close(fd);
}

static bool holds_unit(int fd, uint64_t wanted)
{
	Dwarf *dwarf = dwarf_begin(fd, DWARF_C_READ);
	bool found = false;
	uint64_t id;

	for (Dwarf_CU *unit = NULL;
	     dwarf && !found && !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, NULL, NULL);)
		found = !dwarf_cu_info(unit, NULL, NULL, NULL, NULL, &id, NULL, NULL) &&
			id == wanted;
	dwarf_end(dwarf);
	return found;
}

static int open_unit(const struct split_units *units, const char *name, uint64_t id)
{
	char *path = debug_path_from(units->holder, name);
	int fd = unpack_zstd(target_file_open(units->root, path, 0));

	free(path);
	if (fd < 0 || holds_unit(fd, id))
		return fd;
	close(fd);
	return -1;
}

/* It lies beside the skeletons, or where it was compiled. */
static void link_file(struct split_units *units, Dwarf_Die *skeleton, uint64_t id)
{
	const char *name = file_name_of(skeleton);
	const char *folder = string_of(skeleton, DW_AT_comp_dir);
	char *compiled = name && folder ? xasprintf("%s/%s", folder, name) : NULL;
	int fd = name ? open_unit(units, name, id) : -1;

	if (fd < 0 && compiled)
		fd = open_unit(units, compiled, id);
	link_unit(units, skeleton, fd);
	if (fd >= 0)
		close(fd);
	free(compiled);
}

void split_units_follow(struct image_debug *debug, Dwarf_Die *unit)
{
	struct split_units *units = debug->split;
	uint64_t id;

	if (!units || !unit->addr || !skeleton_id(unit->cu, &id))
		return;
	if (!map_get(&units->found, dwarf_dieoffset(unit)))
		link_file(units, unit, id);
	*unit = *(Dwarf_Die *)map_get(&units->found, dwarf_dieoffset(unit));
}

void split_units_free(struct image_debug *debug)
{
	if (!debug->split)
		return;
	map_free(&debug->split->found, free);
	free(debug->split->holder);
	free(debug->split->names);
	free(debug->split);
}
