#include "probes/exits_inside.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "symbols/code.h"

#define FOLLOW_LIMIT 128
/* Hand-written functions that share code are of one source file, and so lie this near. */
#define NEIGHBOUR_REACH 16384

struct visit {
	struct code_file *file;
	const struct function_flow *flow;
	size_t done; /* of its exits, to which a later jump into it may add */
};

struct search {
	struct exits *exits;
	const struct points *points;
	enum exit_reach reach;
	uint64_t entry;
	struct visit visits[FOLLOW_LIMIT];
	size_t count;
};

static bool can_probe(const struct image *image, uint64_t address)
{
	struct instruction instruction;

	return code_decode(image, address, &instruction) && !instruction.unprobeable;
}

bool exits_add_jump(struct exits *exits, struct image *image, uint64_t address)
{
	exits->is_open = true;
	if (!can_probe(image, address))
		return false;
	ARRAY_PUSH(exits->items, exits->count,
		   (struct exit_place){.image = image, .address = address, .kind = EXIT_JUMP});
	return true;
}

static bool is_readable(const struct image *image, const struct function_flow *flow)
{
	for (size_t i = 0; flow && i < flow->exit_count; i++)
		if (flow->exits[i].kind == FLOW_RETURN &&
		    !(flow_has_instruction(flow, flow->exits[i].address) &&
		      can_probe(image, flow->exits[i].address)))
			return false;
	return flow && flow->is_certain;
}

/* The return instruction of these goes to other code than that which called them. */
static bool returns_elsewhere(struct image *image, uint64_t address, bool only_thunks)
{
	const struct symbol *symbol = symbols_at(image_symbols(image), address);

	return symbol && (strstr(symbol->name, "x86_indirect_thunk") ||
			  (!only_thunks && (strstr(symbol->name, "swapcontext") ||
					    strstr(symbol->name, "setcontext"))));
}

/* Whether the code at target is, or now will be, searched too. */
static bool follow(struct search *search, struct code_file *file, uint64_t target)
{
	const struct function_flow *flow = flows_enter(&file->flows, target);

	if (search->count && file == search->visits->file && target == search->entry)
		search->exits->flags |= SITE_REENTERS;
	for (size_t i = 0; i < search->count; i++)
		if (search->visits[i].flow == flow)
			return true;
	if (search->count == FOLLOW_LIMIT || !is_readable(file->image, flow) ||
	    (search->count && search->reach == REACH_FUNCTION) ||
	    returns_elsewhere(file->image, target, true))
		return false;
	search->visits[search->count++] = (struct visit){file, flow, 0};
	return true;
}

static bool follow_indirect(struct search *search, struct code_file *file, uint64_t resolver)
{
	const struct symbols *symbols = image_symbols(file->image);
	const struct symbol *symbol = symbols_at(symbols, resolver);
	const struct function_flow *flow = flows_at(&file->flows, resolver);
	struct symbol indirect = {.address = resolver, .size = flow ? flow->extent.size : 0};
	uint64_t *choices;
	bool has_choice;

	for (; symbol && symbol < symbols->items + symbols->count && symbol->address == resolver;
	     symbol++)
		if (symbol->is_indirect && !indirect.name)
			indirect.name = symbol->name;
	size_t count = code_implementations(file->image, &indirect, &choices, &has_choice);
	/* One that picks the vdso's code for this process has its choice in no file. */
	bool ok = count && (has_choice || count > 1);

	for (size_t i = 0; ok && i < count; i++)
		ok = follow(search, file, choices[i]);
	free(choices);
	return ok;
}

/* Every version of the function is searched, as a slot does not say which it wants. */
static bool follow_export(struct search *search, struct code_file *file, const char *name)
{
	const struct symbols *symbols = image_symbols(file->image);
	bool found = false;

	for (size_t i = 0; i < symbols->count; i++) {
		const struct symbol *symbol = &symbols->items[i];

		if (!symbol->is_function || strcmp(symbol->name, name) != 0)
			continue;
		if (!(symbol->is_indirect ? follow_indirect : follow)(search, file,
								      symbol->address))
			return false;
		found = true;
	}
	return found;
}

static bool follow_slot(struct search *search, struct code_file *file, uint64_t address)
{
	const struct points *points = search->points;
	const struct linkage_slot *slot = calls_slot(&file->calls, address);

	if (!slot || search->reach == REACH_FUNCTION)
		return false;
	if (slot->kind == SLOT_INDIRECT)
		return follow_indirect(search, file, slot->value);
	struct image *provider = map_get(&file->providers, address);

	if (!provider) {
		provider =
			resolver_provider(points->resolver, file->image, slot->name, points->scope);
		provider = provider ? provider : file->image;
		map_put(&file->providers, address, provider);
	}
	return (provider == file->image ? slot->kind == SLOT_EXPORT
					: search->reach == REACH_LIBRARIES) &&
	       follow_export(search, code_set_file(points->code, provider), slot->name);
}

static bool follow_jump(struct search *search, struct code_file *file, uint64_t target)
{
	const struct stub *stub = calls_stub(&file->calls, target);

	return stub ? follow_slot(search, file, stub->slot) : follow(search, file, target);
}

static void take_exit(struct search *search, struct code_file *file, struct flow_exit exit,
		      enum exit_kind of_returns)
{
	struct exits *exits = search->exits;

	switch (exit.kind) {
	case FLOW_RETURN:
		ARRAY_PUSH(exits->items, exits->count,
			   (struct exit_place){file->image, exit.address, of_returns, false});
		break;
	case FLOW_JUMP:
	case FLOW_BRANCH:
		if (!follow_jump(search, file, exit.target))
			exits_add_jump(exits, file->image,
				       exit.kind == FLOW_JUMP ? exit.address : exit.target);
		break;
	case FLOW_RUN_ON:
		follow(search, file, exit.target);
		break;
	case FLOW_SLOT:
	case FLOW_COMPUTED:
		if (exit.kind == FLOW_COMPUTED || !follow_slot(search, file, exit.target))
			exits_add_jump(exits, file->image, exit.address);
		break;
	}
}

static void take_exits(struct search *search, enum exit_kind of_first)
{
	for (size_t i = 0; i < search->count;) {
		struct visit *visit = &search->visits[i];

		if (visit->done == visit->flow->exit_count) {
			i++;
			continue;
		}
		take_exit(search, visit->file, visit->flow->exits[visit->done++],
			  i ? EXIT_RETURN : of_first);
		i = 0;
	}
}

static bool jumps_into(const struct function_flow *from, const struct code_extent *function)
{
	for (size_t i = 0; from && !from->is_fragment && i < from->exit_count; i++)
		if (from->exits[i].target - function->start - 1 < function->size - 1)
			return true;
	return false;
}

bool exits_are_shared(struct code_file *file, const struct code_extent *function)
{
	const struct code_extent *frames;
	size_t count = image_frames(file->image, &frames);
	const struct code_extent *own = image_frame_at(file->image, function->start);

	for (ptrdiff_t step = -1; own && step <= 1; step += 2)
		for (ptrdiff_t i = own - frames + step;
		     (size_t)i < count &&
		     frames[i].start - own->start + NEIGHBOUR_REACH < 2 * NEIGHBOUR_REACH;
		     i += step)
			if (jumps_into(flows_at(&file->flows, frames[i].start), function))
				return true;
	return returns_elsewhere(file->image, function->start, false);
}

bool exits_of_function(struct exits *exits, const struct points *points, uint64_t entry,
		       enum exit_reach reach)
{
	struct search search = {.exits = exits, .points = points, .reach = reach, .entry = entry};
	struct code_file *file = code_set_file(points->code, points->program);

	if (!follow(&search, file, entry))
		return false;
	const struct function_flow *flow = search.visits->flow;
	bool is_own = flow->extent.start == entry && !exits_are_shared(file, &flow->extent);

	exits->flags |= flow->jumps_to_top ? SITE_LOOPS : 0;
	take_exits(&search, is_own ? EXIT_OWN_RETURN : EXIT_RETURN);
	return true;
}

bool exits_through_slot(struct exits *exits, const struct points *points, uint64_t slot)
{
	struct search search = {.exits = exits, .points = points, .reach = REACH_LIBRARIES};

	if (!follow_slot(&search, code_set_file(points->code, points->program), slot))
		return false;
	take_exits(&search, EXIT_RETURN);
	return true;
}
