#include "output/reports/wall_time.h"

#include <stdlib.h>
#include <sys/param.h>

/* All the measured time of one node: of its calls, or of its threads outside their calls. */
struct period {
	struct table_row row;
	struct node *node;
	uint64_t running_ns;   /* as the scheduler's events tell */
	uint64_t undivided_ns; /* where they tell nothing */
	uint64_t sampled_ns;
};

/* The samples of one period that had one stack. */
struct share {
	struct table_row row;
	const struct period *period;
	struct node *tip;
	uint64_t sampled_ns;
};

/* Samples, or calls that have ended, inside a call that a filter may yet drop. */
struct pending {
	uint64_t within;  /* when that call began */
	struct node *tip; /* NULL for calls */
	uint64_t ns;
};

struct life {
	uint64_t since;	      /* all before this has been shared out */
	struct node *command; /* its name then */
	struct pending *pending;
	size_t pending_count;
};

static struct life *life_of(struct wall_time *wall, const struct task *task, uint64_t time)
{
	struct life *life = map_get(&wall->lives, task->serial);

	if (!life) {
		life = xcalloc(1, sizeof(*life));
		life->since = time;
		life->command = stack_tree_command(wall->tree, task);
		map_put(&wall->lives, task->serial, life);
	}
	return life;
}

static void free_life(void *life)
{
	free(((struct life *)life)->pending);
	free(life);
}

static struct period *period_of(struct wall_time *wall, struct node *node)
{
	struct period *period = table_row(&wall->periods, sizeof(*period), &node, sizeof(node));

	period->node = node;
	return period;
}

/* The latest comes last, where the next search begins. */
static void hold(struct life *life, const struct call *around, struct node *tip, uint64_t ns)
{
	struct pending new = {around ? around->start : 0, tip, ns};

	for (size_t i = life->pending_count; i-- > 0 && life->pending[i].within == new.within;) {
		if (life->pending[i].tip == tip) {
			new.ns += life->pending[i].ns;
			life->pending[i] = life->pending[life->pending_count - 1];
			life->pending[life->pending_count - 1] = new;
			return;
		}
	}
	ARRAY_PUSH(life->pending, life->pending_count, new);
}

/* Gives the period the samples since start. Returns the time in the calls since then. */
static uint64_t claim(struct wall_time *wall, struct life *life, struct period *period,
		      uint64_t start)
{
	uint64_t in_calls = 0;

	while (life->pending_count && life->pending[life->pending_count - 1].within >= start) {
		const struct pending *item = &life->pending[--life->pending_count];
		const void *key[] = {period, item->tip};

		if (!item->tip) {
			in_calls += item->ns;
			continue;
		}
		struct share *share = table_row(&wall->shares, sizeof(*share), key, sizeof(key));

		share->period = period;
		share->tip = item->tip;
		share->sampled_ns += item->ns;
		period->sampled_ns += item->ns;
	}
	return in_calls;
}

static uint64_t less(uint64_t whole, uint64_t part)
{
	return whole > part ? whole - part : 0;
}

/* Gives life->command what no call has claimed up to this time. */
static void settle(struct wall_time *wall, struct life *life, uint64_t time)
{
	struct period *period = period_of(wall, life->command);

	period->undivided_ns += less(less(time, life->since), claim(wall, life, period, 0));
	life->since = MAX(life->since, time);
}

static void add_wait(struct wall_time *wall, struct node *node, enum node_kind kind, uint64_t ns)
{
	if (ns)
		stack_tree_wait(wall->tree, node, kind)->own_ns += ns;
}

void wall_time_leave(struct wall_time *wall, const struct call *call)
{
	if (call->end == CALL_POINT || call->uring)
		return;
	struct life *life = life_of(wall, call->task, call->start);
	struct period *period = period_of(wall, stack_tree_call(wall->tree, call));
	/* The first part of an execve has gone to the old program. */
	uint64_t duration = less(call->finish, MAX(call->start, life->since));
	uint64_t own = less(duration, claim(wall, life, period, call->start));

	if (call->wait.known && own == call->finish - call->start) {
		period->running_ns += call->wait.running_ns;
		period->undivided_ns += call->wait.unseen_ns;
		add_wait(wall, period->node, NODE_BLOCKED, call->wait.blocked_ns);
		add_wait(wall, period->node, NODE_RUNNABLE, call->wait.runnable_ns);
	} else {
		period->undivided_ns += own;
	}
	hold(life, call->parent, NULL, duration);
	if (call->parent)
		return;
	settle(wall, life, call->finish);
	life->command = stack_tree_command(wall->tree, call->task);
}

void wall_time_sample(struct wall_time *wall, const struct call *sample)
{
	struct life *life = life_of(wall, sample->task, sample->start);

	hold(life, sample->parent, stack_tree_sample(wall->tree, sample), sample->period_ns);
	if (sample->parent)
		return;
	life->command = stack_tree_command(wall->tree, sample->task);
	settle(wall, life, sample->start);
}

void wall_time_task(struct wall_time *wall, const struct task_event *event)
{
	struct life *life = life_of(wall, event->task, event->time);

	/* Until its program is in place, a command is neither itself nor sampled. */
	if (event->launch_time)
		life->since = event->time;
	if (event->change == TASK_EXEC)
		settle(wall, life, event->time);
	life->command = stack_tree_command(wall->tree, event->task);
	if (event->change <= TASK_EXEC)
		return;
	settle(wall, life, event->time);
	free_life(map_remove(&wall->lives, event->task->serial));
}

/* Samples are too few to be exact, so they count only within what was measured. */
static uint64_t running_in(const struct period *period)
{
	return period->running_ns +
	       MIN(less(period->sampled_ns, period->running_ns), period->undivided_ns);
}

void wall_time_finish(struct wall_time *wall, uint64_t time)
{
	size_t cursor = 0;

	for (struct life *life; (life = map_next(&wall->lives, &cursor));)
		settle(wall, life, time);
	for (size_t i = 0; i < wall->shares.count; i++) {
		const struct share *share = wall->shares.rows[i];

		if (share->sampled_ns)
			share->tip->own_ns +=
				(uint64_t)((unsigned __int128)share->sampled_ns *
					   running_in(share->period) / share->period->sampled_ns);
	}
	for (size_t i = 0; i < wall->periods.count; i++) {
		const struct period *period = wall->periods.rows[i];

		if (!period->sampled_ns)
			period->node->own_ns += period->running_ns;
		add_wait(wall, period->node, NODE_OFF_CPU,
			 period->running_ns + period->undivided_ns - running_in(period));
	}
}

void wall_time_free(struct wall_time *wall)
{
	map_free(&wall->lives, free_life);
	table_free(&wall->periods);
	table_free(&wall->shares);
}
