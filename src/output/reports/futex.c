/* Waits on futexes, by address and then by thread. */
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "output/reports/common.h"
#include "output/reports/grid.h"
#include "output/reports/kinds.h"
#include "output/reports/lock_text.h"
#include "output/reports/table.h"

struct waits_key {
	uint64_t address;
	int32_t pid;
	int32_t tid; /* 0 in the row for all threads */
};

struct futex_waits {
	struct table_row row;
	const struct futex_waits *all_threads;
	char comm[16];
	uint64_t count;
	uint64_t timeouts;
	uint64_t unfinished;
	uint64_t total_ns;
	uint64_t max_ns;
};

struct futex {
	struct report report;
	struct table waits;
};

static struct futex_waits *add(struct futex *futex, const struct call *call, uint64_t address,
			       int32_t tid)
{
	struct waits_key key = {address, call->task->pid, tid};
	struct futex_waits *waits = table_row(&futex->waits, sizeof(*waits), &key, sizeof(key));

	memcpy(waits->comm, call->task->comm, sizeof(waits->comm));
	waits->count++;
	waits->timeouts += call->error == ETIMEDOUT;
	waits->unfinished += call->end == CALL_DETACHED || call->end == CALL_NO_RETURN;
	waits->total_ns += call_duration(call);
	waits->max_ns = MAX(waits->max_ns, call_duration(call));
	return waits;
}

static void on_leave(struct sink *sink, const struct call *call)
{
	struct futex *futex = (struct futex *)sink;
	uint64_t addresses[CALL_FUTEXES_MAX];
	size_t count = call_futexes(call, addresses);

	for (size_t i = 0; i < count; i++) {
		struct futex_waits *all_threads = add(futex, call, addresses[i], 0);

		all_threads->all_threads = all_threads;
		if (call->task->tid)
			add(futex, call, addresses[i], call->task->tid)->all_threads = all_threads;
	}
}

/* An address's own row comes before its threads': it has no less time, and it came first. */
static int by_address_then_time(const void *left, const void *right, const void *context)
{
	const struct futex_waits *a = left;
	const struct futex_waits *b = right;

	(void)context;
	if (a->all_threads != b->all_threads) {
		a = a->all_threads;
		b = b->all_threads;
	}
	return a->total_ns == b->total_ns ? descending(b->row.index, a->row.index)
					  : descending(a->total_ns, b->total_ns);
}

static void put_waits(struct grid *grid, const struct futex_waits *waits)
{
	const struct waits_key *key = waits->row.key;

	grid_number(grid, waits->count);
	grid_duration(grid, waits->total_ns);
	grid_duration(grid, waits->max_ns);
	grid_number(grid, waits->timeouts);
	grid_number(grid, waits->unfinished);
	struct text *out = grid_cell(grid);

	if (key->tid) {
		text_printf(out, "  thread %d ", key->tid);
		escape_name(out, waits->comm);
	} else {
		lock_text_name(out, &(struct lock){.address = key->address});
		text_printf(out, " in process %d", key->pid);
	}
}

static void on_finish(struct sink *sink, uint64_t time)
{
	struct futex *futex = (struct futex *)sink;
	struct text *out = &futex->report.output->text;
	void **rows = table_sorted(&futex->waits, by_address_then_time, NULL);
	struct grid grid;

	(void)time;
	if (rows[0]) {
		grid_init(&grid, "waits|total|max|timeouts|unfinished|<futex");
		for (size_t i = 0; rows[i]; i++)
			put_waits(&grid, rows[i]);
		grid_finish_within(&grid, report_rows(&futex->report, SIZE_MAX), out);
	} else {
		text_put(out, "No thread waited on a futex.\n");
	}
	free(rows);
	report_loss_line(&futex->report, out);
}

static void on_destroy(struct sink *sink)
{
	table_free(&((struct futex *)sink)->waits);
	free(sink);
}

struct sink *futex_create(const struct config *config, struct output *output)
{
	static const struct sink_ops ops = {
		.leave = on_leave,
		.lost = report_lost,
		.finish = on_finish,
		.destroy = on_destroy,
	};

	return report_alloc(sizeof(struct futex), &ops, config, output);
}
