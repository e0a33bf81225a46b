#include "probes/exits_outside.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "symbols/code.h"
#include "symbols/contents.h"

/* How many functions that jump to each other are traced back to their callers. */
#define CHAIN_LIMIT 64

struct call_targets {
	uint64_t *items;
	size_t count;
};

static void add_target(struct call_targets *targets, uint64_t address)
{
	for (size_t i = 0; i < targets->count; i++)
		if (targets->items[i] == address)
			return;
	if (targets->count < CHAIN_LIMIT)
		ARRAY_PUSH(targets->items, targets->count, address);
}

/* Adds the slots and stubs by which the file calls the functions whose names match. */
static void add_linked(struct call_targets *targets, struct code_file *file,
		       bool (*matches)(const char *name, const char *wanted), const char *wanted)
{
	struct call_index *calls = &file->calls;

	calls_read_linkage(calls);
	for (const struct linkage_slot *slot = calls->slots;
	     slot < calls->slots + calls->slot_count; slot++) {
		if (!slot->name || !matches(slot->name, wanted))
			continue;
		add_target(targets, slot->address);
		for (size_t i = 0; i < calls->stub_count; i++)
			if (calls->stubs[i].slot == slot->address)
				add_target(targets, calls->stubs[i].address);
	}
}

static bool is_same(const char *name, const char *wanted)
{
	return !strcmp(name, wanted);
}

static bool returns_twice(const char *name, const char *unused)
{
	(void)unused;
	name += strspn(name, "_");
	return !strcmp(name, "setjmp") || !strcmp(name, "sigsetjmp") || !strcmp(name, "getcontext");
}

static void find_second_returns(struct code_file *file)
{
	const struct symbols *symbols = image_symbols(file->image);
	const struct reference *references;
	struct call_targets targets = {0};

	file->has_second_returns = true;
	add_linked(&targets, file, returns_twice, NULL);
	for (size_t i = 0; i < symbols->count; i++)
		if (returns_twice(symbols->items[i].name, NULL))
			add_target(&targets, symbols->items[i].address);
	for (size_t i = 0; i < targets.count; i++)
		for (size_t n = calls_references(&file->calls, targets.items[i], &references); n--;)
			if (references[n].kind == REFERENCE_CALL)
				ARRAY_PUSH(file->second_returns, file->second_return_count,
					   references[n]);
	free(targets.items);
}

static bool add_place(struct exits *exits, const struct function_flow *flow,
		      struct exit_place place)
{
	struct instruction instruction;

	if ((flow && !flow_has_instruction(flow, place.address)) ||
	    !code_decode(place.image, place.address, &instruction) || instruction.unprobeable)
		return false;
	ARRAY_PUSH(exits->items, exits->count, place);
	return true;
}

/*
 * After a longjmp, the caller may pass the place after a call that never returned. So the place
 * where a longjmp lands is probed too. Returns whether back is such a one.
 */
static bool add_longjmp_landings(struct exits *exits, struct code_file *file,
				 const struct function_flow *flow, uint64_t back)
{
	bool is_one = false;

	if (!file->has_second_returns)
		find_second_returns(file);
	for (size_t i = 0; i < file->second_return_count; i++) {
		const struct reference *call = &file->second_returns[i];
		uint64_t landing = call->address + call->length;

		if (flow ? flow_has_instruction(flow, call->address)
			 : !flows_at(&file->flows, call->address))
			is_one |= add_place(exits, flow,
					    (struct exit_place){file->image, landing,
								EXIT_AFTER_CALL, true}) &&
				  landing == back;
	}
	return is_one;
}

/*
 * An exception's handler makes calls, which overwrite the return address of the one that threw.
 * Where that cannot be read, every handler is probed. Returns whether back begins a handler, as it
 * may after a call that never returns.
 */
static bool add_exception_landings(struct exits *exits, struct image *image,
				   const struct function_flow *flow, uint64_t back)
{
	uint64_t *pads;
	bool is_one = false;

	for (size_t n = image_landing_pads(image, back - 1, &pads); n--;) {
		if (pads[n] == back ? !is_one : !image->machine->returned_to)
			add_place(exits, flow,
				  (struct exit_place){image, pads[n], EXIT_UNWOUND, false});
		is_one |= pads[n] == back;
	}
	free(pads);
	return is_one;
}

/* Past padding, which the kernel may refuse or turn into a call, and past vector loads. */
static uint64_t first_probeable(const struct image *image, uint64_t at)
{
	struct instruction instruction;

	while (code_decode(image, at, &instruction) && !instruction.traps &&
	       (instruction.is_padding || instruction.only_loads_vector))
		at += instruction.length;
	return at;
}

bool exits_after_call(struct exits *exits, struct code_file *file, const struct reference *call)
{
	struct image *image = file->image;
	const struct function_flow *flow = flows_at(&file->flows, call->address);
	uint64_t back = call->address + call->length;
	uint64_t place = first_probeable(image, back);
	struct instruction next;

	if (!call_is_known(&file->calls, flow, call) || !code_decode(image, place, &next))
		return false;
	/* The compiler knows that this call never returns. */
	if (next.traps || (flow ? place - flow->extent.start >= flow->extent.size
				: flows_at(&file->flows, place) != NULL))
		return true;
	if (!add_exception_landings(exits, image, flow, back) &&
	    !add_longjmp_landings(exits, file, flow, back) &&
	    !add_place(exits, flow, (struct exit_place){image, place, EXIT_AFTER_CALL, false}))
		return false;
	ARRAY_PUSH(exits->callers, exits->caller_count,
		   (uint32_t)image_word(image, back - sizeof(uint32_t)));
	return true;
}

static bool add_callers(struct exits *exits, struct code_file *file, struct call_targets *targets,
			bool through_jumps, size_t limit)
{
	const struct reference *references;
	bool is_whole = true;

	for (size_t i = 0; i < targets->count; i++) {
		size_t count = calls_references(&file->calls, targets->items[i], &references);

		for (size_t j = 0; j < count; j++) {
			const struct reference *reference = &references[j];
			bool is_call = reference->kind == REFERENCE_CALL;
			const struct function_flow *jumper =
				through_jumps && reference->kind == REFERENCE_JUMP
					? flows_at(&file->flows, reference->address)
					: NULL;

			is_whole &= is_call && exits->caller_count < limit &&
				    exits_after_call(exits, file, reference);
			if (jumper)
				add_target(targets, jumper->extent.start);
		}
	}
	free(targets->items);
	return is_whole;
}

bool exits_after_calls(struct exits *exits, struct code_file *file, uint64_t target,
		       bool through_jumps, size_t limit)
{
	struct call_targets targets = {0};

	add_target(&targets, target);
	return add_callers(exits, file, &targets, through_jumps, limit);
}

void exits_after_calls_by_name(struct exits *exits, struct code_file *file, const char *name,
			       size_t limit)
{
	struct call_targets targets = {0};

	add_linked(&targets, file, is_same, name);
	add_callers(exits, file, &targets, true, limit);
}
