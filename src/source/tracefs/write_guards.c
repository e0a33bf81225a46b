#include "source/tracefs/write_guards.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>

#include "base/alloc.h"

struct write_guard {
	const struct image *file;
	size_t users;
	bool has_lease;
};

static struct write_guard *find(const struct write_guards *guards, const struct image *file)
{
	for (size_t i = 0; i < guards->count; i++)
		if (guards->items[i].file == file)
			return &guards->items[i];
	return NULL;
}

/* A writer is told by a signal. The lease is polled, so that is one which is ignored. */
static bool take_lease(const struct image *file)
{
	return !fcntl(file->fd, F_SETSIG, SIGURG) && !fcntl(file->fd, F_SETLEASE, F_RDLCK);
}

void write_guards_add(struct write_guards *guards, const struct image *file)
{
	struct write_guard *guard = find(guards, file);

	if (guard)
		guard->users++;
	else
		ARRAY_PUSH(guards->items, guards->count,
			   (struct write_guard){file, 1, take_lease(file)});
}

void write_guards_remove(struct write_guards *guards, const struct image *file)
{
	struct write_guard *guard = find(guards, file);

	if (--guard->users)
		return;
	fcntl(file->fd, F_SETLEASE, F_UNLCK);
	*guard = guards->items[--guards->count];
}

bool write_guards_is_wanted(const struct write_guards *guards, const struct image *file)
{
	return (find(guards, file)->has_lease && fcntl(file->fd, F_GETLEASE) == F_UNLCK) ||
	       image_has_changed(file);
}

void write_guards_free(struct write_guards *guards)
{
	free(guards->items);
}

bool file_has_writer(const struct image *file)
{
	if (fcntl(file->fd, F_GETLEASE) == F_RDLCK)
		return false;
	if (!take_lease(file))
		return errno == EAGAIN;
	fcntl(file->fd, F_SETLEASE, F_UNLCK);
	return false;
}
