#include "prompt/history.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <readline/history.h>

#include "base/alloc.h"
#include "base/own_files.h"

#define HISTORY_LINES 1000

char *history_open(void)
{
	char *folder = own_folder_make("XDG_STATE_HOME", ".local/state", "systrail");
	char *path = folder ? xasprintf("%s/history", folder) : NULL;
	int fd = path ? own_file_open(path, O_WRONLY, S_IRUSR | S_IWUSR) : -1;

	free(folder);
	using_history();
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
