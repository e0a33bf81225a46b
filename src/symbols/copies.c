#include "symbols/copies.h"

#include <elf.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "symbols/code.h"

/* In instructions, from taking an address to the call. */
#define ARGUMENT_REACH 12
/* In bytes, from the start of an instruction to its operand's distance. */
#define OPERAND_REACH 8
/* %rsi, as struct instruction numbers it. */
#define SECOND_ARGUMENT 7

static int compare_targets(const void *left, const void *right)
{
	uint64_t a = ((const struct code_read *)left)->target;
	uint64_t b = ((const struct code_read *)right)->target;

	return (a > b) - (a < b);
}

/* This decodes nothing, and so is quick on the largest programs. */
static void find_reads(struct code_reads *reads, struct image *image)
{
	struct segment section;
	const char *name;
	int32_t distance;

	reads->is_read = true;
	for (size_t i = 1; image_section(image, i, &name, &section); i++) {
		const uint8_t *code = image->bytes + section.offset;

		for (size_t at = 1; section.executable && at + sizeof(distance) <= section.size;
		     at++) {
			if ((code[at - 1] & 0xc7) != 5)
				continue;
			memcpy(&distance, code + at, sizeof(distance));
			uint64_t target = at + sizeof(distance) + (uint64_t)distance;

			if (target < section.size)
				ARRAY_PUSH(reads->items, reads->count,
					   (struct code_read){section.address + at,
							      section.address + target});
		}
	}
	if (reads->count)
		qsort(reads->items, reads->count, sizeof(*reads->items), compare_targets);
}

static bool is_copier(struct call_index *calls, uint64_t target)
{
	const struct stub *stub = calls_stub(calls, target);
	const struct linkage_slot *slot = calls_slot(calls, stub ? stub->slot : target);
	const struct symbol *symbol =
		symbols_at(image_symbols(calls->image), slot ? slot->value : target);
	const char *name = slot && slot->name ? slot->name : symbol ? symbol->name : "";

	return strstr(name, "memcpy") || strstr(name, "memmove") || strstr(name, "mempcpy");
}

/* Follows the address that the instruction at `at` takes, through registers, to the next call. */
static bool is_source_of_copy(struct call_index *calls, uint64_t at)
{
	struct instruction instruction;
	uint32_t holders = 0;

	for (int i = 0; i < ARGUMENT_REACH && code_decode(calls->image, at, &instruction); i++) {
		bool passes_on =
			!i || (instruction.moves_from && holders >> instruction.moves_from & 1);

		if (instruction.kind == INSTRUCTION_CALL || !code_goes_on(&instruction))
			return holders >> SECOND_ARGUMENT & 1 &&
			       is_copier(calls, instruction.target);
		holders &= ~(1U << instruction.moves_into);
		holders |= (uint32_t)passes_on << instruction.moves_into;
		at += instruction.length;
	}
	return false;
}

static bool is_copy(struct flows *flows, struct call_index *calls, const struct code_read *read)
{
	const struct function_flow *flow = flows_at(flows, read->address);
	struct instruction instruction;

	for (uint64_t at = read->address - 1; flow && read->address - at <= OPERAND_REACH; at--)
		if (flow_has_instruction(flow, at))
			return code_decode(flows->image, at, &instruction) &&
			       instruction.target == read->target &&
			       (instruction.reads_target ||
				(instruction.kind == INSTRUCTION_ADDRESS &&
				 is_source_of_copy(calls, at)));
	return false;
}

/* V8 copies all its built-in code to lie near the code that it compiles. */
static bool is_v8_builtin(struct image *image, uint64_t address)
{
	static const char *const blob[] = {"v8_Default_embedded_blob_code_", NULL};
	const struct symbol *symbol = symbols_at(image_symbols(image), address);

	return symbol && !strncmp(symbol->name, "Builtins_", strlen("Builtins_")) &&
	       image_mentions(image, blob);
}

bool code_is_copied(struct code_reads *reads, struct flows *flows, struct call_index *calls,
		    uint64_t address)
{
	const struct function_flow *flow = flows_at(flows, address);
	size_t first = 0;

	if (is_v8_builtin(flows->image, address))
		return true;
	if (!flow || flows->image->machine->elf != EM_X86_64)
		return false;
	if (!reads->is_read)
		find_reads(reads, flows->image);
	for (size_t end = reads->count; first < end;) {
		size_t middle = first + (end - first) / 2;

		if (reads->items[middle].target < flow->extent.start)
			first = middle + 1;
		else
			end = middle;
	}
	for (; first < reads->count &&
	       reads->items[first].target - flow->extent.start < flow->extent.size;
	     first++)
		if (flow_has_instruction(flow, reads->items[first].target) &&
		    is_copy(flows, calls, &reads->items[first]))
			return true;
	return false;
}
