#include "host/carriers.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"

#define CHANNEL_NAME_SIZE 40
#define PIPE_PREFIX "pipe:"
#define TERMINAL_PREFIX "/dev/pts/"

/* One end of a pipe or a pseudo-terminal, named as its writers see it. */
struct end {
	char channel[CHANNEL_NAME_SIZE];
	pid_t pid;
	int fd;
	bool reads;
};

struct open_channels {
	struct end *items;
	size_t count;
};

static bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

static long fd_info(const struct end *end, const char *label, int base)
{
	struct text info = {0};

	file_read(&info, "/proc/%d/fdinfo/%d", end->pid, end->fd);
	const char *line = strstr(info.data, label);
	long value = line ? strtol(line + strlen(label), NULL, base) : -1;

	text_free(&info);
	return value;
}

static bool classify(struct end *end)
{
	if (starts_with(end->channel, PIPE_PREFIX)) {
		end->reads = (fd_info(end, "flags:", 8) & O_ACCMODE) != O_WRONLY;
		return true;
	}
	if (!strstr(end->channel, "/ptmx"))
		return starts_with(end->channel, TERMINAL_PREFIX);
	end->reads = true;
	snprintf(end->channel, sizeof(end->channel), TERMINAL_PREFIX "%ld",
		 fd_info(end, "tty-index:", 10));
	return true;
}

static void list_channels(struct open_channels *ends, pid_t pid)
{
	char *path = xasprintf("/proc/%d/fd", pid);
	DIR *dir = opendir(path);

	free(path);
	if (!dir)
		return;
	for (struct dirent *entry; (entry = readdir(dir));) {
		struct end end = {.pid = pid, .fd = (int)strtol(entry->d_name, NULL, 10)};

		if (readlinkat(dirfd(dir), entry->d_name, end.channel, sizeof(end.channel) - 1) >
			    0 &&
		    classify(&end))
			ARRAY_PUSH(ends->items, ends->count, end);
	}
	closedir(dir);
}

static void add_readers(struct ids *processes, const struct open_channels *ends,
			const char *channel)
{
	for (size_t i = 0; i < ends->count; i++) {
		const struct end *end = &ends->items[i];
		bool known = end->pid == getpid();

		if (!end->reads || strcmp(end->channel, channel) != 0)
			continue;
		for (size_t j = 0; j < processes->count; j++)
			known |= processes->items[j] == end->pid;
		if (!known)
			ARRAY_PUSH(processes->items, processes->count, end->pid);
	}
}

/* A multiplexer such as tmux writes to its clients' terminals, whatever their numbers. */
static bool is_output(const struct end *end)
{
	return !end->reads && (end->fd == STDOUT_FILENO || end->fd == STDERR_FILENO ||
			       starts_with(end->channel, TERMINAL_PREFIX));
}

void carriers_find(struct ids *processes, const int *fds, size_t count)
{
	struct ids all = {0};
	struct open_channels ends = {0};
	size_t next = processes->count;

	proc_list(&all, 0);
	for (size_t i = 0; i < all.count; i++)
		list_channels(&ends, all.items[i]);
	for (size_t i = 0; i < ends.count; i++)
		for (size_t j = 0; j < count; j++)
			if (ends.items[i].pid == getpid() && ends.items[i].fd == fds[j])
				add_readers(processes, &ends, ends.items[i].channel);
	for (; next < processes->count; next++)
		for (size_t i = 0; i < ends.count; i++)
			if (ends.items[i].pid == processes->items[next] &&
			    is_output(&ends.items[i]))
				add_readers(processes, &ends, ends.items[i].channel);
	free(all.items);
	free(ends.items);
}
