/* What runs at the entry and the exit of every syscall on the machine. */
#pragma once

#include <linux/errno.h>

#include "arrivals.bpf.h"
#include "hooks.bpf.h"
#include "machine.bpf.h"
#include "sieve.bpf.h"
#include "stacks.bpf.h"

#define ERRNO_MAX 4095
/* From here on, errors are the kernel's own, as for a call that is to be restarted. */
#define KERNEL_ERRNO_MIN 512
#define ARGUMENTS_SIZE (sizeof(struct event_entry) - sizeof(struct capture_record))
#define CALLERS_SIZE (32 * sizeof(uint64_t))

const volatile bool copies_callers;
#define copies_callers unless_lean(copies_callers)
const volatile uint32_t bpf_numbers[2]; /* of that call in each ABI, where there are spares */
uint32_t own_kernel_pid;
bool has_bpf_neighbour;
struct ring_map bell SEC(".maps");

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

static __always_inline bool needs_stack_at_entry(uint32_t tid, enum stack_need need, bool is_held)
{
	if (need != STACK_IF_SHOWN)
		return need;
	if (table.stacks_need_ns && !is_held) {
		uint64_t now = bpf_ktime_get_ns();

		bpf_map_update_elem(&call_starts, &tid, &now, BPF_ANY);
	}
	return !table.stacks_need_ns && !table.stacks_need_failure;
}

/* A call leaves the user's stack as it was. Our clock runs a little ahead of that of tracefs. */
static __always_inline bool needs_stack_at_exit(uint32_t tid, enum stack_need need, bool failed,
						bool is_sifted)
{
	uint64_t least_ns = table.stacks_need_ns;

	if (need != STACK_IF_SHOWN || (table.stacks_need_failure ? !failed : !least_ns))
		return false;
	const uint64_t *began =
		least_ns && !is_sifted ? bpf_map_lookup_elem(&call_starts, &tid) : 0;

	return !began || bpf_ktime_get_ns() - *began >= least_ns / 2;
}

static __always_inline void load_slots(struct step_machine *machine, const void *registers,
				       bool compat)
{
	struct capture_piece *room = begin_piece(machine);

	machine->slots[SLOT_UNBOUNDED] = UINT64_MAX;
	if (room)
		take_registers(machine->slots, room, registers, compat);
}

static __always_inline void add_callers(void *context, struct step_machine *machine)
{
	struct capture_piece *piece = begin_piece(machine);
	int64_t size = piece ? bpf_get_stack(context, piece + 1, CALLERS_SIZE, 0) : 0;

	if (piece && size > 0)
		end_piece(machine, MACHINE_OF_ENTRY, piece,
			  (struct capture_piece){0, (uint32_t)size, CAPTURED_CALLERS});
}

/* Each 32-bit call gets a record, and so does the next native one: that is how ABIs are told. */
static __always_inline void capture_entry(struct thread_entry *thread, struct capture_record head,
					  uint32_t number, const void *registers)
{
	bool compat = head.flags;
	bool tells_abi = compat || thread->state & LAST_CALL_WAS_COMPAT;
	uint32_t first = steps_of(compat, number)->entry;
	bool stack = needs_stack_at_entry((uint32_t)head.kernel_tid, stack_need_of(compat, number),
					  false);
	struct step_machine *machine =
		first || tells_abi || stack ? machine_of(MACHINE_OF_ENTRY) : 0;

	thread->state = 0;
	if (!machine)
		return;
	head.kind = CAPTURED_ENTRY;
	head.number = (int16_t)number;
	begin_record(machine, head);
	load_slots(machine, registers, compat);
	run_steps(machine, MACHINE_OF_ENTRY, first);
	if (stack)
		add_stack(MACHINE_OF_ENTRY, true);
	if (machine->used || machine->faulted || tells_abi)
		send_pieces(MACHINE_OF_ENTRY);
	compat |= tells_abi && machine->ring_was_full;
	thread->state =
		(compat ? LAST_CALL_WAS_COMPAT : 0) | (machine->faulted ? INPUT_WAS_ABSENT : 0);
}

static __always_inline void give_entry(void *context, struct thread_entry *thread,
				       struct capture_record head, uint32_t number,
				       const void *registers)
{
	uint32_t tid = (uint32_t)head.kernel_tid;
	bool compat = head.flags;
	enum sifting_way way = way_of(tid, compat, number);

	if (!way) {
		thread->state = 0;
		return;
	}
	struct step_machine *machine = machine_of(MACHINE_OF_ENTRY);
	struct holding *holding = own_holding();

	/* A release has lost its CPU in the middle. The spare program takes this call. */
	if (!machine || (holding && holding->is_busy))
		return;
	if (holding && holding->kernel_tid)
		send_held_call();
	head.kind = EVENT_ENTRY;
	head.value = (int32_t)number;
	begin_record(machine, head);
	load_slots(machine, registers, compat);
	__builtin_memcpy(__builtin_assume_aligned(machine->pieces, sizeof(uint64_t)),
			 machine->slots, ARGUMENTS_SIZE);
	machine->used = ARGUMENTS_SIZE;
	run_common_steps(machine, MACHINE_OF_ENTRY, steps_of(compat, number)->entry);
	if (copies_callers)
		add_callers(context, machine);
	if (needs_stack_at_entry(tid, stack_need_of(compat, number), holding && way == SIFT_DECIDE))
		add_stack(MACHINE_OF_ENTRY, true);
	/* The state is set first: an interrupt may add to it once the call is held. */
	thread->state = machine->faulted ? INPUT_WAS_ABSENT : 0;
	if (holding && way == SIFT_DECIDE && !(machine->record.flags & CAPTURED_CONTINUES))
		hold_call(holding, machine);
	else
		thread->state |= send_entry(machine);
}

static __always_inline void watch_for_exec(struct task_struct *task, const void *context)
{
	uint32_t number = entered_number(context);
	struct step_machine *machine =
		may_be_wanted_exec(number) ? machine_of(MACHINE_OF_ENTRY) : 0;
	const struct holding *holding = machine ? own_holding() : 0;

	if (!machine || (holding && (holding->is_busy || holding->kernel_tid)))
		return;
	bool compat = in_compat_call(task);

	take_registers(machine->slots, machine->pieces, saved_registers(task, context), compat);
	keep_exec(machine, running_tid(task), number, compat);
}

/* Any other user of BPF may come to need the spare programs, so systrail is told at once. */
static __always_inline void watch_for_bpf(uint32_t number)
{
	uint64_t nothing = 0;

	if (bpf_numbers[0] && (number == bpf_numbers[0] || number == bpf_numbers[1]) &&
	    !has_bpf_neighbour && bpf_get_current_pid_tgid() >> 32 != own_kernel_pid) {
		has_bpf_neighbour = true;
		bpf_ringbuf_output(&bell, &nothing, sizeof(nothing), BPF_RB_FORCE_WAKEUP);
	}
}

SEC("raw_tp/sys_enter")
int systrail_enter(void *context)
{
	struct task_struct *task = running_task();
	struct capture_record head = {.kernel_tid = (int32_t)running_tid(task)};
	struct thread_entry *thread = entry_of((uint32_t)head.kernel_tid);

	watch_for_bpf(entered_number(context));
	if (copies_stacks || watches)
		learn_registers_offset(task, saved_registers(task, context));
	if (!thread)
		return PASS_ON;
	enum thread_listing listing = listing_of(thread);

	if (listing < THREAD_CAPTURED) {
		if (selects)
			watch_for_exec(task, context);
		return PASS_ON;
	}
	head.flags = in_compat_call(task) ? CAPTURED_COMPAT : 0;
	if (is_captured(listing))
		capture_entry(thread, head, entered_number(context),
			      saved_registers(task, context));
	else if (is_sourced(listing) && is_announced(listing, 0))
		give_entry(context, thread, head, entered_number(context),
			   saved_registers(task, context));
	else
		thread->state = ENTRY_WAS_LOST;
	return PASS_ON;
}

/* What an exit adds to its call. */
struct ending {
	int64_t result;
	const void *context;
	uint32_t outputs, late; /* first steps */
	bool compat, failed, stack, is_whole, lacks_entry;
};

static __always_inline void choose_steps(struct ending *ending, uint8_t state, uint32_t number)
{
	const struct call_steps *call = steps_of(ending->compat, number);

	if (state & INPUT_WAS_ABSENT)
		ending->late =
			state & HAS_NEW_PROGRAM ? table.new_stack[ending->compat] : call->late;
	if (!(state & HAS_NEW_PROGRAM))
		ending->outputs = ending->failed ? call->failure : call->success;
	if (!(state & BETWEEN_CALLS) || state & HAS_NEW_PROGRAM || !has_seccomp(running_task()))
		return;
	/* A refusal is brief and changes nothing. A supervisor's answer may be neither. */
	bool is_refused =
		ending->failed && ending->result != -EINTR && ending->result > -KERNEL_ERRNO_MIN;

	ending->lacks_entry = true;
	ending->late = is_refused ? call->entry : call->late;
	ending->stack = stack_need_of(ending->compat, number);
}

/* Steps may replace the arguments, so each run of them begins anew. A held entry has them. */
static __always_inline void reload_slots(struct step_machine *machine, const struct ending *ending)
{
	if (ending->is_whole && !(machine->record.flags & CAPTURED_CONTINUES))
		__builtin_memcpy(machine->slots,
				 __builtin_assume_aligned(machine->pieces, sizeof(uint64_t)),
				 ARGUMENTS_SIZE);
	else
		load_slots(machine, saved_registers(running_task(), ending->context),
			   ending->compat);
}

static __always_inline void add_arguments(struct step_machine *machine, uint32_t owner)
{
	struct capture_piece *piece = begin_piece(machine);

	if (!piece)
		return;
	*piece = (struct capture_piece){0, ARGUMENTS_SIZE, CAPTURED_ARGUMENTS};
	__builtin_memcpy(piece + 1, machine->slots, ARGUMENTS_SIZE);
	use_room(machine, owner, sizeof(*piece) + ARGUMENTS_SIZE);
}

static __always_inline void add_outputs(struct step_machine *machine, uint32_t owner,
					const struct ending *ending)
{
	machine->slots[SLOT_RESULT] = (uint64_t)ending->result;
	if (ending->outputs) {
		reload_slots(machine, ending);
		if (ending->is_whole)
			run_common_steps(machine, owner, ending->outputs);
		else
			run_steps(machine, owner, ending->outputs);
	}
	if (ending->late || ending->lacks_entry) {
		reload_slots(machine, ending);
		if (ending->lacks_entry)
			add_arguments(machine, owner);
		run_steps(machine, owner, ending->late);
	}
	if (copies_stacks && ending->stack)
		add_stack(owner, true);
}

static __always_inline void capture_exit(struct thread_entry *thread, uint32_t tid, uint32_t number,
					 struct ending *ending)
{
	uint8_t state = thread->state;
	bool new_program = state & HAS_NEW_PROGRAM;

	choose_steps(ending, state, number);
	ending->stack |= needs_stack_at_exit(tid, stack_need_of(ending->compat, number),
					     ending->failed, false);
	thread->state = (state & LAST_CALL_WAS_COMPAT) | BETWEEN_CALLS;
	struct step_machine *machine = ending->late || ending->outputs || ending->stack ||
						       ending->lacks_entry || new_program
					       ? machine_of(MACHINE_OF_EXIT)
					       : 0;

	if (!machine)
		return;
	begin_record(machine,
		     (struct capture_record){.kernel_tid = (int32_t)tid,
					     .value = (int32_t)ending->result,
					     .number = (int16_t)number,
					     .kind = CAPTURED_EXIT,
					     .flags = (ending->compat ? CAPTURED_COMPAT : 0) |
						      (new_program ? CAPTURED_NEW_PROGRAM : 0)});
	add_outputs(machine, MACHINE_OF_EXIT, ending);
	if (machine->used || new_program)
		send_pieces(MACHINE_OF_EXIT);
}

/* Turns the held entry into a whole call. Returns the time of its end, or 0 if it is not sent. */
static __always_inline uint64_t end_held_call(struct step_machine *machine,
					      const struct ending *ending)
{
	uint64_t end = may_be_wanted(&machine->record, ending->result, ending->failed)
			       ? sift_call(&machine->record, ending->failed)
			       : 0;

	machine->record.kind = EVENT_CALL;
	machine->record.number = (int16_t)(sizeof(machine->record) + machine->used);
	return end;
}

/* An exit whose entry was lost is counted with it. One that had none is of a refused call. */
static __always_inline bool sends_exit(uint8_t state, uint32_t tid, bool compat, uint32_t number)
{
	if (state & ENTRY_WAS_LOST)
		count_loss(lost_records);
	return !(state & ENTRY_WAS_LOST) && (state & ENTRY_WAS_SENT || way_of(tid, compat, number));
}

static __always_inline void give_exit(struct thread_entry *thread, uint32_t tid, uint32_t number,
				      struct ending *ending)
{
	bool is_whole = take_held_call(tid);
	uint8_t state = thread->state;

	thread->state = BETWEEN_CALLS;
	if (!is_whole && !sends_exit(state, tid, ending->compat, number))
		return;
	uint32_t owner = is_whole ? MACHINE_OF_ENTRY : MACHINE_OF_EXIT;
	struct step_machine *machine = machine_of(owner);
	uint64_t end = 0;

	if (!machine || (is_whole && !(end = end_held_call(machine, ending))))
		return;
	if (!is_whole)
		begin_record(machine, (struct capture_record){
					      bpf_ktime_get_ns(), (int32_t)tid, (int32_t)number,
					      .kind = EVENT_EXIT,
					      .flags = ending->compat ? CAPTURED_COMPAT : 0});
	/* The rest of a struct event_exit has the same layout, with no time. */
	struct call_result *tail = (struct call_result *)begin_piece(machine);

	if (!tail)
		return;
	*tail = (struct call_result){ending->result, end};
	use_room(machine, owner, sizeof(*tail));
	ending->is_whole = is_whole;
	choose_steps(ending, state, number);
	ending->stack |= needs_stack_at_exit(tid, stack_need_of(ending->compat, number),
					     ending->failed, is_whole);
	add_outputs(machine, owner, ending);
	send_pieces_of(machine);
}

static __always_inline int64_t result_of(int64_t returned, bool compat)
{
	return compat ? (int32_t)returned : returned;
}

SEC("raw_tp/sys_exit")
int systrail_exit(void *context)
{
	struct task_struct *task = running_task();
	uint32_t tid = running_tid(task);
	struct thread_entry *thread = traced(tid);

	if (!thread)
		return PASS_ON;
	enum thread_listing listing = listing_of(thread);
	uint32_t number = returning_number(task, context);
	struct ending ending = {.context = context, .compat = in_compat_call(task)};

	ending.result = result_of(returned_value(context), ending.compat);
	ending.failed = ending.result < 0 && ending.result >= -ERRNO_MAX;
	if (is_captured(listing)) {
		capture_exit(thread, tid, number, &ending);
	} else if (is_sourced(listing) && is_announced(listing, EVENT_NEWBORN)) {
		/* A 32-bit address is no negative number. */
		ending.result = ending.failed ? ending.result : returned_value(context);
		give_exit(thread, tid, number, &ending);
	} else {
		thread->state = 0;
	}
	return PASS_ON;
}

/* The thread's entry, if it is sourced and the kernel has skipped the program before this one. */
static __always_inline struct thread_entry *left_to_spare(uint32_t tid)
{
	struct thread_entry *thread = entry_of(tid);

	if (!thread || listing_of(thread) != THREAD_SOURCED)
		return 0;
	uint8_t state = thread->state;

	thread->state = state | SPARE_RAN_LAST;
	return state & SPARE_RAN_LAST ? thread : 0;
}

/* These two give what raw_syscalls would. They may lose their CPU, so they share no room. */
SEC("raw_tp/sys_enter")
int systrail_spare_enter(struct bpf_raw_tracepoint_args *context)
{
	struct task_struct *task = running_task();
	uint32_t tid = running_tid(task);
	struct thread_entry *thread = left_to_spare(tid);
	uint64_t slots[SLOT_INSTRUCTION + 1];

	if (!thread || !reads_in_place)
		return 0;
	bool compat = in_compat_call(task);
	struct event_entry entry = {.head = {.kernel_tid = (int32_t)tid,
					     .value = (int32_t)context->args[1],
					     .kind = EVENT_ENTRY,
					     .flags = compat ? CAPTURED_COMPAT : 0}};

	thread->state = SPARE_RAN_LAST;
	if (!way_of(tid, compat, (uint32_t)entry.head.value))
		return 0;
	take_registers(slots, 0, (const void *)bpf_task_pt_regs(task), compat);
	__builtin_memcpy(entry.args, slots, sizeof(entry.args));
	thread->state |= send_record(&entry.head, sizeof(entry)) ? ENTRY_WAS_SENT : ENTRY_WAS_LOST;
	return 0;
}

SEC("raw_tp/sys_exit")
int systrail_spare_exit(struct bpf_raw_tracepoint_args *context)
{
	struct task_struct *task = running_task();
	uint32_t tid = running_tid(task);
	struct thread_entry *thread = left_to_spare(tid);

	if (!thread || !reads_in_place)
		return 0;
	bool compat = in_compat_call(task);
	uint8_t state = thread->state;
	struct event_exit exit = {
		{.kernel_tid = (int32_t)tid,
		 .value = (int32_t)call_number((const void *)bpf_task_pt_regs(task)),
		 .kind = EVENT_EXIT,
		 .flags = compat ? CAPTURED_COMPAT : 0},
		(int64_t)context->args[1],
		0};

	thread->state = SPARE_RAN_LAST;
	if (sends_exit(state, tid, compat, (uint32_t)exit.head.value))
		send_record(&exit.head, sizeof(exit));
	return 0;
}

SEC("raw_tp/sched_switch")
int systrail_switch(void *context)
{
	(void)context;
	release_call();
	return 0;
}

/* Attached to nothing: systrail runs it on a CPU whose call has been held for long. */
SEC("raw_tp")
int systrail_release(void *context)
{
	(void)context;
	release_call();
	return 0;
}
