/*
 * The BPF program that notices threads as they come to be wanted, and stands in for tracefs until
 * the pid list has them. It is attached after the capture, so at each tracepoint it runs later.
 */
#include "hooks.bpf.h"
#include "standing_in.bpf.h"

/* The kernel's PF_EXITING, which no header exports. */
#define TASK_IS_EXITING 0x4

struct linux_binprm {
	const char *filename;
} RELOCATED;

struct signal_struct___listed {
	struct list_head thread_head;
} RELOCATED;

struct css_set {
	struct cgroup *dfl_cgrp;
} RELOCATED;

char program_license[] SEC("license") = "GPL";

const volatile bool capture_sifts; /* then it reports the calls itself, and tracefs none */
const volatile uint32_t execve_numbers[2], execveat_numbers[2]; /* native, and 32-bit */
/* While the pid list is being written, the kernel may leave a new child off it. */
bool list_is_changing;

static __always_inline void keep_exec(struct scratch *scratch, uint32_t tid, bool has_folder)
{
	struct begun_exec *exec = &scratch->exec;
	uint64_t vector = has_folder ? exec->slots[2] : exec->slots[1];
	uint64_t size = VECTOR_SIZE - 8;

	/* The vector may lie just before the end of a mapping. */
	if (bpf_probe_read_user(exec->vector, size, user_pointer(vector))) {
		size = whole_words(-vector, VECTOR_SIZE);
		if (bpf_probe_read_user(exec->vector, size, user_pointer(vector)))
			size = 0;
	}
	exec->piece = (struct capture_piece){vector, (uint32_t)size, CAPTURED_INPUT};
	bpf_map_update_elem(&begun_execs, &tid, exec, BPF_ANY);
}

static __always_inline void send_entry(struct scratch *scratch, uint32_t tid,
				       const struct begun_exec *call, enum stand_in_flag flags)
{
	uint64_t *values = begin_event(scratch, tid, STAND_IN_ENTRY);

	values[0] = call->number;
	__builtin_memcpy(values + 1, call->slots, 6 * sizeof(uint64_t));
	scratch->event.record.flags = call->compat ? CAPTURED_COMPAT : 0;
	scratch->event.record.value = flags;
	send_event(scratch, 0);
}

static __always_inline bool may_be_exec(uint32_t number)
{
	return number == execve_numbers[0] || number == execve_numbers[1] ||
	       number == execveat_numbers[0] || number == execveat_numbers[1];
}

static __always_inline void stand_in_for_entry(const void *context)
{
	uint32_t tid = own_tid();
	uint32_t number = entered_number(context);
	struct scratch *scratch = standing_in(OF_ENTRY, tid);
	bool stands_in = scratch;

	if (!scratch && name_count && may_be_exec(number))
		scratch = scratch_of(OF_ENTRY);
	if (!scratch)
		return;
	struct task_struct *task = running_task();
	bool compat = in_compat_call(task);

	take_registers(scratch->exec.slots, scratch->registers, saved_registers(task, context),
		       compat);
	scratch->exec.number = number;
	scratch->exec.compat = compat;
	if (!stands_in)
		keep_exec(scratch, tid, number != (compat ? execve_numbers[1] : execve_numbers[0]));
	else if (!capture_sifts)
		send_entry(scratch, tid, &scratch->exec, 0);
}

SEC("raw_tp/sys_enter")
int arrival_enter(void *context)
{
	stand_in_for_entry(context);
	return PASS_ON;
}

static __always_inline void stand_in_for_return(const void *context)
{
	uint32_t tid = own_tid();
	struct thread_entry *mark = entry_in(&marks, tid);

	if (!mark || !mark->state)
		return;
	/* A new child returns from a call that it did not make. */
	if (mark->state == UNANNOUNCED) {
		announce(OF_RETURN, bpf_get_current_task());
		return;
	}
	struct scratch *scratch = scratch_of(OF_RETURN);
	bool last = mark->listing == THREAD_LISTED;

	if (!scratch || (capture_sifts && !last))
		return;
	uint64_t *values = begin_event(scratch, tid, STAND_IN_RETURN);

	values[0] = (int32_t)returning_number(running_task(), context);
	values[1] = returned_value(context);
	scratch->event.record.value =
		(last ? STAND_IN_LAST : 0) | (capture_sifts ? STAND_IN_EMPTY : 0);
	if (send_event(scratch, 0) && last)
		mark->state = NO_STAGE;
}

SEC("raw_tp/sys_exit")
int arrival_return(void *context)
{
	stand_in_for_return(context);
	return PASS_ON;
}

/* As with CLONE_INTO_CGROUP, which has no tracepoint of its own. */
static __always_inline bool is_born_into_cgroup(struct task_struct *child)
{
	struct css_set *set = BPF_CORE_READ(MORE(child), cgroups);
	struct task_struct *parent = running_task();

	return cgroup_count && set != BPF_CORE_READ(MORE(parent), cgroups) &&
	       is_wanted_cgroup(BPF_CORE_READ(set, dfl_cgrp));
}

/* The child is announced when it first runs, which is after any record of its birth. */
SEC("raw_tp/task_newtask")
int arrival_birth(struct bpf_raw_tracepoint_args *context)
{
	struct task_struct *child = (void *)context->args[0];
	uint32_t child_tid = BPF_CORE_READ(child, pid);
	struct thread_entry *mark = entry_in(&marks, child_tid);
	uint32_t tid = own_tid();
	struct scratch *scratch = standing_in(OF_BIRTH, tid);

	if (!mark)
		return 0;
	mark->state =
		scratch || (list_is_changing && is_captured(tid)) || is_born_into_cgroup(child)
			? UNANNOUNCED
			: NO_STAGE;
	if (!scratch)
		return 0;
	uint64_t *values = begin_event(scratch, tid, STAND_IN_BIRTH);

	values[0] = child_tid;
	values[1] = context->args[1];
	values[2] = local_id((uint64_t)child);
	send_event(scratch, MORE(child)->comm);
	return 0;
}

/*
 * Only for arm64, where a child has no return from its clone. Its first entry would be too late
 * to announce it, as the capture has passed over that call by then.
 */
SEC("raw_tp/sched_process_fork")
int arrival_fork(struct bpf_raw_tracepoint_args *context)
{
	struct task_struct *child = (void *)context->args[1];
	uint32_t tid = BPF_CORE_READ(child, pid);
	const struct thread_entry *mark = entry_in(&marks, tid);

	if (has_capture && mark && mark->state == UNANNOUNCED && !is_captured(tid))
		announce(OF_FORK, (uint64_t)child);
	return 0;
}

SEC("raw_tp/task_rename")
int arrival_rename(struct bpf_raw_tracepoint_args *context)
{
	struct task_struct *task = (void *)context->args[0];
	struct scratch *scratch = standing_in(OF_RENAME, own_tid());

	if (!scratch)
		return 0;
	begin_event(scratch, own_tid(), STAND_IN_RENAME)[0] = BPF_CORE_READ(task, pid);
	send_event(scratch, (const char *)context->args[1]);
	return 0;
}

static __always_inline void send_vector(struct begun_exec *exec)
{
	uint64_t size = whole_words(exec->piece.size, VECTOR_SIZE);

	exec->record = (struct capture_record){.kernel_tid = (int32_t)own_tid(),
					       .number = (int16_t)exec->number,
					       .kind = CAPTURED_ENTRY,
					       .flags = exec->compat ? CAPTURED_COMPAT : 0};
	send(&exec->record, sizeof(exec->record) + sizeof(exec->piece) + size, BPF_RB_NO_WAKEUP);
}

/* Makes up for the entry of the exec. The capture will find the arguments on the new stack. */
static __always_inline void send_begun_exec(struct scratch *scratch, uint32_t old_tid)
{
	struct begun_exec *exec = bpf_map_lookup_elem(&begun_execs, &old_tid);
	struct thread_entry *capture = capture_entry(own_tid());

	if (!exec)
		return;
	if (capture) {
		capture->state = HAS_NEW_PROGRAM | INPUT_WAS_ABSENT;
		send_vector(exec);
	}
	send_entry(scratch, own_tid(), exec, STAND_IN_UNTIMED);
}

static __always_inline void send_exec(struct scratch *scratch, uint32_t old_tid, const char *path)
{
	uint64_t *values = begin_event(scratch, old_tid, STAND_IN_EXEC);

	values[0] = own_tid();
	values[1] = old_tid;
	send_event(scratch, path);
}

/* A thread that execs goes on under its leader's id. */
SEC("raw_tp/sched_process_exec")
int arrival_exec(struct bpf_raw_tracepoint_args *context)
{
	struct task_struct *task = (void *)context->args[0];
	uint32_t old_tid = (uint32_t)context->args[1];
	struct linux_binprm *program = (void *)context->args[2];
	const char *path = BPF_CORE_READ(program, filename);
	struct thread_entry *before = entry_in(&marks, old_tid);
	struct scratch *scratch = scratch_of(OF_EXEC);

	if (!before || !scratch)
		return 0;
	if (before->state) {
		send_exec(scratch, old_tid, path);
		if (old_tid != own_tid()) {
			before->state = NO_STAGE;
			announce(OF_EXEC, (uint64_t)task);
		}
		return 0;
	}
	if (!name_count || is_captured(own_tid()))
		return 0;
	int64_t size = bpf_probe_read_kernel_str(scratch->text, PATH_SIZE, path);

	if (size > 0 && is_wanted_name(MORE(task)->comm, path, (uint64_t)size) &&
	    announce(OF_EXEC, (uint64_t)task)) {
		send_begun_exec(scratch, old_tid);
		send_exec(scratch, own_tid(), path);
	}
	bpf_map_delete_elem(&begun_execs, &old_tid);
	return 0;
}

SEC("raw_tp/sched_process_exit")
int arrival_exit(void *context)
{
	struct scratch *scratch = standing_in(OF_EXIT, own_tid());
	struct thread_entry *mark = entry_in(&marks, own_tid());

	(void)context;
	if (!scratch || !mark)
		return 0;
	begin_event(scratch, own_tid(), STAND_IN_EXIT);
	send_event(scratch, 0);
	mark->state = NO_STAGE;
	return 0;
}

SEC("raw_tp/signal_deliver")
int arrival_signal(struct bpf_raw_tracepoint_args *context)
{
	struct scratch *scratch = standing_in(OF_SIGNAL, own_tid());
	int32_t code = 0;

	if (!scratch)
		return 0;
	uint64_t *values = begin_event(scratch, own_tid(), STAND_IN_SIGNAL);

	/* The code is the third word of a siginfo, and the handler the first of an action. */
	bpf_probe_read_kernel(&code, sizeof(code), (const int32_t *)context->args[1] + 2);
	bpf_probe_read_kernel(&values[2], sizeof(values[2]), (const void *)context->args[2]);
	values[0] = context->args[0];
	values[1] = code;
	send_event(scratch, 0);
	return 0;
}

__noinline int announce_moved(uint64_t address)
{
	struct task_struct *task = (struct task_struct *)address;
	uint32_t tid = BPF_CORE_READ(task, pid);
	const struct thread_entry *mark = entry_in(&marks, tid);

	return mark && !mark->state && !is_captured(tid) &&
	       !(BPF_CORE_READ(MORE(task), flags) & TASK_IS_EXITING) && announce(OF_MOVE, address);
}

SEC("raw_tp/cgroup_attach_task")
int arrival_move(struct bpf_raw_tracepoint_args *context)
{
	struct task_struct *task = (void *)context->args[2];
	bool whole_process = context->args[3] & 1;

	if (!is_wanted_cgroup((struct cgroup *)context->args[0]))
		return 0;
	struct signal_struct___listed *group = (void *)BPF_CORE_READ(task, signal);
	struct list_head *head = &group->thread_head;
	struct list_head *node = BPF_CORE_READ(head, next);
	uint64_t offset = (uint64_t)&MORE(task)->thread_node - (uint64_t)task;

	announce_moved((uint64_t)task);
#pragma unroll
	for (int i = 0; i < MOVED_THREADS_MAX; i++) {
		if (!whole_process || node == head)
			break;
		announce_moved((uint64_t)node - offset);
		node = BPF_CORE_READ(node, next);
	}
	return 0;
}
