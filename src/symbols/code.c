#include "symbols/code.h"

#include "base/alloc.h"

/* In instructions. */
#define STACK_CHECK_LENGTH 7
#define SPILL_LENGTH 40

bool code_decode(const struct image *image, uint64_t address, struct instruction *out)
{
	const struct segment *segment = code_segment(image, address);
	uint64_t into = segment ? address - segment->address : 0;

	return segment && image->machine->decode(image->bytes + segment->offset + into,
						 segment->size - into, address, out);
}

bool code_goes_on(const struct instruction *instruction)
{
	enum instruction_kind kind = instruction->kind;

	return !instruction->traps && kind != INSTRUCTION_RETURN && kind != INSTRUCTION_JUMP &&
	       kind != INSTRUCTION_JUMP_IMPORTED && kind != INSTRUCTION_JUMP_COMPUTED;
}

size_t code_implementations(struct image *image, const struct symbol *indirect, uint64_t **out,
			    bool *has_choice)
{
	uint64_t chosen = indirect->name ? image_resolve_here(image, indirect->name) : 0;
	struct instruction instruction;
	size_t count = 0;

	*out = NULL;
	*has_choice = chosen && code_segment(image, chosen);
	if (*has_choice)
		ARRAY_PUSH(*out, count, chosen);
	/* Running the target's code is not safe. Of all that it can pick, only one will fire. */
	for (uint64_t at = indirect->address;
	     at < indirect->address + indirect->size && code_decode(image, at, &instruction);
	     at += instruction.length) {
		size_t i = 0;

		if (instruction.kind != INSTRUCTION_ADDRESS ||
		    !code_segment(image, instruction.target))
			continue;
		while (i < count && (*out)[i] != instruction.target)
			i++;
		if (i == count)
			ARRAY_PUSH(*out, count, instruction.target);
	}
	return count;
}

/* Whether the code here saves the registers and asks Go's runtime for a larger stack. */
static bool grows_stack(struct image *image, uint64_t at)
{
	struct instruction instruction = {0};

	for (int i = 0; i < SPILL_LENGTH && code_decode(image, at, &instruction) &&
			instruction.kind == INSTRUCTION_OTHER;
	     i++)
		at += instruction.length;
	const struct symbol *callee = instruction.kind == INSTRUCTION_CALL
					      ? symbols_at(image_symbols(image), instruction.target)
					      : NULL;

	return callee && strstr(callee->name, "runtime.morestack");
}

uint64_t code_entry_delay(struct image *image, uint64_t entry)
{
	struct instruction instruction;
	uint64_t delay = 0;

	while (code_decode(image, entry + delay, &instruction) && instruction.only_loads_vector)
		delay += instruction.length;
	for (uint64_t i = 0, at = entry;
	     image->is_go && i < STACK_CHECK_LENGTH && code_decode(image, at, &instruction); i++) {
		at += instruction.length;
		if (instruction.kind == INSTRUCTION_BRANCH &&
		    grows_stack(image, instruction.target))
			delay = at - entry;
		else if (instruction.kind != INSTRUCTION_OTHER)
			break;
	}
	return delay;
}
