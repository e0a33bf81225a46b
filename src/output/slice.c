#include "output/slice.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>

#include "base/map.h"
#include "base/units.h"

/* A process, a thread, or the glob of a name. */
struct pick {
	int32_t id;
	char *glob;
	bool has_descendants;
};

/* What one slice says of who is in it. */
struct slice_choice {
	struct pick *picks;
	size_t count;
	struct map chosen; /* the pick that took each process, by pid */
	bool was_met;
};

struct slice {
	struct sink sink;
	struct sink *next;
	uint64_t own_since, own_until; /* those of the options */
	uint64_t since, until;
	uint64_t now;
	struct slice_choice *choices; /* that of the options comes first */
	size_t choice_count;
	struct map known; /* the threads that next has heard of, by serial */
};

bool slice_edge_parse(struct slice_edge *edge, const char *value, struct error *error)
{
	struct tm time = {0};

	if (!strchr(value, ':')) {
		edge->kind = *value == '-' ? EDGE_FROM_END : EDGE_FROM_START;
		return parse_duration(value + (*value == '-'), &edge->ns, error);
	}
	const char *rest = strptime(value, "%H:%M:%S", &time) ?: strptime(value, "%H:%M", &time);

	if (!rest || (*rest && (*rest != '.' || rest[1 + strspn(rest + 1, "0123456789")])))
		return fail(error, "'%s' is not a time of day, such as 14:05 or 14:05:30.25",
			    value);
	edge->kind = EDGE_OF_DAY;
	edge->ns = (uint64_t)(time.tm_hour * 3600 + time.tm_min * 60 + time.tm_sec) * NS_PER_SEC +
		   (uint64_t)(strtod(rest, NULL) * NS_PER_SEC);
	return true;
}

char *slice_describe(const struct target_config *who, uint64_t since, uint64_t until)
{
	struct text out = {0};

	if (since)
		text_printf(&out, "since %" PRIu64 "\n", since);
	if (until != UINT64_MAX)
		text_printf(&out, "until %" PRIu64 "\n", until);
	for (size_t i = 0; i < who->pid_count; i++)
		text_printf(&out, "%s %d\n", who->follow ? "tree" : "pid", who->pids[i]);
	for (size_t i = 0; i < who->names.count; i++)
		text_printf(&out, "name %s\n", who->names.items[i]);
	return out.len ? text_string(&out) : NULL;
}

static void add_text(struct slice *slice, const void *text, size_t size)
{
	struct slice_choice choice = {0};
	char *copy = xmemdup(text, size);

	for (char *rest = copy, *value; (value = strsep(&rest, "\n"));) {
		const char *word = strsep(&value, " ");
		uint64_t number = value ? strtoull(value, NULL, 10) : 0;

		if (!strcmp(word, "since"))
			slice->since = MAX(slice->since, number);
		else if (!strcmp(word, "until"))
			slice->until = MIN(slice->until, number);
		else if (value && !strcmp(word, "name"))
			ARRAY_PUSH(choice.picks, choice.count,
				   (struct pick){0, xstrdup(value), true});
		else if (value)
			ARRAY_PUSH(choice.picks, choice.count,
				   (struct pick){(int32_t)number, NULL, !strcmp(word, "tree")});
	}
	free(copy);
	ARRAY_PUSH(slice->choices, slice->choice_count, choice);
}

/* A process stays chosen when its name changes. */
static bool chooses(struct slice_choice *choice, const struct task *task)
{
	if (!choice->count || map_get(&choice->chosen, (uint32_t)task->pid))
		return true;
	struct pick *taker = map_get(&choice->chosen, (uint32_t)task->parent_pid);

	taker = taker && taker->has_descendants ? taker : NULL;
	for (struct pick *pick = choice->picks; !taker && pick < choice->picks + choice->count;
	     pick++) {
		if (pick->glob ? task->tid == task->pid && !fnmatch(pick->glob, task->comm, 0)
			       : pick->id == task->pid)
			taker = pick;
		else if (pick->id == task->tid)
			return choice->was_met = true;
	}
	if (taker)
		map_put(&choice->chosen, (uint32_t)task->pid, taker);
	choice->was_met |= taker != NULL;
	return taker;
}

static bool is_chosen(struct slice *slice, const struct task *task)
{
	bool chosen = true;

	for (size_t i = 0; i < slice->choice_count; i++)
		chosen &= chooses(&slice->choices[i], task);
	return chosen;
}

static bool is_whole(const struct slice *slice)
{
	return slice->choice_count == 1 && !slice->choices[0].count && !slice->since;
}

static bool overlaps(struct slice *slice, uint64_t start, uint64_t finish)
{
	slice->now = MAX(slice->now, start);
	slice->sink.has_enough |= start > slice->until;
	return start <= slice->until && finish >= slice->since;
}

/* A thread that was there before its slice is found as it first does something. */
static bool admits(struct slice *slice, const struct task *task, uint64_t start, uint64_t finish)
{
	if (is_whole(slice))
		return overlaps(slice, start, finish);
	if (!is_chosen(slice, task) || !overlaps(slice, start, finish))
		return false;
	if (!map_get(&slice->known, task->serial)) {
		map_put(&slice->known, task->serial, slice);
		SINK_CALL(slice->next, task,
			  &(struct task_event){TASK_FOUND, task, .time = MAX(start, slice->since)});
	}
	return true;
}

static void on_task(struct sink *sink, const struct task_event *event)
{
	struct slice *slice = (struct slice *)sink;
	const struct task *task = event->task;
	bool is_new = event->change <= TASK_BORN;
	bool ends = event->change >= TASK_SUPERSEDED;

	for (size_t i = 0;
	     event->change == TASK_BORN && task->tid == task->pid && i < slice->choice_count; i++)
		map_remove(&slice->choices[i].chosen, (uint32_t)task->pid);
	if (is_new && is_chosen(slice, task) && overlaps(slice, event->time, event->time))
		map_put(&slice->known, task->serial, slice);
	else if (!is_new && event->change != TASK_DETACHED)
		admits(slice, task, event->time, event->time);
	if (ends ? map_remove(&slice->known, task->serial) : map_get(&slice->known, task->serial)) {
		struct task_event copy = *event;

		copy.change = ends && event->time > slice->until ? TASK_DETACHED : event->change;
		SINK_CALL(slice->next, task, &copy);
	}
}

static void on_enter(struct sink *sink, const struct call *call)
{
	struct slice *slice = (struct slice *)sink;

	if (admits(slice, call->task, call->start, call->start))
		SINK_CALL(slice->next, enter, call);
}

static void on_leave(struct sink *sink, const struct call *call)
{
	struct slice *slice = (struct slice *)sink;

	if (admits(slice, call->task, call->start, call->finish))
		SINK_CALL(slice->next, leave, call);
	sink->has_enough |= slice->next->has_enough;
}

static void on_sample(struct sink *sink, const struct call *sample)
{
	struct slice *slice = (struct slice *)sink;

	if (admits(slice, sample->task, sample->start, sample->start))
		SINK_CALL(slice->next, sample, sample);
}

static void on_kernel_lock(struct sink *sink, const struct lock_wait *wait)
{
	struct slice *slice = (struct slice *)sink;

	if (admits(slice, wait->task, slice->now, slice->now))
		SINK_CALL(slice->next, kernel_lock, wait);
}

static void on_deadlock(struct sink *sink, const struct deadlock *deadlock)
{
	SINK_CALL(((struct slice *)sink)->next, deadlock, deadlock);
}

static void on_signal(struct sink *sink, const struct signal_event *event)
{
	struct slice *slice = (struct slice *)sink;

	if (admits(slice, event->task, event->time, event->time))
		SINK_CALL(slice->next, signal, event);
}

static void on_stop(struct sink *sink, const struct signal_event *event)
{
	struct slice *slice = (struct slice *)sink;

	if (admits(slice, event->task, event->time, event->time))
		SINK_CALL(slice->next, stop, event);
}

/* A gap that began before the slice may reach into it. */
static void on_lost(struct sink *sink, const struct lost_event *event)
{
	struct slice *slice = (struct slice *)sink;

	if (event->time <= slice->until)
		SINK_CALL(slice->next, lost, event);
}

static void on_note(struct sink *sink, enum note_type type, const uint8_t *payload, size_t size)
{
	struct slice *slice = (struct slice *)sink;
	size_t skip = strlen(SETTING_KEPT_SLICE);

	if (type == NOTE_SETTING && size > skip && !memcmp(payload, SETTING_KEPT_SLICE, skip))
		add_text(slice, payload + skip, size - skip);
	SINK_CALL(slice->next, note, type, payload, size);
}

static void on_tick(struct sink *sink, uint64_t time)
{
	struct slice *slice = (struct slice *)sink;

	if (overlaps(slice, time, time))
		SINK_CALL(slice->next, tick, time);
}

static void drop_choices(struct slice *slice, size_t keep)
{
	while (slice->choice_count > keep) {
		struct slice_choice *choice = &slice->choices[--slice->choice_count];

		for (size_t i = 0; i < choice->count; i++)
			free(choice->picks[i].glob);
		free(choice->picks);
		map_free(&choice->chosen, NULL);
	}
}

/* Each stream of a series has its own notes. */
static void on_start(struct sink *sink, const struct note_start *start, uint64_t time)
{
	struct slice *slice = (struct slice *)sink;

	drop_choices(slice, 1);
	sink->has_enough = slice->next->has_enough;
	slice->now = time;
	slice->since = slice->own_since;
	slice->until = slice->own_until;
	SINK_CALL(slice->next, start, start, MAX(time, slice->since));
}

static void on_finish(struct sink *sink, uint64_t time)
{
	struct slice *slice = (struct slice *)sink;

	SINK_CALL(slice->next, finish, MIN(time, slice->until));
}

static void on_destroy(struct sink *sink)
{
	struct slice *slice = (struct slice *)sink;

	drop_choices(slice, 0);
	free(slice->choices);
	map_free(&slice->known, NULL);
	free(slice);
}

struct sink *slice_create(const char *text, struct sink *next)
{
	static const struct sink_ops ops = {
		.start = on_start,
		.enter = on_enter,
		.leave = on_leave,
		.sample = on_sample,
		.kernel_lock = on_kernel_lock,
		.deadlock = on_deadlock,
		.signal = on_signal,
		.stop = on_stop,
		.task = on_task,
		.lost = on_lost,
		.note = on_note,
		.tick = on_tick,
		.finish = on_finish,
		.destroy = on_destroy,
	};
	struct slice *slice = xcalloc(1, sizeof(*slice));

	*slice = (struct slice){.sink.ops = &ops, .next = next, .until = UINT64_MAX};
	add_text(slice, text ?: "", text ? strlen(text) : 0);
	slice->own_since = slice->since;
	slice->own_until = slice->until;
	return &slice->sink;
}

bool slice_was_met(const struct sink *sink, struct error *error)
{
	const struct slice_choice *choice = ((const struct slice *)sink)->choices;

	return !choice->count || choice->was_met ||
	       fail(error, "the recording has no such process; --report processes lists those that "
			   "it has");
}

bool slice_is_over(const struct sink *sink)
{
	const struct slice *slice = (const struct slice *)sink;

	return slice->now > slice->own_until;
}
