/*
 * Decides in the kernel which calls systrail needs to see. A call's entry waits in the machine of
 * its CPU until the exit tells whether it is shown. If the thread leaves the CPU first, the entry
 * is sent then, and systrail decides.
 */
#pragma once

#include "records.bpf.h"
#include "threads.bpf.h"

#define ERRNO_MAX 4095

const volatile bool counts_calls;

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1); /* set before loading */
	__type(key, uint32_t);
	__type(value, struct call_totals);
} totals SEC(".maps");

static __always_inline enum sifting_way way_of(uint32_t tid, bool compat, uint64_t number)
{
	if (!table.sifting.is_on)
		return SIFT_IGNORE;
	barrier_var(number);
	enum sifting_way way = number < STEP_CALL_NUMBERS ? table.sifting.ways[compat][number]
							  : table.sifting.unknown_way;

	return way && tid == table.sifting.launched ? SIFT_SEND : way;
}

/* Returns what to add to the thread's state. */
static __always_inline uint8_t send_entry(struct step_machine *machine)
{
	machine->held = 0;
	/* Each ring must stay in order of time, and the parts of one record have the same. */
	if (!(machine->record.flags & CAPTURED_CONTINUES))
		machine->record.time = bpf_ktime_get_ns();
	send_pieces(MACHINE_OF_ENTRY);
	return machine->ring_was_full ? ENTRY_WAS_LOST : ENTRY_WAS_SENT;
}

/* Ends the entry's record with the call itself. Returns what to add to the thread's state. */
static __always_inline uint8_t sift_entry(struct step_machine *machine, enum sifting_way way,
					  const void *registers, bool ran_steps)
{
	struct capture_piece *piece = begin_piece(machine);

	if (!piece)
		return ENTRY_WAS_LOST;
	if (ran_steps)
		take_registers(machine->slots, piece, registers,
			       machine->record.flags & CAPTURED_COMPAT);
	machine->start = machine->record.time;
	*piece = (struct capture_piece){machine->start, CAPTURED_CALL_SIZE, CAPTURED_CALL};
	__builtin_memcpy(__builtin_assume_aligned(piece + 1, sizeof(uint64_t)), machine->slots,
			 CAPTURED_CALL_SIZE);
	machine->used += sizeof(*piece) + CAPTURED_CALL_SIZE;
	if (way == SIFT_SEND || machine->record.flags & CAPTURED_CONTINUES)
		return send_entry(machine);
	barrier();
	machine->held = machine->record.kernel_tid;
	return 0;
}

/* Something has happened to this thread that systrail must see inside its call. */
static __always_inline void release_call(uint32_t tid, bool note_start)
{
	struct step_machine *machine = machine_of(MACHINE_OF_ENTRY);

	if (!machine || !tid || (uint32_t)machine->held != tid || machine->busy)
		return;
	struct thread_entry *thread = entry_of(tid);
	uint8_t sent = send_entry(machine);

	if (thread)
		thread->state |= sent;
	if (note_start)
		bpf_map_update_elem(&call_starts, &tid, &machine->start, BPF_ANY);
}

static __always_inline void count_call(const struct capture_record *call, bool failed, uint64_t ns)
{
	uint32_t index = (call->flags & CAPTURED_COMPAT ? STEP_CALL_NUMBERS : 0) + call->number;
	struct call_totals *sums = bpf_map_lookup_elem(&totals, &index);
	uint64_t overhead_ns = table.sifting.overhead_ns;

	if (!sums)
		return;
	ns = ns > overhead_ns ? ns - overhead_ns : 0;
	if (!sums->calls++ || ns < sums->min_ns)
		sums->min_ns = ns;
	if (ns > sums->max_ns)
		sums->max_ns = ns;
	sums->errors += failed;
	sums->total_ns += ns;
}

/* Returns when the call ended, if its entry has now been sent; else 0. */
static __always_inline uint64_t judge_held(struct step_machine *machine, bool failed)
{
	machine->held = 0;
	if (!(failed ? table.sifting.shows_failed : table.sifting.shows_successful))
		return 0;
	uint64_t now = bpf_ktime_get_ns();

	if (now - machine->start < table.sifting.least_ns)
		return 0;
	if (counts_calls)
		count_call(&machine->record, failed, now - machine->start);
	else if (send_entry(machine) == ENTRY_WAS_SENT)
		return now;
	else
		count_lost_record();
	return 0;
}

/* Returns when the call ended, if its exit is to be sent; else 0. */
static __always_inline uint64_t sift_exit(const struct thread_entry *thread, uint32_t tid,
					  bool compat, uint32_t number, bool failed)
{
	struct step_machine *machine = machine_of(MACHINE_OF_ENTRY);
	uint64_t end = 0;

	if (!machine)
		return 0;
	/* An interrupt may send a signal, and so release the call. */
	machine->busy = true;
	barrier();
	if ((uint32_t)machine->held == tid)
		end = judge_held(machine, failed);
	else if (thread->state & ENTRY_WAS_LOST)
		count_lost_record();
	else if (thread->state & ENTRY_WAS_SENT || way_of(tid, compat, number))
		end = bpf_ktime_get_ns();
	barrier();
	machine->busy = false;
	return end;
}

static __always_inline void add_return(struct step_machine *machine, int64_t result, uint64_t end)
{
	struct capture_piece *piece = begin_piece(machine);

	if (!piece)
		return;
	*piece = (struct capture_piece){end, sizeof(result), CAPTURED_RETURN};
	*(int64_t *)(piece + 1) = result;
	machine->used += sizeof(*piece) + sizeof(result);
}
