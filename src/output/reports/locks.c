/* Deadlocks, and waits by lock and by stack: first for the program's locks, then the kernel's. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "output/reports/common.h"
#include "output/reports/deadlock_list.h"
#include "output/reports/grid.h"
#include "output/reports/kinds.h"
#include "output/reports/lock_json.h"
#include "output/reports/lock_text.h"
#include "wire/lock_notes.h"

/* The kernel has a lock in each of its objects, and a busy program meets thousands briefly. */
#define KERNEL_LOCKS_SHOWN 20
#define KERNEL_STACKS_SHOWN 5

struct locks {
	struct report report;
	struct lock_tables user;
	struct lock_tables kernel;
	struct deadlock_list deadlocks;
	bool followed;	/* the trace had a NOTE_LOCKS */
	uint32_t flags; /* of that */
};

/* Other errors mean that the word had changed or the call was wrong, so the thread never slept. */
static bool has_waited(const struct call *call)
{
	enum {
		FIRST_KERNEL_ERROR = 512
	};

	return !call->error || call->error == ETIMEDOUT || call->error == EINTR ||
	       call->error >= FIRST_KERNEL_ERROR;
}

static void add_wait(struct locks *locks, const struct call *call, uint64_t address)
{
	struct lock_wait wait = {
		.lock = call->lock ? *call->lock : (struct lock){address, .kind = LOCK_FUTEX},
		.task = call->task,
		.duration_ns = call->end == CALL_LOST ? 0 : call->finish - call->start,
		.unfinished = call->end == CALL_DETACHED || call->end == CALL_NO_RETURN,
		.call = call,
	};

	if (call->end == CALL_RETURNED && !call->error)
		deadlock_list_woken(&locks->deadlocks, call->task->tid, address);
	if (has_waited(call))
		lock_totals_add(&locks->user, &wait);
}

static void on_leave(struct sink *sink, const struct call *call)
{
	uint64_t addresses[CALL_FUTEXES_MAX];
	size_t count = call_futexes(call, addresses);

	for (size_t i = 0; i < count; i++)
		add_wait((struct locks *)sink, call, addresses[i]);
}

static void on_kernel_lock(struct sink *sink, const struct lock_wait *wait)
{
	lock_totals_add(&((struct locks *)sink)->kernel, wait);
}

static void on_deadlock(struct sink *sink, const struct deadlock *deadlock)
{
	deadlock_list_add(&((struct locks *)sink)->deadlocks, deadlock);
}

static void on_note(struct sink *sink, enum note_type type, const uint8_t *payload, size_t size)
{
	struct locks *locks = (struct locks *)sink;
	struct record note = {.data = payload, .value = type, .size = (uint32_t)size};
	struct note_mutex_wait wait;
	struct note_locks start;

	if (note_read(&note, NOTE_UNLOCKED, &wait, sizeof(wait)))
		deadlock_list_woken(&locks->deadlocks, wait.tid, wait.address);
	if (note_read(&note, NOTE_LOCKS, &start, sizeof(start))) {
		locks->followed = true;
		locks->flags = start.flags;
	}
}

static void put_lock(struct text *out, const struct lock_row *row)
{
	const struct lock_key *key = row->waits.row.key;

	lock_text_name(out, &row->lock);
	if (key->pid)
		text_printf(out, " in process %d", key->pid);
}

static void put_lock_row(struct grid *grid, const struct lock_row *row)
{
	grid_number(grid, row->waits.count);
	grid_duration(grid, row->waits.total_ns);
	grid_duration(grid, row->waits.longest_ns);
	grid_number(grid, row->waits.unfinished);
	grid_name(grid, row == row->whole ? lock_kind_name(row->waits.kind) : "");
	struct text *out = grid_cell(grid);

	if (row == row->whole) {
		put_lock(out, row);
		text_put(out, row->taken_in ? ", taken in " : "");
		escape_name(out, row->taken_in ? row->taken_in : "");
	} else {
		text_put(out, "  held by ");
		lock_text_thread(out, row->lock.holder, row->lock.holder_comm);
	}
}

static void put_figures(struct text *out, const struct wait_totals *waits)
{
	text_printf(out, "%" PRIu64 " wait%s, ", waits->count, waits->count == 1 ? "" : "s");
	text_duration(out, waits->total_ns);
	text_put(out, " in all, longest ");
	text_duration(out, waits->longest_ns);
}

/* Sums up the rows from rest on, if there are any. */
static void put_rest(struct text *out, void *const *rest, const char *before, const char *what)
{
	struct wait_totals sum = {0};
	size_t count = 0;

	for (const struct wait_totals *waits; (waits = rest[count]); count++) {
		sum.count += waits->count;
		sum.total_ns += waits->total_ns;
		sum.longest_ns = MAX(sum.longest_ns, waits->longest_ns);
	}
	if (!count)
		return;
	text_printf(out, "%sand %zu more %s%s: ", before, count, what, count == 1 ? "" : "s");
	put_figures(out, &sum);
	text_char(out, '\n');
}

static void put_locks(struct text *out, const struct lock_tables *tables, const char *titles,
		      size_t limit)
{
	void **rows = lock_totals_locks(tables);
	struct grid grid;
	size_t shown = 0;

	grid_init(&grid, titles);
	while (rows[shown] && shown < limit)
		put_lock_row(&grid, rows[shown++]);
	grid_finish(&grid, out);
	put_rest(out, rows + shown, "", "lock");
	free(rows);
}

static void put_stack(struct text *out, const struct stack_row *row)
{
	struct call call = lock_totals_stack(row);

	text_char(out, '\n');
	put_figures(out, &row->waits);
	text_put(out, ", for ");
	put_lock(out, row->lock);
	text_put(out, row->other_locks ? " and others:\n" : ":\n");
	lock_text_stack(out, &call);
}

static void put_stacks(struct text *out, const struct lock_tables *tables, size_t limit)
{
	void **rows = lock_totals_stacks(tables);
	size_t shown = 0;

	while (rows[shown] && shown < limit)
		put_stack(out, rows[shown++]);
	put_rest(out, rows + shown, "\n", "stack");
	free(rows);
}

static void put_kernel_side(struct text *out, const struct locks *locks)
{
	text_char(out, '\n');
	if (locks->kernel.locks.count)
		put_locks(out, &locks->kernel, "waits|total|longest|unfinished|<kind|<kernel lock",
			  report_rows(&locks->report, KERNEL_LOCKS_SHOWN));
	else if (locks->flags & LOCKS_KERNEL)
		text_put(out, "No thread waited for a kernel lock.\n");
	else if (locks->flags & LOCKS_KERNEL_MISSING)
		text_put(out,
			 "Kernel locks were not traced: that needs the lock:contention_* events "
			 "of Linux 5.19 or later.\n");
	else
		text_printf(out, "%s were not recorded; record with --report locks.\n",
			    locks->followed ? "Kernel locks"
					    : "Names, holders, deadlocks and kernel locks");
	put_stacks(out, &locks->kernel, report_rows(&locks->report, KERNEL_STACKS_SHOWN));
}

static void put_text(struct text *out, const struct locks *locks)
{
	if (locks->followed && !(locks->flags & LOCKS_SEARCH))
		text_put(out, "Deadlocks were not looked for: that needs this pid namespace's "
			      "/proc.\n\n");
	deadlock_list_print(&locks->deadlocks, out);
	if (locks->user.locks.count)
		put_locks(out, &locks->user, "waits|total|longest|unfinished|<kind|<lock",
			  report_rows(&locks->report, SIZE_MAX));
	else
		text_put(out, "No traced thread waited on a futex.\n");
	put_stacks(out, &locks->user, report_rows(&locks->report, SIZE_MAX));
	put_kernel_side(out, locks);
}

static void put_json(struct text *out, const struct locks *locks)
{
	text_printf(out, "{\"type\":\"locks\",\"deadlocks\":%s,\"kernel_locks\":%s}\n",
		    locks->flags & LOCKS_SEARCH ? "true" : "false",
		    locks->flags & LOCKS_KERNEL ? "true" : "false");
	deadlock_list_print(&locks->deadlocks, out);
	lock_json_totals(out, &locks->user, report_rows(&locks->report, SIZE_MAX));
	lock_json_totals(out, &locks->kernel, report_rows(&locks->report, SIZE_MAX));
}

static void on_finish(struct sink *sink, uint64_t time)
{
	struct locks *locks = (struct locks *)sink;
	struct text *out = &locks->report.output->text;

	(void)time;
	(locks->report.config->json ? put_json : put_text)(out, locks);
	report_loss_line(&locks->report, out);
}

static void on_destroy(struct sink *sink)
{
	struct locks *locks = (struct locks *)sink;

	lock_totals_free(&locks->user);
	lock_totals_free(&locks->kernel);
	deadlock_list_free(&locks->deadlocks);
	free(locks);
}

struct sink *locks_create(const struct config *config, struct output *output)
{
	static const struct sink_ops ops = {
		.leave = on_leave,
		.kernel_lock = on_kernel_lock,
		.deadlock = on_deadlock,
		.note = on_note,
		.lost = report_lost,
		.finish = on_finish,
		.destroy = on_destroy,
	};
	struct locks *locks = report_alloc(sizeof(*locks), &ops, config, output);

	locks->deadlocks.json = config->json;
	return &locks->report.sink;
}
