/* One point's variables, and their places in terms that the kernel can fetch. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "probes/expression.h"
#include "symbols/code.h"

struct view view_make(const struct points *points, struct point *point)
{
	return (struct view){.points = points,
			     .point = point,
			     .machine =
				     points->program ? points->program->machine : machine_native()};
}

const struct locals *view_locals(struct view *view)
{
	if (!view->loaded)
		point_locals(view->points, view->point, &view->locals, &view->failure);
	view->loaded = true;
	return view->locals.known ? &view->locals : NULL;
}

void view_free(struct view *view)
{
	free(view->locals.items);
}

/* The kernel finds a program's data from the probe's own offset in the file. */
static struct place lower_in_program(const struct point *point, const struct machine *machine,
				     const struct place *place)
{
	const struct segment *code = code_segment(point->image, point->address);
	uint64_t address = (uint64_t)place->offset;

	if (place->kind == PLACE_ADDRESS)
		return place_make(PLACE_VALUE, machine->ip, (int64_t)(address - point->address));
	return place_make(PLACE_MEMORY, code ? "@+" : NULL,
			  code ? (int64_t)(address - code->address + code->offset) : 0);
}

static struct place lower_in_kernel(const struct point *point, const struct place *place)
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

static struct place lower(const struct view *view, struct place place)
{
	if (place.kind != PLACE_ADDRESS && place.kind != PLACE_STATIC)
		return place;
	return view->points->program ? lower_in_program(view->point, view->machine, &place)
				     : lower_in_kernel(view->point, &place);
}

struct place view_follow(const struct view *view, const struct place *pointer)
{
	return lower(view, place_follow(pointer, view->machine));
}

struct place operand_place(const struct view *view, const struct operand *operand, uint64_t bits,
			   uint64_t *shift)
{
	*shift = operand->bit_offset;
	for (size_t i = 0; i < VARIABLE_PIECES; i++) {
		const struct place *piece = &operand->variable.pieces[i];

		if (!piece->bits || *shift + bits <= piece->bits)
			return lower(view, *piece);
		if (*shift < piece->bits)
			return (struct place){.kind = PLACE_UNREACHABLE};
		*shift -= piece->bits;
	}
	return (struct place){0};
}
