#include "symbols/calls.h"

#include <elf.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/map.h"
#include "symbols/code.h"

/* The landing instruction of indirect branches, on x86 and on Arm, with which a stub may begin. */
#define LANDING_SIZE 4

struct call_search {
	struct image *image;
	uint64_t table;	   /* the address of the GOT, which i386's stubs have in %ebx */
	struct map slots;  /* the import of each */
	struct map stubs;  /* the route, by each address at which it can be called */
	struct map routed; /* the slots that have some route */
	struct call_route *routes;
	size_t count;
};

typedef void instruction_visitor(struct call_search *search, uint64_t at,
				 const struct instruction *instruction, const uint8_t *code);

static void sweep(struct call_search *search, const struct segment *section,
		  instruction_visitor *visit)
{
	const uint8_t *code = search->image->bytes + section->offset;
	struct instruction instruction;

	for (uint64_t at = 0; at < section->size; at += instruction.length) {
		if (search->image->machine->decode(code + at, section->size - at,
						   section->address + at, &instruction))
			visit(search, section->address + at, &instruction, code + at);
		else
			instruction.length = 1;
	}
}

static void add_route(struct call_search *search, enum route_kind kind, uint64_t at, uint64_t slot)
{
	const struct import *import = map_get(&search->slots, slot);

	if (!import)
		return;
	ARRAY_PUSH(search->routes, search->count,
		   (struct call_route){import->name, kind, at, NULL, 0});
	map_put(&search->routed, slot, (void *)import);
}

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

/* JMP *ADDRESS, or JMP *OFFSET(%ebx). */
static uint64_t i386_slot(const struct call_search *search, const struct instruction *instruction,
			  const uint8_t *code)
{
	uint32_t operand;

	if (instruction->length != 6 || *code != 0xff || (code[1] != 0x25 && code[1] != 0xa3))
		return 0;
	memcpy(&operand, code + 2, sizeof(operand));
	return (uint32_t)(operand + (code[1] == 0xa3 ? search->table : 0));
}

static void visit_plt(struct call_search *search, uint64_t at,
		      const struct instruction *instruction, const uint8_t *code)
{
	if (search->image->machine->elf == EM_AARCH64)
		add_route(search, ROUTE_STUB, at, arm_slot(search->image, at, code));
	else if (search->image->machine->elf == EM_386)
		add_route(search, ROUTE_STUB, at, i386_slot(search, instruction, code));
	else if (instruction->kind == INSTRUCTION_JUMP_IMPORTED)
		add_route(search, ROUTE_STUB, at, instruction->target);
}

static void visit_code(struct call_search *search, uint64_t at,
		       const struct instruction *instruction, const uint8_t *code)
{
	bool is_call = instruction->kind == INSTRUCTION_CALL;
	const size_t *stub = is_call && !instruction->uses_slot
				     ? map_get(&search->stubs, instruction->target)
				     : NULL;
	size_t index = stub ? *stub : search->count;

	(void)code;
	if (instruction->kind == INSTRUCTION_JUMP_IMPORTED)
		add_route(search, ROUTE_STUB, at, instruction->target);
	else if (instruction->uses_slot)
		add_route(search, is_call ? ROUTE_CALL : ROUTE_POINTER, at, instruction->target);
	if (is_call && index < search->count)
		ARRAY_PUSH(search->routes[index].returns, search->routes[index].return_count,
			   at + instruction->length);
}

static void sweep_sections(struct call_search *search, bool of_plt)
{
	struct segment section;
	const char *name;

	for (size_t i = 1; image_section(search->image, i, &name, &section); i++)
		if (section.executable && !strncmp(name, ".plt", strlen(".plt")) == of_plt)
			sweep(search, &section, of_plt ? visit_plt : visit_code);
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

size_t calls_find(struct image *image, const struct import *imports, size_t count,
		  struct call_route **out)
{
	struct call_search search = {.image = image, .table = find_table(image)};

	for (size_t i = 0; i < count; i++)
		map_put(&search.slots, imports[i].slot, (void *)&imports[i]);
	sweep_sections(&search, true);
	for (size_t i = 0; i < search.count; i++) {
		map_put(&search.stubs, search.routes[i].address, xmemdup(&i, sizeof(i)));
		map_put(&search.stubs, search.routes[i].address - LANDING_SIZE,
			xmemdup(&i, sizeof(i)));
	}
	sweep_sections(&search, false);
	/* Only on x86-64 can a call without the PLT be told from other uses of the slot. */
	for (size_t i = 0; image->machine->elf != EM_X86_64 && i < count; i++)
		if (!map_get(&search.routed, imports[i].slot))
			add_route(&search, ROUTE_POINTER, 0, imports[i].slot);
	map_free(&search.slots, NULL);
	map_free(&search.routed, NULL);
	map_free(&search.stubs, free);
	*out = search.routes;
	return search.count;
}

void calls_free(struct call_route *routes, size_t count)
{
	while (count)
		free(routes[--count].returns);
	free(routes);
}
