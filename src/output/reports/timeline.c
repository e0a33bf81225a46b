/* The Chrome trace format, written as the calls end. Viewers sort the slices and nest them. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/units.h"
#include "output/json.h"
#include "output/json_value.h"
#include "output/reports/common.h"
#include "output/reports/kinds.h"
#include "syscalls/syscall.h"

#define OPENING "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"

struct timeline {
	struct report report;
	struct json_scratch scratch;
	uint64_t last_id;
	bool opened;
};

static void put_microseconds(struct text *out, uint64_t ns)
{
	text_uint(out, ns / NS_PER_US);
	text_char(out, '.');
	text_padded(out, ns % NS_PER_US, 3, '0');
}

/* Opens an event. phase is its "ph" and any members that go with that. */
static struct text *begin(struct timeline *timeline, const char *phase, const char *category,
			  const char *name, const struct task *task, uint64_t time)
{
	struct text *out = &timeline->report.output->text;

	output_commit(timeline->report.output);
	text_put(out, timeline->opened ? ",\n{\"ph\":" : OPENING "{\"ph\":");
	timeline->opened = true;
	text_put(out, phase);
	text_put(out, ",\"cat\":\"");
	text_put(out, category);
	text_put(out, "\",\"name\":");
	json_name(out, name);
	text_put(out, ",\"pid\":");
	text_int(out, task ? task->pid : 0);
	text_put(out, ",\"tid\":");
	text_int(out, task ? task->tid : 0);
	text_put(out, ",\"ts\":");
	put_microseconds(out, time);
	return out;
}

#define SLICE "\"X\""
#define ENDLESS_SLICE "\"B\""
#define INSTANT "\"i\",\"s\":\"t\""
#define GLOBAL_INSTANT "\"i\",\"s\":\"g\""
#define METADATA "\"M\""

/* Slices of one track must nest, so what overlaps is a pair of asynchronous events. */
static void put_overlapping(struct timeline *timeline, const struct call *call)
{
	const char *type = json_call_type(call);
	struct text *out = begin(timeline, "\"b\"", type, call->name, call->task, call->start);

	text_printf(out, ",\"id\":%" PRIu64 ",\"args\":{", ++timeline->last_id);
	json_call_members(out, call, &timeline->report.config->style, &timeline->scratch);
	text_put(out, "}}");
	begin(timeline, "\"e\"", type, call->name, call->task, call->finish);
	text_printf(out, ",\"id\":%" PRIu64 "}", timeline->last_id);
}

static void on_leave(struct sink *sink, const struct call *call)
{
	struct timeline *timeline = (struct timeline *)sink;

	if (call->uring || (call->overlaps && call->timed)) {
		put_overlapping(timeline, call);
		return;
	}
	const char *untimed = call->end == CALL_DETACHED ? ENDLESS_SLICE : INSTANT;
	struct text *out = begin(timeline, call->timed ? SLICE : untimed, json_call_type(call),
				 call->name, call->task, call->start);

	if (call->timed) {
		text_put(out, ",\"dur\":");
		put_microseconds(out, call_duration(call));
	}
	text_put(out, ",\"args\":{");
	json_call_members(out, call, &timeline->report.config->style, &timeline->scratch);
	text_put(out, "}}");
}

static void on_signal(struct sink *sink, const struct signal_event *event)
{
	const char *name = signal_name(event->signal);
	struct text *out = begin((struct timeline *)sink, INSTANT, "signal", name ? name : "signal",
				 event->task, event->time);

	text_put(out, ",\"args\":");
	json_signal_args(out, event, &((struct report *)sink)->config->style);
	text_char(out, '}');
}

static void name_track(struct timeline *timeline, const char *what, const struct task_event *event)
{
	struct text *out = begin(timeline, METADATA, "__metadata", what, event->task, event->time);

	text_put(out, ",\"args\":{\"name\":");
	json_name(out, event->task->comm);
	text_put(out, "}}");
}

/* A track is named at each change, since the last name given is the one that viewers show. */
static void on_task(struct sink *sink, const struct task_event *event)
{
	struct timeline *timeline = (struct timeline *)sink;
	const char *name = json_exit_name(event);

	name_track(timeline, "thread_name", event);
	if (event->task->tid == event->task->pid)
		name_track(timeline, "process_name", event);
	if (!name || event->quiet)
		return;
	struct text *out = begin(timeline, INSTANT, "exit", name, event->task, event->time);

	text_put(out, ",\"args\":");
	json_exit_args(out, event);
	text_char(out, '}');
}

static void on_lost(struct sink *sink, const struct lost_event *event)
{
	char name[32];

	snprintf(name, sizeof(name), "lost %s", lost_kind_name(event->kind));
	struct text *out = begin((struct timeline *)sink, GLOBAL_INSTANT, "lost",
				 event->probe ? "missed returns" : name, NULL, event->time);

	text_put(out, ",\"args\":{\"probe\":");
	json_name(out, event->probe);
	text_put(out, ",\"count\":");
	text_uint(out, event->count);
	text_put(out, "}}");
}

static void on_finish(struct sink *sink, uint64_t time)
{
	struct timeline *timeline = (struct timeline *)sink;

	(void)time;
	text_put(&timeline->report.output->text, timeline->opened ? "\n]}\n" : OPENING "]}\n");
}

static void on_destroy(struct sink *sink)
{
	json_scratch_free(&((struct timeline *)sink)->scratch);
	free(sink);
}

struct sink *timeline_create(const struct config *config, struct output *output)
{
	static const struct sink_ops ops = {
		.leave = on_leave,
		.signal = on_signal,
		.task = on_task,
		.lost = on_lost,
		.finish = on_finish,
		.destroy = on_destroy,
	};

	return report_alloc(sizeof(struct timeline), &ops, config, output);
}
