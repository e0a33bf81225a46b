#include "output/reports/lock_totals.h"

#include <sys/param.h>

#include "output/reports/common.h"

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

static struct lock_row *add_to_lock(struct lock_tables *tables, const struct lock_wait *wait,
				    int32_t holder)
{
	struct lock_key key = {wait->lock.address, wait->lock.name,
			       wait->lock.kind <= LOCK_FUTEX ? wait->task->pid : 0, holder};
	struct lock_row *row = table_row(&tables->locks, sizeof(*row), &key, sizeof(key));

	row->lock = wait->lock;
	row->taken_in = row->taken_in ? row->taken_in : caller_of_lock(wait);
	count_wait(&row->waits, wait);
	return row;
}

static void add_to_stack(struct lock_tables *tables, const struct lock_wait *wait,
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
	struct stack_row *row = table_row(&tables->stacks, sizeof(*row), key->data, key->len);

	row->other_locks |= row->lock && row->lock != lock;
	row->lock = row->lock ? row->lock : lock;
	count_wait(&row->waits, wait);
}

void lock_totals_add(struct lock_tables *tables, const struct lock_wait *wait)
{
	struct lock_row *whole = add_to_lock(tables, wait, 0);

	whole->whole = whole;
	if (wait->lock.holder)
		add_to_lock(tables, wait, wait->lock.holder)->whole = whole;
	add_to_stack(tables, wait, whole, &tables->key);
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

void **lock_totals_locks(const struct lock_tables *tables)
{
	return table_sorted(&tables->locks, by_lock_then_time, NULL);
}

void **lock_totals_stacks(const struct lock_tables *tables)
{
	return table_sorted(&tables->stacks, by_time, NULL);
}

struct call lock_totals_stack(const struct stack_row *row)
{
	const struct stack_key *key = row->waits.row.key;

	return (struct call){
		.frames = (const struct frame **)(key + 1),
		.frame_count = (uint32_t)((row->waits.row.key_size - sizeof(*key)) /
					  sizeof(const struct frame *)),
		.frames_cut = key->cut,
		.frames_broken = key->broken,
	};
}

void lock_totals_free(struct lock_tables *tables)
{
	table_free(&tables->locks);
	table_free(&tables->stacks);
	text_free(&tables->key);
}

const char *lock_kind_name(enum lock_kind kind)
{
	return kind_names[kind];
}
