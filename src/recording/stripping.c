#include "recording/stripping.h"

#include "wire/pieces.h"

static bool stays(uint32_t kind, enum call_share share)
{
	if (kind == CAPTURED_INPUT || kind == CAPTURED_LATE_INPUT || kind == CAPTURED_OUTPUT)
		return share >= SHARE_NAMES;
	return kind != CAPTURED_REGISTERS && kind != CAPTURED_STACK_BYTES &&
	       (kind < CAPTURED_GOROUTINE || kind > CAPTURED_TRAIL);
}

/* Moves those that stay down to out, and returns where they end. */
static uint8_t *move_pieces(uint8_t *out, struct span pieces, enum call_share share)
{
	struct capture_piece piece;

	for (const uint8_t *bytes; pieces_next(&pieces, &piece, &bytes);) {
		size_t span = (size_t)(pieces.data - bytes) + sizeof(piece);

		if (stays(piece.kind, share))
			out = (uint8_t *)memmove(out, bytes - sizeof(piece), span) + span;
	}
	return out;
}

size_t strip_call(struct capture_record *event, size_t size, enum call_share share)
{
	uint8_t *bytes = (uint8_t *)event;
	size_t fixed = event_fixed_size(event->kind);
	size_t first = event->kind == EVENT_CALL ? (uint16_t)event->number : size;
	uint8_t *end =
		move_pieces(bytes + fixed, (struct span){bytes + fixed, first - fixed}, share);

	if (event->kind != EVENT_CALL)
		return (size_t)(end - bytes);
	event->number = (int16_t)(end - bytes);
	memmove(end, bytes + first, sizeof(struct call_result));
	first += sizeof(struct call_result);
	end = move_pieces(end + sizeof(struct call_result),
			  (struct span){bytes + first, size - first}, share);
	return (size_t)(end - bytes);
}
