/*
 * Reads memory of a blocked thread, but only what cannot have changed since its call began: pages
 * that no other thread or process can have written.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct still_memory {
	pid_t tid;
	bool alone;	/* no other thread has ever run in this memory */
	uint64_t frame; /* a stack pointer, the page above which is read all the same; or 0 */
};

/* Whether the address is one that is read only because of memory->frame. */
bool still_memory_is_unsure(const struct still_memory *memory, uint64_t address);

/* The thread must be blocked now, and still be in that call after the last read. */
struct still_memory still_memory_of(pid_t tid);
/* Copies a page or less of the thread's own stack, if that is in memory. Returns whether it did. */
bool still_memory_read_stack(pid_t tid, uint64_t address, void *out, size_t size);
/* Copies as much of size bytes as is in memory, whatever the thread is doing. */
size_t still_memory_read_present(pid_t tid, uint64_t address, void *out, size_t size);
/* Copies up to size bytes, which is a page at most. Returns how many it could vouch for. */
size_t still_memory_read(const struct still_memory *memory, uint64_t address, void *out,
			 size_t size);
