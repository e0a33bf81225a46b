#include "symbols/image.h"

#include <dlfcn.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <link.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "host/target_files.h"
#include "symbols/elf/debug_advice.h"
#include "symbols/elf/debug_files.h"
#include "symbols/elf/split_units.h"
#include "symbols/elf/unpack.h"
#include "symbols/go_table.h"

static void read_segments(struct image *image, Elf *elf)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(elf, i, &header); i++) {
		if (header.p_offset > image->size ||
		    header.p_filesz > image->size - header.p_offset)
			continue;
		if (header.p_type == PT_INTERP &&
		    memchr(image->bytes + header.p_offset, 0, header.p_filesz))
			image->interpreter = (const char *)image->bytes + header.p_offset;
		if (header.p_type == PT_LOAD)
			ARRAY_PUSH(image->segments, image->segment_count,
				   (struct segment){header.p_vaddr, header.p_offset,
						    header.p_filesz, header.p_flags & PF_X});
	}
}

static void read_dynamic(struct image *image, Elf *elf, Elf_Data *data, size_t strings)
{
	GElf_Dyn entry;

	for (int i = 0; gelf_getdyn(data, i, &entry); i++) {
		const char *string = elf_strptr(elf, strings, entry.d_un.d_val);

		if (entry.d_tag == DT_NEEDED && string)
			ARRAY_PUSH(image->needed, image->needed_count, string);
		else if (entry.d_tag == DT_SONAME)
			image->soname = string;
		else if (entry.d_tag == DT_RPATH)
			image->rpath = string;
		else if (entry.d_tag == DT_RUNPATH)
			image->runpath = string;
	}
}

static void read_sections(struct image *image, Elf *elf)
{
	size_t names = 0;
	GElf_Shdr header;

	elf_getshdrstrndx(elf, &names);
	for (Elf_Scn *section = NULL;
	     (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
		const char *name = elf_strptr(elf, names, header.sh_name);

		if (header.sh_type == SHT_DYNAMIC)
			read_dynamic(image, elf, elf_getdata(section, NULL), header.sh_link);
		image->is_go |= name && (strstr(name, ".gopclntab") || !strncmp(name, ".go.", 4) ||
					 !strcmp(name, ".note.go.buildid"));
	}
}

static bool read_headers(struct image *image, struct error *error)
{
	GElf_Ehdr header;

	elf_version(EV_CURRENT);
	target_files_may_shrink();
	if (fstat(image->fd, &image->status) != 0 || !S_ISREG(image->status.st_mode))
		return fail(error, "%s is not a regular file", image->path);
	Elf *elf = image->debug->elf = elf_begin(image->fd, ELF_C_READ_MMAP, NULL);

	if (!gelf_getehdr(elf, &header))
		return fail(error, "%s is not an ELF file; for a script, name its interpreter",
			    image->path);
	image->machine = machine_for_elf(header.e_machine);
	if (!image->machine)
		return fail(error, "%s is built for another processor", image->path);
	/* The kernel writes its breakpoints into every private mapping of a file, but no shared
	 * one. */
	void *bytes =
		mmap(NULL, (size_t)image->status.st_size, PROT_READ, MAP_SHARED, image->fd, 0);

	if (bytes == MAP_FAILED)
		return fail(error, "cannot map %s: %m", image->path);
	image->bytes = bytes;
	image->size = (size_t)image->status.st_size;
	image->entry = header.e_entry;
	image->is_module = header.e_type == ET_REL;
	read_segments(image, elf);
	read_sections(image, elf);
	image->has_goroutine_register =
		image->is_go && image->machine->goroutine && go_table_release(image) >= 18;
	return true;
}

/* libdw asks here for the file that dwz shares too, by another link than the image's own. */
static int find_debuginfo(Dwfl_Module *module, void **userdata, const char *name, Dwarf_Addr base,
			  const char *file, const char *link, GElf_Word crc, char **found)
{
	struct image *image = *userdata;
	const char *own_link = image ? dwelf_elf_gnu_debuglink(image->debug->elf, &crc) : NULL;

	(void)module, (void)name, (void)base, (void)file;
	if (!image || image->debug->separate.path || strcmp(link ?: "", own_link ?: "") != 0 ||
	    !debug_find_separate(image))
		return -1;
	*found = xstrdup(image->debug->separate.path);
	return unpack_zstd(fcntl(image->debug->separate.fd, F_DUPFD_CLOEXEC, 0));
}

static void consider_given(struct image *image, const char *debuginfo)
{
	char *own = debug_build_id(image->debug->elf);
	char *other = debug_file_build_id(debuginfo);

	if (!other)
		image->refusal = file_allows(debuginfo, R_OK)
					 ? xasprintf("%s is not an ELF file", debuginfo)
					 : xasprintf("cannot read %s: %m", debuginfo);
	else if (strcmp(own, other) != 0)
		image->refusal =
			xasprintf("refused %s: its build id is %s, but that of %s is %s", debuginfo,
				  *other ? other : "missing", image->path, *own ? own : "missing");
	else
		image->debug->given = xstrdup(debuginfo);
	free(own);
	free(other);
}

static bool report_module(struct image *image, const char *root, const char *debuginfo,
			  struct error *error)
{
	static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_debuginfo,
						 .section_address = dwfl_offline_section_address};
	struct image_debug *debug = image->debug;
	const char *path = image->path;
	int fd = unpack_zstd(fcntl(image->fd, F_DUPFD_CLOEXEC, 0));
	struct stat status;
	void **userdata;

	if (debuginfo && stat(debuginfo, &status) == 0 && S_ISDIR(status.st_mode))
		debug->folder = xstrdup(debuginfo);
	else if (debuginfo)
		consider_given(image, debuginfo);
	debug->root = xstrdup(root);
	/* Given no descriptor, libdw would open the path. */
	if (fd < 0)
		return fail(error, "cannot read %s: %m", path);
	debug->dwfl = dwfl_begin(&callbacks);
	debug->module = image->is_module ? dwfl_report_offline(debug->dwfl, path, path, fd)
					 : dwfl_report_elf(debug->dwfl, path, path, fd, 0, true);
	if (!debug->module) {
		close(fd);
		return fail(error, "cannot read %s: %s", image->path, dwfl_errmsg(-1));
	}
	dwfl_report_end(debug->dwfl, NULL, NULL);
	dwfl_module_info(debug->module, &userdata, NULL, NULL, NULL, NULL, NULL, NULL);
	*userdata = image;
	return true;
}

struct image *image_open(int fd, const char *path, const char *root, const char *debuginfo,
			 struct error *error)
{
	struct image *image = xcalloc(1, sizeof(*image));

	image->fd = fd;
	image->path = xstrdup(path);
	image->debug = xcalloc(1, sizeof(*image->debug));
	if (read_headers(image, error) && report_module(image, root, debuginfo, error))
		return image;
	image_close(image);
	return NULL;
}

void image_close(struct image *image)
{
	if (image->bytes)
		munmap((void *)image->bytes, image->size);
	dwfl_end(image->debug->dwfl);
	elf_end(image->debug->elf);
	close(image->fd);
	symbols_free(&image->symbols);
	dwarf_end(image->debug->shared_dwarf);
	debug_file_close(&image->debug->separate);
	debug_file_close(&image->debug->shared);
	split_units_free(image->debug);
	free(image->debug->root);
	free(image->debug->folder);
	free(image->debug->given);
	free(image->debug->ranges);
	free(image->debug->frames);
	free(image->debug);
	free(image->go_table);
	free(image->segments);
	free(image->needed);
	free(image->refusal);
	free(image->path);
	free(image);
}

static bool has_changed(int fd, const struct stat *before)
{
	struct stat now;

	return fstat(fd, &now) || now.st_size != before->st_size ||
	       now.st_mtim.tv_sec != before->st_mtim.tv_sec ||
	       now.st_mtim.tv_nsec != before->st_mtim.tv_nsec;
}

bool image_has_changed(const struct image *image)
{
	const struct debug_file *separate = &image->debug->separate;

	return has_changed(image->fd, &image->status) ||
	       (separate->path && has_changed(separate->fd, &separate->status));
}

/* The items get their names once the storage has stopped moving. */
static void keep_symbol(struct image *image, struct symbol symbol)
{
	/* Less any @VERSION. */
	text_add(&image->symbols.names, symbol.name, strcspn(symbol.name, "@"));
	text_char(&image->symbols.names, '\0');
	ARRAY_PUSH(image->symbols.items, image->symbols.count, symbol);
}

static void add_symbol(struct image *image, int index)
{
	GElf_Sym entry;
	GElf_Addr address;
	GElf_Word section;
	const char *name = dwfl_module_getsym_info(image->debug->module, index, &entry, &address,
						   &section, NULL, NULL);
	unsigned type = name ? GELF_ST_TYPE(entry.st_info) : STT_NOTYPE;

	if (!name || !*name || section == SHN_UNDEF ||
	    (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_OBJECT &&
	     !(image->is_kernel && !strcmp(name, "_stext"))))
		return;
	keep_symbol(image, (struct symbol){.address = address,
					   .name = name,
					   .size = entry.st_size,
					   .is_function = type != STT_OBJECT,
					   .is_global = GELF_ST_BIND(entry.st_info) != STB_LOCAL,
					   .is_indirect = type == STT_GNU_IFUNC});
}

const struct symbols *image_symbols(struct image *image)
{
	if (image->debug->have_symbols)
		return &image->symbols;
	int count = dwfl_module_getsymtab(image->debug->module);

	for (int i = 1; i < count; i++)
		add_symbol(image, i);
	if (image->is_go && !memmem(text_string(&image->symbols.names), image->symbols.names.len,
				    "runtime.goexit", strlen("runtime.goexit")))
		go_table_list(image, keep_symbol);
	const char *name = image->symbols.names.data;

	for (size_t i = 0; i < image->symbols.count; i++, name += strlen(name) + 1)
		image->symbols.items[i].name = name;
	symbols_sort(&image->symbols);
	image->debug->have_symbols = true;
	return &image->symbols;
}

bool image_mentions(struct image *image, const char *const *names)
{
	Elf *elf = image->debug->elf;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL;
	     (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
		Elf_Data *data = header.sh_type == SHT_STRTAB ? elf_getdata(section, NULL) : NULL;

		for (size_t i = 0; data && data->d_buf && names[i]; i++)
			if (memmem(data->d_buf, data->d_size, names[i], strlen(names[i])))
				return true;
	}
	return false;
}

uint64_t image_resolve_here(struct image *image, const char *symbol)
{
	void *code = dlsym(RTLD_DEFAULT, symbol);
	struct link_map *library;
	Dl_info info;

	if (!code || !dladdr1(code, &info, (void **)&library, RTLD_DL_LINKMAP))
		return 0;
	char *loaded = debug_file_build_id(info.dli_fname);
	char *own = debug_build_id(image->debug->elf);
	bool same = loaded && *own && !strcmp(loaded, own);

	free(loaded);
	free(own);
	return same ? (uintptr_t)code - library->l_addr : 0;
}

bool source_load(struct image *image, struct error *error)
{
	struct image_debug *debug = image->debug;
	struct text advice = {0};

	if (!debug->dwarf && (debug->dwarf = dwfl_module_getdwarf(debug->module, &debug->bias))) {
		debug_link_shared(image);
		split_units_begin(debug, image->path);
	}
	if (debug->dwarf || !error)
		return debug->dwarf;
	if (image->refusal)
		return fail(error, "%s", image->refusal);
	if (debug->is_awaited)
		return fail(error, "the debug info of %s is still being fetched; try again later",
			    image->path);
	debug_advice(&advice, image->is_kernel ? NULL : image->path);
	error_set(error, "%s has no debug info; %s", image->path, text_string(&advice));
	text_free(&advice);
	return false;
}
