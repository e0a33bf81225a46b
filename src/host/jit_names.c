#include "host/jit_names.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/map.h"
#include "base/units.h"
#include "host/proc.h"
#include "host/target_files.h"

#define FILE_SIZE_MAX (256 << 20)
/* The clocks of files and of processes are both coarse. */
#define CLOCK_SLACK_NS (20 * NS_PER_MS)

/* Names are listed under each block of addresses that they touch, unless they are larger than one.
 */
#define BLOCK_SIZE 16384
#define TAIL_SIZE 256

struct map_writer {
	pid_t own_id;  /* as it knows itself */
	uid_t user;    /* for files */
	int64_t start; /* in nanoseconds of the wall clock */
};

struct name_list {
	struct jit_name **items;
	size_t count;
};

struct jit_names {
	pid_t pid;
	struct map_writer writer;
	struct stat file; /* as it was last read */
	uint64_t looked_at;
	off_t taken;	  /* bytes of whole lines */
	struct text tail; /* the last of those */
	struct name_list all, large;
	struct map blocks;
};

/* The last number in a line of /proc/PID/status. */
static unsigned long last_number(const char *status, const char *label, unsigned long otherwise)
{
	const char *line = strstr(status, label);
	const char *tab = line ? memrchr(line, '\t', strcspn(line + 1, "\n") + 1) : NULL;

	return tab ? strtoul(tab, NULL, 10) : otherwise;
}

static int64_t nanoseconds(struct timespec time)
{
	return time.tv_sec * (int64_t)NS_PER_SEC + time.tv_nsec;
}

/* Of a process that has gone, only a file of our own user's from our own lifetime is believed. */
static struct map_writer describe_writer(pid_t pid)
{
	struct text status = {0};
	struct proc_stat stat;
	struct timespec wall;
	struct timespec up;
	struct map_writer writer;

	if (!file_read(&status, "/proc/%d/status", pid) || !proc_thread_stat(pid, &stat))
		proc_thread_stat(getpid(), &stat);
	writer.own_id = (pid_t)last_number(status.data, "\nNStgid:", (unsigned long)pid);
	writer.user = (uid_t)last_number(status.data, "\nUid:", geteuid());
	clock_gettime(CLOCK_REALTIME, &wall);
	clock_gettime(CLOCK_BOOTTIME, &up);
	writer.start = nanoseconds(wall) - nanoseconds(up) +
		       (int64_t)(stat.start_ticks * (NS_PER_SEC / (uint64_t)sysconf(_SC_CLK_TCK)));
	text_free(&status);
	return writer;
}

/* A server may make the file as root, and change its user afterwards. */
static bool is_work_of(const struct map_writer *writer, const struct stat *file)
{
	return (file->st_uid == writer->user || !file->st_uid) && !(file->st_mode & S_IWOTH) &&
	       file->st_nlink == 1 && file->st_size < FILE_SIZE_MAX &&
	       nanoseconds(file->st_mtim) >= writer->start - (int64_t)CLOCK_SLACK_NS;
}

static int open_map(struct jit_names *names, struct stat *status)
{
	char *root = xasprintf("/proc/%d/root", proc_living_thread(names->pid));
	bool is_alive = file_allows(root, F_OK);

	if (is_alive || !names->looked_at)
		names->writer = describe_writer(names->pid);
	char *path = xasprintf("/tmp/perf-%d.map", is_alive ? names->writer.own_id : names->pid);
	int fd = target_file_open(is_alive ? root : "", path, O_NOFOLLOW);

	free(path);
	free(root);
	if (fd < 0 || (!fstat(fd, status) && is_work_of(&names->writer, status)))
		return fd;
	close(fd);
	return -1;
}

static void list_name(struct jit_names *names, struct jit_name *name)
{
	ARRAY_PUSH(names->all.items, names->all.count, name);
	if (name->size > BLOCK_SIZE) {
		ARRAY_PUSH(names->large.items, names->large.count, name);
		return;
	}
	for (uint64_t block = name->start / BLOCK_SIZE;
	     block <= (name->start + name->size - 1) / BLOCK_SIZE; block++) {
		struct name_list *list =
			map_get(&names->blocks, block) ?: xcalloc(1, sizeof(*list));

		map_put(&names->blocks, block, list);
		ARRAY_PUSH(list->items, list->count, name);
	}
}

/* START SIZE NAME, in hex. */
static void take_line(struct jit_names *names, char *line, uint64_t after, uint64_t by)
{
	uint64_t start = strtoull(line, &line, 16);
	uint64_t size = strtoull(line, &line, 16);

	line += strspn(line, " \t");
	size_t length = strcspn(line, "\r");

	if (!length || start + size <= start)
		return;
	struct jit_name *name = xcalloc(1, sizeof(*name) + length + 1);

	*name = (struct jit_name){start, size, after, by, names->all.count};
	memcpy(name->name, line, length);
	list_name(names, name);
}

/* The file is appended to, or begun again by a new program or by Java's next dump. */
static bool goes_on(const struct jit_names *names, int fd, const struct stat *status)
{
	const struct text *tail = &names->tail;
	char bytes[TAIL_SIZE];

	return status->st_ino == names->file.st_ino && tail->len &&
	       pread(fd, bytes, tail->len, names->taken - (off_t)tail->len) == (ssize_t)tail->len &&
	       !memcmp(bytes, tail->data, tail->len);
}

/* The time of the last change is that of the last line, and none that is new is older than our last
 * look. */
static void take_lines(struct jit_names *names, int fd, uint64_t changed)
{
	size_t more = (size_t)MAX(names->file.st_size - names->taken, 0);
	char *lines = xcalloc(1, more + 1);
	ssize_t got = pread(fd, lines, more, names->taken);
	char *last = got > 0 ? memrchr(lines, '\n', (size_t)got) : NULL;

	if (last) {
		size_t size = (size_t)(last + 1 - lines);

		names->taken += (off_t)size;
		names->tail.len = 0;
		text_add(&names->tail, last + 1 - MIN(size, TAIL_SIZE), MIN(size, TAIL_SIZE));
	}
	for (char *at = lines, *end; last && at <= last; at = end + 1) {
		end = rawmemchr(at, '\n');
		*end = '\0';
		take_line(names, at, end == lines + got - 1 ? changed : names->looked_at, changed);
	}
	free(lines);
}

static void read_more(struct jit_names *names)
{
	uint64_t now = monotonic_ns();
	struct timespec wall;
	struct stat status;

	clock_gettime(CLOCK_REALTIME, &wall);
	int fd = open_map(names, &status);

	if (fd >= 0) {
		uint64_t age = (uint64_t)MAX(nanoseconds(wall) - nanoseconds(status.st_mtim), 0);

		if (!goes_on(names, fd, &status))
			names->taken = 0;
		names->file = status;
		take_lines(names, fd, MAX(now - MIN(age, now), names->looked_at));
		close(fd);
	}
	names->looked_at = now;
}

static bool are_same(const struct jit_name *a, const struct jit_name *b)
{
	return a->start == b->start && !strcmp(a->name, b->name);
}

/* The next of two lists in the file's order, or NULL. */
static const struct jit_name *take_next(struct name_list *a, struct name_list *b)
{
	struct name_list *list =
		!b->count || (a->count && (*a->items)->line < (*b->items)->line) ? a : b;

	if (!list->count)
		return NULL;
	list->count--;
	return *list->items++;
}

const struct jit_name *jit_names_find(struct jit_names *names, uint64_t address, uint64_t time,
				      uint64_t fresh_from)
{
	if (names->looked_at < fresh_from)
		read_more(names);
	const struct name_list *block = map_get(&names->blocks, address / BLOCK_SIZE);
	struct name_list small = block ? *block : (struct name_list){0};
	struct name_list large = names->large;
	const struct jit_name *found = NULL;

	for (const struct jit_name *name; (name = take_next(&small, &large));) {
		if (address - name->start >= name->size)
			continue;
		if (name->by <= time || !found)
			found = name;
		else if (name->after >= time)
			break;
		else if (!are_same(name, found))
			return NULL;
	}
	return found;
}

bool jit_names_exist(const struct jit_names *names)
{
	return names->file.st_ino;
}

struct jit_names *jit_names_create(pid_t pid)
{
	struct jit_names *names = xcalloc(1, sizeof(*names));

	names->pid = pid;
	return names;
}

static void free_list(void *list)
{
	free(((struct name_list *)list)->items);
	free(list);
}

void jit_names_destroy(struct jit_names *names)
{
	for (size_t i = 0; i < names->all.count; i++)
		free(names->all.items[i]);
	free(names->all.items);
	free(names->large.items);
	map_free(&names->blocks, free_list);
	text_free(&names->tail);
	free(names);
}
