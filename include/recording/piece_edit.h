/* Copies a record of the stream, with other pieces in place of those that it has. */
#pragma once

#include "base/text.h"
#include "wire/record.h"

/* Appends to out what takes the place of a run of pieces. */
typedef void piece_editor(void *context, struct span pieces, struct text *out);

/* The copy lies in room. A record that has no pieces is returned as it is. */
struct record record_edit_pieces(const struct record *record, piece_editor *edit, void *context,
				 struct text *room);
