#include "symbols/code.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "symbols/names.h"

#define FOLLOW_LIMIT 16
/* In instructions. */
#define STACK_CHECK_LENGTH 7
#define SPILL_LENGTH 40

const struct segment *code_segment(const struct image *image, uint64_t address)
{
	for (size_t i = 0; i < image->segment_count; i++)
		if (image->segments[i].executable &&
		    address - image->segments[i].address < image->segments[i].size)
			return &image->segments[i];
	return NULL;
}

bool code_decode(const struct image *image, uint64_t address, struct instruction *out)
{
	const struct segment *segment = code_segment(image, address);
	uint64_t into = segment ? address - segment->address : 0;

	return segment && image->machine->decode(image->bytes + segment->offset + into,
						 segment->size - into, address, out);
}

bool code_check(struct image *image, const struct symbol *function, uint64_t address,
		struct error *error)
{
	uint64_t base = function ? function->address : 0;
	uint64_t at = function ? base : image_instruction_before(image, address);
	const char *sign = function ? "+" : "";
	struct instruction instruction;

	if (!code_segment(image, address))
		return fail(error, "%#" PRIx64 " is outside the code of %s", address, image->path);
	for (at = at ? at : address; at <= address && code_decode(image, at, &instruction);
	     at += instruction.length) {
		if (at == address)
			return !instruction.unprobeable ||
			       fail(error,
				    "the kernel cannot probe the instruction at %#" PRIx64
				    "; the next one is at %#" PRIx64,
				    at, at + instruction.length);
		if (at + instruction.length > address)
			return fail(error,
				    "that is inside an instruction, where a probe would crash the "
				    "program; the nearest start at %s%#" PRIx64 " and %s%#" PRIx64,
				    sign, at - base, sign, at + instruction.length - base);
	}
	return fail(error, "cannot decode the instruction at %#" PRIx64 " of %s", at, image->path);
}

size_t code_implementations(struct image *image, const struct symbol *indirect, uint64_t **out,
			    bool *has_choice)
{
	uint64_t chosen = image_resolve_here(image, indirect->name);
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

struct exit_search {
	struct image *image;
	struct code_exits *exits;
	bool follow;
	const struct symbol *functions[FOLLOW_LIMIT];
	size_t count;
};

/* Whether the code at target is, or now will be, searched too. */
static bool follow_jump(struct exit_search *search, uint64_t target)
{
	const struct symbol *function = symbols_at(image_symbols(search->image), target);

	for (size_t i = 0; i < search->count; i++)
		if (search->functions[i] == function)
			return true;
	if (!function || !function->size || search->count == FOLLOW_LIMIT ||
	    (!search->follow && !name_is_fragment(function->name)))
		return false;
	search->functions[search->count++] = function;
	return true;
}

static void note_instruction(struct exit_search *search, const struct symbol *function, uint64_t at,
			     const struct instruction *instruction)
{
	struct code_exits *exits = search->exits;
	enum instruction_kind kind = instruction->kind;
	bool jumps = kind == INSTRUCTION_JUMP || kind == INSTRUCTION_BRANCH;
	bool leaves = jumps && instruction->target - function->address >= function->size;
	bool unknown = kind == INSTRUCTION_JUMP_IMPORTED || kind == INSTRUCTION_JUMP_COMPUTED ||
		       (leaves && !follow_jump(search, instruction->target));
	bool tail = unknown && (kind == INSTRUCTION_JUMP || kind == INSTRUCTION_JUMP_IMPORTED);

	exits->calls |= unknown || kind == INSTRUCTION_CALL;
	exits->incomplete |= unknown;
	if ((tail || kind == INSTRUCTION_RETURN) && !instruction->unprobeable)
		ARRAY_PUSH(exits->items, exits->count, (struct code_exit){at, tail});
}

/* Data among the code would show as a branch into an instruction, or as a ragged end. */
static bool search_function(struct exit_search *search, const struct symbol *function)
{
	enum {
		START = 1,
		TARGET = 2
	};
	uint8_t *marks = xcalloc(function->size, 1);
	struct instruction instruction;
	uint64_t at = 0;

	for (; at < function->size &&
	       code_decode(search->image, function->address + at, &instruction);
	     at += instruction.length) {
		marks[at] |= START;
		if ((instruction.kind == INSTRUCTION_JUMP ||
		     instruction.kind == INSTRUCTION_BRANCH) &&
		    instruction.target - function->address < function->size)
			marks[instruction.target - function->address] |= TARGET;
		note_instruction(search, function, function->address + at, &instruction);
	}
	bool sound = at == function->size && !memchr(marks, TARGET, function->size);

	free(marks);
	return sound;
}

bool code_find_exits(struct image *image, const struct symbol *function, bool follow,
		     struct code_exits *out)
{
	struct exit_search search = {image, out, follow, {function}, 1};

	*out = (struct code_exits){0};
	for (size_t i = 0; i < search.count; i++) {
		function = search.functions[i];
		if (!function || !function->size || function->size > image->size ||
		    !search_function(&search, function))
			return false;
	}
	return true;
}
