#include "symbols/convention.h"

#include <elf.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"

#define FLOAT_REGISTERS 8
#define PART_LIMIT 256

/* How a value travels: in memory, or as up to two words that each take a register. */
struct passing {
	bool unknown;
	bool in_memory;
	bool by_pointer;
	bool integer[2];
	uint64_t size;
};

struct caller {
	const struct machine *machine;
	unsigned integers;
	unsigned floats;
	uint64_t stack;
};

static unsigned count_registers(const char *const *registers)
{
	unsigned count = 0;

	while (registers[count])
		count++;
	return count;
}

struct place convention_argument(const struct machine *machine, bool is_go, unsigned index)
{
	const char *const *registers = is_go ? machine->go_arguments : machine->arguments;
	unsigned count = count_registers(registers);

	if (index < count)
		return place_make(PLACE_VALUE, registers[index], 0);
	return place_make(PLACE_MEMORY, machine->sp,
			  machine->pushed + (int64_t)(index - count) * machine->word);
}

static void add_parts(const struct type_info *info, uint64_t bit_offset, struct member **parts,
		      size_t *count)
{
	struct member *members = NULL;
	size_t member_count = info->kind == TYPE_STRUCT ? type_members(info, &members) : 0;

	for (size_t i = 0; i < member_count; i++) {
		members[i].bit_offset += bit_offset;
		ARRAY_PUSH(*parts, *count, members[i]);
	}
	for (uint64_t i = 0; info->kind == TYPE_ARRAY && i < MIN(info->count, 16); i++)
		ARRAY_PUSH(*parts, *count,
			   (struct member){.type = info->target,
					   .bit_offset = bit_offset +
							 i * 8 * (info->size / info->count)});
	free(members);
}

static struct passing classify(struct data_type type)
{
	struct passing passing = {.size = type_define(type).size};
	struct member *parts = NULL;
	size_t count = 0;

	ARRAY_PUSH(parts, count, (struct member){.type = type});
	for (size_t i = 0; i < count && i < PART_LIMIT; i++) {
		struct member part = parts[i];
		struct type_info info = type_define(part.type);
		uint64_t word = part.bit_offset / 64;

		passing.unknown |= info.incomplete || info.kind == TYPE_OTHER;
		if (info.kind == TYPE_STRUCT && info.self.ops->has_identity)
			passing.by_pointer |= info.self.ops->has_identity(info.self);
		if (info.kind == TYPE_STRUCT || info.kind == TYPE_ARRAY) {
			add_parts(&info, part.bit_offset, &parts, &count);
		} else if (info.kind == TYPE_FLOAT) {
			passing.unknown |= info.size > 8;
		} else if (word < 2) {
			passing.integer[word] = true;
			passing.integer[1] |= info.size > 8;
			passing.in_memory |=
				!part.bits && info.size && part.bit_offset / 8 % info.size;
		}
	}
	passing.in_memory |= passing.size > 16;
	/* An empty C++ class has a size, and takes no room. */
	if (count == 1 && type_resolve(type).kind == TYPE_STRUCT)
		passing.size = 0;
	free(parts);
	return passing;
}

static void place_words(struct caller *caller, const struct passing *passing, struct place *pieces)
{
	const struct machine *machine = caller->machine;
	unsigned words = (unsigned)howmany(MIN(passing->size, 16), 8);
	unsigned integers = words ? passing->integer[0] + passing->integer[1] : 0;

	if (passing->in_memory ||
	    caller->integers + integers > count_registers(machine->arguments) ||
	    caller->floats + words - integers > FLOAT_REGISTERS || machine->elf == EM_386) {
		pieces[0] = place_make(PLACE_MEMORY, machine->sp,
				       (int64_t)(machine->pushed + caller->stack));
		caller->stack += roundup(passing->size, machine->word);
		return;
	}
	for (unsigned i = 0; i < words; i++) {
		const char *name =
			passing->integer[i] ? machine->arguments[caller->integers++] : NULL;

		caller->floats += !name;
		pieces[i] = place_make(PLACE_VALUE, name, 0);
		pieces[i].bits = 64;
	}
}

static bool place_parameter(struct caller *caller, struct variable *parameter, bool scalars_only)
{
	const struct machine *machine = caller->machine;
	struct passing passing = classify(parameter->type);
	bool is_struct = type_resolve(parameter->type).kind == TYPE_STRUCT;
	bool on_arm = machine->elf == EM_AARCH64;

	/* Arm has rules of its own for structs with floats, which are not followed here. */
	if ((is_struct && scalars_only) || (passing.unknown && !passing.by_pointer) ||
	    (is_struct && on_arm &&
	     (!passing.integer[0] || (passing.size > 8 && !passing.integer[1]))))
		return false;
	if (!passing.by_pointer && !(on_arm && passing.size > 16)) {
		place_words(caller, &passing, parameter->pieces);
		return true;
	}
	place_words(caller, &(struct passing){.integer = {true}, .size = machine->word},
		    parameter->pieces);
	parameter->pieces[0] = place_follow(&parameter->pieces[0], machine);
	return true;
}

/* A struct that is returned in memory has its address passed first. */
static bool place_result(struct caller *caller, struct data_type result, bool scalars_only)
{
	if (type_resolve(result).kind != TYPE_STRUCT || caller->machine->elf == EM_AARCH64)
		return true;
	struct passing passing = classify(result);

	if (caller->machine->elf == EM_386)
		caller->stack += caller->machine->word;
	else
		caller->integers += passing.in_memory || passing.by_pointer;
	return passing.size > 16 || passing.by_pointer || (!passing.unknown && !scalars_only);
}

void convention_place(const struct machine *machine, struct variable *parameters, size_t count,
		      struct data_type result, bool scalars_only)
{
	struct caller caller = {.machine = machine};
	bool sure = place_result(&caller, result, scalars_only);

	for (size_t i = 0; i < count; i++) {
		memset(parameters[i].pieces, 0, sizeof(parameters[i].pieces));
		parameters[i].pieces[0].kind = PLACE_UNREACHABLE;
		sure = sure && place_parameter(&caller, &parameters[i], scalars_only);
	}
}
