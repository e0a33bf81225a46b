#include "stream/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/alloc.h"

#define MEMORY_BLOCKS 48
/* A hole frees only whole blocks of the disk, and whole pieces of the page cache. */
#define HOLE_UNIT ((off_t)2 * 1024 * 1024)

struct spool {
	pthread_mutex_t lock;
	pthread_cond_t room;
	int wake;
	uint64_t limit;
	uint64_t backlog;
	int trouble;
	bool closed;
	bool abandoned;

	/* Every block in memory is older than every block in the file. */
	struct text queue[MEMORY_BLOCKS];
	size_t first;
	size_t count;
	/* A stack, so that a taker which keeps up touches the same few buffers. */
	struct text spares[MEMORY_BLOCKS + 2];
	size_t spare_count;

	int file; /* holds each block after its length */
	off_t read_at;
	off_t write_at;
	bool writing;
};

struct spool *spool_create(uint64_t limit, struct error *error)
{
	int wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

	if (wake < 0) {
		error_set(error, "cannot create an eventfd: %m");
		return NULL;
	}
	struct spool *spool = xcalloc(1, sizeof(*spool));

	pthread_mutex_init(&spool->lock, NULL);
	pthread_cond_init(&spool->room, NULL);
	spool->wake = wake;
	spool->limit = limit;
	spool->file = -1;
	return spool;
}

void spool_destroy(struct spool *spool)
{
	if (!spool)
		return;
	for (size_t i = 0; i < spool->count; i++)
		text_free(&spool->queue[(spool->first + i) % MEMORY_BLOCKS]);
	for (size_t i = 0; i < spool->spare_count; i++)
		text_free(&spool->spares[i]);
	if (spool->file >= 0)
		close(spool->file);
	close(spool->wake);
	pthread_cond_destroy(&spool->room);
	pthread_mutex_destroy(&spool->lock);
	free(spool);
}

const char *spool_directory(void)
{
	const char *directory = getenv("TMPDIR");

	return directory && *directory ? directory : "/tmp";
}

static int open_temporary(void)
{
	int fd = open(spool_directory(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);

	if (fd >= 0 || (errno != EOPNOTSUPP && errno != EISDIR))
		return fd;
	char *path = xasprintf("%s/systrail-XXXXXX", spool_directory());

	fd = mkostemp(path, O_CLOEXEC);
	if (fd >= 0)
		unlink(path);
	free(path);
	return fd;
}

static bool put_in_memory(struct spool *spool, struct text *block)
{
	if (spool->count == MEMORY_BLOCKS || spool->read_at != spool->write_at)
		return false;
	spool->queue[(spool->first + spool->count++) % MEMORY_BLOCKS] = *block;
	*block = spool->spare_count ? spool->spares[--spool->spare_count] : (struct text){0};
	return true;
}

/* Drops the lock while it writes. */
static bool put_in_file(struct spool *spool, struct text *block)
{
	struct iovec parts[] = {{&block->len, sizeof(block->len)}, {block->data, block->len}};
	ssize_t size = (ssize_t)(sizeof(block->len) + block->len);
	off_t at = spool->write_at;

	if (spool->file < 0)
		spool->file = open_temporary();
	if (spool->file < 0) {
		spool->trouble = errno;
		return false;
	}
	spool->writing = true;
	pthread_mutex_unlock(&spool->lock);
	ssize_t written = pwritev(spool->file, parts, COUNT_OF(parts), at);
	int code = written < 0 ? errno : ENOSPC;

	pthread_mutex_lock(&spool->lock);
	spool->writing = false;
	if (written != size) {
		spool->trouble = code;
		return false;
	}
	spool->write_at += size;
	return true;
}

static bool try_put(struct spool *spool, struct text *block)
{
	if (spool->backlog && spool->backlog + block->len > spool->limit) {
		spool->trouble = EOVERFLOW;
		return false;
	}
	return put_in_memory(spool, block) || put_in_file(spool, block);
}

void spool_put(struct spool *spool, struct text *block)
{
	size_t size = block->len;

	pthread_mutex_lock(&spool->lock);
	while (!spool->abandoned && !try_put(spool, block))
		if (spool->backlog)
			pthread_cond_wait(&spool->room, &spool->lock);
	bool was_empty = !spool->backlog;

	spool->backlog += size;
	pthread_mutex_unlock(&spool->lock);
	block->len = 0;
	if (was_empty)
		eventfd_write(spool->wake, 1);
}

void spool_close(struct spool *spool)
{
	pthread_mutex_lock(&spool->lock);
	spool->closed = true;
	pthread_mutex_unlock(&spool->lock);
	eventfd_write(spool->wake, 1);
}

int spool_fd(const struct spool *spool)
{
	return spool->wake;
}

static void take_from_memory(struct spool *spool, struct text *block)
{
	if (block->data && spool->spare_count < COUNT_OF(spool->spares))
		spool->spares[spool->spare_count++] =
			(struct text){block->data, 0, block->capacity};
	else
		text_free(block);
	*block = spool->queue[spool->first];
	spool->first = (spool->first + 1) % MEMORY_BLOCKS;
	spool->count--;
	spool->backlog -= block->len;
}

static bool read_block(int file, off_t at, struct text *block)
{
	size_t size;

	block->len = 0;
	if (pread(file, &size, sizeof(size), at) != sizeof(size) ||
	    pread(file, text_reserve(block, size), size, at + (off_t)sizeof(size)) != (ssize_t)size)
		return false;
	block->len = size;
	/* The file may never run empty, so its space is given back as it is read. */
	off_t from = at / HOLE_UNIT;
	off_t to = (at + (off_t)(sizeof(size) + size)) / HOLE_UNIT;

	if (to > from)
		fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, from * HOLE_UNIT,
			  (to - from) * HOLE_UNIT);
	return true;
}

/* That may wait for the disk for longer than the rings last, so it drops the lock. */
static void close_file(struct spool *spool)
{
	int file = spool->file;

	spool->file = -1;
	spool->read_at = spool->write_at = 0;
	pthread_mutex_unlock(&spool->lock);
	close(file);
	pthread_mutex_lock(&spool->lock);
}

/* Drops the lock while it reads. */
static void take_from_file(struct spool *spool, struct text *block)
{
	off_t at = spool->read_at;

	pthread_mutex_unlock(&spool->lock);
	bool ok = read_block(spool->file, at, block);

	pthread_mutex_lock(&spool->lock);
	if (!ok) {
		/* The stream cannot go on past a hole of unknown size. */
		spool->trouble = EIO;
		spool->abandoned = spool->closed = true;
		return;
	}
	spool->read_at += (off_t)(sizeof(block->len) + block->len);
	spool->backlog -= block->len;
	if (spool->read_at == spool->write_at && !spool->writing)
		close_file(spool);
}

bool spool_take(struct spool *spool, struct text *block)
{
	eventfd_t ignored;

	pthread_mutex_lock(&spool->lock);
	bool any = spool->backlog && !spool->abandoned;

	if (!any && !spool->closed)
		eventfd_read(spool->wake, &ignored);
	else if (any && spool->count)
		take_from_memory(spool, block);
	else if (any)
		take_from_file(spool, block);
	pthread_mutex_unlock(&spool->lock);
	pthread_cond_signal(&spool->room);
	return any;
}

void spool_abandon(struct spool *spool)
{
	pthread_mutex_lock(&spool->lock);
	spool->abandoned = true;
	pthread_mutex_unlock(&spool->lock);
	pthread_cond_signal(&spool->room);
}

bool spool_is_done(struct spool *spool)
{
	pthread_mutex_lock(&spool->lock);
	bool done = spool->closed && (!spool->backlog || spool->abandoned);

	pthread_mutex_unlock(&spool->lock);
	return done;
}

uint64_t spool_backlog(struct spool *spool)
{
	pthread_mutex_lock(&spool->lock);
	uint64_t backlog = spool->backlog;

	pthread_mutex_unlock(&spool->lock);
	return backlog;
}

int spool_trouble(struct spool *spool)
{
	pthread_mutex_lock(&spool->lock);
	int trouble = spool->trouble;

	pthread_mutex_unlock(&spool->lock);
	return trouble;
}
