/* Which threads the BPF program acts for, and what it keeps for each. */
#pragma once

#include "kernel.bpf.h"

const volatile bool traces_everyone;
struct step_table table;

/*
 * A mirror of the instance's pid list, by the kernel's thread ids. As an array it costs the
 * machine's other processes one load for each call, and it cannot fill up.
 */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, THREAD_IDS / THREADS_PER_BLOCK);
	__uint(map_flags, BPF_F_MMAPABLE);
	__type(key, uint32_t);
	__type(value, struct thread_block);
} threads SEC(".maps");

static __always_inline struct thread_entry *entry_of(uint32_t tid)
{
	uint32_t index = tid / THREADS_PER_BLOCK;
	struct thread_block *block = bpf_map_lookup_elem(&threads, &index);

	return block ? &block->threads[tid % THREADS_PER_BLOCK] : 0;
}

static __always_inline struct thread_entry *traced(uint32_t tid)
{
	struct thread_entry *thread = entry_of(tid);

	if (!thread || (traces_everyone ? thread->listing == THREAD_EXCLUDED
					: thread->listing != THREAD_LISTED))
		return 0;
	return thread;
}

/* Neighbouring ids share a cache line, so nothing is written unless it changes. */
static __always_inline void set_state(struct thread_entry *thread, uint8_t state)
{
	if (thread->state != state)
		thread->state = state;
}

/* When each thread's call began, while only slow calls get a stack. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 1); /* set before loading */
	__type(key, uint32_t);
	__type(value, uint64_t);
} call_starts SEC(".maps");
