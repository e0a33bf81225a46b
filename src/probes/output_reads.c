#include "probes/output_reads.h"

#include <elf.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "probes/returns.h"

/* A replay may be asked for more than the recording run showed. */
#define COPY_MIN 64

bool output_reads_possible(const struct point_context *here, struct error *error)
{
	if (!here->points->program || here->machine->word != sizeof(uint64_t))
		return fail(error,
			    "an argument can be read at the return only in a 64-bit program");
	return here->points->scope->has_outputs ||
	       fail(error, "reading an argument at the return needs BPF, on Linux 5.15 or later");
}

static const char *const x86[] = {"%r15", "%r14", "%r13", "%r12", "%bp", "%bx", "%r11",
				  "%r10", "%r9",  "%r8",  "%ax",  "%cx", "%dx", "%si",
				  "%di",  "",	  "%ip",  "",	  "",	 "%sp"};

/* Its place in struct pt_regs, or -1. */
static int register_number(const struct machine *machine, const char *name, size_t len)
{
	bool is_x86 = machine->elf == EM_X86_64;
	const char *const *names = is_x86 ? x86 : machine->dwarf;

	for (size_t i = 0; i < (is_x86 ? COUNT_OF(x86) : COUNT_OF(machine->dwarf)); i++)
		if (len && strlen(names[i]) == len && !strncmp(names[i], name, len))
			return (int)i;
	return -1;
}

/* Reads a fetch such as +8(+0(%di)):u32. What lies on the stack may be gone at the return. */
static bool read_path(const struct machine *machine, const char *text, bool at_return,
		      struct output_path *path)
{
	const char *type = strrchr(text, ':');
	int32_t offsets[OUTPUT_DEPTH];
	char *rest;

	*path = (struct output_path){.size = (uint8_t)(strtoul(type + 2, NULL, 10) / 8)};
	for (; strchr("+-", *text) && path->depth < OUTPUT_DEPTH; text = rest + 1)
		offsets[path->depth++] = (int32_t)strtol(text, &rest, 0);
	for (size_t i = 0; i < path->depth; i++)
		path->offsets[i] = offsets[path->depth - 1 - i];
	if (*text == '\\' && !path->depth) {
		path->offsets[OUTPUT_DEPTH] = (int32_t)strtol(text + 1, NULL, 0);
		return true;
	}
	int number = register_number(machine, text, strcspn(text, "):"));

	path->base = at_return ? OUTPUT_RETURN_REGISTER : OUTPUT_ENTRY_REGISTER;
	path->reg = (uint8_t)number;
	return number >= 0 && type[1] != 'b' && !strstr(text, machine->sp);
}

static struct output_path constant(uint32_t value)
{
	return (struct output_path){.size = sizeof(uint64_t),
				    .offsets[OUTPUT_DEPTH] = (int32_t)value};
}

/* The path to some memory, from the fetch of what lies there. */
static bool read_address(const struct machine *machine, const char *text, struct output_path *path)
{
	if (!read_path(machine, text, false, path) || !path->depth)
		return false;
	path->offsets[OUTPUT_DEPTH] = path->offsets[--path->depth];
	path->offsets[path->depth] = 0;
	path->size = sizeof(uint64_t);
	return true;
}

static bool read_copy(struct output_read *read, const struct value_fetch *fetch,
		      const struct point_context *here)
{
	const struct machine *machine = here->machine;
	size_t unit = MAX(fetch->description.size, 1);
	size_t shown = MIN(here->points->scope->string_limit, OUTPUT_SIZE_MAX) + 1;
	struct text address = {0};

	read->limit = (uint32_t)MIN(MAX(shown * unit, COPY_MIN), OUTPUT_SIZE_MAX);
	read->length = constant(fetch->copy_limit ?: INT32_MAX);
	read->scale = constant((uint32_t)unit);
	place_write(&address, &fetch->copy, 0);
	text_put(&address, ":x64");
	bool ok = read_address(machine, text_string(&address), &read->address) &&
		  (!fetch->length ||
		   read_path(machine, fetch->length, fetch->length_is_late, &read->length)) &&
		  (!fetch->scale || read_path(machine, fetch->scale, false, &read->scale));

	text_free(&address);
	return ok;
}

bool output_reads_add(struct output_recipe *recipe, struct value_fetch *fetch,
		      const struct point_context *here, struct error *error)
{
	const struct machine *machine = here->machine;
	struct value_description description = fetch->description;
	struct output_read read = {.limit = description.size * MAX(description.count, 1)};

	if (recipe->count == OUTPUTS_MAX)
		return fail(error, "a probe can read %d values at the return", OUTPUTS_MAX);
	read.length = constant(read.limit);
	read.scale = constant(1);
	if (value_fetch_is_copy(fetch)
		    ? !read_copy(&read, fetch, here)
		    : !fetch->value || !read_address(machine, fetch->value, &read.address))
		return fail(error,
			    "at the return, only memory that an argument in a register leads "
			    "to can be read, through at most %d pointers and but for bitfields",
			    OUTPUT_DEPTH);
	recipe->stack_register =
		(uint8_t)register_number(machine, machine->sp, strlen(machine->sp));
	if (point_is_go(here->point))
		recipe->goroutine_register = (uint8_t)register_number(machine, machine->goroutine,
								      strlen(machine->goroutine));
	recipe->reads[recipe->count++] = read;
	/* So that the decoder tells a slice from a number. */
	if (value_fetch_is_copy(fetch))
		description.count = read.limit;
	fetch->description = (struct value_description){0};
	value_fetch_free(fetch);
	fetch->description = description;
	return true;
}

void output_reads_put_registers(struct text *out, const struct output_recipe *recipe,
				const struct machine *machine, bool at_entry)
{
	for (const struct output_read *read = recipe->reads; read < recipe->reads + recipe->count;
	     read++) {
		const struct output_path *paths[] = {&read->address, &read->length, &read->scale};

		for (size_t i = 0; i < COUNT_OF(paths); i++)
			if (paths[i]->base ==
			    (at_entry ? OUTPUT_ENTRY_REGISTER : OUTPUT_RETURN_REGISTER))
				text_printf(out, " %s",
					    (machine->elf == EM_X86_64
						     ? x86
						     : machine->dwarf)[paths[i]->reg]);
	}
}
