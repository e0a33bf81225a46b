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
#include "tracker/calls/bpf_pieces.h"
#include "tracker/calls/captures.h"
#include "tracker/calls/kernel_copies.h"
#include "tracker/descriptors/descriptors_effects.h"
#include "tracker/probes/nesting.h"
#include "tracker/processes/signals.h"
#include "tracker/threads.h"
#include "wire/pieces.h"

#define ERRNO_MAX 4095
/* The kernel's own errors for an interrupted call, which no header exports. */
#define KERNEL_ERESTARTSYS 512
#define KERNEL_ERESTART_RESTARTBLOCK 516
#define ASK_AFTER_NS (10 * NS_PER_MS)
#define ASK_WITHIN_NS (100 * NS_PER_MS)

/* With both on, one entry or exit gives two records. */
enum record_origin {
	FROM_RAW = 1 << 0,
	FROM_EVENT = 1 << 1,
};

/* What this decoder keeps for each thread. */
struct syscall_state {
	const struct syscall *interrupted; /* what a restart_syscall would resume */
	int32_t last_nr;		   /* of the last exit */
	int32_t queued_as;		   /* its id among the unasked, or 0 */
	uint8_t entry_sources;
	uint8_t exit_sources;
	bool seen;  /* has had a syscall record */
	bool asked; /* the oracle knows of the open call */
};

struct syscalls {
	struct field mapping_limit;
	struct tracker *tracker;
	const struct note_start *start;
	const struct bpf_pieces *pieces;
	struct syscall_fields *sifted;
	size_t room;
	struct syscall_identities identities;
	/* The threads that may be in a call that the oracle has not been told of. */
	int32_t *unasked;
	size_t unasked_count;
};

struct syscall_fields {
	struct syscalls *syscalls;
	enum record_origin source;
	struct field nr, ret;
	struct field args[6];
	struct kernel_copies copies;
	const char *name; /* the kernel's, for a call with no row */
	uint8_t arg_count;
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
	if (identity.role == ROLE_RESTART)
		call->restarted = state_of(syscalls, thread)->interrupted;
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

static void begin_call(const struct syscall_fields *fields, struct thread *thread,
		       struct syscall_identity identity, int32_t nr, const struct record *record)
{
	struct syscalls *syscalls = fields->syscalls;
	bool launch = thread->hidden && identity.role == ROLE_EXEC;

	thread->launching = launch;
	if (launch) {
		tracker_leave_all(syscalls->tracker, thread, CALL_DETACHED, record->time);
		thread->hidden = false;
	}
	struct call *call = push(syscalls, thread, identity, nr, record);

	call->timed = true;
	for (size_t i = 0; i < COUNT_OF(call->args); i++)
		call->args[i] = field_number(fields->args[i], record);
	bpf_pieces_claim_entry(syscalls->pieces, thread, call, record->time);
	call->inner = NULL;
	if (call->abi != syscalls->start->abi)
		syscall_find_inner(call);
	captures_claim(syscalls->tracker, thread);
	if (fields->copies.count)
		kernel_copies_add(call, &fields->copies, record);
	if (!identity.syscall && fields->name) {
		call->name = fields->name;
		call->arg_count = fields->arg_count;
	}
	if (identity.role)
		play_role(thread, call, identity.role);
	show(syscalls, thread, call);
}

void syscall_calls_end_unseen_exec(struct tracker *tracker, struct thread *thread, uint64_t time)
{
	const struct tracker_oracle *oracle = tracker_options(tracker)->oracle;
	struct call *call = thread->syscall;

	if (!call || !call->new_program || tracker_position(tracker)->had_loss)
		return;
	thread->task.abi = abi_compat(tracker_start(tracker)->abi);
	thread->launching = call->timed = false;
	tracker_leave(tracker, thread, call, CALL_RETURNED, time);
	if (oracle)
		oracle->unseen_program(oracle->context, &thread->task);
}

/* The thread of a syscall record that has none, or one that has ended. NULL for a stranger. */
static struct thread *recover(struct tracker *tracker, struct thread *thread,
			      const struct record *record)
{
	const struct tracker_oracle *oracle = tracker_options(tracker)->oracle;

	if (!thread)
		return threads_adopt(tracker, record);
	/* The kernel notices a thread's new id only at its next context switch. */
	threads_revive(thread);
	if (oracle)
		oracle->unseen_program(oracle->context, &thread->task);
	return thread;
}

static void on_entry(void *context, struct thread *thread, const struct record *record)
{
	const struct syscall_fields *fields = context;
	struct syscalls *syscalls = fields->syscalls;
	int32_t nr = (int32_t)field_number(fields->nr, record);

	if ((!thread || thread->ended) && !(thread = recover(syscalls->tracker, thread, record)))
		return;
	struct syscall_state *state = state_of(syscalls, thread);

	if (thread->syscall)
		syscall_calls_end_unseen_exec(syscalls->tracker, thread, record->time);
	if (thread->syscall && thread->syscall->nr == nr && state->entry_sources &&
	    !(state->entry_sources & fields->source)) {
		state->entry_sources |= fields->source;
		if (fields->copies.count)
			kernel_copies_add(thread->syscall, &fields->copies, record);
		if (!thread->syscall->syscall && fields->name) {
			thread->syscall->name = fields->name;
			thread->syscall->arg_count = fields->arg_count;
		}
		if (thread->top == thread->syscall && !thread->syscall->frame_count)
			thread->newest = thread->syscall;
		return;
	}
	if (thread->syscall)
		tracker_leave(syscalls->tracker, thread, thread->syscall, CALL_LOST, record->time);
	/* Only native calls have events of their own. */
	if (fields->source == FROM_EVENT)
		thread->task.abi = syscalls->start->abi;
	state->entry_sources = fields->source;
	state->exit_sources = 0;
	state->seen = true;
	thread->newborn = false;
	struct syscall_identity identity =
		syscall_identify(&syscalls->identities, thread->task.abi, nr);

	if (identity.role != ROLE_TRAMPOLINE)
		begin_call(fields, thread, identity, nr, record);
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

/* An exec maps the kernel's own pages for the new program, within that program's limit. */
static void on_mapping(void *context, struct thread *thread, const struct record *record)
{
	const struct syscalls *syscalls = context;

	if (thread)
		thread->process->maps_narrowly =
			field_number(syscalls->mapping_limit, record) <= UINT64_C(1) << 32;
}

/* Where the number of the exit does not tell the new program's ABI, its mappings do. */
static void end_exec(struct syscalls *syscalls, struct thread *thread, int32_t nr, int64_t ret)
{
	enum abi native = syscalls->start->abi;
	struct process *process = thread->process;

	if (process->in_exec)
		process->in_exec--;
	if (ret != 0)
		return;
	if (!abi_renumbers_exec(native))
		thread->task.abi = process->maps_narrowly ? abi_compat(native) : native;
	else if (syscall_identify(&syscalls->identities, native, nr).role == ROLE_EXEC)
		thread->task.abi = native;
	else if (syscall_identify(&syscalls->identities, abi_compat(native), nr).role == ROLE_EXEC)
		thread->task.abi = abi_compat(native);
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
static bool open_unseen(struct syscalls *syscalls, struct thread *thread, int32_t nr,
			const struct record *record)
{
	struct syscall_identity identity =
		syscall_identify(&syscalls->identities, thread->task.abi, nr);

	if (nr == -1 || identity.role == ROLE_TRAMPOLINE)
		return false;
	struct call *call = push(syscalls, thread, identity, nr, record);

	memset(call->args, 0, sizeof(call->args));
	call->args_unknown = true;
	call->entry_lost = tracker_position(syscalls->tracker)->had_loss;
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

	if ((!thread || thread->ended) && !(thread = recover(syscalls->tracker, thread, record)))
		return;
	struct syscall_state *state = state_of(syscalls, thread);

	if (ret != 0 && thread->syscall && thread->syscall->new_program &&
	    thread->syscall->nr != nr)
		syscall_calls_end_unseen_exec(syscalls->tracker, thread, record->time);
	struct call *call = thread->syscall;
	bool repeat = !call && state->last_nr == nr && state->exit_sources &&
		      !(state->exit_sources & fields->source);
	bool first = thread->newborn && ret == 0;

	state->exit_sources = repeat ? state->exit_sources | fields->source : fields->source;
	state->last_nr = nr;
	state->seen = true;
	thread->newborn = false;
	if (repeat || first)
		return;
	if (call && tracker_spans_gap(syscalls->tracker, call, record->cpu, record->time)) {
		tracker_leave(syscalls->tracker, thread, call, CALL_LOST, record->time);
		call = NULL;
	}
	bool exec = call &&
		    syscall_identify(&syscalls->identities, call->abi, call->nr).role == ROLE_EXEC;

	if (exec)
		end_exec(syscalls, thread, nr, ret);
	/* sigreturn restores the registers, the call's number among them. */
	if (call && nr != call->nr && nr != -1 && !exec)
		tracker_leave(syscalls->tracker, thread, call, CALL_LOST, record->time);
	bpf_pieces_claim_exit(syscalls->pieces, thread, thread->syscall, ret, record->time);
	if (thread->syscall || open_unseen(syscalls, thread, nr, record))
		end_call(syscalls, thread, ret, record->time);
	signals_release(syscalls->tracker, thread, record);
	if (exec)
		after_exec(syscalls->tracker, thread, ret, record->time);
}

/* The last piece of a sifted call's record holds what raw_syscalls would have. */
static void on_capture(void *state, struct thread *thread, const struct capture_record *head,
		       struct span rest)
{
	struct syscall_fields *fields = ((struct syscalls *)state)->sifted;
	uint64_t words[1 + COUNT_OF(fields->args)] = {(uint64_t)(int64_t)head->number};
	struct record record = {
		.data = (const uint8_t *)words, .size = sizeof(words), .cpu = head->cpu};
	struct capture_piece piece;

	/* No run has both, and a detach would free the thread under the other decoders. */
	if (!(head->flags & CAPTURED_SIFTED) ||
	    fields->syscalls->start->flags & START_DETACH_ON_EXEC)
		return;
	for (const uint8_t *bytes; pieces_next(&rest, &piece, &bytes);) {
		if (piece.kind != CAPTURED_CALL && piece.kind != CAPTURED_RETURN)
			continue;
		memcpy(&words[1], bytes, MIN(piece.size, CAPTURED_CALL_SIZE));
		record.time = piece.address;
		(piece.kind == CAPTURED_CALL ? on_entry : on_return)(fields, thread, &record);
		return;
	}
}

static struct syscall_fields *sifted_fields(struct syscalls *syscalls)
{
	struct syscall_fields *fields = tracker_own(syscalls->tracker, xcalloc(1, sizeof(*fields)));

	fields->syscalls = syscalls;
	fields->source = FROM_RAW;
	fields->nr = (struct field){.size = sizeof(uint64_t)};
	for (size_t i = 0; i < COUNT_OF(fields->args); i++)
		fields->args[i] = (struct field){(uint16_t)((i + 1) * sizeof(uint64_t)),
						 .size = sizeof(uint64_t)};
	fields->ret = fields->args[0];
	return fields;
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
	if (!(fields->syscalls->start->flags & START_NO_KERNEL_COPIES))
		kernel_copies_find(&fields->copies, event);
	escape_name(&name, event->name + strlen("sys_enter_"));
	fields->name = tracker_own(fields->syscalls->tracker, text_string(&name));
}

static void on_format(void *state, struct tep_event *event)
{
	struct syscalls *syscalls = state;
	bool raw = !strcmp(event->system, "raw_syscalls");
	const char *entry_name = raw ? "sys_enter" : "sys_enter_";
	bool entry = !strncmp(event->name, entry_name, strlen(entry_name));

	if (event_is(event, "mmap", "vm_unmapped_area")) {
		syscalls->mapping_limit = field_find(event, "high_limit");
		tracker_bind(syscalls->tracker, event->id, on_mapping, syscalls);
	}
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
	struct thread *thread = threads_find(syscalls->tracker, blocked->kernel_tid);

	if (!thread || state_of(syscalls, thread)->seen || thread->syscall || thread->top)
		return;
	struct syscall_identity identity =
		syscall_identify(&syscalls->identities, thread->task.abi, blocked->nr);
	struct call *call = push(syscalls, thread, identity, blocked->nr, note);

	memcpy(call->args, blocked->args, sizeof(call->args));
	state_of(syscalls, thread)->entry_sources = 0;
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
	struct note_blocked blocked;

	if (note_read(note, NOTE_BLOCKED, &blocked, sizeof(blocked)))
		open_blocked(state, &blocked, note);
	else if (note->value == NOTE_SETTING)
		drop_untraced(state, note);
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
	syscalls->pieces = tracker_decoder_state(tracker, &bpf_pieces_decoder);
	syscalls->sifted = sifted_fields(syscalls);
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
	.format = on_format,
	.note = on_note,
	.capture = on_capture,
	.task = on_task,
	.tick = on_tick,
	.destroy = destroy,
};
