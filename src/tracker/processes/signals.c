#include "tracker/processes/signals.h"

#include <signal.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/units.h"
#include "tracker/probes/nesting.h"
#include "tracker/threads.h"

/* The kernel's TRACE_SIGNAL_* results, which no header exports. */
enum {
	SENT = 0,
	IGNORED = 1
};

/* How long an ignored signal waits for the end of the call that it came in. */
#define HOLD_NS (50 * NS_PER_MS)

/* What this decoder keeps for each thread. */
struct signal_state {
	/* An ignored signal that came during the open syscall, to be shown after it. */
	struct signal_cause held;
	uint64_t held_since;
	struct signal_cause arriving; /* from the BPF capture, for the delivery that comes next */
};

struct signals {
	struct tracker *tracker;
	size_t room;
	uint64_t held_until; /* after this time, no thread holds one */
};

struct signal_fields {
	struct signals *signals;
	struct tracker *tracker;
	struct field signal, code, handler, target, result;
};

static bool is_terminal_stop(int signal)
{
	return signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU;
}

static bool kills_by_default(int signal)
{
	static const int harmless[] = {SIGCHLD, SIGCONT, SIGURG, SIGWINCH, SIGSTOP};

	for (size_t i = 0; i < COUNT_OF(harmless); i++)
		if (harmless[i] == signal)
			return false;
	return signal > 0 && signal < NSIG && !is_terminal_stop(signal);
}

static void tell(struct tracker *tracker, struct thread *thread, const struct signal_cause *cause,
		 const struct record *record)
{
	struct signal_event event = {&thread->task,	record->time,
				     record->cpu,	cause->signal,
				     cause->code,	cause->has_siginfo ? cause->siginfo : NULL,
				     cause->instruction};

	tracker_close_point(tracker, thread);
	if (!thread->hidden)
		SINK_CALL(tracker_options(tracker)->sink, signal, &event);
}

static void tell_stop(struct tracker *tracker, struct thread *thread, int signal,
		      uint64_t instruction, const struct record *record)
{
	struct signal_event event = {&thread->task,	  record->time, record->cpu, signal,
				     SIGNAL_CODE_UNKNOWN, NULL,		instruction};

	thread->process->stop_signal = 0;
	if (!thread->hidden)
		SINK_CALL(tracker_options(tracker)->sink, stop, &event);
}

void signals_release(struct tracker *tracker, struct thread *thread, const struct record *record)
{
	const struct signals *signals = tracker_decoder_state(tracker, &signal_decoder);
	struct signal_state *state = thread_room(thread, signals->room);

	if (state->held.signal)
		tell(tracker, thread, &state->held, record);
	state->held.signal = 0;
}

/* It is dropped as it is sent, but strace shows it, as ptrace has it delivered after the call. */
static void tell_ignored(struct signals *signals, struct thread *thread,
			 const struct signal_cause *cause, const struct record *record)
{
	struct signal_state *state = thread_room(thread, signals->room);

	signals_release(signals->tracker, thread, record);
	state->held = *cause;
	state->held_since = record->time;
	if (!thread->syscall)
		signals_release(signals->tracker, thread, record);
	else
		signals->held_until = record->time + HOLD_NS + 2 * SINK_TICK_NS;
}

static void on_tick(void *state, uint64_t time)
{
	struct signals *signals = state;
	struct tracker *tracker = signals->tracker;
	size_t cursor = 0;

	if (time > signals->held_until)
		return;
	for (struct thread *thread; (thread = threads_next(tracker, &cursor));) {
		const struct signal_state *kept = thread_room(thread, signals->room);

		if (kept->held.signal && kept->held_since + HOLD_NS <= time)
			signals_release(tracker, thread, &(struct record){.time = time});
	}
}

void signals_tell_fatal(struct tracker *tracker, struct thread *thread, int signal,
			const struct record *record)
{
	struct process *process = thread->process;

	if (process->signal_told || signal == SIGKILL)
		return;
	process->signal_told = true;
	if (process->last.signal != signal)
		process->last = (struct signal_cause){signal, .code = SIGNAL_CODE_UNKNOWN};
	tell(tracker, thread, &process->last, record);
}

static void on_deliver(void *context, struct thread *thread, const struct record *record)
{
	const struct signal_fields *fields = context;
	int signal = (int)field_number(fields->signal, record);
	int code = (int)field_number(fields->code, record);

	if (!thread)
		return;
	struct process *process = thread->process;
	struct signal_state *state = thread_room(thread, fields->signals->room);
	struct signal_cause cause = {signal, .code = code};

	if (state->arriving.signal == signal && state->arriving.code == code)
		cause = state->arriving;
	state->arriving.signal = 0;
	/* Whatever ends a whole process reaches its threads as SIGKILL. */
	if (signal == SIGKILL) {
		thread->killed = true;
		return;
	}
	if (!field_number(fields->handler, record) && kills_by_default(signal)) {
		thread->killed = process->signal_told = true;
		process->last = cause;
	} else if (process->last.signal == signal) {
		process->last.signal = 0;
	}
	tell(fields->tracker, thread, &cause, record);
	if (signal == SIGSTOP)
		tell_stop(fields->tracker, thread, signal, cause.instruction, record);
	else if (is_terminal_stop(signal) && !field_number(fields->handler, record))
		process->stop_signal = signal;
}

static void take_sending(struct signals *signals, struct thread *target,
			 const struct signal_cause *cause, uint64_t result,
			 const struct record *record)
{
	struct process *process = target->process;

	if (target->ended || process->doomed)
		return;
	if (result == IGNORED)
		tell_ignored(signals, target, cause, record);
	if (result != SENT || !kills_by_default(cause->signal) || process->signal_told)
		return;
	process->last = *cause;
	process->doomed = cause->signal == SIGKILL;
}

static void on_capture(void *context, struct thread *thread, const struct capture_record *head,
		       struct span rest)
{
	struct signals *signals = context;

	if ((head->kind != CAPTURED_DELIVERY && head->kind != CAPTURED_SENDING) ||
	    rest.size < CAPTURE_SIGINFO_SIZE)
		return;
	struct signal_state *state = thread_room(thread, signals->room);
	struct signal_cause cause = {head->number,
				     .has_siginfo = !(head->flags & CAPTURED_CODE_ONLY)};

	memcpy(cause.siginfo, rest.data, CAPTURE_SIGINFO_SIZE);
	if (rest.size >= CAPTURE_SIGINFO_SIZE + sizeof(cause.instruction))
		memcpy(&cause.instruction, rest.data + CAPTURE_SIGINFO_SIZE,
		       sizeof(cause.instruction));
	memcpy(&cause.code, rest.data + offsetof(siginfo_t, si_code), sizeof(cause.code));
	if (head->kind == CAPTURED_SENDING)
		take_sending(signals, thread, &cause, (uint64_t)head->value,
			     &(struct record){.time = head->time, .cpu = head->cpu});
	else if (!tracker_position(signals->tracker)->in_gap)
		state->arriving = cause;
}

static void on_generate(void *context, struct thread *sender, const struct record *record)
{
	const struct signal_fields *fields = context;
	struct thread *target =
		threads_find(fields->tracker, (int32_t)field_number(fields->target, record));
	int signal = (int)field_number(fields->signal, record);
	int code = (int)field_number(fields->code, record);
	uint64_t result = field_number(fields->result, record);

	/* Those signals do nothing in an orphaned process group. A real stop is told to the parent.
	 */
	if (sender && sender->process->stop_signal && signal == SIGCHLD && code == CLD_STOPPED)
		tell_stop(fields->tracker, sender, sender->process->stop_signal, 0, record);
	if (target && !(tracker_start(fields->tracker)->flags & START_BPF_CAPTURE))
		take_sending(fields->signals, target, &(struct signal_cause){signal, .code = code},
			     result, record);
}

static void on_format(void *state, struct tep_event *event)
{
	struct signals *signals = state;
	struct tracker *tracker = signals->tracker;
	bool delivery = event_is(event, "signal", "signal_deliver");

	if (!delivery && !event_is(event, "signal", "signal_generate"))
		return;
	struct signal_fields *fields = tracker_own(tracker, xcalloc(1, sizeof(*fields)));

	*fields = (struct signal_fields){
		.signals = signals,
		.tracker = tracker,
		.signal = field_find(event, "sig"),
		.code = field_find(event, "code"),
		.handler = field_find(event, "sa_handler"),
		.target = field_find(event, "pid"),
		.result = field_find(event, "result"),
	};
	tracker_bind(tracker, event->id, delivery ? on_deliver : on_generate, fields);
}

static void on_note(void *state, const struct record *note)
{
	struct tracker *tracker = ((struct signals *)state)->tracker;
	struct note_id stopped;

	if (!note_read(note, NOTE_STOPPED, &stopped, sizeof(stopped)))
		return;
	struct thread *thread = threads_find_local(tracker, stopped.tid);

	if (thread)
		tell_stop(tracker, thread, stopped.value, 0, note);
}

static void *create(struct tracker *tracker)
{
	struct signals *signals = tracker_own(tracker, xcalloc(1, sizeof(*signals)));

	signals->tracker = tracker;
	signals->room = tracker_reserve_room(tracker, sizeof(struct signal_state));
	return signals;
}

const struct decoder signal_decoder = {
	.create = create,
	.format = on_format,
	.note = on_note,
	.capture = on_capture,
	.tick = on_tick,
};
