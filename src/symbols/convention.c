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
	bool over_aligned;
	uint64_t size;
};

struct caller {
	const struct machine *machine;
	enum language language;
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
	/* Base classes stay whole, since one may be the reason for a hidden pointer. */
	size_t member_count =
		info->kind == TYPE_STRUCT ? info->self.ops->members(info->self, &members) : 0;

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
	bool has_data = false;

	ARRAY_PUSH(parts, count, (struct member){.type = type});
	for (size_t i = 0; i < count && i < PART_LIMIT; i++) {
		struct member part = parts[i];
		struct type_info info = type_define(part.type);
		uint64_t word = part.bit_offset / 64;

		passing.unknown |= info.incomplete || info.kind == TYPE_OTHER;
		passing.over_aligned |= info.alignment > 8;
		has_data |= info.kind != TYPE_STRUCT && info.kind != TYPE_ARRAY;
		if (info.kind == TYPE_STRUCT && info.self.ops->has_identity)
			passing.by_pointer |= info.self.ops->has_identity(info.self);
		if (info.kind == TYPE_STRUCT || info.kind == TYPE_ARRAY) {
			add_parts(&info, part.bit_offset, &parts, &count);
		} else if (info.kind == TYPE_FLOAT) {
			passing.unknown |= info.size > 8;
		} else if (word < 2) {
			passing.integer[word] = true;
			passing.integer[1] |= info.size > 8;
			passing.over_aligned |= info.size > 8;
			passing.in_memory |=
				!part.bits && info.size && part.bit_offset / 8 % info.size;
		}
	}
	passing.in_memory |= passing.size > 16;
	/* An empty C++ class has a size, and takes no room. */
	if (!has_data && passing.size <= 16) {
		passing.unknown |= passing.size > 1;
		passing.size = 0;
	}
	passing.unknown |= count > PART_LIMIT && passing.size <= 16;
	free(parts);
	return passing;
}

/* False if it is on the stack at a place that is not certain. */
static bool place_words(struct caller *caller, const struct passing *passing, struct place *pieces)
{
	const struct machine *machine = caller->machine;
	unsigned words = (unsigned)howmany(MIN(passing->size, 16), 8);
	unsigned integers = words ? passing->integer[0] + passing->integer[1] : 0;

	if (passing->in_memory ||
	    caller->integers + integers > count_registers(machine->arguments) ||
	    caller->floats + words - integers > FLOAT_REGISTERS || machine->elf == EM_386) {
		if (passing->over_aligned && caller->stack)
			return false;
		/* Once a value does not fit Arm's registers, no later one takes them. */
		if (machine->elf == EM_AARCH64 && integers)
			caller->integers = count_registers(machine->arguments);
		pieces[0] = place_make(PLACE_MEMORY, machine->sp,
				       (int64_t)(machine->pushed + caller->stack));
		caller->stack += roundup(passing->size, machine->word);
		return true;
	}
	if (passing->over_aligned && machine->elf == EM_AARCH64 && caller->integers % 2)
		return false;
	for (unsigned i = 0; i < words; i++) {
		const char *name =
			passing->integer[i] ? machine->arguments[caller->integers++] : NULL;

		caller->floats += !name;
		pieces[i] = place_make(PLACE_VALUE, name, 0);
		pieces[i].bits = 64;
	}
	return true;
}

/* A reference to a str or a slice, which Rust passes as two words. */
static bool is_wide_pointer(const struct machine *machine, struct data_type type)
{
	struct type_info info = type_resolve(type);

	return info.kind == TYPE_STRUCT && info.name && strchr("&*", *info.name) &&
	       info.size == 2UL * machine->word && machine->elf != EM_386;
}

/* Rust promises nothing about its small structs, and passes the others by a pointer. */
static struct passing classify_in(const struct caller *caller, struct data_type type)
{
	struct passing passing = classify(type);
	enum type_kind kind = type_resolve(type).kind;

	if (caller->language == LANGUAGE_RUST && is_wide_pointer(caller->machine, type)) {
		passing.unknown =
			caller->integers + 2 > count_registers(caller->machine->arguments);
	} else if (caller->language == LANGUAGE_RUST &&
		   (kind == TYPE_STRUCT || kind == TYPE_ARRAY)) {
		passing.by_pointer = passing.size > 16 && !passing.over_aligned;
		passing.unknown = !passing.by_pointer;
	} else if (kind == TYPE_STRUCT && caller->machine->elf == EM_AARCH64) {
		/* Arm has rules of its own for structs with floats, which are not followed here. */
		passing.unknown |= !passing.integer[0] || (passing.size > 8 && !passing.integer[1]);
		passing.by_pointer |= passing.size > 16 && !passing.unknown;
	}
	return passing;
}

static bool place_parameter(struct caller *caller, struct variable *parameter)
{
	const struct machine *machine = caller->machine;
	struct passing passing = classify_in(caller, parameter->type);

	if (!passing.by_pointer)
		return !passing.unknown && place_words(caller, &passing, parameter->pieces);
	place_words(caller, &(struct passing){.integer = {true}, .size = machine->word},
		    parameter->pieces);
	parameter->pieces[0] = place_follow(&parameter->pieces[0], machine);
	parameter->pieces[0].bits = 0;
	return true;
}

static bool is_aggregate(struct data_type type)
{
	return type_resolve(type).kind == TYPE_STRUCT || type_resolve(type).kind == TYPE_ARRAY;
}

/* A struct that is returned in memory has its address passed first. */
static bool place_result(struct caller *caller, struct data_type result)
{
	if (caller->machine->elf == EM_AARCH64)
		return true;
	/* Such as a vector or a complex number, which may be returned either way. */
	if (!is_aggregate(result))
		return type_resolve(result).kind != TYPE_OTHER ||
		       (caller->machine->elf != EM_386 && type_resolve(result).size <= 16);
	struct passing passing = classify_in(caller, result);

	if (caller->machine->elf == EM_386)
		caller->stack += caller->machine->word;
	else
		caller->integers += passing.in_memory || passing.by_pointer;
	return passing.size > 16 || passing.by_pointer || !passing.unknown;
}

static void clear_places(struct variable *variable)
{
	memset(variable->pieces, 0, sizeof(variable->pieces));
	variable->pieces[0].kind = PLACE_UNREACHABLE;
}

void convention_place(const struct machine *machine, struct variable *parameters, size_t count,
		      struct data_type result, enum language language)
{
	struct caller caller = {.machine = machine, .language = language};
	bool sure = place_result(&caller, result);

	for (size_t i = 0; i < count; i++) {
		clear_places(&parameters[i]);
		sure = sure && place_parameter(&caller, &parameters[i]);
	}
}

static void reverse(struct member *parts, size_t count)
{
	for (size_t i = 0; i < count / 2; i++) {
		struct member part = parts[i];

		parts[i] = parts[count - 1 - i];
		parts[count - 1 - i] = part;
	}
}

/* Go gives each number and pointer inside a value a register, or else puts it all on the stack. */
static void place_in_go(struct caller *caller, struct variable *variable)
{
	const char *const *registers = caller->machine->go_arguments;
	struct caller before = *caller;
	struct member *parts = NULL;
	size_t count = 0;
	size_t pieces = 0;
	bool fits = true;

	clear_places(variable);
	ARRAY_PUSH(parts, count, (struct member){.type = variable->type});
	/* The parts are a stack, so that they come in the order of their offsets. */
	for (size_t steps = 0; count && (fits &= steps < PART_LIMIT); steps++) {
		struct member part = parts[--count];
		struct type_info info = type_resolve(part.type);
		size_t first = count;

		if (is_aggregate(part.type)) {
			fits = info.count <= 1;
			add_parts(&info, part.bit_offset, &parts, &count);
			reverse(parts + first, count - first);
			continue;
		}
		bool is_integer = info.kind != TYPE_FLOAT && info.kind != TYPE_OTHER;

		fits = !is_integer || registers[caller->integers];
		if (fits && pieces < VARIABLE_PIECES) {
			variable->pieces[pieces] = place_make(
				PLACE_VALUE, is_integer ? registers[caller->integers] : NULL, 0);
			variable->pieces[pieces++].bits =
				count ? parts[count - 1].bit_offset - part.bit_offset : 64;
		}
		caller->integers += fits && is_integer;
	}
	free(parts);
	if (fits)
		return;
	*caller = before;
	clear_places(variable);
}

void convention_go_results(const struct machine *machine, struct variable *results, size_t count)
{
	struct caller caller = {.machine = machine};

	for (size_t i = 0; i < count; i++)
		place_in_go(&caller, &results[i]);
}

void convention_result(const struct machine *machine, enum language language,
		       struct variable *result)
{
	const char *const registers[] = {machine->result, machine->dwarf[1]};
	struct caller caller = {.machine = machine, .language = language};

	if (language == LANGUAGE_GO && is_aggregate(result->type))
		place_in_go(&caller, result);
	if (language == LANGUAGE_GO || !is_aggregate(result->type))
		return;
	struct passing passing = classify_in(&caller, result->type);
	struct place address = place_make(PLACE_VALUE, machine->result, 0);

	clear_places(result);
	if (passing.by_pointer || passing.in_memory || machine->elf == EM_386) {
		/* x86 hands the hidden pointer back, and Arm need not. */
		if (machine->pushed && (passing.by_pointer || !passing.unknown))
			result->pieces[0] = place_follow(&address, machine);
		return;
	}
	for (unsigned i = 0, taken = 0; !passing.unknown && i < howmany(passing.size, 8); i++) {
		result->pieces[i] =
			place_make(PLACE_VALUE, passing.integer[i] ? registers[taken++] : NULL, 0);
		result->pieces[i].bits = 64;
	}
}
