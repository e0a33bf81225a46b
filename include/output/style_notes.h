/* The prompt's changes to how arguments are shown, which reach a sink as notes. */
#pragma once

#include "model/config.h"
#include "wire/note.h"

/* False if the note is no such change. */
static inline bool switch_read(enum note_type type, const uint8_t *payload, size_t size,
			       struct note_switch *change)
{
	return type == NOTE_SWITCH && size >= sizeof(*change) &&
	       memcpy(change, payload, sizeof(*change));
}

/* Changes the style, if this note is such a change. */
static inline void style_take_note(struct style *style, enum note_type type, const uint8_t *payload,
				   size_t size)
{
	struct note_switch change;

	if (!switch_read(type, payload, size, &change))
		return;
	if (change.kind == SWITCH_STRING_LIMIT && change.value <= STRING_LIMIT_MAX)
		style->string_limit = change.value;
	else if (change.kind == SWITCH_DESCRIPTORS)
		style->descriptors = change.value & DETAIL_ALL;
}

static inline void timestamps_take_note(struct text_config *text, enum note_type type,
					const uint8_t *payload, size_t size)
{
	struct note_switch change;

	if (!switch_read(type, payload, size, &change))
		return;
	if (change.kind == SWITCH_TIMESTAMPS && (uint8_t)change.value <= CLOCK_STYLE_UNIX &&
	    change.value >> 8 <= 9) {
		text->clock = (uint8_t)change.value;
		text->clock_decimals = change.value >> 8;
	}
}
