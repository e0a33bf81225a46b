#include "source/outbox.h"

uint8_t *outbox_reserve(struct outbox *outbox, size_t size)
{
	struct text *block = &outbox->block;

	if (block->len + CHUNK_SPAN(size) >= SPOOL_BLOCK_SIZE && block->len)
		spool_put(outbox->spool, block);
	return (uint8_t *)text_reserve(block, CHUNK_SPAN(size)) + sizeof(struct chunk);
}

void outbox_commit(struct outbox *outbox, struct chunk chunk)
{
	memcpy(outbox->block.data + outbox->block.len, &chunk, sizeof(chunk));
	outbox->block.len += CHUNK_SPAN(chunk.size);
}
