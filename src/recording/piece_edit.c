#include "recording/piece_edit.h"

#include "wire/event.h"
#include "wire/note.h"

/* Where they begin, or 0. */
static size_t pieces_offset(const struct record *record)
{
	if (record->kind == RECORD_NOTE)
		return record->value == NOTE_BLOCKED_STACK ? sizeof(struct note_memory) : 0;
	if (record->kind == RECORD_TRACEFS)
		return 0;
	const struct capture_record *head = record_head(record);

	if (record->kind == RECORD_EVENT)
		return head->kind <= EVENT_CALL ? event_fixed_size(head->kind) : 0;
	return head->kind == CAPTURED_BIRTH || head->kind == CAPTURED_DELIVERY ? 0 : sizeof(*head);
}

struct record record_edit_pieces(const struct record *record, piece_editor *edit, void *context,
				 struct text *room)
{
	size_t offset = pieces_offset(record);
	struct record copy = *record;

	if (!offset || offset > record->size)
		return copy;
	room->len = 0;
	text_add(room, record->data, offset);
	if (record->kind == RECORD_EVENT && record_head(record)->kind == EVENT_CALL) {
		size_t middle = (uint16_t)record_head(record)->number;

		edit(context, (struct span){record->data + offset, middle - offset}, room);
		((struct capture_record *)(void *)room->data)->number = (int16_t)room->len;
		text_add(room, record->data + middle, sizeof(struct call_result));
		offset = middle + sizeof(struct call_result);
	}
	edit(context, record_from(record, offset), room);
	copy.data = (const uint8_t *)room->data;
	copy.size = (uint32_t)room->len;
	return copy;
}
