#include "probes/point_context.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "symbols/code.h"

struct point_context point_context_make(const struct points *points, struct point *point)
{
	return (struct point_context){.points = points,
				      .point = point,
				      .machine = points->program ? points->program->machine
								 : machine_native()};
}

const struct locals *point_context_locals(struct point_context *here)
{
	if (!here->loaded)
		point_locals(here->points, here->point, &here->locals, &here->failure);
	here->loaded = true;
	return here->locals.known ? &here->locals : NULL;
}

void point_context_free(struct point_context *here)
{
	free(here->locals.items);
}

/*
 * A program's data lies at a fixed distance from the probe. Exits are at many places, so for them
 * it goes by its offset in the file for now.
 */
static struct place relocate_in_program(const struct point_context *here, const struct place *place)
{
	const struct point *point = here->point;
	const struct segment *code = code_segment(point->image, point->address);
	uint64_t address = (uint64_t)place->offset;
	int64_t distance = (int64_t)(address - point->address - point->delay);
	bool at_return = here->points->spec->suffix == SUFFIX_RETURN;

	if (place->kind == PLACE_ADDRESS)
		return place_make(PLACE_VALUE, at_return ? NULL : here->machine->ip, distance);
	if (!at_return && distance == (int32_t)distance)
		return place_make(PLACE_MEMORY, here->machine->ip, distance);
	return place_make(PLACE_MEMORY, code ? "@+" : NULL,
			  code ? (int64_t)(address - code->address + code->offset) : 0);
}

static struct place relocate_in_kernel(const struct point *point, const struct place *place)
{
	uint64_t address = (uint64_t)place->offset;
	char base[2 * PLACE_BASE_SIZE];

	if (point->image->is_module || !point->symbol->address) {
		const struct symbol *symbol = symbols_at(image_symbols(point->image), address);

		if (!symbol || place->kind == PLACE_ADDRESS)
			return (struct place){.kind = PLACE_UNREACHABLE};
		snprintf(base, sizeof(base), "@%s", symbol->name);
		return place_make(PLACE_MEMORY, base, (int64_t)(address - symbol->address));
	}
	address += point->address - point->source.address;
	snprintf(base, sizeof(base), "\\0x%" PRIx64, address);
	return place->kind == PLACE_ADDRESS ? place_make(PLACE_VALUE, base, 0)
					    : place_make(PLACE_MEMORY, "@", (int64_t)address);
}

struct place point_context_relocate(const struct point_context *here, struct place place)
{
	if (place.kind != PLACE_ADDRESS && place.kind != PLACE_STATIC)
		return place;
	return here->points->program ? relocate_in_program(here, &place)
				     : relocate_in_kernel(here->point, &place);
}

struct place point_context_follow(const struct point_context *here, const struct place *pointer)
{
	return point_context_relocate(here, place_follow(pointer, here->machine));
}
