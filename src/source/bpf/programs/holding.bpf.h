/*
 * A call's entry waits in the machine of its CPU until its exit. Then it is sent whole, in one
 * record, or only counted, or dropped as the filters say. If anything else must be seen inside the
 * call, or the thread leaves the CPU, the entry is released: it is sent, and systrail decides.
 */
#pragma once

#include "threads.bpf.h"

/* No program that holds a call can lose its CPU. */
const volatile bool holds_calls;
const volatile bool counts_calls;

/* By CPU. systrail reads it, to release a call that runs for long. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1); /* set before loading */
	__uint(map_flags, BPF_F_MMAPABLE);
	__type(key, uint32_t);
	__type(value, struct holding);
} holdings SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1); /* set before loading */
	__type(key, uint32_t);
	__type(value, struct call_totals);
} totals SEC(".maps");

static __always_inline struct holding *own_holding(void)
{
	uint32_t cpu = bpf_get_smp_processor_id();

	return holds_calls ? bpf_map_lookup_elem(&holdings, &cpu) : 0;
}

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
	send_pieces(MACHINE_OF_ENTRY);
	return machine->ring_was_full ? ENTRY_WAS_LOST : ENTRY_WAS_SENT;
}

static __always_inline void hold_call(struct holding *holding, struct step_machine *machine)
{
	holding->start = machine->record.time = bpf_ktime_get_ns();
	barrier();
	holding->kernel_tid = machine->record.kernel_tid;
}

/* Whether this thread's entry was still held. An interrupt may release it until then. */
static __always_inline bool take_held_call(uint32_t tid)
{
	struct holding *holding = own_holding();

	if (!holding || holding->is_busy)
		return false;
	holding->is_busy = true;
	barrier();
	bool is_held = (uint32_t)holding->kernel_tid == tid;

	if (is_held)
		holding->kernel_tid = 0;
	barrier();
	holding->is_busy = false;
	return is_held;
}

__noinline int send_held_call(void)
{
	struct step_machine *machine = machine_of(MACHINE_OF_ENTRY);
	struct holding *holding = own_holding();

	if (!machine || !holding || holding->is_busy)
		return 0;
	holding->is_busy = true;
	barrier();
	uint32_t tid = (uint32_t)holding->kernel_tid;
	struct thread_entry *thread = tid ? entry_of(tid) : 0;

	holding->kernel_tid = 0;
	if (thread)
		thread->state |= send_entry(machine);
	if (thread && table.stacks_need_ns)
		bpf_map_update_elem(&call_starts, &tid, &holding->start, BPF_ANY);
	barrier();
	holding->is_busy = false;
	return 0;
}

/* Sends the entry that this CPU holds, if any, so that it comes before what is sent next. */
static __always_inline void release_call(void)
{
	const struct holding *holding = own_holding();

	if (holding && holding->kernel_tid)
		send_held_call();
}

static __always_inline void count_call(const struct capture_record *call, bool failed, uint64_t ns)
{
	uint32_t index = (call->flags & CAPTURED_COMPAT ? STEP_CALL_NUMBERS : 0) + call->value;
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

/* Returns when a held call ended, if it is to be sent; else 0. */
static __always_inline uint64_t sift_call(const struct capture_record *entry, bool failed)
{
	if (!(failed ? table.sifting.shows_failed : table.sifting.shows_successful))
		return 0;
	uint64_t now = bpf_ktime_get_ns();

	if (now - entry->time < table.sifting.least_ns)
		return 0;
	if (!counts_calls)
		return now;
	count_call(entry, failed, now - entry->time);
	return 0;
}
