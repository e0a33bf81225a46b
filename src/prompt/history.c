#include "prompt/history.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <readline/history.h>

#include "base/alloc.h"

#define HISTORY_LINES 1000

static char *choose_path(void)
{
	const char *state = getenv("XDG_STATE_HOME");
	const char *home = getenv("HOME");

	if (state && *state == '/')
		return xasprintf("%s/systrail/history", state);
	return home && *home == '/' ? xasprintf("%s/.local/state/systrail/history", home) : NULL;
}

static void make_parents(char *path)
{
	for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		mkdir(path, 0700);
		*slash = '/';
	}
}

char *history_open(void)
{
	char *path = choose_path();

	using_history();
	if (!path)
		return NULL;
	make_parents(path);

	int fd = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);

	if (fd < 0) {
		free(path);
		return NULL;
	}
	close(fd);
	history_truncate_file(path, HISTORY_LINES);
	read_history(path);
	return path;
}

void history_remember(const char *path, const char *line)
{
	const HIST_ENTRY *last = history_get(history_base + history_length - 1);

	if (!line[strspn(line, " \t")] || (last && !strcmp(last->line, line)))
		return;
	add_history(line);
	if (path)
		append_history(1, path);
}
