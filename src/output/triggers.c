#include "output/triggers.h"

#include <fnmatch.h>
#include <signal.h>
#include <stdlib.h>

#include "output/filter.h"
#include "output/where.h"
#include "syscalls/set.h"

struct watcher {
	struct sink sink;
	const struct trigger *trigger;
	struct trigger_listener listener;
	struct where *where; /* of TRIGGER_WHERE */
};

static void fire(const struct sink *sink, uint64_t time, const struct call *call,
		 const struct task *task)
{
	const struct watcher *watcher = (const struct watcher *)sink;

	watcher->listener.fire(watcher->listener.context,
			       &(struct firing){watcher->trigger, time, task, call});
}

/* An event goes by its whole name, or by the part after its system. */
static bool is_named(const struct trigger *trigger, const struct call *call)
{
	const char *glob = strchr(trigger->text, '=') + 1;
	const char *colon = call->kind == CALL_EVENT ? strchr(call->name, ':') : NULL;

	return call->kind != CALL_SYSCALL &&
	       (!fnmatch(glob, call->name, 0) || (colon && !fnmatch(glob, colon + 1, 0)));
}

static void on_enter(struct sink *sink, const struct call *call)
{
	const struct trigger *trigger = ((struct watcher *)sink)->trigger;

	if (trigger->kind == TRIGGER_SLOWER)
		fire(sink, call->start + trigger->number, call, call->task);
	else if (trigger->kind == TRIGGER_PROBE && is_named(trigger, call))
		fire(sink, call->start, call, call->task);
}

static void on_leave(struct sink *sink, const struct call *call)
{
	const struct trigger *trigger = ((struct watcher *)sink)->trigger;

	if ((trigger->kind == TRIGGER_SLOWER && call->end == CALL_RETURNED) ||
	    (trigger->kind == TRIGGER_WHERE &&
	     where_holds(((struct watcher *)sink)->where, call)) ||
	    (trigger->kind == TRIGGER_ERRNO && (uint64_t)call->error == trigger->number) ||
	    (trigger->kind == TRIGGER_PROBE && call->end == CALL_POINT && is_named(trigger, call)))
		fire(sink, call->finish, call, call->task);
}

static void on_signal(struct sink *sink, const struct signal_event *event)
{
	const struct trigger *trigger = ((struct watcher *)sink)->trigger;

	if (trigger->kind == TRIGGER_SIGNAL && event->signal >= 1 && event->signal <= 64 &&
	    trigger->number >> (event->signal - 1) & 1)
		fire(sink, event->time, NULL, event->task);
}

/* No delivery of a SIGKILL is ever seen. */
static void on_task(struct sink *sink, const struct task_event *event)
{
	if (event->change != TASK_EXITED || event->task->tid != event->task->pid)
		return;
	if (((struct watcher *)sink)->trigger->kind == TRIGGER_EXIT)
		fire(sink, event->time, NULL, event->task);
	else if (event->status == SIGKILL)
		on_signal(sink,
			  &(struct signal_event){event->task, event->time, .signal = SIGKILL});
}

static void destroy(struct sink *sink)
{
	where_destroy(((struct watcher *)sink)->where);
	free(sink);
}

/* The filter tells of a call as soon as it is slow. It must not hear the run's own settings. */
struct slow_gate {
	struct sink sink;
	struct filter_config config;
	struct sink *filter;
};

static void pass_enter(struct sink *sink, const struct call *call)
{
	SINK_CALL(((struct slow_gate *)sink)->filter, enter, call);
}

static void pass_leave(struct sink *sink, const struct call *call)
{
	SINK_CALL(((struct slow_gate *)sink)->filter, leave, call);
}

static void pass_tick(struct sink *sink, uint64_t time)
{
	SINK_CALL(((struct slow_gate *)sink)->filter, tick, time);
}

static void destroy_gate(struct sink *sink)
{
	SINK_CALL(((struct slow_gate *)sink)->filter, destroy);
	free(sink);
}

static struct sink *behind_gate(struct sink *watcher, uint64_t ns)
{
	static const struct sink_ops ops = {.enter = pass_enter,
					    .leave = pass_leave,
					    .tick = pass_tick,
					    .destroy = destroy_gate};
	struct slow_gate *gate = xcalloc(1, sizeof(*gate));
	struct sinks sinks = {0};

	gate->sink.ops = &ops;
	gate->config = (struct filter_config){.status = STATUS_ALL, .slower_than_ns = ns};
	syscall_set_parse(&gate->config.syscalls, "all", &(struct error){0});
	sinks_add(&sinks, watcher);
	gate->filter = filter_create(&gate->config, sinks);
	return &gate->sink;
}

void triggers_create(const struct history_config *config, struct trigger_listener listener,
		     struct sinks *sinks)
{
	static const struct sink_ops ops = {.enter = on_enter,
					    .leave = on_leave,
					    .signal = on_signal,
					    .task = on_task,
					    .destroy = destroy};

	for (size_t i = 0; i < config->trigger_count; i++) {
		const struct trigger *trigger = &config->triggers[i];
		struct watcher *watcher = xcalloc(1, sizeof(*watcher));

		*watcher = (struct watcher){
			.sink.ops = &ops, .trigger = trigger, .listener = listener};
		if (trigger->kind == TRIGGER_WHERE)
			watcher->where = where_create(trigger->text, &(struct error){0});
		sinks_add(sinks, trigger->kind == TRIGGER_SLOWER
					 ? behind_gate(&watcher->sink, trigger->number)
					 : &watcher->sink);
	}
}
