/* Failures by call and errno, and then by process and path as well. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/hash.h"
#include "output/json_value.h"
#include "output/reports/common.h"
#include "output/reports/grid.h"
#include "output/reports/kinds.h"
#include "output/reports/peers.h"
#include "output/reports/table.h"
#include "syscalls/print.h"
#include "syscalls/syscall.h"

/* Followed by the call's name, a NUL and the path. */
struct failure_key {
	struct process_key process;
	int32_t error;
	int32_t path_cut;
};

struct failure {
	struct table_row row;
	uint64_t count;
	char *cause; /* the newest, or NULL */
	/* Under --why-failed: it is one of a search that has not succeeded yet, or has. */
	struct failure *earlier;
	bool is_open, was_recovered;
};

struct errors {
	struct report report;
	struct table by_call;
	struct table by_place;
	struct map searches; /* the newest failure of each, by search_key() */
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

static struct failure *count(struct table *table, const struct text *key)
{
	struct failure *failure = table_row(table, sizeof(*failure), key->data, key->len);

	failure->count++;
	return failure;
}

/* A search is by one process, for one name in any folder. */
static uint64_t search_key(const struct call *call, struct span path)
{
	const uint8_t *slash = memrchr(path.data, '/', path.size);
	size_t start = slash ? (size_t)(slash - path.data) + 1 : 0;

	return hash_more(hash_number(HASH_START, (uint32_t)call->task->pid), path.data + start,
			 path.size - start);
}

static void see_success(struct errors *errors, const struct call *call)
{
	bool cut;
	struct span path = syscall_path(call, &cut);
	struct failure *failure =
		path.size ? map_remove(&errors->searches, search_key(call, path)) : NULL;

	for (; failure; failure = failure->earlier) {
		failure->is_open = false;
		failure->was_recovered = true;
	}
}

static void explain(struct errors *errors, struct failure *failure, const struct call *call,
		    struct span path)
{
	free(failure->cause);
	failure->cause = call->cause ? xasprintf("%s%s", call->cause_is_later ? "afterwards: " : "",
						 call->cause)
				     : NULL;
	if (failure->is_open || !path.size)
		return;
	failure->is_open = true;
	failure->was_recovered = false;
	failure->earlier = map_get(&errors->searches, search_key(call, path));
	map_put(&errors->searches, search_key(call, path), failure);
}

static void on_leave(struct sink *sink, const struct call *call)
{
	struct errors *errors = (struct errors *)sink;
	struct failure_key key = {.error = call->error};
	bool cut = false;

	if (!call->error && errors->searches.count && call->end == CALL_RETURNED)
		see_success(errors, call);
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
	struct failure *failure = count(&errors->by_place, &errors->key);

	if (errors->report.config->why_failed)
		explain(errors, failure, call, path);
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

enum failure_list {
	LIST_CALLS,
	LIST_PLACES,
	LIST_RECOVERED,
};

static void put_json(struct text *out, const struct failure *failure)
{
	const struct failure_key *key = failure->row.key;
	const char *name = (const char *)(key + 1);
	const char *path = name + strlen(name) + 1;
	const char *const members[][2] = {{"name", name},
					  {"errno", errno_name(key->error)},
					  {"comm", key->process.comm},
					  {"path", *path ? path : NULL},
					  {"cause", failure->cause}};

	text_printf(out, "{\"type\":\"failure\",\"pid\":%d,\"count\":%" PRIu64, key->process.pid,
		    failure->count);
	for (size_t i = 0; i < COUNT_OF(members); i++) {
		text_printf(out, ",\"%s\":", members[i][0]);
		json_name(out, members[i][1]);
	}
	text_printf(out, "%s%s}\n", key->path_cut ? ",\"cut\":[\"path\"]" : "",
		    failure->was_recovered ? ",\"recovered\":true" : "");
}

static void put_failures(const struct errors *errors, enum failure_list listing, struct text *out)
{
	static const char *const leads[] = {"", "\n", "\nThe program recovered from these:\n"};
	const struct config *config = errors->report.config;
	void **rows = table_sorted(listing ? &errors->by_place : &errors->by_call, by_count, NULL);
	size_t limit = report_rows(&errors->report, SIZE_MAX);
	bool has_causes = listing == LIST_PLACES && config->why_failed;
	size_t count = 0;
	struct grid grid;

	for (size_t i = 0; rows[i]; i++)
		if (((const struct failure *)rows[i])->was_recovered == (listing == LIST_RECOVERED))
			rows[count++] = rows[i];
	for (size_t i = 0; config->json && listing && i < count && i < limit; i++)
		put_json(out, rows[i]);
	if (count && !config->json) {
		text_put(out, leads[listing]);
		grid_init(&grid, has_causes ? "count|<call|<errno|pid|<command|<path|<cause"
				 : listing  ? "count|<call|<errno|pid|<command|<path"
					    : "count|<call|<errno");
		for (size_t i = 0; i < count; i++) {
			put_failure(&grid, rows[i], listing);
			if (has_causes)
				text_put(grid_cell(&grid),
					 ((const struct failure *)rows[i])->cause ?: "");
		}
		grid_finish_within(&grid, limit, out);
	}
	free(rows);
}

static void on_finish(struct sink *sink, uint64_t time)
{
	struct errors *errors = (struct errors *)sink;
	struct text *out = &errors->report.output->text;

	(void)time;
	for (enum failure_list listing = LIST_CALLS; listing <= LIST_RECOVERED; listing++)
		put_failures(errors, listing, out);
	if (!errors->by_call.count && !errors->report.config->json)
		text_put(out, "No call failed.\n");
	report_loss_line(&errors->report, out);
}

static void on_destroy(struct sink *sink)
{
	struct errors *errors = (struct errors *)sink;

	for (size_t i = 0; i < errors->by_place.count; i++)
		free(((struct failure *)errors->by_place.rows[i])->cause);
	map_free(&errors->searches, NULL);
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
