#include "symbols/elf/debug_files.h"

#include <elfutils/libdwelf.h>
#include <gelf.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "host/target_files.h"

#define SYSTEM_FOLDER "/usr/lib/debug"
#define CRC32_POLYNOMIAL 0xedb88320U

/* A file is known by its build id, or if that is "" by the checksum in a debug link. */
struct wanted_file {
	const char *id;
	const GElf_Word *crc;	     /* or NULL */
	const struct stat *not_this; /* or NULL */
	struct debug_file *out;
};

char *debug_build_id_text(const void *bytes, size_t size)
{
	struct text hex = {0};

	for (size_t i = 0; i < size; i++)
		text_printf(&hex, "%02x", ((const uint8_t *)bytes)[i]);
	return text_string(&hex);
}

char *debug_build_id(Elf *elf)
{
	const void *bytes = NULL;
	ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);

	return debug_build_id_text(bytes, size > 0 ? (size_t)size : 0);
}

/* NULL unless it is an ELF file. */
static Elf *begin_elf(int fd)
{
	elf_version(EV_CURRENT);
	target_files_may_shrink();
	Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ_MMAP, NULL);

	if (elf_kind(elf) == ELF_K_ELF)
		return elf;
	elf_end(elf);
	return NULL;
}

char *debug_file_build_id(const char *path)
{
	int fd = target_file_open("", path, 0);
	Elf *elf = begin_elf(fd);
	char *id = elf ? debug_build_id(elf) : NULL;

	elf_end(elf);
	if (fd >= 0)
		close(fd);
	return id;
}

static bool has_checksum(Elf *elf, GElf_Word wanted)
{
	size_t size = 0;
	const uint8_t *bytes = (const uint8_t *)elf_rawfile(elf, &size);
	uint32_t steps[UINT8_MAX + 1];
	uint32_t crc = UINT32_MAX;

	if (!bytes || size > TARGET_COPY_MAX)
		return false;
	for (uint32_t i = 0; i < COUNT_OF(steps); i++) {
		steps[i] = i;
		for (int bit = 0; bit < 8; bit++)
			steps[i] = steps[i] >> 1 ^ (steps[i] & 1 ? CRC32_POLYNOMIAL : 0);
	}
	for (size_t i = 0; i < size; i++)
		crc = steps[(crc ^ bytes[i]) & UINT8_MAX] ^ crc >> 8;
	return ~crc == wanted;
}

static bool is_wanted(const struct wanted_file *wanted, const struct debug_file *file)
{
	const struct stat *other = wanted->not_this;

	if (other && other->st_dev == file->status.st_dev && other->st_ino == file->status.st_ino)
		return false;
	Elf *elf = begin_elf(file->fd);
	char *id = elf ? debug_build_id(elf) : NULL;
	bool suits = elf && (*wanted->id ? !strcmp(id, wanted->id)
					 : !wanted->crc || has_checksum(elf, *wanted->crc));

	free(id);
	elf_end(elf);
	return suits;
}

/* Takes over the path, which may be NULL. */
static bool try_file(const struct wanted_file *wanted, const char *root, char *path)
{
	struct debug_file file = {path, root, .fd = path ? target_file_open(root, path, 0) : -1};
	bool found = file.fd >= 0 && !fstat(file.fd, &file.status) && is_wanted(wanted, &file);

	if (found)
		*wanted->out = file;
	else
		debug_file_close(&file);
	return found;
}

void debug_file_close(struct debug_file *file)
{
	if (file->path && file->fd >= 0)
		close(file->fd);
	free(file->path);
}

static bool try_id(const struct wanted_file *wanted, const char *root, const char *folder)
{
	const char *id = wanted->id;

	return *id && folder &&
	       try_file(wanted, root, xasprintf("%s/.build-id/%.2s/%s.debug", folder, id, id + 2));
}

static bool try_id_folders(const struct wanted_file *wanted, const struct image_debug *debug)
{
	return (*debug->root && try_id(wanted, debug->root, SYSTEM_FOLDER)) ||
	       try_id(wanted, "", SYSTEM_FOLDER) || try_id(wanted, "", debug->folder);
}

/* What has been fetched before serves those too who may not fetch. */
static bool try_servers(const struct wanted_file *wanted, struct debuginfod *servers,
			const char *name, bool *is_awaited)
{
	char *path = debuginfod_cache_path(wanted->id);
	bool found = path && try_file(wanted, "", xstrdup(path));

	if (path && !found) {
		*is_awaited = !debuginfod_fetch(servers, wanted->id, name);
		found = try_file(wanted, "", xstrdup(path));
	}
	free(path);
	return found;
}

bool debug_find_by_id(struct debug_file *out, const char *id, struct debuginfod *servers,
		      const char *name)
{
	struct wanted_file wanted = {id, .out = out};
	bool is_awaited;

	return try_id(&wanted, "", SYSTEM_FOLDER) ||
	       try_servers(&wanted, servers, name, &is_awaited);
}

/* Below top, with ever shorter ends of the image's own folder in between. */
static bool try_below(const struct wanted_file *wanted, const char *root, const char *top,
		      const char *folder, const char *name)
{
	for (const char *end = folder; top; end = strchrnul(end + 1, '/')) {
		if (try_file(wanted, root, xasprintf("%s%s/%s", top, end, name)))
			return true;
		if (!*end)
			break;
	}
	return false;
}

static bool try_name(const struct wanted_file *wanted, const struct image *image, const char *name)
{
	const struct image_debug *debug = image->debug;
	const char *slash = strrchr(image->path, '/');
	char *folder = xmemdup(image->path, slash ? (size_t)(slash - image->path) : 0);
	bool found =
		slash &&
		(try_file(wanted, debug->root, xasprintf("%s/%s", folder, name)) ||
		 try_file(wanted, debug->root, xasprintf("%s/.debug/%s", folder, name)) ||
		 (*debug->root && try_below(wanted, debug->root, SYSTEM_FOLDER, folder, name)) ||
		 try_below(wanted, "", SYSTEM_FOLDER, folder, name) ||
		 try_below(wanted, "", debug->folder, folder, name));

	free(folder);
	return found;
}

bool debug_find_separate(struct image *image)
{
	struct image_debug *debug = image->debug;
	GElf_Word crc;
	const char *link = dwelf_elf_gnu_debuglink(debug->elf, &crc);
	char *id = debug_build_id(debug->elf);
	char *usual = xasprintf("%s.debug", basename(image->path));
	struct wanted_file wanted = {id, link ? &crc : NULL, &image->status, &debug->separate};
	bool found = (debug->given && try_file(&(struct wanted_file){id, .out = wanted.out}, "",
					       xstrdup(debug->given))) ||
		     try_id_folders(&wanted, debug) || try_name(&wanted, image, link ?: usual) ||
		     (!link && try_name(&wanted, image, basename(image->path))) ||
		     try_servers(&wanted, image->servers, image->path, &debug->is_awaited);

	free(usual);
	free(id);
	return found;
}

char *debug_path_from(const char *holder, const char *path)
{
	int folder = *path == '/' ? 0 : (int)(basename(holder) - holder);

	return xasprintf("%.*s%s", folder, holder, path);
}

/* A debug file that was found by its id may be a link to where its relative paths begin. */
static bool try_shared_name(const struct wanted_file *wanted, const struct image *image,
			    const char *name)
{
	const struct image_debug *debug = image->debug;
	const struct debug_file *holder = &debug->separate;
	const char *root = holder->path ? holder->root : debug->root;
	const char *path = holder->path ? holder->path : image->path;
	char *real = *root ? NULL : realpath(path, NULL);
	bool found = try_file(wanted, root, debug_path_from(real ?: path, name)) ||
		     (debug->folder &&
		      try_file(wanted, "", xasprintf("%s/.dwz/%s", debug->folder, basename(name))));

	free(real);
	return found;
}

void debug_link_shared(struct image *image)
{
	struct image_debug *debug = image->debug;
	const void *bytes;
	const char *name;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(debug->dwarf, &name, &bytes);

	if (size <= 0)
		return;
	char *id = debug_build_id_text(bytes, (size_t)size);
	struct wanted_file wanted = {id, .out = &debug->shared};

	if (try_id_folders(&wanted, debug) || try_shared_name(&wanted, image, name) ||
	    try_servers(&wanted, image->servers, name, &debug->is_awaited))
		debug->shared_dwarf = dwarf_begin(debug->shared.fd, DWARF_C_READ);
	if (debug->shared_dwarf) {
		debug_hide_shared(debug->shared_dwarf);
		dwarf_setalt(debug->dwarf, debug->shared_dwarf);
	}
	debug_hide_shared(debug->dwarf);
	free(id);
}

void debug_hide_shared(Dwarf *dwarf)
{
	Elf *elf = dwarf_getelf(dwarf);
	size_t names = 0;
	GElf_Shdr header;

	elf_getshdrstrndx(elf, &names);
	for (Elf_Scn *section = NULL;
	     (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
		const char *name = elf_strptr(elf, names, header.sh_name);
		Elf_Data *link = name && strstr(name, "gnu_debugaltlink")
					 ? elf_getdata(section, NULL)
					 : NULL;

		if (link)
			link->d_size = 0;
	}
}
