#include "output/line.h"

#include <inttypes.h>
#include <sys/param.h>
#include <sys/wait.h>

#include "base/units.h"
#include "output/dump_text.h"
#include "output/time_of_day.h"
#include "output/wait_text.h"
#include "syscalls/constants.h"
#include "syscalls/print.h"
#include "syscalls/syscall.h"
#include "syscalls/transferred.h"

#define PID_WIDTH 5
/* Deeper calls are not indented further, so a runaway recursion cannot make huge lines. */
#define INDENT_LEVELS_MAX 64
#define SLOW_NS (10 * NS_PER_MS)

#define PAINT_NONE "\33[m"
#define PAINT_SYSCALL "\33[1m"
#define PAINT_PROBE "\33[1;36m"
#define PAINT_EVENT "\33[35m"
#define PAINT_ERROR "\33[31m"
#define PAINT_NOTICE "\33[33m"
#define PAINT_FAINT "\33[2m"

static void put_paint(struct line *line, const char *code)
{
	text_put(line->out, code);
	line->origin += strlen(code);
}

static inline void paint(struct line *line, const char *code)
{
	if (line->format->color)
		put_paint(line, code);
}

static void put_pid(struct line *line, const struct task *task)
{
	const struct line_format *format = line->format;
	struct text *out = line->out;
	bool bracketed = format->prefix == PREFIX_BRACKETED;
	size_t start = out->len;

	if (bracketed)
		text_put(out, "[pid ");
	text_padded(out, (uint32_t)task->tid, bracketed ? PID_WIDTH : 0, ' ');
	if (format->style.pids & PID_COMM) {
		text_char(out, '<');
		escape_bracketed(out, task->comm, format->style.escape);
		text_char(out, '>');
	} else if (out->len - start < PID_WIDTH) {
		text_repeat(out, ' ', PID_WIDTH - (out->len - start));
	}
	if (bracketed)
		text_char(out, ']');
	text_char(out, ' ');
}

static void put_clock(struct line *line, uint64_t time)
{
	time_of_day_put(line->out, line->format->config, &line->format->clock, time);
	text_char(line->out, ' ');
}

static void put_relative(struct line *line, uint64_t time)
{
	struct line_format *format = line->format;
	bool beside_clock = format->config->clock != CLOCK_STYLE_NONE;
	uint64_t gap = format->previous_time && time > format->previous_time
			       ? time - format->previous_time
			       : 0;

	format->previous_time = time;
	if (beside_clock)
		text_put(line->out, "(+");
	for (uint64_t limit = 100000; limit > 1 && gap / NS_PER_SEC < limit; limit /= 10)
		text_char(line->out, ' ');
	text_seconds(line->out, gap, format->config->relative_decimals);
	text_put(line->out, beside_clock ? ") " : " ");
}

/* The pid and the time. The task may be NULL. */
static void lead(struct line *line, const struct task *task, uint64_t time)
{
	const struct text_config *config = line->format->config;

	paint(line, PAINT_FAINT);
	if (line->format->prefix != PREFIX_NONE && task)
		put_pid(line, task);
	if (config->clock != CLOCK_STYLE_NONE)
		put_clock(line, time);
	if (config->relative)
		put_relative(line, time);
	paint(line, PAINT_NONE);
}

/* As wide as the task's pointers. The task may be NULL, and the address 0 if it is unknown. */
static void put_instruction(struct line *line, const struct task *task, uint64_t address)
{
	if (!line->format->style.instruction_pointers || !task)
		return;
	int digits = 2 * (int)abi_word_size(task->abi);

	if (address)
		text_printf(line->out, "[%0*" PRIx64 "] ", digits, address);
	else
		text_printf(line->out, "[%.*s] ", digits, "????????????????");
}

static void put_call_number(struct line *line, int32_t nr)
{
	text_char(line->out, '[');
	text_padded(line->out, (uint32_t)nr, 4, ' ');
	text_put(line->out, "] ");
}

static void put_last_number(struct line *line, const struct task *task)
{
	if (task->is_exiting || (task->has_called && line->format->sees_all_calls))
		put_call_number(line, task->last_nr);
	else
		text_put(line->out, "[????] ");
}

static void lead_call(struct line *line, const struct call *call, uint32_t depth, uint64_t time)
{
	lead(line, call->task, time);
	if (line->format->config->numbers && call->kind == CALL_SYSCALL)
		put_call_number(line, call->nr);
	put_instruction(line, call->task, call->instruction);
	if (depth)
		text_repeat(line->out, ' ', 2 * (size_t)MIN(depth, INDENT_LEVELS_MAX));
}

static void put_name(struct line *line, const struct call *call)
{
	static const char *const paints[] = {[CALL_SYSCALL] = PAINT_SYSCALL,
					     [CALL_PROBE] = PAINT_PROBE,
					     [CALL_EVENT] = PAINT_EVENT,
					     [CALL_SAMPLE] = PAINT_EVENT};

	paint(line, paints[call->kind]);
	text_put(line->out, call->name);
	paint(line, PAINT_NONE);
}

void line_open(struct line *line, const struct call *call, uint32_t depth)
{
	lead_call(line, call, depth, call->start);
	put_name(line, call);
	text_char(line->out, '(');
}

void line_resume(struct line *line, const struct call *call, uint32_t depth)
{
	lead_call(line, call, depth, call->finish);
	text_put(line->out, call->kind == CALL_SYSCALL ? "<... " : "} ");
	put_name(line, call);
	if (call->kind == CALL_SYSCALL)
		text_put(line->out, " resumed>");
}

static void align(struct line *line)
{
	size_t column = line_column(line);
	size_t wanted = line->format->config->column;

	text_repeat(line->out, ' ', column < wanted ? wanted - column : 1);
}

static void put_result(struct line *line, const struct call *call)
{
	struct text *out = line->out;
	size_t start = out->len;

	align(line);
	text_put(out, "= ");
	if (call->error)
		paint(line, PAINT_ERROR);
	size_t result = out->len;

	call->printer->result(out, call, &line->format->style);
	if (call->error)
		paint(line, PAINT_NONE);
	else if (out->len == result)
		out->len = start;
}

static void put_duration(struct line *line, const struct call *call)
{
	uint64_t duration = call->finish - call->start;

	paint(line, duration >= SLOW_NS ? PAINT_NOTICE : PAINT_FAINT);
	text_put(line->out, " <");
	text_seconds(line->out, duration, line->format->config->duration_decimals);
	text_char(line->out, '>');
	paint(line, PAINT_NONE);
}

void line_finish(struct line *line, const struct call *call)
{
	static const char *const unknown_results[] = {
		[CALL_NO_RETURN] = "= ?",
		[CALL_UNWOUND] = "= ? <unwound>",
		[CALL_LOST] = "= ? <unavailable>",
		[CALL_DETACHED] = "= ? <detached>",
		[CALL_SILENT] = "= ? <no completion entry>",
		[CALL_JUMPED] = "= ? <tail call>",
		[CALL_SUSPENDED] = "= ? <suspended>",
	};

	if (call->end == CALL_RETURNED) {
		put_result(line, call);
		if (call->timed && line->format->config->durations)
			put_duration(line, call);
		if (call->wait.known)
			wait_text(line->out, &call->wait);
		if (call->cause)
			text_printf(line->out, " [%s%s]",
				    call->cause_is_later ? "afterwards: " : "", call->cause);
	} else if (unknown_results[call->end]) {
		align(line);
		text_put(line->out, unknown_results[call->end]);
	}
	text_char(line->out, '\n');
	if (style_dumps(&line->format->style))
		dump_text(line->out, call, &line->format->style);
}

static void put_frame(struct text *out, const struct frame *frame)
{
	text_put(out, " > ");
	escape_name(out, frame->object ? frame->object : frame->kernel ? "[kernel]" : "?");
	text_char(out, '(');
	if (frame->function) {
		escape_name(out, frame->function);
	}
	if (frame->function && !frame->inlined && !frame->interpreted) {
		text_put(out, frame->offset ? "+" : "+0x");
		text_hex(out, frame->offset);
	}
	text_put(out, ") [");
	text_hex(out, frame->address);
	text_char(out, ']');
	if (frame->file) {
		text_put(out, " at ");
		escape_name(out, frame->file);
	}
	if (frame->file && (frame->line || !frame->interpreted)) {
		text_char(out, ':');
		text_uint(out, frame->line);
	}
	if (frame->inlined)
		text_put(out, " (inlined)");
}

void line_frames(struct line *line, const struct call *call)
{
	for (uint32_t i = 0; i < call->frame_count; i++) {
		paint(line, PAINT_FAINT);
		put_frame(line->out, call->frames[i]);
		paint(line, PAINT_NONE);
		text_char(line->out, '\n');
	}
	if (call->frames_cut)
		text_put(line->out, " > too many stack frames\n");
	else if (call->frames_broken)
		text_put(line->out, " > the rest of the stack is unknown\n");
}

static void put_named(struct text *out, const char *name, int number)
{
	if (name)
		text_put(out, name);
	else
		text_int(out, number);
}

/* A name as -X wants it. */
static void put_constant(struct line *line, const char *name, int64_t number,
			 void (*put_number)(struct text *out, uint64_t value))
{
	size_t start = line->out->len;

	put_named(line->out, name, (int)number);
	if (name)
		constant_restyle(line->out, start, line->format->style.constants, number,
				 put_number);
}

static void begin_notice(struct line *line, const struct task *task, uint64_t time,
			 uint64_t instruction, const char *start)
{
	lead(line, task, time);
	if (task && line->format->numbers_notices)
		put_last_number(line, task);
	put_instruction(line, task, instruction);
	paint(line, PAINT_NOTICE);
	text_put(line->out, start);
}

static void end_notice(struct line *line, const char *end)
{
	text_put(line->out, end);
	paint(line, PAINT_NONE);
	text_char(line->out, '\n');
}

static void put_fault(struct text *out, const struct fault *fault)
{
	static const char *const states[] = {
		[FAULT_UNMAPPED] = "not mapped",
		[FAULT_STACK_GUARD] = "in the guard of the stack, which has overflowed",
		[FAULT_NO_ACCESS] = "mapped with no access",
		[FAULT_READ_ONLY] = "read-only",
		[FAULT_NOT_CODE] = "not executable",
		[FAULT_PAST_END] = "past the end of its file",
	};

	text_put(out, " > the address is ");
	text_put(out, states[fault->kind]);
	if (fault->file) {
		text_put(out, ", at offset ");
		text_hex(out, fault->offset);
		text_put(out, " of ");
		escape_name(out, fault->file);
	}
	text_char(out, '\n');
}

static void put_signal(struct line *line, const struct signal_event *event)
{
	struct text *out = line->out;

	begin_notice(line, event->task, event->time, event->instruction, "--- ");
	put_named(out, signal_name(event->signal), event->signal);
	if (event->siginfo) {
		text_char(out, ' ');
		siginfo_put(out, event->siginfo, event->task, &line->format->style);
		end_notice(line, " ---");
		return;
	}
	text_put(out, " {si_signo=");
	put_constant(line, signal_name(event->signal), event->signal, constant_put_decimal);
	if (event->code != SIGNAL_CODE_UNKNOWN) {
		text_put(out, ", si_code=");
		put_constant(line, signal_code_name(event->signal, event->code),
			     (uint32_t)event->code, text_hex);
	}
	end_notice(line, "} ---");
}

void line_signal(struct line *line, const struct signal_event *event)
{
	put_signal(line, event);
	if (event->fault)
		put_fault(line->out, event->fault);
	if (event->stack)
		line_frames(line, event->stack);
}

void line_mode(struct line *line, const struct call *call)
{
	begin_notice(line, call->task, call->start, call->instruction, "[ Process PID=");
	text_printf(line->out, "%d runs in %zu bit mode.", call->task->tid,
		    8 * (size_t)abi_word_size(call->abi));
	end_notice(line, " ]");
}

void line_stopped(struct line *line, const struct signal_event *event)
{
	begin_notice(line, event->task, event->time, event->instruction, "--- stopped by ");
	put_named(line->out, event->signal ? signal_name(event->signal) : "an unknown signal",
		  event->signal);
	end_notice(line, " ---");
}

void line_task_end(struct line *line, const struct task_event *event)
{
	struct text *out = line->out;
	int status = event->status;

	begin_notice(line, event->task, event->time, 0, "+++ ");
	if (event->change == TASK_SUPERSEDED) {
		text_put(out, "superseded by execve in pid ");
		text_int(out, event->other);
	} else if (status < 0) {
		text_put(out, status == STATUS_KILLED_UNKNOWN ? "killed by an unknown signal"
							      : "ended with an unknown status");
	} else if (WIFSIGNALED(status)) {
		text_put(out, "killed by ");
		put_named(out, signal_name(WTERMSIG(status)), WTERMSIG(status));
		text_put(out, WCOREDUMP(status) ? " (core dumped)" : "");
	} else {
		text_put(out, "exited with ");
		text_int(out, WEXITSTATUS(status));
	}
	end_notice(line, " +++");
}

void line_lost(struct line *line, const struct lost_event *event)
{
	struct text *out = line->out;

	begin_notice(line, NULL, event->time, 0, event->probe ? "+++ missed " : "+++ lost ");
	if (event->count) {
		text_uint(out, event->count);
		text_char(out, ' ');
	}
	if (event->probe) {
		text_put(out, "returns of ");
		text_put(out, event->probe);
	} else {
		text_put(out, lost_kind_name(event->kind));
		if (event->kind != LOST_RUNS)
			text_printf(out, " on CPU %u", event->cpu);
	}
	end_notice(line, " +++");
}
