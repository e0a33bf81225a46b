#include "tracker/signals.h"

#include <signal.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/units.h"
#include "tracker/nesting.h"
#include "tracker/threads.h"

/* The kernel's TRACE_SIGNAL_* results, which no header exports. */
enum {
	SENT = 0,
	IGNORED = 1
};

/* How long an ignored signal waits for the end of the call that it came in. */
#define HOLD_NS (50 * NS_PER_MS)

/* For each thread: an ignored signal that came during the open syscall, to be shown after it. */
struct held_signal {
	int signal; /* 0 if there is none */
	int code;
	uint64_t since;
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

static void tell(struct tracker *tracker, struct thread *thread, int signal, int code,
		 const struct record *record)
{
	struct signal_event event = {&thread->task, record->time, record->cpu, signal, code};

	tracker_close_point(tracker, thread);
	if (!thread->hidden)
		SINK_CALL(tracker_options(tracker)->sink, signal, &event);
}

static void tell_stop(struct tracker *tracker, struct thread *thread, int signal,
		      const struct record *record)
{
	struct signal_event event = {&thread->task, record->time, record->cpu, signal,
				     SIGNAL_CODE_UNKNOWN};

	thread->process->stop_signal = 0;
	if (!thread->hidden)
		SINK_CALL(tracker_options(tracker)->sink, stop, &event);
}

void signals_release(struct tracker *tracker, struct thread *thread, const struct record *record)
{
	const struct signals *signals = tracker_decoder_state(tracker, &signal_decoder);
	struct held_signal *held = thread_room(thread, signals->room);
	int signal = held->signal;

	held->signal = 0;
	if (signal)
		tell(tracker, thread, signal, held->code, record);
}

/* It is dropped as it is sent, but strace shows it, as ptrace has it delivered after the call. */
static void tell_ignored(struct signals *signals, struct thread *thread, int signal, int code,
			 const struct record *record)
{
	struct held_signal *held = thread_room(thread, signals->room);

	signals_release(signals->tracker, thread, record);
	*held = (struct held_signal){signal, code, record->time};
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
		const struct held_signal *held = thread_room(thread, signals->room);

		if (held->signal && held->since + HOLD_NS <= time)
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
	tell(tracker, thread, signal,
	     process->last_signal == signal ? process->last_code : SIGNAL_CODE_UNKNOWN, record);
}

static void on_deliver(void *context, struct thread *thread, const struct record *record)
{
	const struct signal_fields *fields = context;
	int signal = (int)field_number(fields->signal, record);
	int code = (int)field_number(fields->code, record);

	if (!thread)
		return;
	struct process *process = thread->process;

	/* Whatever ends a whole process reaches its threads as SIGKILL. */
	if (signal == SIGKILL) {
		thread->killed = true;
		return;
	}
	if (!field_number(fields->handler, record) && kills_by_default(signal)) {
		thread->killed = process->signal_told = true;
		process->last_signal = signal;
		process->last_code = code;
	} else if (process->last_signal == signal) {
		process->last_signal = 0;
	}
	tell(fields->tracker, thread, signal, code, record);
	if (signal == SIGSTOP)
		tell_stop(fields->tracker, thread, signal, record);
	else if (is_terminal_stop(signal) && !field_number(fields->handler, record))
		process->stop_signal = signal;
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
		tell_stop(fields->tracker, sender, sender->process->stop_signal, record);
	if (!target || target->ended)
		return;
	struct process *process = target->process;

	if (result == IGNORED && !process->doomed)
		tell_ignored(fields->signals, target, signal, code, record);
	if (result != SENT || !kills_by_default(signal) || process->signal_told || process->doomed)
		return;
	process->last_signal = signal;
	process->last_code = code;
	process->doomed = signal == SIGKILL;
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
		tell_stop(tracker, thread, stopped.value, note);
}

static void *create(struct tracker *tracker)
{
	struct signals *signals = tracker_own(tracker, xcalloc(1, sizeof(*signals)));

	signals->tracker = tracker;
	signals->room = tracker_reserve_room(tracker, sizeof(struct held_signal));
	return signals;
}

const struct decoder signal_decoder = {
	.create = create,
	.format = on_format,
	.note = on_note,
	.tick = on_tick,
};
