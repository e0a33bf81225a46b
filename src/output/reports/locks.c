/* Deadlocks, and waits by lock and by stack: first for the program's locks, then the kernel's. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "model/mutex.h"
#include "output/reports/common.h"
#include "output/reports/deadlock_list.h"
#include "output/reports/grid.h"
#include "output/reports/kinds.h"
#include "output/reports/lock_text.h"
#include "wire/lock_notes.h"

/* The kernel has a lock in each of its objects, and a busy program meets thousands briefly. */
#define KERNEL_LOCKS_SHOWN 20
#define KERNEL_STACKS_SHOWN 5

/* The first member of each kind of row. */
struct wait_totals {
	struct table_row row;
	enum lock_kind kind; /* the first in the enum that any of them had */
	uint64_t count;
	uint64_t unfinished;
	uint64_t total_ns;
	uint64_t longest_ns;
};

struct lock_key {
	uint64_t address;
	const char *name;
	int32_t pid;	/* 0 in the kernel */
	int32_t holder; /* 0 in the row for the whole lock */
};

struct lock_row {
	struct wait_totals waits;
	const struct lock_row *whole;
	struct lock lock;
	const char *taken_in; /* a kernel function that has waited for it, or NULL */
};

/* The frames follow. */
struct stack_key {
	uint32_t cut;
	uint32_t broken;
};

struct stack_row {
	struct wait_totals waits;
	const struct lock_row *lock;
	bool other_locks;
};

struct lock_tables {
	struct table locks;
	struct table stacks;
};

struct locks {
	struct report report;
	struct lock_tables user;
	struct lock_tables kernel;
	struct deadlock_list deadlocks;
	struct text key;
	bool followed;	/* the trace had a NOTE_LOCKS */
	uint32_t flags; /* of that */
};

static const char *const kind_names[LOCK_KINDS] = {
	[LOCK_MUTEX] = "mutex",
	[LOCK_FUTEX] = "futex",
	[LOCK_KERNEL_SPIN] = "spinlock",
	[LOCK_KERNEL_RWLOCK] = "rwlock",
	[LOCK_KERNEL_MUTEX] = "mutex",
	[LOCK_KERNEL_RWSEM] = "rwsem",
	[LOCK_KERNEL_PERCPU_RWSEM] = "percpu-rwsem",
	[LOCK_KERNEL_RT] = "rt",
	[LOCK_KERNEL_SEMAPHORE] = "semaphore",
};

static void count_wait(struct wait_totals *waits, const struct lock_wait *wait)
{
	waits->kind = waits->count++ ? MIN(waits->kind, wait->lock.kind) : wait->lock.kind;
	waits->unfinished += wait->unfinished;
	waits->total_ns += wait->duration_ns;
	waits->longest_ns = MAX(waits->longest_ns, wait->duration_ns);
}

static bool is_locking(const char *function)
{
	static const char *const parts[] = {"mutex_",	 "rwsem",     "rwbase",
					    "spin_lock", "read_lock", "write_lock",
					    "rtlock",	 "down_",     "__down"};

	for (size_t i = 0; i < COUNT_OF(parts); i++)
		if (strstr(function, parts[i]))
			return true;
	return !strcmp(function, "down");
}

/* Most of the kernel's locks lie in its objects, and only their callers tell what they are. */
static const char *caller_of_lock(const struct lock_wait *wait)
{
	for (uint32_t i = 0; i < wait->kernel_frame_count; i++)
		if (!is_locking(wait->kernel_frames[i]->function))
			return wait->kernel_frames[i]->function;
	return NULL;
}

static struct lock_row *add_to_lock(struct lock_tables *side, const struct lock_wait *wait,
				    int32_t holder)
{
	struct lock_key key = {wait->lock.address, wait->lock.name,
			       wait->lock.kind <= LOCK_FUTEX ? wait->task->pid : 0, holder};
	struct lock_row *row = table_row(&side->locks, sizeof(*row), &key, sizeof(key));

	row->lock = wait->lock;
	row->taken_in = row->taken_in ? row->taken_in : caller_of_lock(wait);
	count_wait(&row->waits, wait);
	return row;
}

static void add_to_stack(struct lock_tables *side, const struct lock_wait *wait,
			 const struct lock_row *lock, struct text *key)
{
	const struct call *call = wait->call;
	struct stack_key head = {call && call->frames_cut, call && call->frames_broken};

	key->len = 0;
	text_add(key, &head, sizeof(head));
	text_add(key, wait->kernel_frames, wait->kernel_frame_count * sizeof(const struct frame *));
	for (uint32_t i = 0; call && i < call->frame_count; i++)
		if (!call->frames[i]->kernel)
			text_add(key, &call->frames[i], sizeof(const struct frame *));
	if (key->len == sizeof(head))
		return;
	struct stack_row *row = table_row(&side->stacks, sizeof(*row), key->data, key->len);

	row->other_locks |= row->lock && row->lock != lock;
	row->lock = row->lock ? row->lock : lock;
	count_wait(&row->waits, wait);
}

static void add_wait(struct locks *locks, struct lock_tables *side, const struct lock_wait *wait)
{
	struct lock_row *whole = add_to_lock(side, wait, 0);

	whole->whole = whole;
	if (wait->lock.holder)
		add_to_lock(side, wait, wait->lock.holder)->whole = whole;
	add_to_stack(side, wait, whole, &locks->key);
}

/* Other errors mean that the word had changed or the call was wrong, so the thread never slept. */
static bool has_waited(const struct call *call)
{
	enum {
		FIRST_KERNEL_ERROR = 512
	};

	return !call->error || call->error == ETIMEDOUT || call->error == EINTR ||
	       call->error >= FIRST_KERNEL_ERROR;
}

static void on_leave(struct sink *sink, const struct call *call)
{
	struct locks *locks = (struct locks *)sink;
	struct futex_wait futex;

	if (call->kind != CALL_SYSCALL || call->args_unknown ||
	    !futex_wait_from(&futex, call->name, call->args))
		return;
	struct lock_wait wait = {
		.lock = call->lock ? *call->lock : (struct lock){futex.address, .kind = LOCK_FUTEX},
		.task = call->task,
		.duration_ns = call->end == CALL_LOST ? 0 : call->finish - call->start,
		.unfinished = call->end == CALL_DETACHED || call->end == CALL_NO_RETURN,
		.call = call,
	};

	if (call->end == CALL_RETURNED && !call->error)
		deadlock_list_woken(&locks->deadlocks, call->task->tid, futex.address);
	if (has_waited(call))
		add_wait(locks, &locks->user, &wait);
}

static void on_kernel_lock(struct sink *sink, const struct lock_wait *wait)
{
	add_wait((struct locks *)sink, &((struct locks *)sink)->kernel, wait);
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

/* Idle threads spend the longest on futexes that are no mutexes, so those come last. */
static int by_time(const void *left, const void *right, const void *context)
{
	const struct wait_totals *a = left;
	const struct wait_totals *b = right;
	int order = descending(a->kind == LOCK_MUTEX, b->kind == LOCK_MUTEX);

	(void)context;
	order = order ? order : descending(a->total_ns, b->total_ns);
	return order ? order : descending(b->row.index, a->row.index);
}

/* A lock's own row comes before its holders': it has no less time, and it came first. */
static int by_lock_then_time(const void *left, const void *right, const void *context)
{
	const struct lock_row *a = left;
	const struct lock_row *b = right;

	return a->whole == b->whole ? by_time(a, b, context) : by_time(a->whole, b->whole, context);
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
	grid_name(grid, row == row->whole ? kind_names[row->waits.kind] : "");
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

static void put_locks(struct text *out, const struct table *table, const char *titles, size_t limit)
{
	void **rows = table_sorted(table, by_lock_then_time, NULL);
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
	const struct stack_key *key = row->waits.row.key;
	struct call call = {
		.frames = (const struct frame **)(key + 1),
		.frame_count = (uint32_t)((row->waits.row.key_size - sizeof(*key)) /
					  sizeof(const struct frame *)),
		.frames_cut = key->cut,
		.frames_broken = key->broken,
	};

	text_char(out, '\n');
	put_figures(out, &row->waits);
	text_put(out, ", for ");
	put_lock(out, row->lock);
	text_put(out, row->other_locks ? " and others:\n" : ":\n");
	lock_text_stack(out, &call);
}

static void put_stacks(struct text *out, const struct table *table, size_t limit)
{
	void **rows = table_sorted(table, by_time, NULL);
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
		put_locks(out, &locks->kernel.locks,
			  "waits|total|longest|unfinished|<kind|<kernel lock", KERNEL_LOCKS_SHOWN);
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
	put_stacks(out, &locks->kernel.stacks, KERNEL_STACKS_SHOWN);
}

static void on_finish(struct sink *sink, uint64_t time)
{
	struct locks *locks = (struct locks *)sink;
	struct text *out = &locks->report.output->text;

	(void)time;
	if (locks->followed && !(locks->flags & LOCKS_SEARCH))
		text_put(out, "Deadlocks were not looked for: that needs this pid namespace's "
			      "/proc.\n\n");
	deadlock_list_print(&locks->deadlocks, out);
	if (locks->user.locks.count)
		put_locks(out, &locks->user.locks, "waits|total|longest|unfinished|<kind|<lock",
			  SIZE_MAX);
	else
		text_put(out, "No traced thread waited on a futex.\n");
	put_stacks(out, &locks->user.stacks, SIZE_MAX);
	put_kernel_side(out, locks);
	report_loss_line(&locks->report, out);
}

static void on_destroy(struct sink *sink)
{
	struct locks *locks = (struct locks *)sink;

	table_free(&locks->user.locks);
	table_free(&locks->user.stacks);
	table_free(&locks->kernel.locks);
	table_free(&locks->kernel.stacks);
	deadlock_list_free(&locks->deadlocks);
	text_free(&locks->key);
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

	return report_alloc(sizeof(struct locks), &ops, config, output);
}
