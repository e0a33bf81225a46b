#include "output/json.h"

#include <stdlib.h>
#include <sys/wait.h>

#include "output/json_value.h"
#include "output/levels.h"
#include "output/reports/common.h"
#include "output/style_notes.h"
#include "output/time_of_day.h"
#include "syscalls/print.h"
#include "syscalls/syscall.h"

struct json {
	struct report report;
	struct style style;
	struct note_clock clock;
	struct json_scratch scratch;
	struct levels levels;
};

const char *json_call_type(const struct call *call)
{
	static const char *const types[] = {
		[CALL_SYSCALL] = "syscall",
		[CALL_PROBE] = "probe",
		[CALL_EVENT] = "event",
		[CALL_SAMPLE] = "sample",
	};

	return call->uring ? "uring" : types[call->kind];
}

static void put_name_or_number(struct text *out, const char *name, int number)
{
	if (name)
		json_name(out, name);
	else
		text_int(out, number);
}

void json_signal_args(struct text *out, const struct signal_event *event, const struct style *style)
{
	text_put(out, "{\"si_signo\":");
	put_name_or_number(out, signal_name(event->signal), event->signal);
	text_put(out, ",\"si_code\":");
	if (event->code == SIGNAL_CODE_UNKNOWN)
		text_put(out, "null");
	else
		put_name_or_number(out, signal_code_name(event->signal, event->code), event->code);
	if (event->siginfo) {
		struct text siginfo = {0};

		siginfo_put(&siginfo, event->siginfo, event->task, style);
		text_put(out, ",\"siginfo\":");
		json_name(out, text_string(&siginfo));
		text_free(&siginfo);
	}
	text_char(out, '}');
}

const char *json_exit_name(const struct task_event *event)
{
	if (event->change == TASK_SUPERSEDED)
		return "superseded";
	if (event->change != TASK_EXITED)
		return NULL;
	if (event->status == STATUS_KILLED_UNKNOWN)
		return "killed";
	return event->status >= 0 && WIFSIGNALED(event->status) ? "killed" : "exited";
}

void json_exit_args(struct text *out, const struct task_event *event)
{
	int status = event->status;

	if (event->change == TASK_SUPERSEDED) {
		text_put(out, "{\"by\":");
		text_int(out, event->other);
	} else if (status == STATUS_KILLED_UNKNOWN) {
		text_put(out, "{\"signal\":null,\"core_dumped\":null");
	} else if (status < 0) {
		text_put(out, "{\"status\":null");
	} else if (WIFSIGNALED(status)) {
		text_put(out, "{\"signal\":");
		put_name_or_number(out, signal_name(WTERMSIG(status)), WTERMSIG(status));
		text_put(out,
			 WCOREDUMP(status) ? ",\"core_dumped\":true" : ",\"core_dumped\":false");
	} else {
		text_put(out, "{\"status\":");
		text_int(out, WEXITSTATUS(status));
	}
	text_char(out, '}');
}

/* Opens an object, up to the value of "duration_ns". */
static struct text *begin(struct sink *sink, const char *type, const char *name,
			  const struct task *task, uint16_t cpu, uint64_t time)
{
	const struct json *json = (struct json *)sink;
	struct text *out = &json->report.output->text;

	text_put(out, "{\"type\":\"");
	text_put(out, type);
	text_put(out, "\",\"name\":");
	json_name(out, name);
	if (task) {
		text_put(out, ",\"pid\":");
		text_int(out, task->pid);
		text_put(out, ",\"tid\":");
		text_int(out, task->tid);
		text_put(out, ",\"comm\":");
		json_name(out, task->comm);
		if (task->container) {
			text_put(out, ",\"container\":");
			json_name(out, task->container);
		}
	} else {
		text_put(out, ",\"pid\":null,\"tid\":null,\"comm\":null");
	}
	text_put(out, ",\"cpu\":");
	text_uint(out, cpu);
	text_put(out, ",\"time_ns\":");
	text_uint(out, time);
	if (json->report.config->text.clock) {
		text_put(out, ",\"time\":\"");
		time_of_day_put(out, &json->report.config->text, &json->clock, time);
		text_char(out, '"');
	}
	text_put(out, ",\"duration_ns\":");
	return out;
}

static void end(struct sink *sink)
{
	struct output *output = ((struct report *)sink)->output;

	text_put(&output->text, "}\n");
	output_commit(output);
}

static void on_enter(struct sink *sink, const struct call *call)
{
	levels_enter(&((struct json *)sink)->levels, call);
}

static void on_leave(struct sink *sink, const struct call *call)
{
	struct json *json = (struct json *)sink;
	struct text *out =
		begin(sink, json_call_type(call), call->name, call->task, call->cpu, call->start);

	if (call->timed)
		text_uint(out, call_duration(call));
	else
		text_put(out, "null");
	text_put(out, ",\"depth\":");
	text_uint(out, levels_depth(&json->levels, call));
	levels_leave(&json->levels, call);
	text_char(out, ',');
	json_call_members(out, call, &json->style, &json->scratch);
	end(sink);
}

#define BEFORE_ARGS "null,\"depth\":0,\"args\":"
#define AFTER_ARGS ",\"ret\":null,\"errno\":null"

static void put_fault(struct text *out, const struct fault *fault)
{
	static const char *const kinds[] = {
		[FAULT_UNMAPPED] = "unmapped",	     [FAULT_STACK_GUARD] = "stack_guard",
		[FAULT_NO_ACCESS] = "no_access",     [FAULT_READ_ONLY] = "read_only",
		[FAULT_NOT_CODE] = "not_executable", [FAULT_PAST_END] = "past_end",
	};

	text_put(out, ",\"fault\":{\"kind\":");
	json_name(out, kinds[fault->kind]);
	if (fault->file) {
		text_put(out, ",\"file\":");
		json_name(out, fault->file);
		text_put(out, ",\"offset\":");
		text_uint(out, fault->offset);
	}
	text_char(out, '}');
}

static void on_signal(struct sink *sink, const struct signal_event *event)
{
	struct text *out = begin(sink, "signal", signal_name(event->signal), event->task,
				 event->cpu, event->time);

	text_put(out, BEFORE_ARGS);
	json_signal_args(out, event, &((struct report *)sink)->config->style);
	text_put(out, AFTER_ARGS);
	json_instruction(out, event->instruction, &((struct report *)sink)->config->style);
	if (event->fault)
		put_fault(out, event->fault);
	if (event->stack)
		json_stack(out, event->stack);
	end(sink);
}

static void on_task(struct sink *sink, const struct task_event *event)
{
	const char *name = json_exit_name(event);

	if (!name || event->quiet)
		return;
	struct text *out = begin(sink, "exit", name, event->task, event->cpu, event->time);

	text_put(out, BEFORE_ARGS);
	json_exit_args(out, event);
	text_put(out, AFTER_ARGS);
	end(sink);
}

static void on_lost(struct sink *sink, const struct lost_event *event)
{
	struct text *out = begin(sink, "lost", event->probe, NULL, event->cpu, event->time);

	text_put(out, BEFORE_ARGS);
	if (event->kind == LOST_RECORDS)
		text_put(out, "{}");
	else
		text_printf(out, "{\"of\":\"%s\"}", lost_kind_name(event->kind));
	text_put(out, AFTER_ARGS ",\"count\":");
	if (event->count)
		text_uint(out, event->count);
	else
		text_put(out, "null");
	end(sink);
}

static void on_start(struct sink *sink, const struct note_start *start, uint64_t time)
{
	(void)time;
	((struct json *)sink)->clock = time_of_day_start(start);
}

static void on_note(struct sink *sink, enum note_type type, const uint8_t *payload, size_t size)
{
	style_take_note(&((struct json *)sink)->style, type, payload, size);
	time_of_day_take_note(&((struct json *)sink)->clock, type, payload, size);
}

static void on_destroy(struct sink *sink)
{
	json_scratch_free(&((struct json *)sink)->scratch);
	levels_free(&((struct json *)sink)->levels);
	free(sink);
}

struct sink *json_create(const struct config *config, struct output *output)
{
	static const struct sink_ops ops = {
		.start = on_start,
		.enter = on_enter,
		.leave = on_leave,
		.sample = on_leave,
		.signal = on_signal,
		.task = on_task,
		.lost = on_lost,
		.note = on_note,
		.destroy = on_destroy,
	};
	struct json *json = report_alloc(sizeof(*json), &ops, config, output);

	json->style = config->style;
	return &json->report.sink;
}
