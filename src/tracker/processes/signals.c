#include "tracker/processes/signals.h"

#include <signal.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/units.h"
#include "tracker/nesting.h"
#include "tracker/stacks/signal_stacks.h"
#include "tracker/threads.h"

/* The kernel's TRACE_SIGNAL_* results, which no header exports. */
enum {
	SENT = 0,
	IGNORED = 1
};

/* How long an ignored signal waits for the end of the call that it came in. */
#define HOLD_NS (50 * NS_PER_MS)

struct signals {
	struct tracker *tracker;
	uint64_t held_until; /* after this time, no thread holds one */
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
	struct signal_event event = {&thread->task,
				     record->time,
				     record->cpu,
				     cause->signal,
				     cause->code,
				     cause->has_siginfo ? cause->siginfo : NULL,
				     .instruction = cause->instruction};

	signal_stacks_add(tracker, thread, &event);
	tracker_close_point(tracker, thread);
	if (!thread->hidden)
		SINK_CALL(tracker_options(tracker)->sink, signal, &event);
}

static void tell_stop(struct tracker *tracker, struct thread *thread, int signal,
		      uint64_t instruction, const struct record *record)
{
	struct signal_event event = {&thread->task,
				     record->time,
				     record->cpu,
				     signal,
				     SIGNAL_CODE_UNKNOWN,
				     NULL,
				     .instruction = instruction};

	thread->process->stop_signal = 0;
	if (!thread->hidden)
		SINK_CALL(tracker_options(tracker)->sink, stop, &event);
}

void signals_release(struct tracker *tracker, struct thread *thread, const struct record *record)
{

	if (thread->held_signal.signal)
		tell(tracker, thread, &thread->held_signal, record);
	thread->held_signal.signal = 0;
}

/* It is dropped as it is sent, but strace shows it, as ptrace has it delivered after the call. */
static void tell_ignored(struct signals *signals, struct thread *thread,
			 const struct signal_cause *cause, const struct record *record)
{

	signals_release(signals->tracker, thread, record);
	thread->held_signal = *cause;
	thread->signal_held_since = record->time;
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

		if (thread->held_signal.signal && thread->signal_held_since + HOLD_NS <= time)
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

static struct signal_cause cause_of(const struct record *record)
{
	const struct event_signal *event = (const struct event_signal *)record_head(record);
	struct signal_cause cause = {event->head.number, event->origin.code,
				     !(event->head.flags & CAPTURED_CODE_ONLY),
				     .instruction = event->instruction};

	memcpy(cause.siginfo, &event->origin, sizeof(cause.siginfo));
	return cause;
}

static void on_delivery(void *context, struct thread *thread, const struct record *record)
{
	struct tracker *tracker = ((struct signals *)context)->tracker;
	struct signal_cause cause = cause_of(record);
	bool has_handler = record_head(record)->value & SIGNAL_HAS_HANDLER;
	int signal = cause.signal;

	if (!thread)
		return;
	struct process *process = thread->process;

	/* Whatever ends a whole process reaches its threads as SIGKILL. */
	if (signal == SIGKILL) {
		thread->killed = true;
		return;
	}
	if (!has_handler && kills_by_default(signal)) {
		thread->killed = process->signal_told = true;
		process->last = cause;
	} else if (process->last.signal == signal) {
		process->last.signal = 0;
	}
	tell(tracker, thread, &cause, record);
	if (signal == SIGSTOP)
		tell_stop(tracker, thread, signal, cause.instruction, record);
	else if (is_terminal_stop(signal) && !has_handler)
		process->stop_signal = signal;
}

static void on_sending(void *context, struct thread *target, const struct record *record)
{
	struct signal_cause cause = cause_of(record);
	int32_t verdict = record_head(record)->value;

	if (!target || target->ended || target->process->doomed)
		return;
	struct process *process = target->process;

	if (verdict == IGNORED)
		tell_ignored(context, target, &cause, record);
	if (verdict != SENT || !kills_by_default(cause.signal) || process->signal_told)
		return;
	process->last = cause;
	process->doomed = cause.signal == SIGKILL;
}

/* The terminal's signals do nothing in an orphaned process group, so this is the sign of a stop. */
static void on_stop(void *context, struct thread *thread, const struct record *record)
{
	if (thread && thread->process->stop_signal)
		tell_stop(((struct signals *)context)->tracker, thread,
			  thread->process->stop_signal, 0, record);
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
	tracker_take_events(tracker, EVENT_SIGNAL, on_delivery, signals);
	tracker_take_events(tracker, EVENT_SENDING, on_sending, signals);
	tracker_take_events(tracker, EVENT_STOP, on_stop, signals);
	return signals;
}

const struct decoder signal_decoder = {
	.create = create,
	.note = on_note,
	.tick = on_tick,
};
