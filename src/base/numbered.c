#include "base/numbered.h"

#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"

bool numbered_suits(const char *path)
{
	struct stat status;

	return lstat(path, &status) ? errno == ENOENT : S_ISREG(status.st_mode);
}

static unsigned long highest_number(const char *path)
{
	const char *slash = strrchr(path, '/');
	const char *name = slash ? slash + 1 : path;
	size_t length = strlen(name);
	char *copy = xstrdup(path);
	DIR *folder = opendir(dirname(copy));
	unsigned long highest = 0;

	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		if (strncmp(entry->d_name, name, length) != 0 || entry->d_name[length] != '.')
			continue;
		const char *digits = entry->d_name + length + 1;
		unsigned long number = strtoul(digits, NULL, 10);

		if (!digits[strspn(digits, "0123456789")] && number > highest &&
		    number < UINT32_MAX)
			highest = number;
	}
	if (folder)
		closedir(folder);
	free(copy);
	return highest;
}

static void remove_oldest(struct numbered *files)
{
	while (files->keep && files->oldest < files->next &&
	       files->next - files->oldest + files->has_first >= files->keep) {
		char *name = xasprintf("%s.%lu", files->path, files->oldest++);

		unlink(name);
		free(name);
	}
}

bool numbered_move_aside(struct numbered *files, bool ours, struct error *error)
{
	struct stat status;

	if (lstat(files->path, &status) || !S_ISREG(status.st_mode) || !status.st_size)
		return true;
	if (!files->has_moved)
		files->oldest = files->next = highest_number(files->path) + 1;
	files->has_moved = true;
	char *name = xasprintf("%s.%lu", files->path, files->next++);
	bool ok = !rename(files->path, name) ||
		  fail(error, "cannot move '%s' to '%s': %m", files->path, name);

	free(name);
	if (!ours || (files->keeps_first && !files->has_first && files->keep > 1)) {
		files->has_first |= ours;
		files->oldest = files->next;
	}
	remove_oldest(files);
	return ok;
}
