/* Bytes, calls and time read and written, by file and by process. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/uio.h>

#include "base/alloc.h"
#include "output/reports/common.h"
#include "output/reports/grid.h"
#include "output/reports/kinds.h"
#include "output/reports/peers.h"
#include "output/reports/table.h"
#include "syscalls/syscall.h"
#include "wire/uring.h"

enum direction {
	READ,
	WRITE,
	DIRECTIONS,
};

#define NONE (-1)
/* A struct mmsghdr in words, and the place of its msg_len. */
#define BATCH_WORDS 8
#define BATCH_LENGTH 7

/* The calls that move bytes, and which arguments they read from and write to. */
static const struct transfer {
	const char *name;
	int argument[DIRECTIONS];
} transfers[] = {
	{"read", {0, NONE}},
	{"pread64", {0, NONE}},
	{"readv", {0, NONE}},
	{"preadv", {0, NONE}},
	{"preadv2", {0, NONE}},
	{"recv", {0, NONE}},
	{"recvfrom", {0, NONE}},
	{"recvmsg", {0, NONE}},
	{"write", {NONE, 0}},
	{"pwrite64", {NONE, 0}},
	{"writev", {NONE, 0}},
	{"pwritev", {NONE, 0}},
	{"pwritev2", {NONE, 0}},
	{"send", {NONE, 0}},
	{"sendto", {NONE, 0}},
	{"sendmsg", {NONE, 0}},
	{"sendfile", {1, 0}},
	{"sendfile64", {1, 0}},
	{"splice", {0, 2}},
	{"copy_file_range", {0, 2}},
	{"tee", {0, 1}},
	{"uring_splice", {0, 2}},
	{"sendmmsg", {NONE, 0}},
	{"recvmmsg", {0, NONE}},
	{"recvmmsg_time64", {0, NONE}},
};

struct traffic {
	struct table_row row;
	struct {
		uint64_t bytes;
		uint64_t calls;
		uint64_t ns;
	} way[DIRECTIONS];
};

struct files {
	struct report report;
	const struct transfer *by_syscall[SYSCALL_ROWS_MAX];
	struct table by_file;
	struct table by_process;
	struct text unnamed;
	uint64_t unsized; /* messages whose length was not captured */
};

/* A batch returns a count of messages, and leaves the length of each in its header. */
static uint64_t bytes_moved(struct files *files, const struct transfer *transfer,
			    const struct call *call)
{
	size_t word = abi_word_size(call->abi);
	uint64_t bytes = 0;
	uint32_t length;

	if (call->error || !strstr(transfer->name, "mmsg"))
		return call->error ? 0 : (uint64_t)call->ret;
	for (uint64_t i = 0; i < MIN((uint64_t)call->ret, UIO_MAXIOV); i++)
		if (memory_read(&call->memory, MEMORY_AFTER,
				call->args[1] + (i * BATCH_WORDS + BATCH_LENGTH) * word, &length,
				sizeof(length)))
			bytes += length;
		else
			files->unsized++;
	return bytes;
}

static void add(struct table *table, const void *key, size_t key_size, enum direction direction,
		const struct call *call, uint64_t bytes)
{
	struct traffic *traffic = table_row(table, sizeof(*traffic), key, key_size);

	traffic->way[direction].bytes += bytes;
	traffic->way[direction].calls++;
	traffic->way[direction].ns += call_duration(call);
}

static const char *file_name(struct files *files, const struct call *call, unsigned argument)
{
	if (call->args_unknown)
		return "(unknown)";
	const char *path = peers_argument_name(call, argument, &files->unnamed);
	int32_t fd = (int32_t)call->args[argument];
	bool fixed = call->uring && fd >= URING_FIXED_FILE;

	if (path)
		return path;
	files->unnamed.len = 0;
	text_put(&files->unnamed, fixed ? "(registered file " : "(descriptor ");
	text_int(&files->unnamed, fixed ? fd - URING_FIXED_FILE : fd);
	text_put(&files->unnamed, " of ");
	text_int(&files->unnamed, call->task->pid);
	text_char(&files->unnamed, ')');
	return text_string(&files->unnamed);
}

static void on_leave(struct sink *sink, const struct call *call)
{
	struct files *files = (struct files *)sink;
	struct process_key process;

	if (call->kind != CALL_SYSCALL || call->end != CALL_RETURNED || !call->syscall)
		return;
	const struct transfer *transfer =
		files->by_syscall[syscall_index(syscall_counterpart(call->syscall))];

	if (!transfer)
		return;
	uint64_t bytes = bytes_moved(files, transfer, call);

	process_key_set(&process, call->task);
	for (enum direction direction = READ; direction < DIRECTIONS; direction++) {
		if (transfer->argument[direction] == NONE)
			continue;
		const char *name = file_name(files, call, (unsigned)transfer->argument[direction]);

		add(&files->by_file, name, strlen(name), direction, call, bytes);
		add(&files->by_process, &process, sizeof(process), direction, call, bytes);
	}
}

static int by_bytes(const void *left, const void *right, const void *context)
{
	const struct traffic *a = left;
	const struct traffic *b = right;

	(void)context;
	return descending(a->way[READ].bytes + a->way[WRITE].bytes,
			  b->way[READ].bytes + b->way[WRITE].bytes);
}

static void put_figures(struct grid *grid, const struct traffic *traffic)
{
	for (enum direction direction = READ; direction < DIRECTIONS; direction++) {
		grid_number(grid, traffic->way[direction].bytes);
		grid_number(grid, traffic->way[direction].calls);
		if (traffic->way[direction].calls)
			grid_duration(grid, traffic->way[direction].ns);
		else
			text_char(grid_cell(grid), '-');
	}
}

#define FIGURES "bytes read|reads|time|bytes written|writes|time|"

static void put_traffic(const struct table *table, bool of_processes, size_t limit,
			struct text *out)
{
	void **rows = table_sorted(table, by_bytes, NULL);
	struct grid grid;

	grid_init(&grid, of_processes ? FIGURES "pid|<command" : FIGURES "<file");
	for (size_t i = 0; rows[i]; i++) {
		const struct traffic *traffic = rows[i];
		const struct process_key *process = traffic->row.key;

		put_figures(&grid, traffic);
		if (of_processes)
			text_int(grid_cell(&grid), process->pid);
		grid_name(&grid, of_processes ? process->comm : traffic->row.key);
	}
	grid_finish_within(&grid, limit, out);
	free(rows);
}

static void on_finish(struct sink *sink, uint64_t time)
{
	struct files *files = (struct files *)sink;
	struct text *out = &files->report.output->text;

	(void)time;
	if (files->by_file.count) {
		put_traffic(&files->by_file, false, report_rows(&files->report, SIZE_MAX), out);
		text_char(out, '\n');
		put_traffic(&files->by_process, true, report_rows(&files->report, SIZE_MAX), out);
	} else {
		text_put(out, "No traced call read or wrote anything.\n");
	}
	if (files->unsized)
		text_printf(out,
			    "+++ the lengths of %" PRIu64
			    " messages were not captured: these figures are incomplete +++\n",
			    files->unsized);
	report_loss_line(&files->report, out);
}

static void on_destroy(struct sink *sink)
{
	struct files *files = (struct files *)sink;

	table_free(&files->by_file);
	table_free(&files->by_process);
	text_free(&files->unnamed);
	free(files);
}

struct sink *files_create(const struct config *config, struct output *output)
{
	static const struct sink_ops ops = {
		.leave = on_leave,
		.lost = report_lost,
		.finish = on_finish,
		.destroy = on_destroy,
	};
	struct files *files = report_alloc(sizeof(*files), &ops, config, output);

	for (size_t i = 0; i < COUNT_OF(transfers); i++) {
		const struct syscall *syscall = syscall_by_name(transfers[i].name);

		if (syscall)
			files->by_syscall[syscall_index(syscall)] = &transfers[i];
	}
	return &files->report.sink;
}
