/* Finds the debug files of the kernel and its modules, and says how to get those that are missing.
 */
#include <fcntl.h>
#include <fts.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "symbols/elf/debug.h"

struct debug_file_search {
	const char *module;
	uint8_t id[64];
	size_t id_size;
	char *id_text;
	char *found;
	char *refusal;
};

static bool has_line(const char *text, const char *line)
{
	size_t len = strlen(line);

	for (const char *at = text; (at = strstr(at, line)); at++)
		if ((at == text || at[-1] == '\n') && at[len] == '\n')
			return true;
	return false;
}

/* The name of the Debian package that holds a file, to be freed; or NULL. */
static char *debian_package(const char *path)
{
	/* Packages list under /lib what is now in /usr/lib. */
	const char *unmerged = strncmp(path, "/usr/", 5) == 0 ? path + 4 : path;
	struct text list = {0};
	char *package = NULL;
	glob_t lists = {0};

	glob("/var/lib/dpkg/info/*.list", GLOB_NOSORT, NULL, &lists);
	for (size_t i = 0; !package && i < lists.gl_pathc; i++) {
		const char *name = strrchr(lists.gl_pathv[i], '/') + 1;

		if (file_read(&list, "%s", lists.gl_pathv[i]) &&
		    (has_line(list.data, path) || has_line(list.data, unmerged)))
			package = xmemdup(name,
					  MIN(strcspn(name, ":"), strlen(name) - strlen(".list")));
	}
	globfree(&lists);
	text_free(&list);
	return package;
}

static void kernel_advice(struct text *out)
{
	struct text release = {0};
	struct utsname system;

	uname(&system);
	file_read(&release, "/etc/os-release");
	if (strstr(release.data, "ubuntu"))
		text_printf(out, "install linux-image-%s-dbgsym", system.release);
	else if (strstr(release.data, "debian"))
		text_printf(out, "install linux-image-%s-dbg", system.release);
	else
		text_printf(out, "install kernel-debuginfo-%s", system.release);
	text_free(&release);
}

void debug_advice(struct text *out, const char *path)
{
	bool of_system = path && (!strncmp(path, "/usr/", 5) || !strncmp(path, "/lib", 4));
	char *package = of_system ? debian_package(path) : NULL;

	if (!path)
		kernel_advice(out);
	else if (package)
		text_printf(out, "install %s-%s", package,
			    strcmp(package, "libc6") ? "dbgsym" : "dbg");
	else if (of_system && access("/var/lib/rpm", F_OK) == 0)
		text_printf(out, "run 'dnf debuginfo-install %s'", path);
	else
		text_put(out, "build it with -g");
	text_put(out, ", set DEBUGINFOD_URLS, or give --debuginfo FILE");
	free(package);
}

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

/* libdw keeps the file that it found without its descriptor, and closes 0 in place of that. */
void debug_search_end(Dwfl *dwfl)
{
	int flags = fcntl(STDIN_FILENO, F_GETFD);
	int input = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);

	dwfl_end(dwfl);
	if (input < 0)
		return;
	dup3(input, STDIN_FILENO, flags & FD_CLOEXEC ? O_CLOEXEC : 0);
	close(input);
}

/* Asks libdw, which looks under .build-id and then at the user's debuginfod servers. */
static int open_by_build_id(struct debug_file_search *search)
{
	const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo};
	Dwfl *dwfl = dwfl_begin(&callbacks);
	Dwfl_Module *module = dwfl_report_module(dwfl, "kernel", 0, 1);
	void *userdata = NULL;
	int fd = -1;

	if (search->id_size &&
	    dwfl_module_report_build_id(module, search->id, search->id_size, 0) == 0)
		fd = dwfl_standard_find_debuginfo(module, &userdata, "kernel", 0, NULL, NULL, 0,
						  &search->found);
	debug_search_end(dwfl);
	return fd;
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

struct image *image_open_kernel(const char *module, const char *debuginfo, struct error *error)
{
	struct debug_file_search search = {.module = module};
	struct image *image = NULL;

	read_running_id(&search);
	if (debuginfo) {
		try_file(&search, debuginfo);
		try_tree(&search, debuginfo);
	}
	try_usual_places(&search);
	int fd =
		search.found ? open(search.found, O_RDONLY | O_CLOEXEC) : open_by_build_id(&search);

	if (fd < 0)
		explain(&search, error);
	else
		image = image_open(fd, search.found ? search.found : "the kernel", "", NULL, error);
	if (image)
		image->is_kernel = true;
	free(search.id_text);
	free(search.found);
	free(search.refusal);
	return image;
}
