/* Notices a thread as it comes to be wanted, by the name of its new program or by its cgroup. */
#pragma once

#include "files.bpf.h"
#include "holding.bpf.h"
#include "selectors.bpf.h"

/* The kernel's PF_EXITING, which no header exports. */
#define TASK_IS_EXITING 0x4
#define VECTOR_SIZE 1024

struct list_head {
	struct list_head *next;
} RELOCATED;

struct signal_struct___listed {
	struct list_head thread_head;
} RELOCATED;

struct css_set {
	struct cgroup *dfl_cgrp;
} RELOCATED;

struct task_struct___arriving {
	struct task_struct *real_parent;
	struct css_set *cgroups;
	struct list_head thread_node;
	char comm[EVENT_NAME_SIZE];
	unsigned in_execve : 1;
} RELOCATED;

#define MORE(task) ((struct task_struct___arriving *)(task))

const volatile bool selects; /* there may be names and cgroups */
#define selects unless_lean(selects)
const volatile int32_t own_pid;
const volatile uint32_t execve_numbers[2], execveat_numbers[2]; /* native, and 32-bit */

/* The entry of an exec that may turn out to be wanted, with the vector that it will overwrite. */
struct begun_exec {
	struct event_entry entry;
	struct capture_piece piece;
	uint8_t vector[VECTOR_SIZE];
};

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 1); /* set before loading */
	__type(key, uint32_t);
	__type(value, struct begun_exec);
} begun_execs SEC(".maps");

static __always_inline int32_t local_id(struct task_struct *task)
{
	return (int32_t)own_id_of(BPF_CORE_READ(task, thread_pid));
}

/* Becomes the source of a thread, if systrail can see it. Returns whether that has been told. */
__noinline int announce(uint64_t address, uint32_t flags)
{
	struct task_struct *task = (struct task_struct *)address;
	struct task_struct *parent = BPF_CORE_READ(MORE(task), real_parent);
	struct event_arrival arrival = {
		{.kernel_tid = BPF_CORE_READ(task, pid), .kind = EVENT_ARRIVAL, .flags = flags},
		local_id(task),
		local_id(BPF_CORE_READ(task, group_leader)),
		.parent_pid = local_id(BPF_CORE_READ(parent, group_leader))};
	struct thread_entry *thread = entry_of((uint32_t)arrival.head.kernel_tid);

	if (!thread || !arrival.pid || arrival.pid == own_pid)
		return false;
	bpf_probe_read_kernel_str(arrival.name, sizeof(arrival.name), MORE(task)->comm);
	release_call();
	bool is_told = send_record(&arrival.head, sizeof(arrival));

	thread->listing = is_told ? THREAD_SOURCED : THREAD_ARRIVING;
	return is_told;
}

/* Whether a call of the running thread can be sent now. Each is another chance to announce it. */
static __always_inline bool is_announced(enum thread_listing listing, uint32_t flags)
{
	return listing != THREAD_ARRIVING || announce(bpf_get_current_task(), flags);
}

static __always_inline bool may_be_wanted_exec(uint32_t number)
{
	return selects && name_count &&
	       (number == execve_numbers[0] || number == execve_numbers[1] ||
		number == execveat_numbers[0] || number == execveat_numbers[1]);
}

/* Rounds down, and shows the verifier that the result is below the size of a vector. */
static __always_inline uint64_t whole_words(uint64_t size)
{
	barrier_var(size);
	return size & (VECTOR_SIZE - 8);
}

/* The machine has the registers, and is the room to put it together in. */
static __always_inline void keep_exec(struct step_machine *machine, uint32_t tid, uint32_t number,
				      bool compat)
{
	struct begun_exec *exec = (struct begun_exec *)machine->pieces;
	bool has_folder = number != (compat ? execve_numbers[1] : execve_numbers[0]);
	uint64_t vector = has_folder ? machine->slots[2] : machine->slots[1];
	uint64_t size = VECTOR_SIZE - 8;

	exec->entry.head =
		(struct capture_record){.value = (int32_t)number,
					.kind = EVENT_ENTRY,
					.flags = EVENT_UNTIMED | (compat ? CAPTURED_COMPAT : 0)};
	__builtin_memcpy(exec->entry.args, machine->slots, sizeof(exec->entry.args));
	/* The vector may lie just before the end of a mapping. */
	if (bpf_probe_read_user(exec->vector, size, user_pointer(vector))) {
		size = whole_words(-vector);
		if (bpf_probe_read_user(exec->vector, size, user_pointer(vector)))
			size = 0;
	}
	exec->piece = (struct capture_piece){vector, (uint32_t)size, CAPTURED_INPUT};
	bpf_map_update_elem(&begun_execs, &tid, exec, BPF_ANY);
}

/* Ends the copy of a vector at its NULL: what follows is none of the call's. */
__noinline int trim_begun_exec(uint32_t tid)
{
	struct begun_exec *exec = bpf_map_lookup_elem(&begun_execs, &tid);

	if (!exec)
		return 0;
	uint64_t *words = (uint64_t *)exec->vector;
	bool compat = exec->entry.head.flags & CAPTURED_COMPAT;

#pragma nounroll
	for (uint64_t i = 0; i < VECTOR_SIZE / sizeof(*words); i++) {
		if (compat && !(uint32_t)words[i])
			words[i] = 0;
		if (!(compat ? words[i] >> 32 : words[i])) {
			if (exec->piece.size > i * sizeof(*words))
				exec->piece.size = (i + 1) * sizeof(*words);
			break;
		}
	}
	return 0;
}

/* Makes up for the entry. The exit will find the arguments on the new stack. */
static __always_inline void send_begun_exec(struct thread_entry *thread, struct begun_exec *exec)
{
	bool compat = exec->entry.head.flags & CAPTURED_COMPAT;
	uint64_t number = (uint32_t)exec->entry.head.value;
	uint64_t size = sizeof(exec->entry);

	barrier_var(number);
	thread->state = 0;
	if (number < STEP_CALL_NUMBERS && table.calls[compat][number].entry) {
		thread->state = INPUT_WAS_ABSENT;
		size += sizeof(exec->piece) + whole_words(exec->piece.size);
	}
	exec->entry.head.kernel_tid = (int32_t)own_tid();
	thread->state |= send_record(&exec->entry.head, size) ? ENTRY_WAS_SENT : ENTRY_WAS_LOST;
}

/* For the exec of a thread that is not traced, into a path of size bytes with its NUL. */
static __always_inline bool arrives_by_name(struct thread_entry *thread, uint32_t old_tid,
					    const char *path, uint64_t size)
{
	struct task_struct *task = (void *)bpf_get_current_task();
	bool arrives = is_wanted_name(MORE(task)->comm, path, size) && announce((uint64_t)task, 0);
	struct begun_exec *exec = bpf_map_lookup_elem(&begun_execs, &old_tid);

	if (arrives && exec) {
		trim_begun_exec(old_tid);
		send_begun_exec(thread, exec);
	}
	bpf_map_delete_elem(&begun_execs, &old_tid);
	return arrives;
}

/* As with CLONE_INTO_CGROUP, which has no tracepoint of its own. */
static __always_inline bool is_born_into_cgroup(struct task_struct *child)
{
	struct css_set *set = BPF_CORE_READ(MORE(child), cgroups);
	struct task_struct *parent = running_task();

	return selects && cgroup_count && set != BPF_CORE_READ(MORE(parent), cgroups) &&
	       is_wanted_cgroup(BPF_CORE_READ(set, dfl_cgrp));
}

__noinline int announce_moved(uint64_t address)
{
	struct task_struct *task = (struct task_struct *)address;

	return !traced(BPF_CORE_READ(task, pid)) &&
	       !(BPF_CORE_READ(task, flags) & TASK_IS_EXITING) && announce(address, 0);
}

/* Announces the thread, and with whole_process the others of its process. */
__noinline int announce_running(uint64_t address, uint32_t whole_process)
{
	struct task_struct *task = (struct task_struct *)address;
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

/* A process has the name of its first thread. An exec renames too, but is announced later. */
static __always_inline void arrive_by_rename(struct task_struct *task, const char *name)
{
	if (selects && name_count && BPF_CORE_READ(task, group_leader) == task &&
	    !traced(BPF_CORE_READ(task, pid)) &&
	    !BPF_CORE_READ_BITFIELD_PROBED(MORE(task), in_execve) && is_wanted_name(name, name, 0))
		announce_running((uint64_t)task, true);
}

SEC("raw_tp/cgroup_attach_task")
int systrail_move(struct bpf_raw_tracepoint_args *context)
{
	if (is_wanted_cgroup((struct cgroup *)context->args[0]))
		announce_running(context->args[2], context->args[3] & 1);
	return 0;
}
