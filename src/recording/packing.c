#include "recording/packing.h"

#include <sys/param.h>

#include "model/memory.h"

/* A damaged byte costs one chunk. */
#define CHUNK_FULL ((size_t)8192)
#define PART_SIZE ((size_t)1 << 20)

static void send(struct packer *packer, unsigned part, size_t offset, size_t size)
{
	const struct capture_record *first = (const void *)packer->records.data;

	packer->out.feed(
		packer->out.context,
		&(struct chunk){CHUNK_RECORDS, (uint16_t)part, (uint32_t)size, first->time},
		packer->records.data + offset);
}

void packer_flush(struct packer *packer, uint64_t mark)
{
	if (packer->records.len)
		send(packer, 0, 0, packer->records.len);
	packer->records.len = 0;
	if (mark)
		packer->out.feed(packer->out.context,
				 &(struct chunk){.kind = CHUNK_MARK, .time = mark}, NULL);
}

static void send_in_parts(struct packer *packer)
{
	size_t total = packer->records.len;

	for (size_t at = 0; at < total; at += PART_SIZE)
		send(packer,
		     (at ? RECORD_PART_LATER : RECORD_PART_FIRST) |
			     (total - at <= PART_SIZE ? RECORD_PART_LAST : 0),
		     at, MIN(PART_SIZE, total - at));
	text_free(&packer->records);
}

static void put_record(struct text *out, const struct record *record, size_t skip, size_t size)
{
	struct capture_record *head = (void *)text_reserve(out, size);

	((uint64_t *)(void *)head)[size / sizeof(uint64_t) - 1] = 0;
	memcpy((char *)head + skip, record->data, record->size);
	if (skip)
		*head = (struct capture_record){record->time, .value = (int32_t)record->size,
						.cpu = record->cpu, .kind = STORED_TRACEFS_RECORD};
	head->size = size > UINT16_MAX ? 0 : (uint16_t)size;
	out->len += size;
}

void packer_add(void *context, const struct record *record)
{
	struct packer *packer = context;
	size_t skip = record->kind == RECORD_TRACEFS ? sizeof(struct capture_record) : 0;
	size_t size = roundup(skip + record->size, sizeof(uint64_t));

	if (record->kind == RECORD_NOTE || packer->records.len + size > CHUNK_FULL)
		packer_flush(packer, 0);
	if (record->kind == RECORD_NOTE) {
		packer->out.feed(packer->out.context,
				 &(struct chunk){CHUNK_NOTE, (uint16_t)record->value, record->size,
						 record->time},
				 record->data);
		return;
	}
	put_record(&packer->records, record, skip, size);
	if (size > UINT16_MAX)
		send_in_parts(packer);
}

void packer_free(struct packer *packer)
{
	text_free(&packer->records);
}

static void give(const struct unpacker *unpacker, const struct capture_record *head, size_t size)
{
	struct record record = record_of_event(head, size);

	if (head->kind == STORED_TRACEFS_RECORD) {
		record.kind = RECORD_TRACEFS;
		record.data += sizeof(*head);
		record.size = (uint32_t)head->value;
		if (record.size < sizeof(uint64_t) || record.size > size - sizeof(*head))
			return;
	} else if (!is_event_kind(head->kind)) {
		record.kind = RECORD_CAPTURE;
	} else if (!event_is_whole(head, size)) {
		return;
	}
	unpacker->out.record(unpacker->out.context, &record);
}

/* The copy is aligned. */
static void take_records(struct unpacker *unpacker, const struct chunk *chunk, const void *payload)
{
	struct text *bytes = &unpacker->bytes;
	const struct capture_record *head;

	if (chunk->id & RECORD_PART_LATER &&
	    (!unpacker->has_parts || bytes->len > MEMORY_BYTES_MAX))
		return;
	bytes->len = chunk->id & RECORD_PART_LATER ? bytes->len : 0;
	text_add(bytes, payload, chunk->size);
	unpacker->has_parts = chunk->id && !(chunk->id & RECORD_PART_LAST);
	if (chunk->id & RECORD_PART_LAST && bytes->len >= sizeof(*head))
		give(unpacker, (const void *)bytes->data, bytes->len);
	for (size_t at = 0; !chunk->id && bytes->len - at >= sizeof(*head); at += head->size) {
		head = (const void *)(bytes->data + at);
		if (head->size < sizeof(*head) || head->size > bytes->len - at ||
		    head->size % sizeof(uint64_t))
			return;
		give(unpacker, head, head->size);
	}
}

void unpacker_feed(void *context, const struct chunk *chunk, const void *payload)
{
	struct unpacker *unpacker = context;

	/* A note between two parts is that of a gap. */
	unpacker->has_parts &= chunk->kind != CHUNK_NOTE;
	if (chunk->kind == CHUNK_RECORDS)
		take_records(unpacker, chunk, payload);
	else if (chunk->kind == CHUNK_NOTE)
		unpacker->out.record(unpacker->out.context,
				     &(struct record){chunk->time, payload, chunk->id, chunk->size,
						      .kind = RECORD_NOTE});
	else if (chunk->kind == CHUNK_MARK && chunk->time != UINT64_MAX)
		unpacker->out.advance(unpacker->out.context, chunk->time);
}

void unpacker_free(struct unpacker *unpacker)
{
	text_free(&unpacker->bytes);
}
