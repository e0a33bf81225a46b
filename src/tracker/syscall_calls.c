#include "tracker/syscall_calls.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/units.h"
#include "model/descriptors.h"
#include "syscalls/print.h"
#include "tracker/captures.h"
#include "tracker/signals.h"
#include "tracker/threads.h"
#include "tracker/tracker_state.h"

#define ERRNO_MAX 4095
/* The kernel's own errors for an interrupted call, which no header exports. */
#define KERNEL_ERESTARTSYS 512
#define KERNEL_ERESTART_RESTARTBLOCK 516
#define ASK_AFTER_NS (10 * NS_PER_MS)
#define ASK_WITHIN_NS (100 * NS_PER_MS)

/* With both on, one entry or exit gives two records. */
enum source {
	FROM_RAW = 1 << 0,
	FROM_EVENT = 1 << 1,
};

struct syscalls {
	struct tracker *tracker;
	struct meanings meanings;
};

struct syscall_fields {
	struct syscalls *syscalls;
	enum source source;
	struct field nr, ret;
	struct field args[6];
	struct kernel_copies copies;
	const char *name; /* the kernel's, for a call with no row */
	uint8_t arg_count;
};

static struct call *push(struct syscalls *syscalls, struct thread *thread, struct meaning meaning,
			 int32_t nr, const struct record *record)
{
	struct call *call = tracker_push(syscalls->tracker, thread, CALL_SYSCALL, record);

	call->printer = &syscall_printer;
	call->syscall = meaning.syscall;
	call->name = meaning.name;
	call->abi = thread->task.abi;
	call->nr = nr;
	call->arg_count = COUNT_OF(call->args);
	if (meaning.role == ROLE_RESTART)
		call->restarted = thread->syscalls.interrupted;
	thread->syscalls.open = call;
	thread->syscalls.asked = false;
	return call;
}

static void show(struct syscalls *syscalls, struct thread *thread, struct call *call)
{
	if (thread->task.descriptors) {
		if (syscalls->tracker->in_gap)
			descriptors_forget(thread->task.descriptors);
		descriptors_enter(&thread->task, call);
	}
	tracker_enter(syscalls->tracker, call);
}

static void play_role(struct thread *thread, const struct call *call, enum role role)
{
	struct process *process = thread->life.process;
	int status = W_EXITCODE((int)(call->args[0] & 0xff), 0);

	if (role == ROLE_EXEC) {
		process->in_exec++;
	} else if (role == ROLE_EXIT) {
		thread->life.status = status;
	} else if (role == ROLE_EXIT_GROUP && !process->doomed) {
		process->status = status;
		process->doomed = true;
	}
}

static void take_early_pieces(struct syscall_state *state, struct call *call)
{
	if (state->early_nr == call->nr) {
		struct memory empty = call->memory;

		call->memory = state->early;
		state->early = empty;
	}
	memory_clear(&state->early);
}

static void begin_call(const struct syscall_fields *fields, struct thread *thread,
		       struct meaning meaning, int32_t nr, const struct record *record)
{
	struct syscalls *syscalls = fields->syscalls;
	struct syscall_state *state = &thread->syscalls;
	bool launch = thread->hidden && meaning.role == ROLE_EXEC;

	state->launching = launch;
	if (launch) {
		tracker_leave_all(syscalls->tracker, thread, CALL_DETACHED, record->time);
		thread->hidden = false;
	}
	struct call *call = push(syscalls, thread, meaning, nr, record);

	call->timed = true;
	for (size_t i = 0; i < COUNT_OF(call->args); i++)
		call->args[i] = field_number(fields->args[i], record);
	if (state->early.count)
		take_early_pieces(state, call);
	if (fields->copies.count)
		captures_add_copies(call, &fields->copies, record);
	if (launch)
		captures_add_launch(syscalls->tracker, call);
	if (!meaning.syscall && fields->name) {
		call->name = fields->name;
		call->arg_count = fields->arg_count;
	}
	if (meaning.role)
		play_role(thread, call, meaning.role);
	show(syscalls, thread, call);
}

void syscall_calls_end_unseen_exec(struct tracker *tracker, struct thread *thread, uint64_t time)
{
	const struct tracker_oracle *oracle = tracker->options.oracle;
	struct call *call = thread->syscalls.open;

	if (!call || !call->new_program || tracker->had_loss)
		return;
	thread->task.abi = abi_compat(tracker->start.abi);
	thread->syscalls.launching = call->timed = false;
	tracker_leave(tracker, thread, call, CALL_RETURNED, time);
	if (oracle)
		oracle->unseen_program(oracle->context, &thread->task);
}

/* The thread of a syscall record that has none, or one that has ended. NULL for a stranger. */
static struct thread *recover(struct tracker *tracker, struct thread *thread,
			      const struct record *record)
{
	const struct tracker_oracle *oracle = tracker->options.oracle;

	if (!thread)
		return lives_adopt(tracker_decoder_state(tracker, &life_decoder), record);
	/* The kernel notices a thread's new id only at its next context switch. */
	lives_revive(thread);
	if (oracle)
		oracle->unseen_program(oracle->context, &thread->task);
	return thread;
}

static void on_entry(void *context, struct thread *thread, const struct record *record)
{
	const struct syscall_fields *fields = context;
	struct syscalls *syscalls = fields->syscalls;
	int32_t nr = (int32_t)field_number(fields->nr, record);

	if ((!thread || thread->life.ended) &&
	    !(thread = recover(syscalls->tracker, thread, record)))
		return;
	struct syscall_state *state = &thread->syscalls;

	if (state->open)
		syscall_calls_end_unseen_exec(syscalls->tracker, thread, record->time);
	if (state->open && state->open->nr == nr && state->entry_sources &&
	    !(state->entry_sources & fields->source)) {
		state->entry_sources |= fields->source;
		if (fields->copies.count)
			captures_add_copies(state->open, &fields->copies, record);
		if (thread->top == state->open && !state->open->frame_count)
			thread->newest = state->open;
		return;
	}
	if (state->open)
		tracker_leave(syscalls->tracker, thread, state->open, CALL_LOST, record->time);
	/* Only native calls have events of their own. */
	if (fields->source == FROM_EVENT)
		thread->task.abi = syscalls->tracker->start.abi;
	state->entry_sources = fields->source;
	state->exit_sources = 0;
	state->seen = true;
	state->newborn = false;
	struct meaning meaning = meaning_of(&syscalls->meanings, thread->task.abi, nr);

	if (meaning.role != ROLE_TRAMPOLINE)
		begin_call(fields, thread, meaning, nr, record);
}

static bool is_interruption(int error)
{
	return error == EINTR ||
	       (error >= KERNEL_ERESTARTSYS && error <= KERNEL_ERESTART_RESTARTBLOCK);
}

static void end_call(struct syscalls *syscalls, struct thread *thread, int64_t ret, uint64_t time)
{
	struct call *call = thread->syscalls.open;
	const struct process *process = thread->life.process;
	enum call_end end = CALL_RETURNED;

	if (call->abi != syscalls->tracker->start.abi && ret > 0 && (int32_t)ret >= -ERRNO_MAX)
		ret = (int32_t)ret;
	call->ret = ret;
	if (ret < 0 && ret >= -ERRNO_MAX) {
		call->error = (int)-ret;
		if (call->error == KERNEL_ERESTART_RESTARTBLOCK && !call->restarted &&
		    meaning_of(&syscalls->meanings, call->abi, call->nr).role != ROLE_RESTART)
			thread->syscalls.interrupted = call->syscall;
		/* The thread is woken only to die: the program never sees this result. */
		if ((process->doomed || (process->in_exec && process->running > 1)) &&
		    is_interruption(call->error)) {
			call->error = 0;
			end = CALL_NO_RETURN;
		}
	}
	tracker_leave(syscalls->tracker, thread, call, end, time);
}

/* An exec returns under the number that its new program's ABI has for execve. */
static void end_exec(struct syscalls *syscalls, struct thread *thread, int32_t nr, int64_t ret)
{
	enum abi native = syscalls->tracker->start.abi;
	struct process *process = thread->life.process;

	if (process->in_exec)
		process->in_exec--;
	if (ret != 0)
		return;
	if (meaning_of(&syscalls->meanings, native, nr).role == ROLE_EXEC)
		thread->task.abi = native;
	else if (meaning_of(&syscalls->meanings, abi_compat(native), nr).role == ROLE_EXEC)
		thread->task.abi = abi_compat(native);
}

static void after_exec(struct tracker *tracker, struct thread *thread, int64_t ret, uint64_t time)
{
	bool launch = thread->syscalls.launching;

	thread->syscalls.launching = false;
	/* If the command did not start, what runs next is systrail's own code again. */
	thread->hidden |= launch && ret != 0;
	if (!launch && ret == 0 && (tracker->start.flags & START_DETACH_ON_EXEC))
		lives_detach(tracker_decoder_state(tracker, &life_decoder), thread, time);
}

/* The entry was lost, or came before the trace began, or seccomp refused the call ahead of it. */
static bool open_unseen(struct syscalls *syscalls, struct thread *thread, int32_t nr,
			const struct record *record)
{
	struct meaning meaning = meaning_of(&syscalls->meanings, thread->task.abi, nr);

	if (nr == -1 || meaning.role == ROLE_TRAMPOLINE)
		return false;
	struct call *call = push(syscalls, thread, meaning, nr, record);

	memset(call->args, 0, sizeof(call->args));
	call->args_unknown = true;
	call->entry_lost = syscalls->tracker->had_loss;
	if (thread->task.descriptors)
		descriptors_enter(&thread->task, call);
	return true;
}

static void on_return(void *context, struct thread *thread, const struct record *record)
{
	const struct syscall_fields *fields = context;
	struct syscalls *syscalls = fields->syscalls;
	int32_t nr = (int32_t)field_number(fields->nr, record);
	int64_t ret = (int64_t)field_number(fields->ret, record);

	if ((!thread || thread->life.ended) &&
	    !(thread = recover(syscalls->tracker, thread, record)))
		return;
	struct syscall_state *state = &thread->syscalls;

	if (ret != 0 && state->open && state->open->new_program && state->open->nr != nr)
		syscall_calls_end_unseen_exec(syscalls->tracker, thread, record->time);
	struct call *call = state->open;
	bool repeat = !call && state->last_nr == nr && state->exit_sources &&
		      !(state->exit_sources & fields->source);
	bool first = state->newborn && ret == 0;

	state->exit_sources = repeat ? state->exit_sources | fields->source : fields->source;
	state->last_nr = nr;
	state->seen = true;
	state->newborn = false;
	if (repeat || first)
		return;
	if (call && tracker_spans_gap(syscalls->tracker, call, record->cpu, record->time)) {
		tracker_leave(syscalls->tracker, thread, call, CALL_LOST, record->time);
		call = NULL;
	}
	bool exec = call && meaning_of(&syscalls->meanings, call->abi, call->nr).role == ROLE_EXEC;

	if (exec)
		end_exec(syscalls, thread, nr, ret);
	/* sigreturn restores the registers, the call's number among them. */
	if (call && nr != call->nr && nr != -1 && !exec)
		tracker_leave(syscalls->tracker, thread, call, CALL_LOST, record->time);
	if (state->open || open_unseen(syscalls, thread, nr, record))
		end_call(syscalls, thread, ret, record->time);
	if (thread->life.held_signal)
		signals_release(syscalls->tracker, thread, record);
	if (exec)
		after_exec(syscalls->tracker, thread, ret, record->time);
}

static void find_raw_arguments(struct syscall_fields *fields, struct tep_event *event)
{
	struct field array = field_find(event, "args");
	uint16_t size = array.size / COUNT_OF(fields->args);

	for (size_t i = 0; i < COUNT_OF(fields->args); i++)
		fields->args[i] = (struct field){(uint16_t)(array.offset + i * size), .size = size};
}

static void find_arguments(struct syscall_fields *fields, struct tep_event *event)
{
	const struct tep_format_field *field = event->format.fields;
	struct text name = {0};

	/* The first field is the number, and the kernel's copies follow the arguments. */
	for (field = field ? field->next : NULL; field; field = field->next)
		if (!(field->flags & TEP_FIELD_IS_DYNAMIC) &&
		    fields->arg_count < COUNT_OF(fields->args))
			fields->args[fields->arg_count++] = field_from(field);
	captures_find_copies(&fields->copies, event);
	escape_name(&name, event->name + strlen("sys_enter_"));
	fields->name = tracker_own(fields->syscalls->tracker, text_string(&name));
}

static void on_format(void *state, struct tep_event *event)
{
	struct syscalls *syscalls = state;
	bool raw = !strcmp(event->system, "raw_syscalls");
	const char *entry_name = raw ? "sys_enter" : "sys_enter_";
	bool entry = !strncmp(event->name, entry_name, strlen(entry_name));

	if (!raw && strcmp(event->system, "syscalls") != 0)
		return;
	struct syscall_fields *fields = tracker_own(syscalls->tracker, xcalloc(1, sizeof(*fields)));

	fields->syscalls = syscalls;
	fields->source = raw ? FROM_RAW : FROM_EVENT;
	fields->nr = field_from(event->format.fields);
	fields->ret = field_find(event, "ret");
	if (entry && raw)
		find_raw_arguments(fields, event);
	else if (entry)
		find_arguments(fields, event);
	tracker_bind(syscalls->tracker, event->id, entry ? on_entry : on_return, fields);
}

/* Any record from the thread means that what /proc said is no longer news. */
static void open_blocked(struct syscalls *syscalls, const struct note_blocked *blocked,
			 const struct record *note)
{
	struct thread *thread = tracker_thread(syscalls->tracker, blocked->kernel_tid);

	if (!thread || thread->syscalls.seen || thread->syscalls.open || thread->top)
		return;
	struct meaning meaning = meaning_of(&syscalls->meanings, thread->task.abi, blocked->nr);
	struct call *call = push(syscalls, thread, meaning, blocked->nr, note);

	memcpy(call->args, blocked->args, sizeof(call->args));
	thread->syscalls.entry_sources = 0;
	thread->syscalls.newborn = false;
	show(syscalls, thread, call);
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
		if (syscalls->tracker->start.flags & START_DESCRIPTORS)
			descriptors_needed_calls(&set);
		threads = tracker_threads(syscalls->tracker, &count);
	}
	for (size_t i = 0; i < count; i++) {
		struct call *call = threads[i]->syscalls.open;

		if (call && !syscall_set_has(&set, call->syscall))
			tracker_leave(syscalls->tracker, threads[i], call, CALL_DETACHED,
				      note->time);
	}
	free(threads);
	free(setting);
}

static void on_note(void *state, const struct record *note)
{
	struct note_blocked blocked;

	if (note_read(note, NOTE_BLOCKED, &blocked, sizeof(blocked)))
		open_blocked(state, &blocked, note);
	else if (note->value == NOTE_SETTING)
		drop_untraced(state, note);
}

static void on_tick(void *state, uint64_t time)
{
	struct tracker *tracker = ((struct syscalls *)state)->tracker;
	const struct tracker_oracle *oracle = tracker->options.oracle;
	size_t cursor = 0;

	if (!oracle || time - tracker->time > ASK_WITHIN_NS)
		return;
	for (struct thread *thread; (thread = map_next(&tracker->threads, &cursor));) {
		const struct call *call = thread->syscalls.open;

		if (!call || thread->syscalls.asked || thread->hidden || call->settled ||
		    call->start + ASK_AFTER_NS > time)
			continue;
		thread->syscalls.asked = true;
		oracle->blocked(oracle->context, call, thread->kernel_tid);
	}
}

static void *create(struct tracker *tracker)
{
	struct syscalls *syscalls = xcalloc(1, sizeof(*syscalls));

	syscalls->tracker = tracker;
	return syscalls;
}

static void destroy(void *state)
{
	struct syscalls *syscalls = state;

	meanings_free(&syscalls->meanings);
	free(syscalls);
}

const struct decoder syscall_decoder = {
	.create = create,
	.format = on_format,
	.note = on_note,
	.tick = on_tick,
	.destroy = destroy,
};
