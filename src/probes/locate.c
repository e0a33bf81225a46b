#include "probes/locate.h"

#include <ctype.h>
#include <dirent.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/nearest.h"
#include "host/maps.h"
#include "host/proc.h"
#include "host/target_files.h"
#include "probes/library_search.h"
#include "probes/loader.h"

struct file_search {
	const char *binary;
	const struct probe_scope *scope;
	const struct image *program;
	pid_t pid;
	struct located *out;
};

static const char *last_component(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

/* "libc" stands for libc.so.6 and libc-2.31.so, but not for libcap.so or libc-client.so. */
static bool is_short_name(const char *name, const char *path)
{
	const char *file = last_component(path);

	if (strncmp(file, name, strlen(name)) != 0)
		return false;
	const char *rest = file + strlen(name);

	return !*rest || (strstr(file, ".so") && strchr(".-", *rest) &&
			  (!strncmp(rest, ".so", 3) || isdigit((unsigned char)rest[1])));
}

bool locate_means(const char *binary, const char *path)
{
	return strchr(binary, '/') ? !strcmp(binary, path) : is_short_name(binary, path);
}

static bool same_inode(const char *path, const struct stat *status)
{
	struct stat other;

	return stat(path, &other) == 0 && other.st_ino == status->st_ino &&
	       other.st_dev == status->st_dev;
}

static bool take(struct file_search *search, int fd, const char *path, pid_t pid)
{
	struct stat status;

	if (fd < 0)
		return false;
	*search->out = (struct located){.fd = fd, .path = xstrdup(path)};
	if (pid && fstat(fd, &status) == 0 && !same_inode(path, &status))
		snprintf(search->out->root, sizeof(search->out->root), "/proc/%d/root", pid);
	return true;
}

static bool try_path(struct file_search *search, const char *path)
{
	int fd = target_file_open("", path, 0);
	char *real = fd < 0 ? NULL : realpath(path, NULL);
	bool found = take(search, fd, real ? real : path, 0);

	free(real);
	return found;
}

/* Skips linker scripts named like libraries, and libraries for another word size. */
static bool try_library(struct file_search *search, const char *path)
{
	return is_short_name(search->binary, path) && library_suits(path, search->program) &&
	       try_path(search, path);
}

static bool try_mapping(void *context, const struct maps_entry *entry)
{
	struct file_search *search = context;

	return entry->inode && locate_means(search->binary, entry->path) &&
	       take(search, maps_open(search->pid, entry), entry->path, search->pid);
}

/* A program that was started through a link is mapped under the name of the file. */
static bool try_own_name(struct file_search *search, pid_t pid)
{
	char *link = xasprintf("/proc/%d/exe", pid);
	char path[PATH_MAX] = "";
	char name[16];
	bool found = proc_name(pid, name, sizeof(name)) && !strcmp(name, search->binary) &&
		     readlink(link, path, sizeof(path) - 1) > 0 &&
		     take(search, target_file_open("", link, 0), path, pid);

	free(link);
	return found;
}

static bool try_process(struct file_search *search, pid_t pid)
{
	search->pid = pid;
	if (maps_find(pid, try_mapping, search) || try_own_name(search, pid))
		return true;
	if (*search->binary != '/')
		return false;
	char *root = xasprintf("/proc/%d/root", pid);
	bool found = take(search, target_file_open(root, search->binary, 0), search->binary, pid);

	free(root);
	return found;
}

/* The version that the program asks for comes before any other. */
static bool try_directory(struct file_search *search, const char *directory)
{
	struct text path = {0};
	bool found = false;
	bool needed = false;

	for (size_t i = 0; search->program && !found && i < search->program->needed_count; i++) {
		path.len = 0;
		text_printf(&path, "%s/%s", directory, search->program->needed[i]);
		needed |= is_short_name(search->binary, text_string(&path));
		found = try_library(search, text_string(&path));
	}
	DIR *visitor = needed ? NULL : opendir(directory);

	for (struct dirent *entry; visitor && !found && (entry = readdir(visitor));) {
		path.len = 0;
		text_printf(&path, "%s/%s", directory, entry->d_name);
		found = try_library(search, text_string(&path));
	}
	if (visitor)
		closedir(visitor);
	text_free(&path);
	return found;
}

static bool try_command(struct file_search *search, const char *directory)
{
	char *path = xasprintf("%s/%s", directory, search->binary);
	bool found = try_path(search, path);

	free(path);
	return found;
}

static bool try_each(struct file_search *search, const char *list,
		     bool (*try)(struct file_search *search, const char *item))
{
	const char *program = search->program ? search->program->path : "";
	int origin = (int)(last_component(program) - program);
	char *copy = xstrdup(list ? list : "");
	bool found = false;

	for (char *rest = copy, *item; list && !found && (item = strsep(&rest, ":"));) {
		size_t skip = !strncmp(item, "$ORIGIN", 7) ? 7 : 0;

		skip = !strncmp(item, "${ORIGIN}", 9) ? 9 : skip;
		char *path =
			xasprintf("%.*s%s", skip ? origin : 0, program, *item ? item + skip : ".");

		found = try(search, path);
		free(path);
	}
	free(copy);
	return found;
}

/* The cache's strings include the path of every library that the loader knows. */
static bool try_loader_cache(struct file_search *search)
{
	struct text cache = {0};
	bool found = false;

	file_read(&cache, "/etc/ld.so.cache");
	for (size_t at = 0; !found && at < cache.len; at += strlen(cache.data + at) + 1)
		found = cache.data[at] == '/' && try_library(search, cache.data + at);
	text_free(&cache);
	return found;
}

static bool try_loaded(struct file_search *search, const char *extra)
{
	struct words paths = search->scope->command
				     ? library_list(search->program, search->scope, extra)
				     : (struct words){0};
	bool found = false;

	for (size_t i = 0; i < paths.count && !found; i++)
		found = try_library(search, paths.items[i]);
	library_list_free(&paths);
	return found;
}

/* For a library that may be opened later, the loader picks among the folders for each CPU. */
static bool try_search_path(struct file_search *search, const char *directory)
{
	char *pattern = xasprintf("%s/glibc-hwcaps/*/%s*", directory, search->binary);
	glob_t variants = {0};
	bool found = false;

	glob(pattern, 0, NULL, &variants);
	for (size_t i = 0; i < variants.gl_pathc && !found; i++)
		found = is_short_name(search->binary, variants.gl_pathv[i]) &&
			try_loaded(search, last_component(variants.gl_pathv[i]));
	globfree(&variants);
	free(pattern);
	return found || try_directory(search, directory);
}

static bool try_command_itself(struct file_search *search)
{
	const char *command = search->scope->command;
	char *program = command ? loader_program(search->scope) : NULL;
	const char *const paths[] = {program, command,
				     search->program ? search->program->path : NULL};
	bool found = false;

	for (size_t i = 0; command && i < COUNT_OF(paths) && !found; i++)
		found = paths[i] && !strcmp(last_component(paths[i]), search->binary) &&
			try_path(search, paths[i]);
	free(program);
	return found;
}

static bool try_command_files(struct file_search *search)
{
	const struct image *program = search->program;
	const struct probe_scope *scope = search->scope;
	const char *name = search->binary;

	if (try_command_itself(search) || try_loaded(search, NULL) ||
	    try_each(search, loader_setting(scope, "LD_PRELOAD"), try_library) ||
	    (program && !program->runpath && try_each(search, program->rpath, try_search_path)) ||
	    try_each(search, loader_setting(scope, "LD_LIBRARY_PATH"), try_search_path) ||
	    (program && try_each(search, program->runpath, try_search_path)))
		return true;
	for (size_t i = 0; program && i < program->needed_count; i++)
		if (is_short_name(name, program->needed[i]))
			search->binary = program->needed[i];
	bool found = search->binary != name && try_loader_cache(search);

	search->binary = name;
	return found;
}

struct file_visitor {
	void (*visit)(void *context, const char *name);
	void *context;
};

static void list_file(const struct file_visitor *visitor, const char *path)
{
	char *name = xstrdup(last_component(path));
	char *suffix = strstr(name, ".so");

	if (suffix && suffix > name)
		*suffix = '\0';
	visitor->visit(visitor->context, name);
	free(name);
}

static bool list_mapping(void *context, const struct maps_entry *entry)
{
	if (entry->inode)
		list_file(context, entry->path);
	return false;
}

void locate_list(const struct probe_scope *scope, const struct image *program,
		 void (*visit)(void *context, const char *name), void *context)
{
	struct file_visitor visitor = {visit, context};

	for (size_t i = 0; i < scope->pid_count; i++) {
		char name[16];

		maps_find(scope->pids[i], list_mapping, &visitor);
		if (proc_name(scope->pids[i], name, sizeof(name)))
			visit(context, name);
	}
	if (scope->command)
		list_file(&visitor, scope->command);
	if (scope->command && program)
		list_file(&visitor, program->path);
	for (size_t i = 0; program && i < program->needed_count; i++)
		list_file(&visitor, program->needed[i]);
}

static void offer(void *context, const char *name)
{
	nearest_offer(context, name);
}

bool locate_binary(const char *binary, const struct probe_scope *scope, const struct image *program,
		   struct located *out, struct error *error)
{
	struct file_search search = {binary, scope, program, 0, out};
	struct nearest nearest;

	for (size_t i = 0; i < scope->pid_count; i++)
		if (try_process(&search, scope->pids[i]))
			return true;
	if (scope->is_inside)
		return fail(error, "no process of the container has %s", binary);
	if (strchr(binary, '/'))
		return try_path(&search, binary) || fail(error, "cannot open %s: %m", binary);
	if (try_command_files(&search) || try_directory(&search, ".") ||
	    try_loader_cache(&search) ||
	    try_each(&search, loader_setting(scope, "PATH"), try_command))
		return true;
	nearest_init(&nearest, binary);
	locate_list(scope, program, offer, &nearest);
	return fail(error, "found no program or library '%s'%s%s its path", binary,
		    nearest_hint(&nearest),
		    *nearest.best ? " If it is loaded later, give" : "; give");
}

bool locate_may_come(const char *binary, const struct probe_scope *scope,
		     const struct image *program)
{
	struct nearest nearest;
	struct located file;

	bool awaits_container = scope->is_inside && !scope->pid_count;

	if (!awaits_container &&
	    (strchr(binary, '/') || (strncmp(binary, "lib", 3) != 0 && !strstr(binary, ".so"))))
		return false;
	if (locate_binary(binary, scope, program, &file, &(struct error){0})) {
		close(file.fd);
		free(file.path);
		return false;
	}
	nearest_init(&nearest, binary);
	locate_list(scope, program, offer, &nearest);
	return !*nearest.best;
}
