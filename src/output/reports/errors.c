/* Failures by call and errno, and then by process and path as well. */
#include <stdlib.h>

#include "output/reports/common.h"
#include "output/reports/grid.h"
#include "output/reports/kinds.h"
#include "output/reports/peers.h"
#include "output/reports/table.h"
#include "syscalls/print.h"

/* Followed by the call's name, a NUL and the path. */
struct failure_key {
	struct process_key process;
	int32_t error;
	int32_t path_cut;
};

struct failure {
	struct table_row row;
	uint64_t count;
};

struct errors {
	struct report report;
	struct table by_call;
	struct table by_place;
	struct text peer;
	struct text key;
};

static struct span path_of(const struct call *call, struct text *scratch, bool *cut)
{
	if (call->kind != CALL_SYSCALL)
		return (struct span){0};
	struct span path = syscall_path(call, cut);

	if (path.data)
		return path;
	const char *file = peers_argument_name(call, 0, scratch);

	*cut = false;
	return (struct span){(const uint8_t *)file, file ? strlen(file) : 0};
}

static void count(struct table *table, const struct text *key)
{
	struct failure *failure = table_row(table, sizeof(*failure), key->data, key->len);

	failure->count++;
}

static void on_leave(struct sink *sink, const struct call *call)
{
	struct errors *errors = (struct errors *)sink;
	struct failure_key key = {.error = call->error};
	bool cut = false;

	if (!call->error)
		return;
	errors->key.len = 0;
	text_add(&errors->key, &key, sizeof(key));
	text_add(&errors->key, call->name, strlen(call->name) + 1);
	count(&errors->by_call, &errors->key);

	struct span path = path_of(call, &errors->peer, &cut);

	process_key_set(&key.process, call->task);
	key.path_cut = cut;
	memcpy(errors->key.data, &key, sizeof(key));
	text_add(&errors->key, path.data, path.size);
	count(&errors->by_place, &errors->key);
}

static int by_count(const void *left, const void *right, const void *context)
{
	(void)context;
	return descending(((const struct failure *)left)->count,
			  ((const struct failure *)right)->count);
}

static void put_failure(struct grid *grid, const struct failure *failure, bool place)
{
	const struct failure_key *key = failure->row.key;
	const char *name = (const char *)(key + 1);
	const char *error = errno_name(key->error);

	grid_number(grid, failure->count);
	text_put(grid_cell(grid), name);
	if (error)
		text_put(grid_cell(grid), error);
	else
		text_int(grid_cell(grid), key->error);
	if (!place)
		return;
	text_int(grid_cell(grid), key->process.pid);
	grid_name(grid, key->process.comm);
	grid_name(grid, name + strlen(name) + 1);
	if (key->path_cut)
		text_put(&grid->text, "...");
}

static void put_failures(const struct table *table, bool place, size_t limit, struct text *out)
{
	void **rows = table_sorted(table, by_count, NULL);
	struct grid grid;

	grid_init(&grid, place ? "count|<call|<errno|pid|<command|<path" : "count|<call|<errno");
	for (size_t i = 0; rows[i]; i++)
		put_failure(&grid, rows[i], place);
	grid_finish_within(&grid, limit, out);
	free(rows);
}

static void on_finish(struct sink *sink, uint64_t time)
{
	struct errors *errors = (struct errors *)sink;
	struct text *out = &errors->report.output->text;

	(void)time;
	if (errors->by_call.count) {
		put_failures(&errors->by_call, false, report_rows(&errors->report, SIZE_MAX), out);
		text_char(out, '\n');
		put_failures(&errors->by_place, true, report_rows(&errors->report, SIZE_MAX), out);
	} else {
		text_put(out, "No call failed.\n");
	}
	report_loss_line(&errors->report, out);
}

static void on_destroy(struct sink *sink)
{
	struct errors *errors = (struct errors *)sink;

	table_free(&errors->by_call);
	table_free(&errors->by_place);
	text_free(&errors->key);
	text_free(&errors->peer);
	free(errors);
}

struct sink *errors_create(const struct config *config, struct output *output)
{
	static const struct sink_ops ops = {
		.leave = on_leave,
		.lost = report_lost,
		.finish = on_finish,
		.destroy = on_destroy,
	};

	return report_alloc(sizeof(struct errors), &ops, config, output);
}
