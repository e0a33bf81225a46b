#include "recording/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/caller.h"
#include "base/file.h"
#include "base/own_files.h"
#include "recording/dat_writer.h"
#include "recording/journal.h"

#define BATCH ((size_t)256 * 1024)
#define PRIVATE_MODE 0600
#define CANNOT_RECORD "cannot record to '%s': %m; give --record another file"

struct recorder {
	char *name;
	char *real_path; /* NULL unless it is a regular file */
	int fd;
	int error;
	uint64_t size;
	struct text pending;
	bool begun;
	bool idle;	    /* nothing but marks has come since the last mark that was saved */
	uint64_t idle_mark; /* the latest of those, which stands for them all; or 0 */
};

static void flush(struct recorder *recorder)
{
	if (!recorder->error &&
	    !file_write_all(recorder->fd, recorder->pending.data, recorder->pending.len))
		recorder->error = errno;
	recorder->size += recorder->pending.len;
	recorder->pending.len = 0;
}

static void save(struct recorder *recorder, const struct chunk *chunk, const void *payload)
{
	if (recorder->idle_mark)
		journal_put(&recorder->pending,
			    &(struct chunk){.kind = CHUNK_MARK, .time = recorder->idle_mark}, NULL);
	if (chunk->size <= JOURNAL_PAYLOAD_MAX)
		journal_put(&recorder->pending, chunk, payload);
	else if (!recorder->error)
		recorder->error = EMSGSIZE;
	recorder->idle_mark = 0;
	recorder->idle = chunk->kind == CHUNK_MARK;
	if (recorder->idle || recorder->pending.len >= BATCH)
		flush(recorder);
}

void recorder_feed(struct recorder *recorder, const struct chunk *chunk, const void *payload)
{
	if (recorder->error)
		return;
	if (chunk->kind == CHUNK_MARK && recorder->idle && chunk->time != UINT64_MAX)
		recorder->idle_mark = MAX(recorder->idle_mark, chunk->time);
	else
		save(recorder, chunk, payload);
}

static void destroy(struct recorder *recorder)
{
	text_free(&recorder->pending);
	free(recorder->real_path);
	free(recorder->name);
	free(recorder);
}

struct recorder *recorder_create(const char *path, bool own, struct error *error)
{
	struct stat status;
	bool regular = stat(path, &status) || S_ISREG(status.st_mode);
	int fd = own ? own_file_open(path, O_RDWR, PRIVATE_MODE)
		     : caller_open(path, (regular ? O_RDWR : O_WRONLY) | O_CLOEXEC | O_NOCTTY,
				   PRIVATE_MODE);

	if (fd < 0) {
		error_set(error, CANNOT_RECORD, path);
		return NULL;
	}
	struct recorder *recorder = xcalloc(1, sizeof(*recorder));

	recorder->name = xstrdup(path);
	recorder->fd = fd;
	recorder->real_path = regular ? realpath(path, NULL) : NULL;
	return recorder;
}

/* An older file keeps its mode when it is emptied, so that is set as well. */
static bool make_empty_and_private(int fd)
{
	struct stat status;

	if (fstat(fd, &status) || !S_ISREG(status.st_mode))
		return true;
	/* A file system with no modes refuses the change even to the owner. */
	return (!fchmod(fd, PRIVATE_MODE) || status.st_uid == geteuid()) &&
	       (!status.st_size || !ftruncate(fd, 0));
}

bool recorder_begin(struct recorder *recorder, struct error *error)
{
	recorder->error = make_empty_and_private(recorder->fd) ? 0 : errno;
	journal_put_header(&recorder->pending);
	flush(recorder);
	recorder->begun = !recorder->error;
	errno = recorder->error;
	return recorder->begun || fail(error, CANNOT_RECORD, recorder->name);
}

uint64_t recorder_size(const struct recorder *recorder)
{
	return recorder->size + recorder->pending.len;
}

bool recorder_failed(const struct recorder *recorder)
{
	return recorder->error != 0;
}

/* With no name until it is complete, a copy that is interrupted leaves nothing behind. */
static int open_unnamed(int folder)
{
	return access("/proc/self/fd", F_OK)
		       ? -1
		       : openat(folder, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, PRIVATE_MODE);
}

static bool give_name(int fd, int folder, const char *name)
{
	char link[32];

	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	return !linkat(AT_FDCWD, link, folder, name, AT_SYMLINK_FOLLOW);
}

/* Only root may give a file away. */
static void copy_owner(int to, int from)
{
	struct stat status;

	if (!fstat(from, &status))
		(void)!fchown(to, status.st_uid, status.st_gid);
}

/* The journal stays in place until the trace.dat can replace it in one step. Sets errno. */
static bool convert(const struct recorder *recorder, int folder, const char *name)
{
	char *draft = file_draft_name();
	int fd = open_unnamed(folder);
	bool named = fd < 0;

	if (named)
		fd = openat(folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE_MODE);
	if (fd >= 0)
		copy_owner(fd, recorder->fd);
	bool done = fd >= 0 && dat_write(fd, recorder->fd, recorder->size) &&
		    (named || (named = give_name(fd, folder, draft)));
	int code = done ? 0 : errno;

	if (fd >= 0 && close(fd) && !code)
		code = errno;
	if (!code && renameat(folder, draft, folder, name))
		code = errno;
	if (code && named && fd >= 0)
		unlinkat(folder, draft, 0);
	free(draft);
	errno = code;
	return !code;
}

/* If the file has been moved or deleted meanwhile, its name is no longer ours to replace. */
static bool convert_if_in_place(const struct recorder *recorder)
{
	const char *name;
	int folder = recorder->real_path ? own_folder_open(recorder->real_path, &name) : -1;
	struct stat named;
	struct stat held;

	if (folder < 0)
		return true;
	bool ok = fstatat(folder, name, &named, AT_SYMLINK_NOFOLLOW) ||
		  fstat(recorder->fd, &held) || named.st_dev != held.st_dev ||
		  named.st_ino != held.st_ino || convert(recorder, folder, name);

	close(folder);
	return ok;
}

static bool complete(struct recorder *recorder, struct error *error)
{
	save(recorder, &(struct chunk){.kind = ENTRY_END}, NULL);
	flush(recorder);
	errno = recorder->error;
	if (recorder->error)
		return fail(error,
			    "cannot write to '%s': %m; the recording stops there, and what it "
			    "holds still replays",
			    recorder->name);
	if (!convert_if_in_place(recorder))
		return fail(error,
			    "cannot turn '%s' into a trace.dat: %m; it replays in full as it is, "
			    "and --replay with --record converts it where there is room",
			    recorder->name);
	return true;
}

bool recorder_finish(struct recorder *recorder, struct error *error)
{
	if (!recorder)
		return true;
	bool done = !recorder->begun || complete(recorder, error);

	close(recorder->fd);
	destroy(recorder);
	return done;
}
