#include "symbols/variable.h"

#include <inttypes.h>
#include <stdio.h>

struct place place_make(enum place_kind kind, const char *base, int64_t offset)
{
	struct place place = {.kind = kind, .offset = offset};

	if (!base ||
	    snprintf(place.base, sizeof(place.base), "%s", base) >= (int)sizeof(place.base))
		place.kind = PLACE_UNREACHABLE;
	return place;
}

void place_write(struct text *out, const struct place *place, int64_t skip)
{
	uint64_t offset = (uint64_t)place->offset + (uint64_t)skip;
	bool negative = (int64_t)offset < 0;

	if (place->kind == PLACE_VALUE)
		text_put(out, place->base);
	else if (!strcmp(place->base, "@") || !strcmp(place->base, "@+"))
		text_printf(out, "%s0x%" PRIx64, place->base, offset);
	else if (*place->base == '@')
		text_printf(out, "%s%+" PRId64, place->base, (int64_t)offset);
	else
		text_printf(out, "%c%s%" PRIu64 "(%s)", negative ? '-' : '+',
			    place->in_user ? "u" : "", negative ? -offset : offset, place->base);
}

struct place place_follow(const struct place *place, const struct machine *machine)
{
	struct place next = *place;
	struct text base = {0};

	if (place->kind == PLACE_VALUE) {
		next = place_make(PLACE_MEMORY, place->base, place->offset);
	} else if (place->kind == PLACE_ADDRESS) {
		return place_make(PLACE_STATIC, "", place->offset);
	} else if (place->kind == PLACE_MEMORY && machine->word == sizeof(long)) {
		place_write(&base, place, 0);
		next = place_make(PLACE_MEMORY, text_string(&base), 0);
		text_free(&base);
	} else if (place->kind != PLACE_GONE) {
		/* The kernel reads pointers at its own width, also in a 32-bit program. */
		next.kind = PLACE_UNREACHABLE;
	}
	next.may_fault = strcmp(next.base, machine->sp) != 0;
	return next;
}

bool variable_is_present(const struct variable *variable)
{
	for (size_t i = 0; i < VARIABLE_PIECES; i++)
		if (variable->pieces[i].kind > PLACE_UNREACHABLE)
			return true;
	return false;
}

const struct variable *locals_find(const struct locals *locals, const char *name)
{
	for (size_t i = locals->count; i--;)
		if (locals->items[i].name && !strcmp(locals->items[i].name, name))
			return &locals->items[i];
	return NULL;
}
