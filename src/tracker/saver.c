#include "tracker/saver.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "tracker/tracker_state.h"
#include "wire/pieces.h"

struct saved_record {
	struct record record;
	size_t offset; /* of its bytes */
};

void saver_add(struct saver *saver, const struct record *record)
{
	ARRAY_PUSH(saver->records, saver->count, (struct saved_record){*record, saver->bytes.len});
	text_add(&saver->bytes, record->data, record->size);
	/* So that each is aligned, and no two have one offset. */
	text_repeat(&saver->bytes, '\0', sizeof(uint64_t) - record->size % sizeof(uint64_t));
}

/* A record for each piece, so that none is too large. */
void saver_add_pieces(struct saver *saver, struct capture_record head, const struct text *pieces)
{
	struct span rest = {(const uint8_t *)pieces->data, pieces->len};
	struct capture_piece piece;
	struct text record = {0};

	for (const uint8_t *bytes; pieces_next(&rest, &piece, &bytes);) {
		record.len = 0;
		head.size = (uint16_t)(sizeof(head) + sizeof(piece) +
				       roundup(piece.size, sizeof(uint64_t)));
		head.flags =
			(head.flags & ~CAPTURED_UNFINISHED) | (rest.size ? CAPTURED_UNFINISHED : 0);
		text_add(&record, &head, sizeof(head));
		pieces_add(&record, piece.kind, piece.address, bytes, piece.size);
		saver_add(saver, &(struct record){head.time, (const uint8_t *)record.data, 0,
						  head.size, head.cpu, RECORD_CAPTURE});
		head.flags |= CAPTURED_CONTINUES;
	}
	text_free(&record);
}

static void post(void *context, enum note_type type, uint64_t time, const void *payload,
		 size_t size)
{
	saver_add(context,
		  &(struct record){time, payload, type, (uint32_t)size, .kind = RECORD_NOTE});
}

static int by_time(const void *left, const void *right)
{
	const struct saved_record *a = left;
	const struct saved_record *b = right;

	if (a->record.time != b->record.time)
		return a->record.time < b->record.time ? -1 : 1;
	if ((a->record.kind == RECORD_NOTE) != (b->record.kind == RECORD_NOTE))
		return a->record.kind == RECORD_NOTE ? -1 : 1;
	return (a->offset > b->offset) - (a->offset < b->offset);
}

uint64_t tracker_save(struct tracker *tracker, uint64_t now, struct record_sink out)
{
	struct saver saver = {.notes = {post, &saver}};
	uint64_t begins = now;

	EACH_DECODER(tracker, save, &saver);
	if (saver.count)
		qsort(saver.records, saver.count, sizeof(*saver.records), by_time);
	for (size_t i = 0; i < saver.count; i++)
		begins = MIN(begins,
			     saver.records[i].record.time ? saver.records[i].record.time : now);
	for (size_t i = 0; i < saver.count; i++) {
		struct record *record = &saver.records[i].record;

		record->time = MAX(record->time, begins);
		record->data = (const uint8_t *)saver.bytes.data + saver.records[i].offset;
		out.record(out.context, record);
	}
	free(saver.records);
	text_free(&saver.bytes);
	return begins;
}
