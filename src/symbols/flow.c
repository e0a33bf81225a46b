#include "symbols/flow.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "symbols/code.h"
#include "symbols/contents.h"

#define LOCK_PREFIX 0xf0
/* In instructions: how long before a switch's jump its target may be added up. */
#define SUM_REACH 4

enum mark {
	MARK_LISTED = 1 << 0,  /* an instruction starts here if all is read as code, from the top */
	MARK_TARGET = 1 << 1,  /* and one of those jumps here */
	MARK_REACHED = 1 << 2, /* an instruction that can run starts here */
	MARK_INSIDE = 1 << 3,  /* this is a later byte of such a one */
	MARK_SWITCH = 1 << 4,  /* a jump to a place in the function that a table holds */
};

static bool holds(const struct function_flow *flow, uint64_t address)
{
	return address - flow->extent.start < flow->extent.size;
}

static uint8_t *mark_of(const struct function_flow *flow, uint64_t address)
{
	return &flow->marks[address - flow->extent.start];
}

static bool has_target(const struct instruction *instruction)
{
	return instruction->kind == INSTRUCTION_JUMP || instruction->kind == INSTRUCTION_BRANCH;
}

/* Old C libraries skip the prefix of a locked instruction while they have only one thread. */
static bool skips_lock(const struct image *image, const struct function_flow *flow,
		       uint64_t address)
{
	size_t size;

	return address > flow->extent.start && *mark_of(flow, address - 1) & MARK_LISTED &&
	       *image_bytes(image, address - 1, &size) == LOCK_PREFIX;
}

/* Data among the code shows as a branch into an instruction or to nowhere, or as a ragged end. */
static bool list_instructions(const struct image *image, struct function_flow *flow)
{
	struct instruction instruction;
	uint64_t at = flow->extent.start;
	bool sound = true;

	for (; holds(flow, at) && code_decode(image, at, &instruction); at += instruction.length) {
		*mark_of(flow, at) |= MARK_LISTED;
		if (has_target(&instruction) && holds(flow, instruction.target))
			*mark_of(flow, instruction.target) |= MARK_TARGET;
		/* A weak function that is missing has the address 0. */
		else if (has_target(&instruction) && instruction.target)
			sound &= code_segment(image, instruction.target) != NULL;
	}
	sound &= at == flow->extent.start + flow->extent.size;
	for (at = flow->extent.start; sound && holds(flow, at); at++)
		sound = *mark_of(flow, at) != MARK_TARGET || skips_lock(image, flow, at);
	return sound;
}

static void add_exit(struct function_flow *flow, enum flow_exit_kind kind, uint64_t at,
		     uint64_t target)
{
	ARRAY_PUSH(flow->exits, flow->exit_count, (struct flow_exit){kind, at, target});
}

/* Hand-written code may run on, over padding, into the next function. */
static void run_past_end(const struct image *image, struct function_flow *flow, uint64_t last,
			 uint64_t end)
{
	struct instruction instruction;

	while (code_decode(image, end, &instruction) && instruction.is_padding &&
	       !instruction.traps)
		end += instruction.length;
	add_exit(flow, FLOW_RUN_ON, last, end);
}

struct addresses {
	uint64_t *items;
	size_t count;
};

/* Returns whether the next instruction may run after this one. */
static bool follow_instruction(struct function_flow *flow, uint64_t at,
			       const struct instruction *instruction, struct addresses *pending)
{
	enum instruction_kind kind = instruction->kind;

	*mark_of(flow, at) |= MARK_REACHED;
	for (unsigned i = 1; i < instruction->length && holds(flow, at + i); i++)
		*mark_of(flow, at + i) |= MARK_INSIDE;
	if (has_target(instruction) && holds(flow, instruction->target)) {
		flow->jumps_to_top |= instruction->target == flow->extent.start;
		ARRAY_PUSH(pending->items, pending->count, instruction->target);
	} else if (kind == INSTRUCTION_BRANCH &&
		   instruction->target == flow->extent.start + flow->extent.size) {
		add_exit(flow, FLOW_RUN_ON, at, instruction->target);
	} else if (has_target(instruction) && instruction->target) {
		add_exit(flow, kind == INSTRUCTION_JUMP ? FLOW_JUMP : FLOW_BRANCH, at,
			 instruction->target);
	} else if (kind == INSTRUCTION_RETURN) {
		add_exit(flow, FLOW_RETURN, at, 0);
	} else if (kind == INSTRUCTION_JUMP_IMPORTED) {
		add_exit(flow, FLOW_SLOT, at, instruction->target);
	} else if (kind == INSTRUCTION_JUMP_COMPUTED && !(*mark_of(flow, at) & MARK_SWITCH)) {
		add_exit(flow, FLOW_COMPUTED, at, 0);
	}
	return code_goes_on(instruction);
}

static void descend(const struct image *image, struct function_flow *flow, uint64_t from)
{
	struct addresses pending = {0};
	struct instruction instruction;

	ARRAY_PUSH(pending.items, pending.count, from);
	for (size_t i = 0; i < pending.count; i++) {
		/* A call at the very end is of a function that never returns. */
		bool after_call = false;

		for (uint64_t at = pending.items[i]; !(*mark_of(flow, at) & MARK_REACHED);
		     at += instruction.length) {
			bool ok = code_decode(image, at, &instruction);

			flow->is_certain &= ok;
			if (!ok || !follow_instruction(flow, at, &instruction, &pending))
				break;
			after_call = instruction.kind == INSTRUCTION_CALL ||
				     (after_call && instruction.is_padding);
			if (holds(flow, at + instruction.length))
				continue;
			if (!after_call)
				run_past_end(image, flow, at, at + instruction.length);
			break;
		}
	}
	free(pending.items);
}

/* The next instruction from at on that nothing is seen to lead to, padding aside; or 0. */
static uint64_t next_orphan(const struct image *image, const struct function_flow *flow,
			    uint64_t at)
{
	struct instruction instruction;

	for (; holds(flow, at); at++)
		if ((*mark_of(flow, at) & (MARK_LISTED | MARK_REACHED)) == MARK_LISTED &&
		    code_decode(image, at, &instruction) && !instruction.is_padding)
			return at;
	return 0;
}

/*
 * A computed jump is a switch if the function still has its frame there. Without one it looks like
 * a tail call, but for the way in which its target comes from a table.
 */
static bool mark_switches(struct image *image, struct function_flow *flow)
{
	uint8_t sums[SUM_REACH] = {0};
	struct instruction instruction;
	bool found = false;

	for (uint64_t at = flow->extent.start, i = 0;
	     holds(flow, at) && code_decode(image, at, &instruction); at += instruction.length) {
		bool is_summed = instruction.jumps_through &&
				 memchr(sums, instruction.jumps_through, sizeof(sums));

		sums[i++ % SUM_REACH] = instruction.adds_into;
		if (instruction.kind != INSTRUCTION_JUMP_COMPUTED ||
		    !(is_summed || instruction.is_indexed ||
		      (image_frame_at(image, at) && !image_has_no_frame(image, at))))
			continue;
		*mark_of(flow, at) |= MARK_SWITCH;
		found = true;
	}
	return found;
}

static void drop_switches(struct function_flow *flow)
{
	size_t kept = 0;

	for (size_t i = 0; i < flow->exit_count; i++)
		if (!(*mark_of(flow, flow->exits[i].address) & MARK_SWITCH))
			flow->exits[kept++] = flow->exits[i];
	flow->exit_count = kept;
}

/* Code that no jump is seen to reach counts only where there is a known way for it to run. */
static void read_function(struct image *image, struct function_flow *flow)
{
	flow->marks = xcalloc(flow->extent.size, 1);
	flow->is_sound = list_instructions(image, flow);
	flow->is_certain = true;
	descend(image, flow, flow->extent.start);
	uint64_t at = next_orphan(image, flow, flow->extent.start);

	if (!at && flow->is_sound)
		return;
	bool switches = mark_switches(image, flow);

	flow->has_switches = switches;
	drop_switches(flow);
	if (!switches && !flow->extent.handlers && !flow->is_fragment && !image->is_go)
		return;
	flow->is_certain &= flow->is_sound;
	for (; at && flow->is_sound; at = next_orphan(image, flow, at + 1))
		descend(image, flow, at);
}

struct function_flow *flows_at(struct flows *flows, uint64_t address)
{
	struct image *image = flows->image;
	const struct symbol *symbol = symbols_at(image_symbols(image), address);
	const struct code_extent *frame = image_frame_at(image, address);
	struct code_extent extent = frame ? *frame : (struct code_extent){0};

	if (symbol && symbol->size)
		extent = (struct code_extent){symbol->address, symbol->size, extent.handlers};
	const struct segment *code = code_segment(image, extent.start);
	struct function_flow *flow = map_get(&flows->by_start, extent.start);

	if (!code || (symbol && !symbol->is_function) || !extent.size ||
	    extent.size > code->address + code->size - extent.start)
		return NULL;
	if (flow)
		return holds(flow, address) ? flow : NULL;
	flow = xcalloc(1, sizeof(*flow));
	flow->extent = extent;
	flow->is_fragment = symbol ? strstr(symbol->name, ".cold") != NULL
				   : !image_has_no_frame(image, extent.start);
	read_function(image, flow);
	map_put(&flows->by_start, extent.start, flow);
	return flow;
}

struct function_flow *flows_enter(struct flows *flows, uint64_t address)
{
	struct function_flow *flow = flows_at(flows, address);

	if (flow && address != flow->extent.start)
		*mark_of(flow, address) |= MARK_TARGET;
	if (flow && !(*mark_of(flow, address) & MARK_REACHED))
		descend(flows->image, flow, address);
	return flow;
}

static void free_flow(void *item)
{
	struct function_flow *flow = item;

	free(flow->marks);
	free(flow->exits);
	free(flow);
}

void flows_free(struct flows *flows)
{
	map_free(&flows->by_start, free_flow);
}

bool flow_has_instruction(const struct function_flow *flow, uint64_t address)
{
	return holds(flow, address) &&
	       (*mark_of(flow, address) & (MARK_REACHED | MARK_INSIDE)) == MARK_REACHED;
}

bool flow_only_runs_into(const struct function_flow *flow, uint64_t address)
{
	return flow->is_sound && !flow->has_switches && flow_has_instruction(flow, address) &&
	       address != flow->extent.start && !(*mark_of(flow, address) & MARK_TARGET);
}

/* The start of the instruction that the address lies inside; 0 if it is not known to. */
static uint64_t instruction_around(struct image *image, const struct function_flow *flow,
				   uint64_t address)
{
	const struct code_extent *frame = image_frame_at(image, address);
	struct instruction instruction;

	if (flow && *mark_of(flow, address) & MARK_INSIDE) {
		while (!(*mark_of(flow, --address) & MARK_REACHED))
			continue;
		return address;
	}
	/* A symbol may be wrong, so the unwind table must agree where it has other bounds. */
	if (!frame || (flow && flow->extent.start == frame->start))
		return 0;
	for (uint64_t at = frame->start; at < address && code_decode(image, at, &instruction);
	     at += instruction.length)
		if (at + instruction.length > address)
			return at;
	return 0;
}

bool flows_check(struct flows *flows, uint64_t address, enum voucher voucher, uint64_t base,
		 struct error *error)
{
	struct image *image = flows->image;
	const char *sign = base ? "+" : "";
	struct instruction instruction;

	if (!code_segment(image, address))
		return fail(error, "%#" PRIx64 " is outside the code of %s", address, image->path);
	const struct function_flow *flow = flows_at(flows, address);
	uint64_t around = instruction_around(image, flow, address);

	if (around && code_decode(image, around, &instruction))
		return fail(error,
			    "that is inside an instruction, where a probe would crash the "
			    "program; the nearest start at %s%#" PRIx64 " and %s%#" PRIx64,
			    sign, around - base, sign, around + instruction.length - base);
	if (!voucher && !(flow && flow_has_instruction(flow, address)))
		return fail(error,
			    "%s, so a probe at %#" PRIx64 " may crash the program; add %%force if "
			    "you know that an instruction begins there",
			    flow ? "no path through the function is seen to lead there"
				 : "no symbol and no unwind table covers that code",
			    address);
	if (!code_decode(image, address, &instruction))
		return fail(error, "cannot decode the instruction at %#" PRIx64 " of %s", address,
			    image->path);
	return !instruction.unprobeable ||
	       fail(error,
		    "the kernel cannot probe the instruction at %#" PRIx64
		    "; the next one is at %#" PRIx64,
		    address, address + instruction.length);
}
