/* Finds the debug files of the kernel and its modules. */
#include <fts.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/utsname.h>

#include "base/alloc.h"
#include "base/file.h"
#include "host/target_files.h"
#include "symbols/elf/debug_advice.h"
#include "symbols/elf/debug_files.h"

struct debug_file_search {
	const char *module;
	uint8_t id[64];
	size_t id_size;
	char *id_text;
	char *found;
	char *refusal;
};

static void read_running_id(struct debug_file_search *search)
{
	struct text notes = {0};
	Elf32_Nhdr note;

	if (search->module)
		file_read(&notes, "/sys/module/%s/notes/.note.gnu.build-id", search->module);
	else
		file_read(&notes, "/sys/kernel/notes");
	for (size_t at = 0; at + sizeof(note) <= notes.len;
	     at += roundup((size_t)note.n_descsz, 4)) {
		memcpy(&note, notes.data + at, sizeof(note));
		const char *owner = notes.data + at + sizeof(note);

		at += sizeof(note) + roundup((size_t)note.n_namesz, 4);
		if (note.n_type == NT_GNU_BUILD_ID && at + note.n_descsz <= notes.len &&
		    note.n_descsz <= sizeof(search->id) && !strcmp(owner, ELF_NOTE_GNU)) {
			memcpy(search->id, notes.data + at, note.n_descsz);
			search->id_size = note.n_descsz;
		}
	}
	search->id_text = debug_build_id_text(search->id, search->id_size);
	text_free(&notes);
}

static void try_file(struct debug_file_search *search, const char *path)
{
	char *id = search->found ? NULL : debug_file_build_id(path);

	if (id && *id && !strcmp(id, search->id_text))
		search->found = xstrdup(path);
	else if (id && !search->refusal)
		search->refusal =
			xasprintf("refused %s: its build id is %s, but the running %s has %s", path,
				  *id ? id : "missing", search->module ? search->module : "kernel",
				  search->id_size ? search->id_text : "none");
	free(id);
}

static bool is_wanted_name(const char *name, const char *module)
{
	if (!module)
		return !strncmp(name, "vmlinux", strlen("vmlinux"));
	/* The kernel turns the dashes of a module's file name into underscores. */
	while (*module && (*name == *module || (*name == '-' && *module == '_')))
		name++, module++;
	return !*module && (!strcmp(name, ".ko") || !strcmp(name, ".ko.debug"));
}

static void try_tree(struct debug_file_search *search, const char *top)
{
	char *tops[] = {(char *)top, NULL};
	FTS *tree =
		search->found
			? NULL
			: fts_open(tops, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT,
				   NULL);

	for (FTSENT *entry; tree && !search->found && (entry = fts_read(tree));)
		if (is_wanted_name(entry->fts_name, search->module))
			try_file(search, entry->fts_path);
	if (tree)
		fts_close(tree);
}

static void try_usual_places(struct debug_file_search *search)
{
	static const char *const places[][2] = {
		{"/usr/lib/debug/boot/vmlinux-", ""},
		{"/usr/lib/debug/lib/modules/", "/vmlinux"},
		{"/lib/modules/", "/build/vmlinux"},
		{"/boot/vmlinux-", ""},
	};
	struct utsname system;
	struct text path = {0};

	uname(&system);
	if (search->module) {
		text_printf(&path, "/usr/lib/debug/lib/modules/%s", system.release);
		try_tree(search, text_string(&path));
	}
	for (size_t i = 0; !search->module && i < COUNT_OF(places); i++) {
		path.len = 0;
		text_printf(&path, "%s%s%s", places[i][0], system.release, places[i][1]);
		try_file(search, text_string(&path));
	}
	text_free(&path);
}

static void explain(const struct debug_file_search *search, struct error *error)
{
	struct text advice = {0};

	debug_advice(&advice, NULL);
	if (search->refusal)
		error_set(error, "%s", search->refusal);
	else
		error_set(error, "found no debug info for %s%s; %s",
			  search->module ? "the module " : "the kernel",
			  search->module ? search->module : "", text_string(&advice));
	text_free(&advice);
}

struct image *image_open_kernel(const char *module, const char *debuginfo,
				struct debuginfod *servers, struct error *error)
{
	struct debug_file_search search = {.module = module};
	struct debug_file file = {.fd = -1};
	struct image *image = NULL;

	read_running_id(&search);
	if (debuginfo) {
		try_file(&search, debuginfo);
		try_tree(&search, debuginfo);
	}
	try_usual_places(&search);
	if (search.found)
		file = (struct debug_file){xstrdup(search.found), "",
					   .fd = target_file_open("", search.found, 0)};
	else
		debug_find_by_id(&file, search.id_text, servers, module ?: "the kernel");
	if (file.fd < 0)
		explain(&search, error);
	else
		image = image_open(file.fd, file.path, "", NULL, error);
	free(file.path);
	if (image)
		image->is_kernel = true;
	free(search.id_text);
	free(search.found);
	free(search.refusal);
	return image;
}
