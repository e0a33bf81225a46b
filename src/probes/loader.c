#include "probes/loader.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"

/* The kernel's limits. */
#define SCRIPT_DEPTH 5
#define SCRIPT_LINE 256
#define TUNABLES "GLIBC_TUNABLES"

const char *loader_setting(const struct probe_scope *scope, const char *name)
{
	size_t len = strlen(name);

	for (size_t i = scope->environment_count; i--;) {
		const char *word = scope->environment[i];

		if (!strncmp(word, name, len) && (!word[len] || word[len] == '='))
			return word[len] ? word + len + 1 : NULL;
	}
	return getenv(name);
}

static char *find_in_path(const struct probe_scope *scope, const char *name)
{
	const char *at = strchr(name, '/') ? NULL : loader_setting(scope, "PATH");

	for (size_t len; at && *at; at += len + (at[len] == ':')) {
		len = strcspn(at, ":");
		char *path = xasprintf("%.*s/%s", len ? (int)len : 1, len ? at : ".", name);

		if (!access(path, X_OK))
			return path;
		free(path);
	}
	return xstrdup(name);
}

/* NULL if the file is no script. */
static char *interpreter_of(const struct probe_scope *scope, const char *path)
{
	char line[SCRIPT_LINE + 1] = "";
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	bool is_script = read(fd, line, SCRIPT_LINE) > 2 && !strncmp(line, "#!", 2);
	char *rest;

	if (fd >= 0)
		close(fd);
	line[strcspn(line, "\n")] = '\0';
	const char *word = is_script ? strtok_r(line + 2, " \t", &rest) : NULL;
	const char *slash = word ? strrchr(word, '/') : NULL;

	if (!slash || strcmp(slash, "/env") != 0)
		return word ? xstrdup(word) : NULL;
	while ((word = strtok_r(NULL, " \t", &rest)) && (*word == '-' || strchr(word, '=')))
		continue;
	return word ? find_in_path(scope, word) : NULL;
}

char *loader_program(const struct probe_scope *scope)
{
	char *path = xstrdup(scope->command);
	char *next;

	for (int depth = 0; depth < SCRIPT_DEPTH && (next = interpreter_of(scope, path)); depth++) {
		free(path);
		path = next;
	}
	return path;
}

/* A file may name any program as its loader, and systrail has more rights than its target. */
static bool is_system_loader(const char *path)
{
	char *real = path ? realpath(path, NULL) : NULL;
	struct stat status;
	bool trusted = real && (!strncmp(real, "/lib", 4) || !strncmp(real, "/usr/lib", 8)) &&
		       !strncmp(strrchr(real, '/'), "/ld", 3) && !stat(real, &status) &&
		       !status.st_uid && !(status.st_mode & (S_IWGRP | S_IWOTH));

	free(real);
	return trusted;
}

static void run_loader(const struct image *program, char *const *environment, struct text *out)
{
	char *const arguments[] = {(char *)program->interpreter, "--list", program->path, NULL};
	int answer = memfd_create("libraries", MFD_CLOEXEC);
	posix_spawn_file_actions_t actions;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, answer, STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	if (answer >= 0 && !posix_spawn(&pid, *arguments, &actions, NULL, arguments, environment)) {
		waitpid(pid, NULL, 0);
		file_read(out, "/proc/self/fd/%d", answer);
	}
	posix_spawn_file_actions_destroy(&actions);
	if (answer >= 0)
		close(answer);
}

static struct words search_settings(const struct probe_scope *scope, const char *extra)
{
	static const char *const names[] = {"LD_LIBRARY_PATH", TUNABLES};
	const char *preload = loader_setting(scope, "LD_PRELOAD");
	struct words settings = {0};

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (loader_setting(scope, names[i]))
			ARRAY_PUSH(settings.items, settings.count,
				   xasprintf("%s=%s", names[i], loader_setting(scope, names[i])));
	ARRAY_PUSH(settings.items, settings.count,
		   xasprintf("LD_PRELOAD=%s %s", preload ? preload : "", extra ? extra : ""));
	ARRAY_PUSH(settings.items, settings.count, NULL);
	return settings;
}

struct words loader_list(const struct image *program, const struct probe_scope *scope,
			 const char *extra)
{
	struct words settings = search_settings(scope, extra);
	struct words paths = {0};
	struct text answer = {0};

	if (program && is_system_loader(program->interpreter))
		run_loader(program, settings.items, &answer);
	/* Each line is "[NAME => ]PATH (ADDRESS)". */
	for (char *rest = text_string(&answer), *line; (line = strsep(&rest, "\n"));) {
		char *arrow = strstr(line, " => ");
		char *path = arrow ? arrow + strlen(" => ") : line + strspn(line, "\t");
		char *end = strrchr(path, '(');

		if (end && end > path && (arrow || strchr(path, '/')))
			ARRAY_PUSH(paths.items, paths.count,
				   xmemdup(path, (size_t)(end - 1 - path)));
	}
	text_free(&answer);
	loader_list_free(&settings);
	return paths;
}

void loader_list_free(struct words *paths)
{
	while (paths->count)
		free(paths->items[--paths->count]);
	free(paths->items);
}

bool loader_is_tuned(const struct probe_scope *scope)
{
	struct text environment = {0};
	bool tuned = getenv(TUNABLES) || loader_setting(scope, TUNABLES);

	for (size_t i = 0; !tuned && i < scope->pid_count; i++)
		tuned = file_read(&environment, "/proc/%d/environ", scope->pids[i]) &&
			memmem(environment.data, environment.len, TUNABLES, strlen(TUNABLES));
	text_free(&environment);
	return tuned;
}
