#include "probes/loader.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "host/target_files.h"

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

		if (file_allows(path, X_OK))
			return path;
		free(path);
	}
	return xstrdup(name);
}

/* NULL if the file is no script. */
static char *interpreter_of(const struct probe_scope *scope, const char *path)
{
	char line[SCRIPT_LINE + 1] = "";
	int fd = target_file_open("", path, 0);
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
