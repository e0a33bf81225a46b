#include "symbols/elf/unpack.h"

#include <elfutils/version.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>
#ifdef HAVE_ZSTD
#include <zstd.h>
#endif

#include "base/alloc.h"
#include "base/file.h"

#define COMPRESSED_BY_ZSTD 2
#define INDEX_HEADER_WORDS 4

/* A copy of the file in memory, or -1. */
static int copy_file(Elf *elf)
{
	size_t size = 0;
	const char *bytes = elf_rawfile(elf, &size);
	int fd = bytes ? memfd_create("debug info", MFD_CLOEXEC) : -1;

	if (fd >= 0 && !file_write_all(fd, bytes, size)) {
		close(fd);
		return -1;
	}
	return fd;
}

static bool write_header(int fd, Elf *elf, Elf_Scn *section, const GElf_Shdr *header)
{
	Elf32_Shdr narrow = {header->sh_name,
			     header->sh_type,
			     (Elf32_Word)header->sh_flags,
			     (Elf32_Addr)header->sh_addr,
			     (Elf32_Off)header->sh_offset,
			     (Elf32_Word)header->sh_size,
			     header->sh_link,
			     header->sh_info,
			     (Elf32_Word)header->sh_addralign,
			     (Elf32_Word)header->sh_entsize};
	bool is_wide = gelf_getclass(elf) == ELFCLASS64;
	size_t size = is_wide ? sizeof(*header) : sizeof(narrow);
	GElf_Ehdr file;

	return gelf_getehdr(elf, &file) &&
	       pwrite(fd, is_wide ? (const void *)header : &narrow, size,
		      (off_t)(file.e_shoff + elf_ndxscn(section) * size)) == (ssize_t)size;
}

#ifdef HAVE_ZSTD

/* Adds the plain contents to the end of the copy, and points the section's header there. */
static void append_plain(int copy, Elf *elf, Elf_Scn *section, const GElf_Chdr *packing)
{
	size_t skip = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
	Elf_Data *data = elf_rawdata(section, NULL);
	void *plain = data && data->d_size > skip ? malloc(packing->ch_size) : NULL;
	off_t end = lseek(copy, roundup(lseek(copy, 0, SEEK_END), 16), SEEK_SET);
	GElf_Shdr header;

	if (plain && gelf_getshdr(section, &header) &&
	    ZSTD_decompress(plain, packing->ch_size, (char *)data->d_buf + skip,
			    data->d_size - skip) == packing->ch_size &&
	    file_write_all(copy, plain, packing->ch_size)) {
		header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
		header.sh_offset = (GElf_Off)end;
		header.sh_size = packing->ch_size;
		header.sh_addralign = packing->ch_addralign;
		write_header(copy, elf, section, &header);
	}
	free(plain);
}

int unpack_zstd(int fd)
{
	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	GElf_Chdr packing;
	int copy = -1;

	for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));)
		if (gelf_getchdr(section, &packing) && packing.ch_type == COMPRESSED_BY_ZSTD &&
		    (copy >= 0 || (copy = copy_file(elf)) >= 0))
			append_plain(copy, elf, section, &packing);
	elf_end(elf);
	if (copy < 0)
		return fd;
	close(fd);
	return copy;
}

#else

int unpack_zstd(int fd)
{
	return fd;
}

#endif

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
	char *names; /* a copy of the skeletons' strings, with room to spare */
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
		write_header(package->copy, package->elf, section, &header);
	}
}

/*
 * libdw opens the file that a skeleton names, once, and has no hook for that. So while it looks,
 * the section of strings is swapped for one in which that name is the copy's.
 */
static void link_unit(struct package *package, Dwarf_Die *skeleton, Elf_Data *strings)
{
	Dwarf_Attribute attribute;
	const char *name =
		dwarf_formstring(dwarf_attr(skeleton, DW_AT_dwo_name, &attribute)
					 ?: dwarf_attr(skeleton, DW_AT_GNU_dwo_name, &attribute));
	size_t at = (uintptr_t)name - (uintptr_t)strings->d_buf;
	Elf_Data original = *strings;
	Dwarf_Die split;

	if (at >= strings->d_size)
		return;
	size_t len =
		(size_t)snprintf(package->names + at, NAME_MAX, "/proc/self/fd/%d", package->copy);

	strings->d_buf = package->names;
	strings->d_size += NAME_MAX;
	dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
	*strings = original;
	memcpy(package->names + at, name, MIN(len + 1, strings->d_size - at));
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
			write_header(package->copy, package->elf, section, &header);
	}
}

static void link_units(struct package *package, Dwarf *dwarf)
{
	GElf_Shdr header;
	Elf_Data *strings =
		elf_getdata(find_section(dwarf_getelf(dwarf), ".debug_str", &header), NULL);
	Dwarf_Die skeleton;
	uint8_t type;
	uint64_t id;

	if (!strings || !strings->d_buf)
		return;
	package->names = xcalloc(strings->d_size + NAME_MAX, 1);
	memcpy(package->names, strings->d_buf, strings->d_size);
	for (Dwarf_CU *unit = NULL;
	     !dwarf_get_units(dwarf, unit, &unit, NULL, &type, &skeleton, NULL);) {
		if (type != DW_UT_skeleton ||
		    dwarf_cu_info(unit, NULL, NULL, NULL, NULL, &id, NULL, NULL) ||
		    !find_row(package, id))
			continue;
		select_row(package, find_row(package, id));
		link_unit(package, &skeleton, strings);
	}
	free(package->names);
}

void unpack_package(struct image_debug *debug, const char *path)
{
	/* From this version on, libdw reads packages itself. */
	int fd = _ELFUTILS_PREREQ(0, 191)
			 ? -1
			 : unpack_zstd(open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK));
	struct package package = {.elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ_MMAP, NULL)};

	if (package.elf && read_index(&package) && (package.copy = copy_file(package.elf)) >= 0) {
		hide_indexes(&package);
		link_units(&package, debug->dwarf);
		close(package.copy);
	}
	free((void *)package.index);
	elf_end(package.elf);
	if (fd >= 0)
		close(fd);
}
