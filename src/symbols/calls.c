#include "symbols/calls.h"

#include <elf.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "symbols/code.h"
#include "symbols/unwind_index.h"

/* In instructions: before its jump, a stub may have a landing and the load of its number. */
#define STUB_LEAD 3

/* ADRP x16, PAGE; LDR x17, [x16, OFFSET]; ADD x16, x16, OFFSET. */
static uint64_t arm_slot(const struct image *image, uint64_t at, const uint8_t *code)
{
	struct instruction next;
	uint32_t words[2];

	if (!code_decode(image, at + sizeof(*words), &next))
		return 0;
	memcpy(words, code, sizeof(words));
	if ((words[0] & 0x9f00001f) != 0x90000010 || (words[1] & 0xffc003ff) != 0xf9400211)
		return 0;
	uint64_t pages = (words[0] >> 5 & 0x7ffff) << 2 | (words[0] >> 29 & 3);

	return ((at >> 12) + (pages ^ 0x100000) - 0x100000) * 4096 +
	       (uint64_t)(words[1] >> 10 & 0xfff) * 8;
}

static uint64_t find_table(struct image *image)
{
	struct segment section;
	const char *name;
	uint64_t table = 0;

	for (size_t i = 1; image_section(image, i, &name, &section); i++)
		if (!strcmp(name, ".got.plt") || (!table && !strcmp(name, ".got")))
			table = section.address;
	return table;
}

/* JMP *ADDRESS, or JMP *OFFSET(%ebx) with the address of the GOT in that register. */
static uint64_t i386_slot(uint64_t table, const struct instruction *instruction,
			  const uint8_t *code)
{
	uint32_t operand;

	if (instruction->length != 6 || *code != 0xff || (code[1] != 0x25 && code[1] != 0xa3))
		return 0;
	memcpy(&operand, code + 2, sizeof(operand));
	return (uint32_t)(operand + (code[1] == 0xa3 ? table : 0));
}

static bool is_plt(const char *name)
{
	return !strncmp(name, ".plt", strlen(".plt")) || !strcmp(name, ".iplt");
}

static void read_stubs(struct call_index *index, const struct segment *section)
{
	struct image *image = index->image;
	uint64_t table = find_table(image);
	uint64_t lead[STUB_LEAD + 1] = {0};
	struct instruction instruction;

	for (uint64_t at = section->address;
	     at - section->address < section->size && code_decode(image, at, &instruction);
	     at += instruction.length) {
		const uint8_t *code = image->bytes + section->offset + (at - section->address);
		uint64_t slot =
			instruction.kind == INSTRUCTION_JUMP_IMPORTED ? instruction.target : 0;

		if (image->machine->elf != EM_X86_64)
			slot = image->machine->elf == EM_386 ? i386_slot(table, &instruction, code)
							     : arm_slot(image, at, code);
		memmove(lead + 1, lead, STUB_LEAD * sizeof(*lead));
		*lead = at;
		if (map_get(&index->slot_by_address, slot)) {
			ARRAY_PUSH(index->stubs, index->stub_count, (struct stub){at, slot});
			for (size_t i = 0; i < COUNT_OF(lead) && lead[i]; i++)
				map_put(&index->stub_by_entry, lead[i],
					xmemdup(&(struct stub){at, slot}, sizeof(struct stub)));
		}
		if (slot || !code_goes_on(&instruction))
			memset(lead, 0, sizeof(lead));
	}
}

void calls_read_linkage(struct call_index *index)
{
	struct segment section;
	const char *name;

	if (index->has_linkage)
		return;
	index->has_linkage = true;
	size_t count = image_slots(index->image, &index->slots);

	for (size_t i = 0; i < count; i++) {
		struct linkage_slot *slot = &index->slots[index->slot_count];

		*slot = index->slots[i];
		if (slot->kind == SLOT_POINTER)
			continue;
		map_put(&index->slot_by_address, slot->address, slot);
		index->slot_count++;
	}
	for (size_t i = 1; image_section(index->image, i, &name, &section); i++)
		if (section.executable && is_plt(name))
			read_stubs(index, &section);
}

const struct linkage_slot *calls_slot(struct call_index *index, uint64_t address)
{
	calls_read_linkage(index);
	return map_get(&index->slot_by_address, address);
}

const struct stub *calls_stub(struct call_index *index, uint64_t entry)
{
	calls_read_linkage(index);
	return map_get(&index->stub_by_entry, entry);
}

/* Jumps within the function, which are most, are left out. */
static void note_reference(struct call_index *index, const struct code_extent *function,
			   uint64_t at, const struct instruction *instruction)
{
	enum instruction_kind kind = instruction->kind;
	struct reference reference = {REFERENCE_JUMP, instruction->length, at, instruction->target};

	if (kind == INSTRUCTION_CALL)
		reference.kind = REFERENCE_CALL;
	else if (instruction->uses_slot)
		reference.kind = REFERENCE_LOAD;
	else if (kind != INSTRUCTION_JUMP && kind != INSTRUCTION_BRANCH &&
		 kind != INSTRUCTION_JUMP_IMPORTED)
		return;
	if (!reference.target || (reference.kind == REFERENCE_JUMP &&
				  reference.target - function->start < function->size))
		return;
	const struct stub *stub = calls_stub(index, reference.target);

	if (instruction->uses_slot && !calls_slot(index, reference.target))
		return;
	reference.target = stub ? stub->address : reference.target;
	ARRAY_PUSH(index->references, index->reference_count, reference);
}

/* The sweep begins anew at each function of the unwind table. */
static void sweep(struct call_index *index, const struct segment *section)
{
	const struct image *image = index->image;
	const struct code_extent *frames;
	size_t count = image_frames(index->image, &frames);
	struct code_extent function = {0};
	struct instruction instruction;
	size_t next = 0;

	while (next < count && frames[next].start < section->address)
		next++;
	for (uint64_t at = section->address; at - section->address < section->size;) {
		uint64_t into = at - section->address;

		if (image->machine->decode(image->bytes + section->offset + into,
					   section->size - into, at, &instruction))
			note_reference(index, &function, at, &instruction);
		else
			instruction.length = 1;
		at += instruction.length;
		if (next < count && frames[next].start <= at) {
			function = frames[next++];
			at = function.start;
		}
	}
}

static int compare_references(const void *left, const void *right)
{
	const struct reference *a = left;
	const struct reference *b = right;

	if (a->target != b->target)
		return a->target < b->target ? -1 : 1;
	return (a->address > b->address) - (a->address < b->address);
}

static void read_references(struct call_index *index)
{
	struct segment section;
	const char *name;

	index->has_references = true;
	for (size_t i = 1; image_section(index->image, i, &name, &section); i++)
		if (section.executable && !is_plt(name))
			sweep(index, &section);
	if (index->reference_count)
		qsort(index->references, index->reference_count, sizeof(*index->references),
		      compare_references);
}

size_t calls_references(struct call_index *index, uint64_t target, const struct reference **out)
{
	size_t first = 0;
	size_t count = 0;

	if (!index->has_references)
		read_references(index);
	for (size_t end = index->reference_count; first < end;) {
		size_t middle = first + (end - first) / 2;

		if (index->references[middle].target < target)
			first = middle + 1;
		else
			end = middle;
	}
	while (first + count < index->reference_count &&
	       index->references[first + count].target == target)
		count++;
	*out = count ? &index->references[first] : NULL;
	return count;
}

bool call_is_known(struct call_index *index, const struct function_flow *flow,
		   const struct reference *reference)
{
	if (flow)
		return flow_has_instruction(flow, reference->address);
	return calls_stub(index, reference->target) || calls_slot(index, reference->target);
}

void calls_free(struct call_index *index)
{
	map_free(&index->slot_by_address, NULL);
	map_free(&index->stub_by_entry, free);
	free(index->slots);
	free(index->stubs);
	free(index->references);
}
