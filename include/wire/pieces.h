/* Writes and reads a run of the pieces of wire/capture.h. */
#pragma once

#include <stdbool.h>
#include <sys/param.h>

#include "base/span.h"
#include "base/text.h"
#include "wire/capture.h"

static inline void pieces_add(struct text *pieces, enum capture_piece_kind kind, uint64_t address,
			      const void *bytes, size_t size)
{
	text_add(pieces, &(struct capture_piece){address, (uint32_t)size, kind},
		 sizeof(struct capture_piece));
	text_add(pieces, bytes, size);
	text_repeat(pieces, '\0', roundup(size, sizeof(uint64_t)) - size);
}

/* Takes the next one off the front of rest. False at the end, or where the run is damaged. */
static inline bool pieces_next(struct span *rest, struct capture_piece *piece,
			       const uint8_t **bytes)
{
	if (rest->size < sizeof(*piece))
		return false;
	memcpy(piece, rest->data, sizeof(*piece));
	if (piece->size > rest->size - sizeof(*piece))
		return false;
	size_t span =
		MIN(rest->size, sizeof(*piece) + roundup((size_t)piece->size, sizeof(uint64_t)));

	*bytes = rest->data + sizeof(*piece);
	*rest = (struct span){rest->data + span, rest->size - span};
	return true;
}

/* Finds the first one of a kind. Returns its bytes, or NULL. */
static inline const uint8_t *pieces_find(struct span pieces, enum capture_piece_kind kind,
					 struct capture_piece *piece)
{
	for (const uint8_t *bytes; pieces_next(&pieces, piece, &bytes);)
		if (piece->kind == kind)
			return bytes;
	return NULL;
}

/* The bytes of the six arguments that an exit brings for want of an entry, or NULL. */
static inline const uint8_t *pieces_find_arguments(struct span pieces)
{
	struct capture_piece piece;
	const uint8_t *bytes = pieces_find(pieces, CAPTURED_ARGUMENTS, &piece);

	return bytes && piece.size == 6 * sizeof(uint64_t) ? bytes : NULL;
}
