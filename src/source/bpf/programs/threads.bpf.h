/* Which threads the BPF program acts for, and what it keeps for each. */
#pragma once

#include "records.bpf.h"

/* Under --all, the listing of each thread that has none; else THREAD_UNLISTED. */
const volatile uint8_t listing_of_all;
const volatile bool captures; /* some threads may have tracefs as their source */
struct step_table table;

/*
 * Who is traced, by the kernel's thread ids. As an array it costs the
 * machine's other processes one load for each call, and it cannot fill up. systrail makes it.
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
	uint64_t place = place_in_block(tid);

	/* Older verifiers lose the bounds in that sum. */
	barrier_var(place);
	return block ? &block->threads[place % THREADS_PER_BLOCK] : 0;
}

static __always_inline uint32_t own_tid(void)
{
	return (uint32_t)bpf_get_current_pid_tgid();
}

static __always_inline enum thread_listing listing_of(const struct thread_entry *thread)
{
	uint8_t listing = thread->listing;

	return listing_of_all && !listing ? listing_of_all : listing;
}

static __always_inline bool is_sourced(enum thread_listing listing)
{
	return gives_calls && listing >= THREAD_SOURCED;
}

static __always_inline bool is_captured(enum thread_listing listing)
{
	return captures && listing == THREAD_CAPTURED;
}

static __always_inline struct thread_entry *traced(uint32_t tid)
{
	struct thread_entry *thread = entry_of(tid);

	return thread && listing_of(thread) >= THREAD_CAPTURED ? thread : 0;
}

/* When each thread's call began, while only slow calls get a stack. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 1); /* set before loading */
	__type(key, uint32_t);
	__type(value, uint64_t);
} call_starts SEC(".maps");
