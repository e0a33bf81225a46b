#include "base/numbered.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/own_files.h"

bool numbered_suits(const char *path)
{
	struct stat status;

	return lstat(path, &status) ? errno == ENOENT : S_ISREG(status.st_mode);
}

static unsigned long highest_number(int place, const char *name)
{
	size_t length = strlen(name);
	int fd = openat(place, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *folder = fd < 0 ? NULL : fdopendir(fd);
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
	return highest;
}

static void remove_oldest(struct numbered *files, int folder, const char *stem)
{
	while (files->keep && files->oldest < files->next &&
	       files->next - files->oldest + files->has_first >= files->keep) {
		char *name = xasprintf("%s.%lu", stem, files->oldest++);

		unlinkat(folder, name, 0);
		free(name);
	}
}

static bool move_aside(struct numbered *files, int folder, const char *stem, bool ours,
		       struct error *error)
{
	struct stat status;

	if (fstatat(folder, stem, &status, AT_SYMLINK_NOFOLLOW) ||
	    (own_file_is(&status) && !status.st_size))
		return true;
	if (!files->has_moved)
		files->oldest = files->next = highest_number(folder, stem) + 1;
	files->has_moved = true;
	char *name = xasprintf("%s.%lu", stem, files->next++);
	bool ok = !renameat(folder, stem, folder, name) ||
		  fail(error, "cannot move '%s' to '%s': %m", files->path, name);

	free(name);
	if (!ours || (files->keeps_first && !files->has_first && files->keep > 1)) {
		files->has_first |= ours;
		files->oldest = files->next;
	}
	remove_oldest(files, folder, stem);
	return ok;
}

bool numbered_move_aside(struct numbered *files, bool ours, struct error *error)
{
	const char *stem;
	int folder = own_folder_open(files->path, &stem);

	if (folder < 0)
		return fail(error, "cannot make files beside '%s': %m", files->path);
	bool ok = move_aside(files, folder, stem, ours, error);

	close(folder);
	return ok;
}
