#include "probes/field_slots.h"

#include <ctype.h>
#include <stdlib.h>

enum field_slot_kind {
	SLOT_KEPT,
	SLOT_OTHER,
	SLOT_STRING,
	SLOT_WORD,
};

/* A field is NAME=FETCH:TYPE. The decoder cuts a value down to its own size. */
static enum field_slot_kind kind_of(const char *field)
{
	const char *type = strrchr(field, ':') + 1;

	if (!isdigit((unsigned char)field[1]))
		return SLOT_KEPT;
	if (!strcmp(type, "string"))
		return SLOT_STRING;
	if (*type == 'b' || strchr(type, '['))
		return SLOT_OTHER;
	/* A wider read of memory could fault. */
	return !strcmp(type + 1, "64") || (*field == 'v' && !strpbrk(field, "(@")) ? SLOT_WORD
										   : SLOT_OTHER;
}

/* Appends the fields of one kind, in their order, and returns how many there are. */
static unsigned put_kind(struct text *out, struct text *slots, const char *fields,
			 enum field_slot_kind kind)
{
	char letter = " osw"[kind];
	struct text field = {0};
	unsigned count = 0;

	for (const char *at = fields; *at++; at += field.len) {
		field.len = 0;
		text_add(&field, at, strcspn(at, " "));
		const char *fetch = strchr(text_string(&field), '=');

		if (kind_of(field.data) != kind)
			continue;
		if (kind == SLOT_KEPT) {
			text_printf(out, " %s", field.data);
			continue;
		}
		text_printf(slots, " %.*s=%c%u", (int)(fetch - field.data), field.data, letter,
			    count);
		if (kind == SLOT_WORD)
			text_printf(out, " w%u%.*s:x64", count, (int)(strrchr(fetch, ':') - fetch),
				    fetch);
		else
			text_printf(out, " %c%u%s", letter, count, fetch);
		count++;
	}
	text_free(&field);
	return count;
}

void field_slots_apply(char **fields, unsigned words, const char *filler, struct text *slots)
{
	struct text out = {0};
	unsigned count = 0;

	for (enum field_slot_kind kind = SLOT_KEPT; kind <= SLOT_WORD; kind++)
		count = put_kind(&out, slots, *fields, kind);
	while (count < words)
		text_printf(&out, " w%u=%s:x64", count++, filler);
	free(*fields);
	*fields = text_string(&out);
}
