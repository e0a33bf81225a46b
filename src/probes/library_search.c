#include "probes/library_search.h"

#include <elf.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "host/target_files.h"
#include "probes/library_folders.h"
#include "probes/loader.h"

#define OBJECTS_MAX 1024

/* The program, or a library. */
struct loaded_object {
	const struct image *image;
	const char *name; /* by which it was asked for */
	size_t parent;	  /* the one that asked */
};

struct library_search {
	const struct probe_scope *scope;
	const char *const *variants;
	struct text cache;
	char *system_folder; /* where the loader itself lies */
	struct loaded_object *objects;
	size_t count;
	/* The library that is being sought: */
	const char *name;
	size_t parent;
};

static bool is_loaded(const struct library_search *search, const char *name)
{
	for (size_t i = 1; i < search->count; i++)
		if (!strcmp(search->objects[i].name, name) ||
		    !strcmp(search->objects[i].image->soname ?: "", name))
			return true;
	return false;
}

bool library_suits(const char *path, const struct image *program)
{
	const struct machine *machine = program ? program->machine : machine_native();
	int fd = target_file_open("", path, 0);
	Elf32_Ehdr header;

	if (fd < 0)
		return false;
	/* Only the class tells x32 from x86-64. */
	bool suits = read(fd, &header, sizeof(header)) == sizeof(header) &&
		     !memcmp(header.e_ident, ELFMAG, SELFMAG) && header.e_machine == machine->elf &&
		     header.e_ident[EI_CLASS] == (program ? program->bytes[EI_CLASS] : ELFCLASS64);

	close(fd);
	return suits;
}

static bool try_file(struct library_search *search, const char *path)
{
	int fd = library_suits(path, search->objects->image) ? target_file_open("", path, 0) : -1;
	struct image *image = fd < 0 ? NULL : image_open(fd, path, "", NULL, &(struct error){0});
	bool suits = image;
	bool is_new = suits;

	for (size_t i = 0; is_new && i < search->count; i++)
		is_new = search->objects[i].image->status.st_ino != image->status.st_ino ||
			 search->objects[i].image->status.st_dev != image->status.st_dev;
	if (is_new)
		ARRAY_PUSH(search->objects, search->count,
			   (struct loaded_object){image, xstrdup(search->name), search->parent});
	else if (image)
		image_close(image);
	return suits;
}

/* The length of $NAME or ${NAME} if the text begins with that, else 0. */
static size_t token_length(const char *text, const char *name)
{
	size_t len = strlen(name);
	bool braced = text[0] == '$' && text[1] == '{';

	if (*text != '$' || strncmp(text + 1 + braced, name, len) != 0 ||
	    (braced && text[len + 2] != '}'))
		return 0;
	return 1 + len + 2 * (size_t)braced;
}

/* Replaces the tokens in a path that this object gives. To be freed. */
static char *expand(const struct library_search *search, const char *path, size_t object)
{
	const char *file = search->objects[object].image->path;
	const char *lib = strstr(search->system_folder, "/lib");
	struct text out = {0};

	for (size_t len; *path; path += len) {
		if ((len = token_length(path, "ORIGIN"))) {
			text_printf(&out, "%.*s.", (int)(basename(file) - file), file);
		} else if ((len = token_length(path, "LIB"))) {
			text_put(&out, lib ? lib + 1 : "lib");
		} else if ((len = token_length(path, "PLATFORM"))) {
			/* NOLINTNEXTLINE(performance-no-int-to-ptr): that is how it is given */
			text_put(&out, (const char *)getauxval(AT_PLATFORM) ?: "");
		} else {
			text_char(&out, *path);
			len = 1;
		}
	}
	return text_string(&out);
}

/* The list is this object's, and may be NULL. An empty item is the working directory. */
static bool try_folders(struct library_search *search, const char *list, size_t object)
{
	char *folders = list && *list ? expand(search, list, object) : NULL;
	bool found = false;

	for (char *rest = folders, *folder; !found && (folder = strsep(&rest, ":;"));) {
		for (const char *const *variant = search->variants; !found && *variant; variant++) {
			char *path = xasprintf("%s/%s%s", *folder ? folder : ".", *variant,
					       search->name);

			found = try_file(search, path);
			free(path);
		}
	}
	free(folders);
	return found;
}

/* An RPATH also serves the libraries that its object has brought in. */
static bool try_rpaths(struct library_search *search)
{
	if (search->objects[search->parent].image->runpath)
		return false;
	for (size_t object = search->parent;; object = search->objects[object].parent) {
		const struct image *image = search->objects[object].image;

		if (!image->runpath && try_folders(search, image->rpath, object))
			return true;
		if (!object)
			return false;
	}
}

static bool try_cache(struct library_search *search)
{
	struct words paths = {0};
	bool found = false;

	library_cache_find(&search->cache, search->name, &paths);
	for (const char *const *variant = search->variants; *variant; variant++)
		for (size_t i = 0; !found && i < paths.count; i++)
			found = (**variant ? !!strstr(paths.items[i], *variant)
					   : !strstr(paths.items[i], "/glibc-hwcaps/")) &&
				try_file(search, paths.items[i]);
	library_list_free(&paths);
	return found;
}

static bool find(struct library_search *search)
{
	size_t parent = search->parent;

	if (!strchr(search->name, '/'))
		return try_rpaths(search) ||
		       try_folders(search, loader_setting(search->scope, "LD_LIBRARY_PATH"), 0) ||
		       try_folders(search, search->objects[parent].image->runpath, parent) ||
		       try_cache(search) || try_folders(search, "/$LIB:/usr/$LIB:/lib:/usr/lib", 0);
	char *path = expand(search, search->name, parent);
	bool found = try_file(search, path);

	free(path);
	return found;
}

static void load(struct library_search *search, const char *name, size_t parent)
{
	search->name = name;
	search->parent = parent;
	if (*name && search->count < OBJECTS_MAX && !is_loaded(search, name))
		find(search);
}

static void preload(struct library_search *search, const char *names)
{
	char *copy = xstrdup(names ?: "");

	for (char *rest = copy, *name; (name = strsep(&rest, " :\t\n"));)
		load(search, name, 0);
	free(copy);
}

static void load_all(struct library_search *search, const char *extra)
{
	struct text everywhere = {0};

	file_read(&everywhere, "/etc/ld.so.preload");
	preload(search, loader_setting(search->scope, "LD_PRELOAD"));
	preload(search, extra);
	preload(search, everywhere.data);
	text_free(&everywhere);
	for (size_t object = 0; object < search->count; object++)
		for (size_t i = 0; i < search->objects[object].image->needed_count; i++)
			load(search, search->objects[object].image->needed[i], object);
	load(search, search->objects->image->interpreter, 0);
}

struct words library_list(const struct image *program, const struct probe_scope *scope,
			  const char *extra)
{
	struct library_search search = {.scope = scope};
	struct words paths = {0};

	if (!program || !program->interpreter)
		return paths;
	search.variants = library_variants(program, loader_setting(scope, "GLIBC_TUNABLES"));
	search.system_folder = realpath(program->interpreter, NULL) ?: xstrdup("/");
	*strrchr(search.system_folder, '/') = '\0';
	file_read(&search.cache, "/etc/ld.so.cache");
	ARRAY_PUSH(search.objects, search.count, (struct loaded_object){.image = program});
	load_all(&search, extra);
	for (size_t i = 1; i < search.count; i++) {
		ARRAY_PUSH(paths.items, paths.count, xstrdup(search.objects[i].image->path));
		image_close((struct image *)search.objects[i].image);
		free((char *)search.objects[i].name);
	}
	text_free(&search.cache);
	free(search.objects);
	free(search.system_folder);
	return paths;
}

void library_list_free(struct words *paths)
{
	while (paths->count)
		free(paths->items[--paths->count]);
	free(paths->items);
}
