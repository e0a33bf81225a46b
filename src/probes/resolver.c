#include "probes/resolver.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/hash.h"
#include "host/maps.h"
#include "probes/code_set.h"
#include "probes/library_search.h"
#include "probes/loader.h"
#include "probes/locate.h"
#include "symbols/image.h"
#include "symbols/kernel_types.h"
#include "symbols/linkage.h"

struct kernel_image {
	char *module;	     /* "" for the kernel itself */
	struct image *image; /* NULL if none was found */
	char *failure;
};

struct resolver {
	struct image **images;
	size_t image_count;
	size_t first_current; /* those before it were opened before the last debug file came */
	struct debuginfod *servers;
	unsigned late_answers;
	struct kernel_image *kernel_images;
	size_t kernel_image_count;
	struct symbols kernel;
	uint64_t modules; /* a hash of those that were loaded when the symbols were read */
	struct kernel_types *types;
	struct code_set code;
};

struct resolver *resolver_create(void)
{
	return xcalloc(1, sizeof(struct resolver));
}

static void forget_kernel(struct resolver *resolver)
{
	for (size_t i = 0; i < resolver->kernel_image_count; i++) {
		if (resolver->kernel_images[i].image)
			image_close(resolver->kernel_images[i].image);
		free(resolver->kernel_images[i].module);
		free(resolver->kernel_images[i].failure);
	}
	free(resolver->kernel_images);
	resolver->kernel_images = NULL;
	resolver->kernel_image_count = 0;
	if (resolver->types)
		kernel_types_destroy(resolver->types);
	resolver->types = NULL;
	symbols_free(&resolver->kernel);
}

void resolver_destroy(struct resolver *resolver)
{
	code_set_free(&resolver->code);
	for (size_t i = 0; i < resolver->image_count; i++)
		image_close(resolver->images[i]);
	forget_kernel(resolver);
	debuginfod_destroy(resolver->servers);
	free(resolver->images);
	free(resolver);
}

void resolver_allow_fetching(struct resolver *resolver, struct debuginfod *servers)
{
	resolver->servers = servers;
}

struct debuginfod *resolver_servers(const struct resolver *resolver)
{
	return resolver->servers;
}

static bool is_image_of(const struct image *image, const struct stat *file)
{
	return file->st_dev == image->status.st_dev && file->st_ino == image->status.st_ino &&
	       !image_has_changed(image);
}

static struct image *adopt(struct resolver *resolver, struct located *file, const char *debuginfo,
			   struct error *error)
{
	struct image *image = NULL;
	struct stat status = {0};

	fstat(file->fd, &status);
	for (size_t i = resolver->first_current; i < resolver->image_count; i++)
		if (is_image_of(resolver->images[i], &status))
			image = resolver->images[i];
	if (image)
		close(file->fd);
	else if ((image = image_open(file->fd, file->path, file->root, debuginfo, error)))
		ARRAY_PUSH(resolver->images, resolver->image_count, image);
	if (image)
		image->servers = resolver->servers;
	free(file->path);
	return image;
}

struct image *resolver_program(struct resolver *resolver, const struct probe_scope *scope)
{
	char *link = scope->command
			     ? NULL
			     : xasprintf("/proc/%d/exe", scope->pid_count ? *scope->pids : 0);
	char path[4096] = "";
	struct located file;
	struct error error;

	if (link && readlink(link, path, sizeof(path) - 1) < 0)
		*path = '\0';
	free(link);
	if (!scope->command && !*path)
		return NULL;
	char *program = scope->command ? loader_program(scope) : xstrdup(path);
	bool found = locate_binary(program, scope, NULL, &file, &error);

	free(program);
	return found ? adopt(resolver, &file, scope->debuginfo, &error) : NULL;
}

struct image *resolver_binary(struct resolver *resolver, const char *binary,
			      const struct probe_scope *scope, struct error *error)
{
	const struct image *program =
		strchr(binary, '/') ? NULL : resolver_program(resolver, scope);
	struct located file;

	if (!locate_binary(binary, scope, program, &file, error))
		return NULL;
	return adopt(resolver, &file, scope->debuginfo, error);
}

static bool add_mapped(void *context, const struct maps_entry *entry)
{
	struct words *paths = context;

	if (entry->inode)
		ARRAY_PUSH(paths->items, paths->count, xstrdup(entry->path));
	return false;
}

struct image *resolver_provider(struct resolver *resolver, struct image *importer, const char *name,
				const struct probe_scope *scope)
{
	/* The C library can be run, and so names a loader too. */
	bool is_program = importer->interpreter && !strstr(importer->path, ".so");
	struct image *program = is_program ? importer : resolver_program(resolver, scope);
	struct image *found = NULL;
	struct words paths = {0};

	if (!is_program && program && image_export(program, name, NULL, NULL))
		return program;
	if (!scope->pid_count)
		paths = library_list(program, scope, NULL);
	for (size_t i = 0; i < scope->pid_count; i++)
		maps_find(scope->pids[i], add_mapped, &paths);
	for (size_t i = 0; i < importer->needed_count; i++)
		ARRAY_PUSH(paths.items, paths.count, xstrdup(importer->needed[i]));
	/* Mappings have no order, but whoever has a function of libc's is there to replace it. */
	for (size_t i = 0;
	     i < paths.count && (!found || (scope->pid_count && locate_means("libc", found->path)));
	     i++) {
		struct image *library =
			resolver_binary(resolver, paths.items[i], scope, &(struct error){0});

		if (library && image_export(library, name, NULL, NULL))
			found = library;
	}
	library_list_free(&paths);
	return found;
}

struct image *resolver_import(struct resolver *resolver, struct image *importer, const char *name,
			      const struct probe_scope *scope)
{
	return image_imports(importer, name) ? resolver_provider(resolver, importer, name, scope)
					     : NULL;
}

struct code_set *resolver_code(struct resolver *resolver)
{
	return &resolver->code;
}

static void forget_if_named(void *context, const char *name)
{
	const char **binary = context;

	if (*binary && !strcmp(*binary, name))
		*binary = NULL;
}

bool resolver_is_module(const char *binary, const struct probe_scope *scope)
{
	char *path = xasprintf("/sys/module/%s/initstate", binary);
	bool loaded = !strchr(binary, '/') && file_allows(path, F_OK);

	free(path);
	if (loaded)
		locate_list(scope, NULL, forget_if_named, &binary);
	return loaded && binary;
}

static uint64_t hash_modules(void)
{
	struct text list = {0};
	uint64_t hash = HASH_START;
	char *rest = file_read(&list, "/proc/modules") ? list.data : NULL;

	/* The name and the address: the count of users between them changes all the time. */
	for (char *line; (line = strsep(&rest, "\n"));) {
		const char *address = strstr(line, " 0x");

		hash = hash_more(hash, line, strcspn(line, " "));
		hash = address ? hash_more(hash, address, strlen(address)) : hash;
	}
	text_free(&list);
	return hash;
}

void resolver_refresh(struct resolver *resolver)
{
	unsigned answers = debuginfod_late_answers(resolver->servers);
	bool has_news = answers != resolver->late_answers;

	resolver->late_answers = answers;
	if (has_news)
		resolver->first_current = resolver->image_count;
	if (has_news || (resolver->kernel.count && resolver->modules != hash_modules()))
		forget_kernel(resolver);
}

struct symbols *resolver_kernel_symbols(struct resolver *resolver, struct error *error)
{
	if (resolver->kernel.count)
		return &resolver->kernel;
	resolver->modules = hash_modules();
	if (!file_read(&resolver->kernel.names, "/proc/kallsyms")) {
		error_set(error,
			  "cannot read /proc/kallsyms: %m; the kernel needs CONFIG_KALLSYMS");
		return NULL;
	}
	symbols_parse_kernel(&resolver->kernel);
	return &resolver->kernel;
}

struct kernel_types *resolver_kernel_types(struct resolver *resolver)
{
	if (!resolver->types)
		resolver->types = kernel_types_create();
	return resolver->types;
}

struct image *resolver_kernel_image(struct resolver *resolver, const char *module,
				    const char *debuginfo, struct error *error)
{
	struct kernel_image *known = NULL;

	for (size_t i = 0; i < resolver->kernel_image_count; i++)
		if (!strcmp(resolver->kernel_images[i].module, module ? module : ""))
			known = &resolver->kernel_images[i];
	if (!known) {
		struct image *image =
			image_open_kernel(module, debuginfo, resolver->servers, error);

		ARRAY_PUSH(resolver->kernel_images, resolver->kernel_image_count,
			   (struct kernel_image){xstrdup(module ? module : ""), image,
						 image ? NULL : xstrdup(error->text)});
		return image;
	}
	if (!known->image)
		error_set(error, "%s", known->failure);
	return known->image;
}
