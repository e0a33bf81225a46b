/* The pieces of the target's memory that were captured for one call. Every byte here is true. */
#pragma once

#include <stdbool.h>

#include "base/span.h"
#include "base/text.h"
#include "wire/note.h"

/* More than any call can have captured: 1,024 vectors of 64 KiB, twice. */
#define MEMORY_BYTES_MAX ((size_t)256 << 20)

enum memory_time {
	MEMORY_BEFORE, /* as the call found it */
	MEMORY_AFTER,  /* as the call left it */
};

struct piece {
	uint64_t address;
	uint32_t offset; /* into memory.bytes */
	uint32_t size;
	uint32_t flags;
};

/* Starts as all zeros, and keeps its storage from call to call. */
struct memory {
	struct piece *pieces;
	uint32_t count;
	uint32_t capacity;
	struct text bytes;
};

/*
 * Keeps a copy of size bytes that lay at address. flags are of enum piece_flag. Bytes at the start
 * of a page join the piece that ends there.
 */
void memory_add(struct memory *memory, uint64_t address, const void *bytes, size_t size,
		uint32_t flags);
/* Keeps a copy of each piece of another. */
void memory_add_all(struct memory *memory, const struct memory *other);
/* The longest captured run of bytes from address on. */
struct span memory_at(const struct memory *memory, enum memory_time time, uint64_t address);
/* Copies exactly size bytes, or returns false. */
bool memory_read(const struct memory *memory, enum memory_time time, uint64_t address, void *out,
		 size_t size);
/* The C string at address, less its NUL. Sets *cut when its end was not captured. */
struct span memory_string(const struct memory *memory, enum memory_time time, uint64_t address,
			  bool *cut);
/* Forgets the pieces, and keeps the storage. */
void memory_clear(struct memory *memory);
/* Frees the storage too, and leaves the memory empty and fit for use. */
void memory_free(struct memory *memory);
