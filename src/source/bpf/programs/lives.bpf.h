/* What runs as threads are born, take a name, run a new program and end. */
#pragma once

#include <linux/sched.h>

#include "arrivals.bpf.h"
#include "namespaces.bpf.h"

#define PATH_SIZE 4096
#define IO_WORKER_FLAGS (CLONE_THREAD | CLONE_IO | CLONE_UNTRACED)

struct linux_binprm {
	const char *filename;
} RELOCATED;

const volatile bool follows_children;
const volatile bool has_twins;

/*
 * Defines a program, and a twin that acts only if the kernel has skipped the first. The body gets
 * the tracepoint's arguments, and which of the two it is in.
 */
#define TWINS(name, tracepoint, body) \
	SEC("raw_tp/" tracepoint) \
	int name(struct bpf_raw_tracepoint_args *context) \
	{ \
		struct thread_entry *thread = entry_of(own_tid()); \
\
		if (thread) \
			body(context->args, thread, false); \
		if (thread && has_twins) \
			thread->state |= FIRST_TWIN_RAN; \
		return 0; \
	} \
	SEC("raw_tp/" tracepoint) \
	int name##_again(struct bpf_raw_tracepoint_args *context) \
	{ \
		struct thread_entry *thread = entry_of(own_tid()); \
\
		if (thread && !(thread->state & FIRST_TWIN_RAN)) \
			body(context->args, thread, true); \
		if (thread) \
			thread->state &= ~FIRST_TWIN_RAN; \
		return 0; \
	}

/* Whether the running thread's events are to be sent. If so, its open call has been. */
static __always_inline bool tells_of(const struct thread_entry *thread)
{
	enum thread_listing listing = listing_of(thread);

	if (!is_sourced(listing) || !table.sifting.is_on)
		return false;
	release_call();
	if (listing == THREAD_ARRIVING)
		count_loss(lost_records);
	return listing != THREAD_ARRIVING;
}

static __always_inline bool send_birth(struct task_struct *child, uint64_t clone_flags)
{
	struct event_birth birth = {{.kernel_tid = (int32_t)own_tid(),
				     .value = BPF_CORE_READ(child, pid),
				     .kind = EVENT_BIRTH},
				    clone_flags,
				    .tid = local_id(child)};

	bpf_probe_read_kernel_str(birth.name, sizeof(birth.name), MORE(child)->comm);
	return send_record(&birth.head, sizeof(birth));
}

/* Every new id is written, so one that is used again never inherits a dead thread's place. */
static __always_inline void see_birth(const __u64 *args, const struct thread_entry *parent,
				      bool again)
{
	struct task_struct *task = (void *)args[0];
	uint64_t flags = args[1];
	struct thread_entry *child = entry_of(BPF_CORE_READ(task, pid));
	bool is_followed = follows_children && (flags & IO_WORKER_FLAGS) != IO_WORKER_FLAGS;

	(void)again;
	if (!child)
		return;
	child->listing = is_followed ? parent->listing : THREAD_UNLISTED;
	child->state = (parent->state & LAST_CALL_WAS_COMPAT) | SPARE_RAN_LAST;
	if (!is_followed)
		return;
	if (tells_of(parent))
		child->listing = send_birth(task, flags) ? THREAD_SOURCED : THREAD_ARRIVING;
	else if (listing_of(parent) < THREAD_CAPTURED && is_born_into_cgroup(task))
		announce((uint64_t)task, EVENT_NEWBORN);
}

TWINS(systrail_birth, "task_newtask", see_birth)

/* A child's id in each pid namespace. This tracepoint comes after that of its birth. */
SEC("raw_tp/sched_process_fork")
int systrail_fork(struct bpf_raw_tracepoint_args *context)
{
	struct task_struct *child = (void *)context->args[1];
	struct {
		struct capture_record record;
		struct capture_id ids[PID_LEVELS_MAX];
	} birth = {.record = {.kernel_tid = (int32_t)own_tid(),
			      .value = BPF_CORE_READ(child, pid),
			      .kind = CAPTURED_BIRTH}};
	struct pid *ids = BPF_CORE_READ(child, thread_pid);
	uint64_t deepest = BPF_CORE_READ(ids, level);

	if (deepest >= PID_LEVELS_MAX || !traced(own_tid()))
		return 0;
	if (tells_namespaces)
		remember_namespaces(child);
	for (uint64_t level = 0; level < PID_LEVELS_MAX && level <= deepest; level++) {
		struct upid *id = id_at_level(ids, level);

		birth.ids[level].namespace = BPF_CORE_READ(id, ns, ns.inum);
		birth.ids[level].id = BPF_CORE_READ(id, nr);
	}
	uint64_t size = sizeof(birth.record) + (deepest + 1) * sizeof(*birth.ids);

	/* Older verifiers forget the bound on a value that has been put on the stack. */
	barrier_var(size);
	if (size <= sizeof(birth))
		send_record(&birth.record, size);
	return 0;
}

/* In an exec from a thread, this has its leader's id by now. */
static __always_inline void see_rename(const __u64 *args, const struct thread_entry *thread,
				       bool again)
{
	struct task_struct *task = (void *)args[0];
	struct event_rename rename = {
		.head = {.kernel_tid = BPF_CORE_READ(task, pid), .kind = EVENT_RENAME}};

	(void)again;
	arrive_by_rename(task, (const char *)args[1]);
	if (!tells_of(thread))
		return;
	bpf_probe_read_kernel_str(rename.name, sizeof(rename.name), (const char *)args[1]);
	send_record(&rename.head, sizeof(rename));
}

TWINS(systrail_rename, "task_rename", see_rename)

/* A thread that execs goes on under its leader's id. */
static __always_inline void see_exec(const __u64 *args, struct thread_entry *thread, bool again)
{
	uint32_t owner = again ? MACHINE_OF_EXECS_AGAIN : MACHINE_OF_EXECS;
	uint32_t old_tid = (uint32_t)args[1];
	const char *path = BPF_CORE_READ((struct linux_binprm *)args[2], filename);
	struct thread_entry *before = traced(old_tid);
	struct step_machine *machine = machine_of(owner);

	if (before) {
		thread->listing = before->listing;
		thread->state = before->state & ~FIRST_TWIN_RAN;
	}
	if (old_tid == table.sifting.launched)
		table.sifting.launched = 0;
	bool is_traced = listing_of(thread) >= THREAD_CAPTURED;

	if (is_traced)
		thread->state |= HAS_NEW_PROGRAM;
	if (!machine || (is_traced ? !tells_of(thread) : !selects || !name_count))
		return;
	int64_t size = bpf_probe_read_kernel_str(machine->pieces, PATH_SIZE, path);

	if (size < 0)
		size = 0;
	if (selects && !is_traced) {
		if (!arrives_by_name(thread, old_tid, path, (uint64_t)size))
			return;
		thread->state |= HAS_NEW_PROGRAM;
		old_tid = own_tid();
	}
	begin_record(machine, (struct capture_record){.kernel_tid = (int32_t)own_tid(),
						      .value = (int32_t)old_tid,
						      .kind = EVENT_EXEC});
	machine->used = pad(machine->pieces, (uint64_t)size);
	send_pieces(owner);
}

TWINS(systrail_exec, "sched_process_exec", see_exec)

static __always_inline void see_end(const __u64 *args, const struct thread_entry *thread,
				    bool again)
{
	struct task_struct *task = (void *)args[0];
	struct capture_record end = {.kernel_tid = (int32_t)own_tid(), .kind = EVENT_END};
	bool is_of_tracefs = is_captured(listing_of(thread));

	(void)again;
	if (!is_of_tracefs && !tells_of(thread))
		return;
	end.value = ends_for_an_exec(task) ? -1 : BPF_CORE_READ(task, exit_code) & 0xffff;
	if (is_of_tracefs)
		end.kind = CAPTURED_THREAD_END;
	if (!is_of_tracefs || end.value >= 0)
		send_record(&end, sizeof(end));
}

TWINS(systrail_end, "sched_process_exit", see_end)
