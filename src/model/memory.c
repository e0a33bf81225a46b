#include "model/memory.h"

#include <stdlib.h>

#include "base/alloc.h"

/* No call needs more; a damaged recording could otherwise pile up pieces without end. */
#define PIECES_MAX 16384
/* The smallest page that any kernel has. A long copy comes in pieces that end at its multiples. */
#define PAGE_MIN 4096

static bool goes_on_at(const struct piece *piece, uint64_t address, uint32_t flags)
{
	return piece->address + piece->size == address && piece->flags == flags &&
	       !(flags & PIECE_STRING);
}

/* The piece that these bytes continue, moved to the end if need be; or NULL. */
static struct piece *piece_before(struct memory *memory, uint64_t address, uint32_t flags)
{
	for (uint32_t i = address % PAGE_MIN ? 0 : memory->count; i--;) {
		struct piece *piece = &memory->pieces[i];

		if (!goes_on_at(piece, address, flags))
			continue;
		if (piece->offset + piece->size != memory->bytes.len) {
			char *copy = xmemdup(memory->bytes.data + piece->offset, piece->size);

			piece->offset = (uint32_t)memory->bytes.len;
			text_add(&memory->bytes, copy, piece->size);
			free(copy);
		}
		return piece;
	}
	return NULL;
}

void memory_add(struct memory *memory, uint64_t address, const void *bytes, size_t size,
		uint32_t flags)
{
	if (!size || memory->count == PIECES_MAX || memory->bytes.len + size > MEMORY_BYTES_MAX)
		return;
	struct piece *before = piece_before(memory, address, flags);

	if (before) {
		before->size += (uint32_t)size;
		text_add(&memory->bytes, bytes, size);
		return;
	}
	if (memory->count == memory->capacity) {
		memory->capacity = memory->capacity ? memory->capacity * 2 : 4;
		memory->pieces = xrealloc(memory->pieces, memory->capacity, sizeof(struct piece));
	}
	memory->pieces[memory->count++] =
		(struct piece){address, (uint32_t)memory->bytes.len, (uint32_t)size, flags};
	text_add(&memory->bytes, bytes, size);
}

struct span memory_at(const struct memory *memory, enum memory_time time, uint64_t address)
{
	struct span best = {0};

	for (uint32_t i = 0; i < memory->count; i++) {
		const struct piece *piece = &memory->pieces[i];
		uint64_t skip = address - piece->address;

		if (!!(piece->flags & PIECE_AFTER) != (time == MEMORY_AFTER) ||
		    skip >= piece->size || piece->size - skip <= best.size)
			continue;
		best.data = (const uint8_t *)memory->bytes.data + piece->offset + skip;
		best.size = piece->size - skip;
	}
	return best;
}

bool memory_read(const struct memory *memory, enum memory_time time, uint64_t address, void *out,
		 size_t size)
{
	struct span span = memory_at(memory, time, address);

	if (!span.data || span.size < size)
		return false;
	memcpy(out, span.data, size);
	return true;
}

struct span memory_string(const struct memory *memory, enum memory_time time, uint64_t address,
			  bool *cut)
{
	struct span span = memory_at(memory, time, address);
	const uint8_t *end = span.data ? memchr(span.data, '\0', span.size) : NULL;

	*cut = !end;
	if (end)
		span.size = (size_t)(end - span.data);
	return span;
}

void memory_clear(struct memory *memory)
{
	memory->count = 0;
	memory->bytes.len = 0;
}

void memory_free(struct memory *memory)
{
	free(memory->pieces);
	text_free(&memory->bytes);
	*memory = (struct memory){0};
}

void memory_add_all(struct memory *memory, const struct memory *other)
{
	for (uint32_t i = 0; i < other->count; i++)
		memory_add(memory, other->pieces[i].address,
			   other->bytes.data + other->pieces[i].offset, other->pieces[i].size,
			   other->pieces[i].flags);
}
