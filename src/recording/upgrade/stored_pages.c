#include "recording/upgrade/stored_pages.h"

#include <sys/param.h>
#include <unistd.h>

#include "recording/journal.h"

static bool read_page(struct stored_pages *pages, const struct stored_page *stored)
{
	size_t size = stored->size - PAGE_HEADER_SIZE;

	if (stored->size < PAGE_HEADER_SIZE || stored->size > JOURNAL_PAYLOAD_MAX)
		return false;
	if (stored->offset > pages->file_size || size > pages->file_size - stored->offset) {
		pages->is_cut = true;
		return false;
	}
	/* No byte belongs to two pages, so a small file cannot stand for an endless stream. */
	pages->bytes_read += size;
	if (pages->bytes_read > pages->file_size)
		return false;
	char *page = text_reserve(&pages->page, stored->size);

	memcpy(page, stored->header, PAGE_HEADER_SIZE);
	return pread(pages->fd, page + PAGE_HEADER_SIZE, size,
		     (off_t)(pages->base + stored->offset)) == (ssize_t)size &&
	       journal_checksum(page, stored->size) == stored->sum;
}

bool stored_pages_read(struct stored_pages *pages, struct chunk *chunk, const uint8_t *payload)
{
	struct stored_page stored = {0};

	memcpy(&stored, payload, MIN(chunk->size, sizeof(stored)));
	if (read_page(pages, &stored)) {
		*chunk = (struct chunk){CHUNK_PAGE, chunk->id, stored.size, chunk->time};
		return true;
	}
	chunk->id &= ~PAGE_OF_HITS;
	memcpy(&chunk->time, stored.header, sizeof(chunk->time));
	return false;
}
