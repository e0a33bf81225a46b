/* The BPF program: what runs at each of the kernel's tracepoints. */
#include "hooks.bpf.h"
#include "machine.bpf.h"
#include "sifting.bpf.h"
#include "stacks.bpf.h"
#include "threads.bpf.h"
#include "uring.bpf.h"

#include <asm-generic/siginfo.h>

/* The kernel offers the helpers that read memory only to programs that say this. */
char program_license[] SEC("license") = "GPL";

const volatile bool follows_children;
const volatile bool copies_stacks;
const volatile bool watches;

static __always_inline const struct call_steps *steps_of(bool compat, uint64_t number)
{
	barrier_var(number);
	return number < STEP_CALL_NUMBERS ? &table.calls[compat][number] : &table.unknown;
}

static __always_inline enum stack_need stack_need_of(bool compat, uint64_t number)
{
	if (!copies_stacks)
		return STACK_UNWANTED;
	barrier_var(number);
	return number < STEP_CALL_NUMBERS ? table.stacks[compat][number] : table.unknown_stack;
}

static __always_inline bool needs_stack_at_entry(uint32_t tid, enum stack_need need)
{
	if (need != STACK_IF_SHOWN)
		return need;
	if (table.stacks_need_ns && !sifts) {
		uint64_t now = bpf_ktime_get_ns();

		bpf_map_update_elem(&call_starts, &tid, &now, BPF_ANY);
	}
	return !table.stacks_need_ns && !table.stacks_need_failure;
}

/* A call leaves the user's stack as it was. Our clock runs a little ahead of the trace's. */
static __always_inline bool needs_stack_at_exit(uint32_t tid, enum stack_need need, bool failed)
{
	uint64_t least_ns = table.stacks_need_ns;

	if (need != STACK_IF_SHOWN || (table.stacks_need_failure ? !failed : !least_ns))
		return false;
	const uint64_t *began = least_ns ? bpf_map_lookup_elem(&call_starts, &tid) : 0;

	return !began || bpf_ktime_get_ns() - *began >= least_ns / 2;
}

static __always_inline struct step_machine *start(uint32_t owner, struct capture_record record,
						  const void *registers)
{
	struct step_machine *machine = machine_of(owner);

	if (!machine)
		return 0;
	record.flags |= sifts ? CAPTURED_SIFTED : 0;
	begin_record(machine, record);
	machine->slots[SLOT_UNBOUNDED] = UINT64_MAX;
	take_registers(machine->slots, machine->pieces, registers, record.flags & CAPTURED_COMPAT);
	return machine;
}

/* Attached to nothing: systrail runs it once, in its own thread. It returns that thread's id. */
SEC("raw_tp")
int systrail_self(void *context)
{
	(void)context;
	remember_viewpoint();
	return (int32_t)bpf_get_current_pid_tgid();
}

/* Each 32-bit call gets a record, and so does the next native one: that is how ABIs are told. */
static __always_inline void capture_entry(const void *context)
{
	struct task_struct *task = running_task();
	uint32_t tid = running_tid(task);
	struct thread_entry *thread = traced(tid);

	if (copies_stacks || watches)
		learn_registers_offset(task, saved_registers(task, context));
	if (!thread)
		return;
	uint32_t number = entered_number(context);
	bool compat = in_compat_call(task);
	bool tells_abi = compat || thread->state & LAST_CALL_WAS_COMPAT;
	uint32_t first = steps_of(compat, number)->entry;
	bool stack = needs_stack_at_entry(tid, stack_need_of(compat, number));
	enum sifting_way way = sifts ? way_of(tid, compat, number) : SIFT_IGNORE;

	if (sifts ? !way : !first && !tells_abi && !stack) {
		set_state(thread, 0);
		return;
	}
	struct capture_record record = {.kernel_tid = (int32_t)tid,
					.number = (int16_t)number,
					.kind = CAPTURED_ENTRY,
					.flags = compat ? CAPTURED_COMPAT : 0};
	const void *registers = saved_registers(task, context);
	struct step_machine *machine = start(MACHINE_OF_ENTRY, record, registers);

	if (!machine)
		return;
	run_steps(machine, MACHINE_OF_ENTRY, first);
	if (stack)
		add_stack(MACHINE_OF_ENTRY, true);
	if (sifts) {
		/* The state is set first: an interrupt may add to it once the call is held. */
		set_state(thread, machine->faulted ? INPUT_WAS_ABSENT : 0);
		uint8_t sent = sift_entry(machine, way, registers, first);

		if (sent)
			thread->state |= sent;
		return;
	}
	if (machine->used || machine->faulted || tells_abi)
		send_pieces(MACHINE_OF_ENTRY);
	compat |= tells_abi && machine->ring_was_full;
	set_state(thread,
		  (compat ? LAST_CALL_WAS_COMPAT : 0) | (machine->faulted ? INPUT_WAS_ABSENT : 0));
}

SEC("raw_tp/sys_enter")
int systrail_enter(void *context)
{
	capture_entry(context);
	return PASS_ON;
}

static __always_inline bool ends_with_steps(bool compat, uint32_t number)
{
	const struct call_steps *call = steps_of(compat, number);

	return call->success | call->failure;
}

static __always_inline void capture_exit(const void *context)
{
	struct task_struct *task = running_task();
	uint32_t tid = running_tid(task);
	struct thread_entry *thread = traced(tid);

	if (!thread)
		return;
	uint8_t state = thread->state;
	uint32_t number = returning_number(task, context);

	if (!sifts && !state && !ends_with_steps(false, number) && !stack_need_of(false, number))
		return;
	bool compat = in_compat_call(task);
	bool new_program = state & HAS_NEW_PROGRAM;
	int64_t result = compat ? (int32_t)returned_value(context) : returned_value(context);
	bool failed = result < 0 && result >= -ERRNO_MAX;
	uint64_t end = sifts ? sift_exit(thread, tid, compat, number, failed) : 0;

	if (sifts && !end) {
		set_state(thread, 0);
		return;
	}
	const struct call_steps *call = steps_of(compat, number);
	uint32_t late = new_program ? table.new_stack[compat] : call->late;
	uint32_t outputs = failed ? call->failure : call->success;
	bool stack = needs_stack_at_exit(tid, stack_need_of(compat, number), failed);

	late = state & INPUT_WAS_ABSENT ? late : 0;
	outputs = new_program ? 0 : outputs;
	set_state(thread, state & LAST_CALL_WAS_COMPAT);
	if (!sifts && !late && !outputs && !new_program && !stack)
		return;
	struct capture_record record = {.kernel_tid = (int32_t)tid,
					.value = (int32_t)result,
					.number = (int16_t)number,
					.kind = CAPTURED_EXIT,
					.flags = (compat ? CAPTURED_COMPAT : 0) |
						 (new_program ? CAPTURED_NEW_PROGRAM : 0)};
	const void *registers = saved_registers(task, context);
	struct step_machine *machine = start(MACHINE_OF_EXIT, record, registers);

	if (!machine)
		return;
	machine->slots[SLOT_RESULT] = (uint64_t)result;
	/* The steps of the outputs may replace the arguments, so those are taken again. */
	run_steps(machine, MACHINE_OF_EXIT, outputs);
	if (late) {
		struct capture_piece *room = begin_piece(machine);

		if (room)
			take_registers(machine->slots, room, registers, compat);
		run_steps(machine, MACHINE_OF_EXIT, late);
	}
	if (stack)
		add_stack(MACHINE_OF_EXIT, true);
	if (sifts)
		add_return(machine, result, end);
	if (machine->used || new_program)
		send_pieces(MACHINE_OF_EXIT);
}

SEC("raw_tp/sys_exit")
int systrail_exit(void *context)
{
	capture_exit(context);
	return PASS_ON;
}

SEC("raw_tp/sched_switch")
int systrail_switch(void *context)
{
	(void)context;
	release_call(running_tid(running_task()), copies_stacks && table.stacks_need_ns);
	return 0;
}

static __always_inline void send_birth(struct task_struct *parent, struct task_struct *child)
{
	struct {
		struct capture_record record;
		struct capture_id ids[PID_LEVELS_MAX];
	} birth = {.record = {.time = bpf_ktime_get_ns(),
			      .kernel_tid = BPF_CORE_READ(parent, pid),
			      .value = BPF_CORE_READ(child, pid),
			      .kind = CAPTURED_BIRTH}};
	struct pid *ids = BPF_CORE_READ(child, thread_pid);
	uint64_t deepest = BPF_CORE_READ(ids, level);

	if (deepest >= PID_LEVELS_MAX)
		return;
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
}

/* Every new id is written, so one that is used again never inherits a dead thread's place. */
SEC("raw_tp/sched_process_fork")
int systrail_fork(struct bpf_raw_tracepoint_args *context)
{
	struct task_struct *parent_task = (void *)context->args[0];
	struct task_struct *child_task = (void *)context->args[1];
	struct thread_entry *parent = entry_of(BPF_CORE_READ(parent_task, pid));
	struct thread_entry *child = entry_of(BPF_CORE_READ(child_task, pid));

	if (!parent || !child)
		return 0;
	child->listing = follows_children ? parent->listing : THREAD_UNLISTED;
	child->state = parent->state & LAST_CALL_WAS_COMPAT;
	if (traced(BPF_CORE_READ(parent_task, pid)))
		send_birth(parent_task, child_task);
	return 0;
}

/* A thread that execs goes on under its leader's id. */
SEC("raw_tp/sched_process_exec")
int systrail_exec(struct bpf_raw_tracepoint_args *context)
{
	struct thread_entry *before = entry_of((uint32_t)context->args[1]);
	struct thread_entry *after = traced((uint32_t)bpf_get_current_pid_tgid());

	if (before && after)
		after->state = before->state | HAS_NEW_PROGRAM;
	if (sifts && (uint32_t)context->args[1] == table.sifting.launched)
		table.sifting.launched = 0;
	return 0;
}

/* The start of a siginfo, as a process sends it. */
struct notice {
	struct capture_record record;
	int32_t signal, error, code, padding, pid, uid;
	uint8_t rest[CAPTURE_SIGINFO_SIZE - 6 * sizeof(int32_t)];
	uint64_t instruction;
};

/* The kernel passes these in place of a siginfo that it makes up later. */
enum {
	SENT_AS_IF_BY_KILL,
	SENT_BY_KERNEL,
};

static __always_inline bool begin_notice(struct notice *notice, uint64_t siginfo)
{
	if (!traced((uint32_t)notice->record.kernel_tid))
		return false;
	notice->record.time = bpf_ktime_get_ns();
	notice->signal = notice->record.number;
	notice->code = siginfo == SENT_BY_KERNEL ? SI_KERNEL : SI_USER;
	return siginfo <= SENT_BY_KERNEL ||
	       !bpf_probe_read_kernel(&notice->signal, CAPTURE_SIGINFO_SIZE, (void *)siginfo);
}

SEC("raw_tp/sched_process_exit")
int systrail_end(struct bpf_raw_tracepoint_args *context)
{
	struct task_struct *task = (void *)context->args[0];
	struct capture_record record = {.time = bpf_ktime_get_ns(),
					.kernel_tid = BPF_CORE_READ(task, pid),
					.value = BPF_CORE_READ(task, exit_code),
					.kind = CAPTURED_THREAD_END};

	if (traced((uint32_t)record.kernel_tid) && !ends_for_an_exec(task))
		send_record(&record, sizeof(record));
	return 0;
}

SEC("raw_tp/signal_deliver")
int systrail_signal(struct bpf_raw_tracepoint_args *context)
{
	struct notice notice = {.record = {.kernel_tid = (int32_t)bpf_get_current_pid_tgid(),
					   .number = (int16_t)context->args[0],
					   .kind = CAPTURED_DELIVERY}};

	if (context->args[1] <= SENT_BY_KERNEL || !begin_notice(&notice, context->args[1]))
		return 0;
	notice.instruction = user_instruction();
	send_record(&notice.record, sizeof(notice));
	return 0;
}

/* Unlike the tracefs event, this sees a signal whose sender is not traced. */
SEC("raw_tp/signal_generate")
int systrail_send(struct bpf_raw_tracepoint_args *context)
{
	struct task_struct *sender = (void *)bpf_get_current_task();
	struct task_struct *target = (void *)context->args[2];
	uint64_t siginfo = context->args[1];
	struct notice notice = {.record = {.kernel_tid = BPF_CORE_READ(target, pid),
					   .value = (int32_t)context->args[4],
					   .number = (int16_t)context->args[0],
					   .kind = CAPTURED_SENDING}};

	if (sifts)
		release_call((uint32_t)notice.record.kernel_tid, false);
	if (!begin_notice(&notice, siginfo))
		return 0;
	if (siginfo == SENT_AS_IF_BY_KILL) {
		notice.pid = own_process_id(sender);
		notice.uid = (int32_t)bpf_get_current_uid_gid();
	}
	/* The kernel translates the sender's ids only in the copy that it queues. */
	if (notice.code <= SI_USER && notice.code != SI_TIMER && !see_same_ids(sender, target))
		notice.record.flags = CAPTURED_CODE_ONLY;
	send_record(&notice.record, sizeof(notice));
	return 0;
}

/* Unlike a syscall's, these programs can be interrupted by themselves. */
static __always_inline struct step_machine *begin_snapshot(uint32_t owner, enum capture_kind kind)
{
	uint32_t tid = (uint32_t)bpf_get_current_pid_tgid();
	struct step_machine *machine = traced(tid) ? machine_of(owner) : 0;

	if (!machine)
		return 0;
	if (machine->busy) {
		count_lost_record();
		return 0;
	}
	machine->busy = true;
	barrier();
	begin_record(machine, (struct capture_record){.kernel_tid = (int32_t)tid, .kind = kind});
	return machine;
}

static __always_inline void end_snapshot(struct step_machine *machine, uint32_t owner)
{
	if (!machine)
		return;
	add_stack(owner, copies_stacks);
	send_pieces(owner);
	machine->busy = false;
}

/* Other users of the same probe would miss the hit if this returned 0. */
SEC("kprobe")
int systrail_probe(void *context)
{
	(void)context;
	if (table.hits_get_stacks)
		end_snapshot(begin_snapshot(MACHINE_OF_PROBES, CAPTURED_HIT), MACHINE_OF_PROBES);
	return 1;
}

SEC("raw_tp")
int systrail_event(void *context)
{
	(void)context;
	if (table.hits_get_stacks)
		end_snapshot(begin_snapshot(MACHINE_OF_EVENTS, CAPTURED_HIT), MACHINE_OF_EVENTS);
	return 0;
}

struct bpf_perf_event_data {
	uint64_t addr;
} RELOCATED;

/*
 * Takes the place of perf's own sample. x86 traps just after the access, so if no other thread
 * shares the memory, it still holds what the access left.
 */
SEC("perf_event")
int systrail_access(struct bpf_perf_event_data *context)
{
	struct task_struct *task = (void *)bpf_get_current_task();
	struct step_machine *machine = begin_snapshot(MACHINE_OF_WATCHES, CAPTURED_ACCESS);
	struct capture_piece *piece = machine ? begin_piece(machine) : 0;
	uint64_t address = context->addr;

	if (piece) {
		bool known = on_x86() && BPF_CORE_READ(task, mm, mm_users.counter) == 1 &&
			     !bpf_probe_read_user(piece + 1, sizeof(uint64_t),
						  user_pointer(address & ~UINT64_C(7)));

		end_piece(machine, MACHINE_OF_WATCHES, piece,
			  (struct capture_piece){address, known ? sizeof(uint64_t) : 0,
						 CAPTURED_WATCHED});
	}
	end_snapshot(machine, MACHINE_OF_WATCHES);
	return 0;
}

uint64_t asked_registers[CAPTURE_REGISTERS_MAX];

/* Attached to nothing: systrail runs it with a descriptor of a blocked thread's folder in /proc. */
SEC("raw_tp")
int systrail_ask(struct bpf_raw_tracepoint_args *context)
{
	struct task_struct *task = task_of_folder((int32_t)context->args[0]);

	return task && registers_offset &&
	       !bpf_probe_read_kernel(asked_registers, registers_size(), user_registers(task));
}
