#include "tracker/calls/syscall_calls.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/units.h"
#include "syscalls/inner.h"
#include "syscalls/print.h"
#include "syscalls/roles.h"
#include "tracker/calls/call_memory.h"
#include "tracker/descriptors/descriptors_effects.h"
#include "tracker/descriptors/renames.h"
#include "tracker/nesting.h"
#include "tracker/processes/signals.h"
#include "tracker/threads.h"
#include "tracker/tracefs_capture/pieces.h"
#include "wire/pieces.h"

#define ERRNO_MAX 4095
/* The kernel's own errors for an interrupted call, which no header exports. */
#define KERNEL_ERESTARTSYS 512
#define KERNEL_ERESTART_RESTARTBLOCK 516
#define ASK_AFTER_NS (10 * NS_PER_MS)
#define ASK_WITHIN_NS (100 * NS_PER_MS)

/* What this decoder keeps for each thread. */
struct syscall_state {
	const struct syscall *interrupted; /* what a restart_syscall would resume */
	int32_t queued_as;		   /* its id among the unasked, or 0 */
	bool seen;			   /* has had a call's event */
	bool asked;			   /* the oracle knows of the open call */
};

struct syscalls {
	struct tracker *tracker;
	const struct note_start *start;
	void *tracefs_pieces, *renames; /* the states of those decoders */
	size_t room;
	struct syscall_identities identities;
	/* The threads that may be in a call that the oracle has not been told of. */
	int32_t *unasked;
	size_t unasked_count;
};

static struct syscall_state *state_of(const struct syscalls *syscalls, struct thread *thread)
{
	return thread_room(thread, syscalls->room);
}

static void queue(struct syscalls *syscalls, struct thread *thread)
{
	struct syscall_state *state = state_of(syscalls, thread);

	if (state->queued_as == thread->kernel_tid || !tracker_options(syscalls->tracker)->oracle)
		return;
	state->queued_as = thread->kernel_tid;
	ARRAY_PUSH(syscalls->unasked, syscalls->unasked_count, thread->kernel_tid);
}

static struct call *push(struct syscalls *syscalls, struct thread *thread,
			 struct syscall_identity identity, int32_t nr, const struct record *record)
{
	struct call *call = tracker_push(syscalls->tracker, thread, CALL_SYSCALL, record);

	call->printer = &syscall_printer;
	call->syscall = identity.syscall;
	call->name = identity.name;
	call->abi = thread->task.abi;
	call->nr = nr;
	call->arg_count = COUNT_OF(call->args);
	call->inner = NULL;
	if (identity.role == ROLE_RESTART)
		call->restarted = state_of(syscalls, thread)->interrupted;
	thread->task.last_nr = nr;
	thread->task.has_called = true;
	thread->task.is_exiting = identity.role == ROLE_EXIT || identity.role == ROLE_EXIT_GROUP;
	thread->syscall = call;
	state_of(syscalls, thread)->asked = false;
	queue(syscalls, thread);
	return call;
}

static void show(struct syscalls *syscalls, struct thread *thread, struct call *call)
{
	if (thread->task.descriptors) {
		if (tracker_position(syscalls->tracker)->in_gap)
			descriptors_forget(thread->task.descriptors);
		descriptors_enter(&thread->task, call);
		renames_check_call(syscalls->renames, thread, call);
	}
	tracker_enter(syscalls->tracker, call);
}

static void play_role(struct thread *thread, const struct call *call, enum role role)
{
	struct process *process = thread->process;
	int status = W_EXITCODE((int)(call->args[0] & 0xff), 0);

	if (role == ROLE_EXEC) {
		process->in_exec++;
	} else if (role == ROLE_EXIT) {
		thread->status = status;
		thread->quits = true;
	} else if (role == ROLE_EXIT_GROUP && !process->doomed) {
		process->status = status;
		process->doomed = true;
	}
}

static enum abi abi_of(const struct syscalls *syscalls, const struct capture_record *head)
{
	return head->flags & CAPTURED_COMPAT ? abi_compat(syscalls->start->abi)
					     : syscalls->start->abi;
}

static void begin_call(struct syscalls *syscalls, struct thread *thread,
		       struct syscall_identity identity, const struct event_entry *entry,
		       struct span pieces)
{
	const struct capture_record *head = &entry->head;
	bool launch = thread->hidden && identity.role == ROLE_EXEC;

	thread->launching = launch;
	if (launch) {
		tracker_leave_all(syscalls->tracker, thread, CALL_DETACHED, head->time);
		thread->hidden = false;
	}
	struct call *call = push(syscalls, thread, identity, head->value,
				 &(struct record){.time = head->time, .cpu = head->cpu});

	call->timed = !(head->flags & EVENT_UNTIMED);
	memcpy(call->args, entry->args, sizeof(call->args));
	call_memory_add_pieces(syscalls->tracker, thread, pieces);
	tracefs_pieces_claim(syscalls->tracefs_pieces, thread);
	if (launch)
		call_memory_add_launch(syscalls->tracker, call);
	if (call->abi != syscalls->start->abi)
		syscall_find_inner(call);
	if (identity.role)
		play_role(thread, call, identity.role);
	show(syscalls, thread, call);
	/* Such an exec is how the thread came to be traced. */
	thread->launching |= !call->timed;
}

/* The entry lies in the first size bytes of the event. */
static void enter(struct syscalls *syscalls, struct thread *thread, const struct record *event,
		  size_t size)
{
	const struct event_entry *entry = (const struct event_entry *)record_head(event);

	if (thread->syscall)
		tracker_leave(syscalls->tracker, thread, thread->syscall, CALL_LOST,
			      entry->head.time);
	state_of(syscalls, thread)->seen = true;
	thread->newborn = false;
	thread->task.abi = abi_of(syscalls, &entry->head);
	struct syscall_identity identity =
		syscall_identify(&syscalls->identities, thread->task.abi, entry->head.value);

	if (identity.role != ROLE_TRAMPOLINE)
		begin_call(syscalls, thread, identity, entry,
			   (struct span){(const uint8_t *)(entry + 1), size - sizeof(*entry)});
}

/* The thread of a call's event, which may be unknown or have ended. NULL for a stranger. */
static struct thread *recover(struct tracker *tracker, struct thread *thread,
			      const struct record *record)
{
	const struct tracker_oracle *oracle = tracker_options(tracker)->oracle;

	if (!thread)
		return threads_adopt(tracker, record);
	if (!thread->ended)
		return thread;
	/* The kernel notices a thread's new id only at its next context switch. */
	threads_revive(thread);
	if (oracle)
		oracle->unseen_program(oracle->context, &thread->task);
	return thread;
}

static bool is_interruption(int error)
{
	return error == EINTR ||
	       (error >= KERNEL_ERESTARTSYS && error <= KERNEL_ERESTART_RESTARTBLOCK);
}

static void end_call(struct syscalls *syscalls, struct thread *thread, int64_t ret, uint64_t time)
{
	struct call *call = thread->syscall;
	const struct process *process = thread->process;
	enum call_end end = CALL_RETURNED;

	if (call->abi != syscalls->start->abi && ret > 0 && (int32_t)ret >= -ERRNO_MAX)
		ret = (int32_t)ret;
	call->ret = ret;
	if (ret < 0 && ret >= -ERRNO_MAX) {
		call->error = (int)-ret;
		if (call->error == KERNEL_ERESTART_RESTARTBLOCK && !call->restarted &&
		    syscall_identify(&syscalls->identities, call->abi, call->nr).role !=
			    ROLE_RESTART)
			state_of(syscalls, thread)->interrupted = call->syscall;
		/* The thread is woken only to die: the program never sees this result. */
		if ((process->doomed || (process->in_exec && process->running > 1)) &&
		    is_interruption(call->error)) {
			call->error = 0;
			end = CALL_NO_RETURN;
		}
	}
	tracker_leave(syscalls->tracker, thread, call, end, time);
}

static void after_exec(struct tracker *tracker, struct thread *thread, int64_t ret, uint64_t time)
{
	bool launch = thread->launching;

	thread->launching = false;
	/* If the command did not start, what runs next is systrail's own code again. */
	thread->hidden |= launch && ret != 0;
	if (!launch && ret == 0 && (tracker_start(tracker)->flags & START_DETACH_ON_EXEC))
		threads_detach(tracker, thread, time);
}

/* The entry was lost, or came before the trace began, or seccomp refused the call ahead of it. */
static bool open_unseen(struct syscalls *syscalls, struct thread *thread,
			const struct event_exit *exit, struct span pieces)
{
	int32_t nr = exit->head.value;
	const uint8_t *args = pieces_find_arguments(pieces);
	struct syscall_identity identity =
		syscall_identify(&syscalls->identities, thread->task.abi, nr);

	if (nr == -1 || identity.role == ROLE_TRAMPOLINE)
		return false;
	struct call *call = push(syscalls, thread, identity, nr,
				 &(struct record){.time = exit->head.time, .cpu = exit->head.cpu});

	call->lacks_entry = true;
	if (args) {
		memcpy(call->args, args, sizeof(call->args));
		call_memory_add_pieces(syscalls->tracker, thread, pieces);
		if (call->abi != syscalls->start->abi)
			syscall_find_inner(call);
	} else {
		memset(call->args, 0, sizeof(call->args));
		call->args_unknown = true;
		call->entry_lost = tracker_position(syscalls->tracker)->had_loss;
	}
	if (thread->task.descriptors)
		descriptors_enter(&thread->task, call);
	return true;
}

/* Whether the exit is that of the open call. An exec ends under any number that means execve. */
static bool ends_call(struct syscalls *syscalls, const struct call *call,
		      const struct event_exit *exit, bool exec)
{
	const struct capture_record *head = &exit->head;

	if (exit->began)
		return exit->began == call->start;
	/* sigreturn restores the registers, the call's number among them. */
	return !tracker_spans_gap(syscalls->tracker, call, head->cpu, head->time) &&
	       (head->value == call->nr || head->value == -1 || exec);
}

static void leave(struct syscalls *syscalls, struct thread *thread, const struct event_exit *exit,
		  struct span pieces)
{
	const struct record at = {.time = exit->head.time, .cpu = exit->head.cpu};
	struct call *call = thread->syscall;
	bool exec = call &&
		    syscall_identify(&syscalls->identities, call->abi, call->nr).role == ROLE_EXEC;
	bool is_first = thread->newborn && !exit->result;

	state_of(syscalls, thread)->seen = true;
	thread->newborn = false;
	thread->task.abi = abi_of(syscalls, &exit->head);
	if (is_first)
		return;
	if (call && !ends_call(syscalls, call, exit, exec)) {
		tracker_leave(syscalls->tracker, thread, call, CALL_LOST, at.time);
		call = NULL;
		exec = false;
	}
	if (exec && thread->process->in_exec)
		thread->process->in_exec--;
	if (call && exit->head.flags & EVENT_UNTIMED)
		call->timed = false;
	if (call && pieces.size)
		call_memory_add_pieces(syscalls->tracker, thread, pieces);
	if (call || open_unseen(syscalls, thread, exit, pieces))
		end_call(syscalls, thread, exit->result, at.time);
	signals_release(syscalls->tracker, thread, &at);
	if (exec)
		after_exec(syscalls->tracker, thread, exit->result, at.time);
}

static void on_entry(void *state, struct thread *thread, const struct record *event)
{
	struct syscalls *syscalls = state;

	thread = recover(syscalls->tracker, thread, event);
	if (thread)
		enter(syscalls, thread, event, event->size);
}

static void on_exit_event(void *state, struct thread *thread, const struct record *event)
{
	struct syscalls *syscalls = state;

	thread = recover(syscalls->tracker, thread, event);
	if (thread)
		leave(syscalls, thread, (const struct event_exit *)record_head(event),
		      record_from(event, sizeof(struct event_exit)));
}

static void on_whole_call(void *state, struct thread *thread, const struct record *event)
{
	struct syscalls *syscalls = state;
	const struct capture_record *head = record_head(event);
	const struct call_result *end = event_call_result(head);
	struct event_exit exit = {*head, end->result, head->time};

	thread = recover(syscalls->tracker, thread, event);
	if (!thread)
		return;
	exit.head.time = end->time;
	enter(syscalls, thread, event, (uint16_t)head->number);
	leave(syscalls, thread, &exit, record_from(event, (uint16_t)head->number + sizeof(*end)));
}

/* Any record from the thread means that what /proc said is no longer news. */
static void open_blocked(struct syscalls *syscalls, const struct note_blocked *blocked,
			 const struct record *note)
{
	struct thread *thread = threads_find(syscalls->tracker, blocked->kernel_tid);

	if (!thread || state_of(syscalls, thread)->seen || thread->syscall || thread->top)
		return;
	if (note->value == NOTE_BLOCKED_32)
		thread->task.abi = abi_compat(syscalls->start->abi);
	struct syscall_identity identity =
		syscall_identify(&syscalls->identities, thread->task.abi, blocked->nr);
	struct call *call = push(syscalls, thread, identity, blocked->nr, note);

	memcpy(call->args, blocked->args, sizeof(call->args));
	thread->newborn = false;
	show(syscalls, thread, call);
}

struct call *syscall_calls_reopen(struct tracker *tracker, struct thread *thread, int32_t nr,
				  const uint64_t *args, const struct record *note)
{
	struct syscalls *syscalls = tracker_decoder_state(tracker, &syscall_decoder);
	struct syscall_identity identity =
		syscall_identify(&syscalls->identities, thread->task.abi, nr);
	struct call *call = push(syscalls, thread, identity, nr, note);

	memcpy(call->args, args, sizeof(call->args));
	state_of(syscalls, thread)->seen = true;
	play_role(thread, call, identity.role);
	return call;
}

void syscall_calls_show(struct tracker *tracker, struct thread *thread)
{
	show(tracker_decoder_state(tracker, &syscall_decoder), thread, thread->syscall);
}

/* A call that is no longer traced will have no exit record, and must not wait for one. */
static void drop_untraced(struct syscalls *syscalls, const struct record *note)
{
	char *setting = xmemdup(note->data, note->size);
	struct syscall_set set;
	struct error ignored;
	size_t count = 0;
	struct thread **threads = NULL;

	if (!strncmp(setting, "trace=", strlen("trace=")) &&
	    syscall_set_parse(&set, setting + strlen("trace="), &ignored)) {
		syscall_calls_needed(&set);
		syscall_set_add_outer(&set);
		if (syscalls->start->flags & START_DESCRIPTORS)
			descriptors_needed_calls(&set);
		threads = threads_by_age(syscalls->tracker, &count);
	}
	for (size_t i = 0; i < count; i++) {
		struct call *call = threads[i]->syscall;

		if (call && !syscall_set_has(&set, call->syscall))
			tracker_leave(syscalls->tracker, threads[i], call, CALL_DETACHED,
				      note->time);
	}
	free(threads);
	free(setting);
}

static void on_note(void *state, const struct record *note)
{
	struct syscalls *syscalls = state;
	struct note_blocked blocked;

	if (note_read(note, NOTE_BLOCKED, &blocked, sizeof(blocked)) ||
	    note_read(note, NOTE_BLOCKED_32, &blocked, sizeof(blocked)))
		open_blocked(state, &blocked, note);
	else if (note->value == NOTE_SETTING)
		drop_untraced(state, note);
	else if (note->value == NOTE_START)
		syscalls->identities.are_numbers = syscalls->start->flags & START_ABI_IS_UNKNOWN;
}

/* Tells the oracle of a call that has been open for a while. False if it is too soon to know. */
static bool ask(struct syscalls *syscalls, struct thread *thread, uint64_t time)
{
	const struct tracker_oracle *oracle = tracker_options(syscalls->tracker)->oracle;
	struct syscall_state *state = state_of(syscalls, thread);
	const struct call *call = thread->syscall;

	if (call && !state->asked && !thread->hidden && !call->settled) {
		if (call->start + ASK_AFTER_NS > time)
			return false;
		state->asked = true;
		oracle->blocked(oracle->context, call, thread->kernel_tid);
	}
	state->queued_as = 0;
	return true;
}

static void on_tick(void *state, uint64_t time)
{
	struct syscalls *syscalls = state;
	size_t kept = 0;

	if (time - tracker_position(syscalls->tracker)->time > ASK_WITHIN_NS)
		return;
	for (size_t i = 0; i < syscalls->unasked_count; i++) {
		struct thread *thread = threads_find(syscalls->tracker, syscalls->unasked[i]);

		if (thread && !ask(syscalls, thread, time))
			syscalls->unasked[kept++] = syscalls->unasked[i];
	}
	syscalls->unasked_count = kept;
}

/* An exec may have given the thread another id. */
static void on_task(void *state, struct thread *thread, const struct task_event *event)
{
	if (event->change == TASK_EXEC)
		queue(state, thread);
}

static void *create(struct tracker *tracker)
{
	struct syscalls *syscalls = xcalloc(1, sizeof(*syscalls));

	syscalls->tracker = tracker;
	syscalls->start = tracker_start(tracker);
	syscalls->tracefs_pieces = tracker_decoder_state(tracker, &tracefs_pieces_decoder);
	syscalls->renames = tracker_decoder_state(tracker, &renames_decoder);
	tracker_take_events(tracker, EVENT_ENTRY, on_entry, syscalls);
	tracker_take_events(tracker, EVENT_EXIT, on_exit_event, syscalls);
	tracker_take_events(tracker, EVENT_CALL, on_whole_call, syscalls);
	syscalls->room = tracker_reserve_room(tracker, sizeof(struct syscall_state));
	return syscalls;
}

static void destroy(void *state)
{
	struct syscalls *syscalls = state;

	syscall_identities_free(&syscalls->identities);
	free(syscalls->unasked);
	free(syscalls);
}

const struct decoder syscall_decoder = {
	.create = create,
	.note = on_note,
	.task = on_task,
	.tick = on_tick,
	.destroy = destroy,
};
