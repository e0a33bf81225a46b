#include "output/filter.h"

#include <stdlib.h>
#include <sys/param.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/units.h"
#include "model/uring.h"
#include "output/call_table.h"
#include "output/path_filter.h"
#include "output/where.h"
#include "syscalls/set.h"

/* What the filter keeps about an open call. */
struct verdict {
	const struct call *older; /* neighbours among the calls that may yet prove slow */
	const struct call *newer;
	bool waiting;
	bool announced;
};

/* All of these must hold. */
enum condition {
	CONDITION_OPTION,
	CONDITION_PROMPT,
	CONDITION_KEPT, /* that which a recording obeyed */
	CONDITION_COUNT,
};

struct filter {
	struct sink sink;
	const struct filter_config *config;
	struct sinks sinks;
	struct sink *witness; /* or NULL */
	struct call_table verdicts;
	struct syscall_set syscalls; /* as it stands now */
	struct syscall_set ceiling;  /* what a replay's own -e allows of the recorded sets */
	bool all_syscalls;
	unsigned status;
	struct where *conditions[CONDITION_COUNT];
	struct text kept_where;
	uint64_t slower_than_ns;
	struct filter_config *kept; /* the -P and --trace-fds that a recording has obeyed */
	size_t kept_count;
	struct other_names other_names;
	struct filter_config prompt_paths; /* in place of those of the options, once it is set */
	bool has_prompt_paths;
	uint64_t syscalls_shown;
	const struct call *oldest; /* open calls that are not slow enough yet */
	const struct call *newest;
};

#define EACH_SINK(filter, op, ...) \
	for (size_t i = 0; i < (filter)->sinks.count; i++) \
	SINK_CALL((filter)->sinks.items[i], op, ##__VA_ARGS__)

#define WITNESS(filter, op, ...) \
	((filter)->witness ? SINK_CALL((filter)->witness, op, ##__VA_ARGS__) : (void)0)

static bool has_wanted_path(struct filter *filter, const struct call *call)
{
	for (size_t i = 0; i < filter->kept_count; i++)
		if (!path_filter_matches(call, &filter->kept[i], &filter->other_names))
			return false;
	if (filter->has_prompt_paths)
		return !path_filter_is_on(&filter->prompt_paths) ||
		       path_filter_matches(call, &filter->prompt_paths, &filter->other_names);
	return !path_filter_is_on(filter->config) ||
	       path_filter_matches(call, filter->config, &filter->other_names);
}

static bool is_selected(struct filter *filter, const struct call *call)
{
	if (call->kind != CALL_SYSCALL)
		return !call->tls.is_hidden;
	if (call->uring && filter->config->no_uring)
		return false;
	return (filter->all_syscalls ||
		syscall_set_selects(&filter->syscalls, call->inner ? call->inner : call->syscall,
				    call->abi)) &&
	       syscall_set_takes_operation(&filter->syscalls, call) &&
	       has_wanted_path(filter, call);
}

static bool meets_conditions(const struct filter *filter, const struct call *call)
{
	for (size_t i = 0; i < CONDITION_COUNT; i++)
		if (filter->conditions[i] && !where_holds(filter->conditions[i], call))
			return false;
	return true;
}

/* An empty text is none. */
static void set_condition(struct filter *filter, enum condition which, const char *text)
{
	where_destroy(filter->conditions[which]);
	filter->conditions[which] = text && *text ? where_create(text, &(struct error){0}) : NULL;
}

static enum status_flag status_of(const struct call *call)
{
	switch (call->end) {
	case CALL_RETURNED:
		return call->error ? STATUS_FAILED : STATUS_SUCCESSFUL;
	case CALL_NO_RETURN:
		return STATUS_UNFINISHED;
	case CALL_DETACHED:
		return STATUS_DETACHED;
	default:
		return STATUS_UNAVAILABLE;
	}
}

static struct verdict *verdict_of(struct filter *filter, const struct call *call)
{
	return call_table_item(&filter->verdicts, call, sizeof(struct verdict));
}

static void start_waiting(struct filter *filter, const struct call *call)
{
	*verdict_of(filter, call) = (struct verdict){.older = filter->newest, .waiting = true};
	*(filter->newest ? &verdict_of(filter, filter->newest)->newer : &filter->oldest) = call;
	filter->newest = call;
}

static void stop_waiting(struct filter *filter, const struct call *call)
{
	struct verdict old = *verdict_of(filter, call);

	*(old.older ? &verdict_of(filter, old.older)->newer : &filter->oldest) = old.newer;
	*(old.newer ? &verdict_of(filter, old.newer)->older : &filter->newest) = old.older;
	verdict_of(filter, call)->waiting = false;
}

static void announce(struct filter *filter, const struct call *call)
{
	verdict_of(filter, call)->announced = true;
	EACH_SINK(filter, enter, call);
}

/* The calls around a slow one are slow too, and open first. */
static void announce_outer(struct filter *filter, const struct call *call)
{
	for (;;) {
		const struct call *outermost = NULL;

		for (const struct call *outer = call->parent; outer; outer = outer->parent)
			if (verdict_of(filter, outer)->waiting)
				outermost = outer;
		if (!outermost)
			return;
		stop_waiting(filter, outermost);
		announce(filter, outermost);
	}
}

static void on_enter(struct sink *sink, const struct call *call)
{
	struct filter *filter = (struct filter *)sink;

	WITNESS(filter, enter, call);
	if (!is_selected(filter, call) ||
	    (call->kind == CALL_SYSCALL && filter->status != STATUS_ALL) ||
	    !meets_conditions(filter, call))
		return;
	/* An operation that may have ended in silence is not known to be slow. */
	if (!filter->slower_than_ns)
		announce(filter, call);
	else if (!call->uring || !call->uring->may_be_silent)
		start_waiting(filter, call);
}

static bool passes(struct filter *filter, const struct call *call)
{
	return is_selected(filter, call) &&
	       (call->kind != CALL_SYSCALL || filter->status & status_of(call)) &&
	       ((call->end == CALL_POINT && call->kind != CALL_PROBE) ||
		call->finish - call->start >= filter->slower_than_ns) &&
	       meets_conditions(filter, call);
}

static void pass_end(struct filter *filter, const struct call *call)
{
	struct verdict *verdict = verdict_of(filter, call);
	bool announced = verdict->announced;

	verdict->announced = false;
	if (verdict->waiting)
		stop_waiting(filter, call);
	if (!announced) {
		if (!passes(filter, call))
			return;
		if (call->end != CALL_POINT)
			announce_outer(filter, call);
	}
	EACH_SINK(filter, leave, call);
	if (call->kind == CALL_SYSCALL && ++filter->syscalls_shown == filter->config->syscall_limit)
		filter->sink.has_enough = true;
}

static void on_leave(struct sink *sink, const struct call *call)
{
	pass_end((struct filter *)sink, call);
	WITNESS((struct filter *)sink, leave, call);
}

/* A call that hangs is shown once it is slow, not when it ends. */
static void on_tick(struct sink *sink, uint64_t time)
{
	struct filter *filter = (struct filter *)sink;

	while (filter->oldest && filter->oldest->start + filter->slower_than_ns <= time) {
		const struct call *call = filter->oldest;

		stop_waiting(filter, call);
		announce(filter, call);
	}
	other_names_rest(&filter->other_names);
	EACH_SINK(filter, tick, time);
}

static bool shows_signal(const struct filter *filter, int signal)
{
	return signal >= 1 && signal <= 64 && filter->config->signals >> (signal - 1) & 1;
}

static void on_signal(struct sink *sink, const struct signal_event *event)
{
	struct filter *filter = (struct filter *)sink;

	if (shows_signal(filter, event->signal))
		EACH_SINK(filter, signal, event);
}

static void on_stop(struct sink *sink, const struct signal_event *event)
{
	struct filter *filter = (struct filter *)sink;

	if (shows_signal(filter, event->signal ? event->signal : SIGSTOP))
		EACH_SINK(filter, stop, event);
}

static bool is_quiet(const struct filter *filter, const struct task_event *event)
{
	unsigned quiet = filter->config->quiet;

	if (event->change == TASK_SUPERSEDED)
		return quiet & QUIET_THREAD_EXECVE;
	if (event->change != TASK_EXITED)
		return quiet & QUIET_ATTACH;
	if (event->status > 0 && WIFSIGNALED(event->status))
		return !shows_signal(filter, WTERMSIG(event->status));
	return event->status == STATUS_KILLED_UNKNOWN ? !filter->config->signals
						      : quiet & QUIET_EXIT;
}

static void on_task(struct sink *sink, const struct task_event *event)
{
	struct filter *filter = (struct filter *)sink;
	struct task_event copy = *event;

	copy.quiet = is_quiet(filter, event);
	EACH_SINK(filter, task, &copy);
	WITNESS(filter, task, event);
}

static void use_syscalls(struct filter *filter, const struct syscall_set *set)
{
	filter->syscalls.unknown = set->unknown && filter->ceiling.unknown;
	filter->syscalls.futex_left_out = set->futex_left_out | filter->ceiling.futex_left_out;
	filter->all_syscalls = filter->syscalls.unknown;
	for (size_t i = 0; i < COUNT_OF(set->rows); i++) {
		filter->syscalls.rows[i] = set->rows[i] & filter->ceiling.rows[i];
		for (size_t abi = 0; abi < COUNT_OF(set->except); abi++) {
			filter->syscalls.except[abi][i] =
				set->except[abi][i] | filter->ceiling.except[abi][i];
			filter->all_syscalls &= !filter->syscalls.except[abi][i];
		}
	}
	for (size_t i = 0; i < syscall_count(); i++)
		filter->all_syscalls &= syscall_set_has(&filter->syscalls, syscall_at(i));
}

/* A recording that obeyed filters still holds some calls that they hide. */
static void narrow(struct filter *filter, const char *name, const char *value)
{
	struct syscall_set set;
	struct error ignored;

	if (!strcmp(name, "kept-status"))
		filter->status &= (unsigned)strtoul(value, NULL, 10);
	if (!strcmp(name, "kept-where")) {
		text_printf(&filter->kept_where, "%s(%s)", filter->kept_where.len ? " && " : "",
			    value);
		set_condition(filter, CONDITION_KEPT, filter->kept_where.data);
	}
	if (!strcmp(name, "kept-slower-than"))
		filter->slower_than_ns = MAX(filter->slower_than_ns, strtoull(value, NULL, 10));
	if (!strcmp(name, "kept-trace") && syscall_set_parse(&set, value, &ignored)) {
		use_syscalls(filter, &set);
		filter->ceiling = filter->syscalls;
	}
}

static void apply_setting(struct filter *filter, const char *name, const char *value)
{
	struct syscall_set set;
	struct error ignored;

	if (!strcmp(name, "slower-than"))
		parse_duration(value, &filter->slower_than_ns, &ignored);
	if (!strcmp(name, "status"))
		filter->status = (unsigned)strtoul(value, NULL, 10);
	if (!strcmp(name, "where"))
		set_condition(filter, CONDITION_PROMPT, value);
	if (!strcmp(name, "no-longer-where") && filter->config->where &&
	    !strcmp(value, filter->config->where))
		set_condition(filter, CONDITION_OPTION, NULL);
	if (strcmp(name, "trace") != 0 || !syscall_set_parse(&set, value, &ignored))
		return;
	/* The same -e as the run began with is no further limit on what the prompt chose later. */
	if (filter->config->syscalls_text && !strcmp(value, filter->config->syscalls_text))
		syscall_set_parse(&filter->ceiling, "all", &ignored);
	use_syscalls(filter, &set);
}

static void forget_prompt_paths(struct filter *filter)
{
	path_filter_free(&filter->prompt_paths);
	filter->prompt_paths = (struct filter_config){0};
	filter->has_prompt_paths = false;
}

static void on_note(struct sink *sink, enum note_type type, const uint8_t *payload, size_t size)
{
	struct filter *filter = (struct filter *)sink;

	if (type == NOTE_OTHER_NAME) {
		other_names_learn(&filter->other_names, payload, size);
		return;
	}
	if (type == NOTE_CHOSEN_PATHS) {
		forget_prompt_paths(filter);
		path_filter_read_note(&filter->prompt_paths, payload, size);
		filter->has_prompt_paths = true;
	}
	if (type == NOTE_KEPT_PATHS) {
		ARRAY_PUSH(filter->kept, filter->kept_count, (struct filter_config){0});
		path_filter_read_note(&filter->kept[filter->kept_count - 1], payload, size);
	}
	if (type == NOTE_SETTING) {
		char *name = xmemdup(payload, size);
		char *value = strchr(name, '=');

		if (value) {
			*value = '\0';
			apply_setting(filter, name, value + 1);
			narrow(filter, name, value + 1);
		}
		free(name);
	}
	EACH_SINK(filter, note, type, payload, size);
}

/* Undoes all that a stream's notes have changed. */
static void use_config(struct filter *filter)
{
	const struct filter_config *config = filter->config;

	filter->ceiling = config->syscalls;
	filter->status = config->status;
	filter->slower_than_ns = config->slower_than_ns;
	use_syscalls(filter, &config->syscalls);
	while (filter->kept_count)
		path_filter_free(&filter->kept[--filter->kept_count]);
	free(filter->kept);
	filter->kept = NULL;
	forget_prompt_paths(filter);
	filter->kept_where.len = 0;
	for (enum condition which = 0; which < CONDITION_COUNT; which++)
		set_condition(filter, which, which == CONDITION_OPTION ? config->where : NULL);
}

static void on_start(struct sink *sink, const struct note_start *start, uint64_t time)
{
	use_config((struct filter *)sink);
	EACH_SINK((struct filter *)sink, start, start, time);
}

static void on_sample(struct sink *sink, const struct call *sample)
{
	if (meets_conditions((struct filter *)sink, sample))
		EACH_SINK((struct filter *)sink, sample, sample);
}

static void on_kernel_lock(struct sink *sink, const struct lock_wait *wait)
{
	struct filter *filter = (struct filter *)sink;

	if (wait->duration_ns >= filter->slower_than_ns)
		EACH_SINK(filter, kernel_lock, wait);
}

static void on_deadlock(struct sink *sink, const struct deadlock *deadlock)
{
	EACH_SINK((struct filter *)sink, deadlock, deadlock);
}

static void on_lost(struct sink *sink, const struct lost_event *event)
{
	EACH_SINK((struct filter *)sink, lost, event);
	WITNESS((struct filter *)sink, lost, event);
}

static void on_finish(struct sink *sink, uint64_t time)
{
	EACH_SINK((struct filter *)sink, finish, time);
}

static void destroy(struct sink *sink)
{
	struct filter *filter = (struct filter *)sink;

	EACH_SINK(filter, destroy);
	use_config(filter);
	other_names_free(&filter->other_names);
	WITNESS(filter, destroy);
	for (size_t i = 0; i < CONDITION_COUNT; i++)
		where_destroy(filter->conditions[i]);
	text_free(&filter->kept_where);
	free(filter->sinks.items);
	call_table_free(&filter->verdicts);
	free(filter);
}

struct sink *filter_create(const struct filter_config *config, struct sinks sinks)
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
		.destroy = destroy,
	};
	struct filter *filter = xcalloc(1, sizeof(*filter));

	filter->sink.ops = &ops;
	filter->config = config;
	use_config(filter);
	filter->sinks = sinks;
	return &filter->sink;
}

void filter_look_up_names(struct sink *sink, const struct notes *lookups)
{
	struct filter *filter = (struct filter *)sink;

	other_names_look_up(&filter->other_names, filter->config, lookups);
}

bool filter_was_met(const struct sink *sink, struct error *error)
{
	const struct filter *filter = (const struct filter *)sink;

	return where_was_met(filter->conditions[CONDITION_OPTION], &filter->config->syscalls,
			     error) ||
	       fail(error, "--where: %s", error->text);
}

void filter_add_witness(struct sink *filter, struct sink *witness)
{
	((struct filter *)filter)->witness = witness;
}
