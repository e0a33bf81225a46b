#include "probes/cheap_places.h"

#include <elf.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "probes/exits_inside.h"
#include "probes/hazards.h"
#include "probes/output_reads.h"
#include "probes/site_plan.h"
#include "symbols/contents.h"
#include "symbols/insets.h"

#define BRANCH_MARK_SIZE 4 /* of ENDBR64 */

/* Whether the fetches use anything that differs at the inset. */
static bool would_differ(const char *fetches, const struct inset *inset)
{
	static const char *const registers[] = {"%ax",	"%cx",	"%dx",	"%bx", "%sp",  "%bp",
						"%si",	"%di",	"%r8",	"%r9", "%r10", "%r11",
						"%r12", "%r13", "%r14", "%r15"};
	static const char *const moving[] = {"%sp", "$stack", "%ip", "%flags", "@"};

	for (size_t i = 0; i < COUNT_OF(moving); i++)
		if (strstr(fetches, moving[i]))
			return true;
	for (size_t i = 0; i < COUNT_OF(registers); i++)
		if (inset->changed >> i & 1 && strstr(fetches, registers[i]))
			return true;
	return false;
}

static bool serves(const struct point_context *here, const struct site_values *values,
		   bool at_entry, const struct inset *inset)
{
	const struct points *points = here->points;
	struct text fetches = {0};

	site_plan_put_values(&fetches, here, values, at_entry);
	output_reads_put_registers(&fetches, &values->recipe, here->machine, at_entry);
	bool ok = !would_differ(text_string(&fetches), inset) &&
		  !hazard_at(points, &(struct ids){0}, points->program, inset->address);

	text_free(&fetches);
	return ok;
}

/* A site's exits share an event, so all move or none. */
static void move_exits(const struct point_context *here, const struct function_flow *flow,
		       const struct site_values *values, struct exits *exits)
{
	struct inset *insets = xcalloc(exits->count + 1, sizeof(*insets));
	bool ok = true;

	for (size_t i = 0; ok && i < exits->count; i++)
		ok = exits->items[i].kind == EXIT_OWN_RETURN &&
		     inset_of_return(here->points->program, flow, exits->items[i].address,
				     &insets[i]) &&
		     insets[i].depth && insets[i].depth == insets->depth &&
		     serves(here, values, false, &insets[i]);
	for (size_t i = 0; ok && i < exits->count; i++)
		exits->items[i].address = insets[i].address;
	exits->depth = ok ? insets->depth : 0;
	free(insets);
}

/* A probe on one of its lines must lie between those of the function. */
static bool has_lines(struct image *image, uint64_t address)
{
	const char *file = NULL;
	uint32_t line;

	if (source_load(image, NULL))
		source_position(image, address, &file, &line);
	return file;
}

void cheap_places_take(const struct point_context *here, struct point *point,
		       const struct site_values *values, struct exits *exits)
{
	const struct points *points = here->points;
	struct image *image = points->program;

	if (!image || image->machine->elf != EM_X86_64 || image->is_go || !point->is_entry ||
	    point->route || point->delay || points->spec->suffix == SUFFIX_RETURN ||
	    (exits && (exits->is_open || exits->flags & SITE_REENTERS)) ||
	    !image_frame_at(image, point->address))
		return;
	struct code_file *file = code_set_file(points->code, image);
	const struct function_flow *flow = flows_at(&file->flows, point->address);
	struct inset inset;

	if (!flow || !flow->is_certain || flow->extent.start != point->address ||
	    flow->jumps_to_top || exits_are_shared(file, &flow->extent))
		return;
	bool stays_outside = has_lines(image, point->address);

	if (inset_of_entry(image, flow, &inset) &&
	    (!stays_outside || (inset.address - point->address == BRANCH_MARK_SIZE &&
				!inset.depth && !inset.changed)) &&
	    serves(here, values, true, &inset)) {
		point->delay = inset.address - point->address;
		point->depth = inset.depth;
	}
	if (exits && !stays_outside)
		move_exits(here, flow, values, exits);
}
