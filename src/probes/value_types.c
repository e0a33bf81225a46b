#include "probes/value_types.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"

const char *const value_type_names[] = {"u8",	"u16",	  "u32",     "u64",    "s8",	"s16",
					"s32",	"s64",	  "x8",	     "x16",    "x32",	"x64",
					"char", "string", "ustring", "symbol", "bytes", NULL};

void value_describe_scalar(struct value_description *value, const struct type_info *type,
			   bool kernel)
{
	struct member *members;
	size_t count = type->kind == TYPE_ENUM ? type_members(type, &members) : 0;

	value->size = (uint32_t)MIN(type->size, UINT32_MAX);
	value->is_signed = type->is_signed;
	if (type->is_vague)
		value->format = FORMAT_GUESS;
	else if (type->kind == TYPE_INTEGER)
		value->format =
			type->is_text && !strcmp(type->name, "char") ? FORMAT_CHAR : FORMAT_DECIMAL;
	else if (type->kind == TYPE_POINTER && kernel)
		value->format = type_resolve(type->target).kind == TYPE_FUNCTION
					? FORMAT_SYMBOL
					: FORMAT_KERNEL_POINTER;
	else if (type->kind == TYPE_POINTER)
		value->format = FORMAT_POINTER;
	else if (type->kind == TYPE_BOOL || type->kind == TYPE_FLOAT)
		value->format = type->kind == TYPE_BOOL ? FORMAT_BOOL : FORMAT_FLOAT;
	if (type->kind != TYPE_ENUM)
		return;
	value->format = FORMAT_ENUM;
	for (size_t i = 0; i < count; i++)
		ARRAY_PUSH(value->enumerators, value->enumerator_count,
			   (struct enumerator){xstrdup(members[i].name), members[i].value});
	free(members);
}

void value_describe_by_type(struct value_request *request)
{
	struct value_description *value = request->value;
	const struct type_info *type = &request->type;
	struct type_info element = type_resolve(type->target);
	bool kernel = !request->here->points->program;
	bool is_sequence =
		type->kind == TYPE_ARRAY || (type->kind == TYPE_POINTER && *type->keyword == '*');

	if (request->operand->is_raw) {
		value->format = strcmp(request->operand->variable.pieces->base, "$comm")
					? FORMAT_GUESS
					: FORMAT_STRING;
		value->size = request->here->machine->word;
		value->is_signed = true;
	} else if (is_sequence && element.is_text &&
		   (type->kind == TYPE_POINTER || !strcmp(element.name, "char"))) {
		value->format = FORMAT_STRING;
	} else if (type->kind == TYPE_ARRAY) {
		value_describe_scalar(value, &element, kernel);
		value->count = (uint32_t)MIN(MAX(type->count, 1), ARRAY_LIMIT);
		value->cut = type->count != value->count;
	} else {
		value_describe_scalar(value, type, kernel);
	}
}

bool value_is_width(unsigned long bits)
{
	return bits == 8 || bits == 16 || bits == 32 || bits == 64;
}

/* bWIDTH@OFFSET/CONTAINER */
static bool cast_bitfield(struct value_request *request, const char *cast, struct error *error)
{
	char *at;
	unsigned long bits = strtoul(cast + 1, &at, 0);
	unsigned long shift = *at == '@' ? strtoul(at + 1, &at, 0) : 64;
	unsigned long container = *at == '/' ? strtoul(at + 1, &at, 0) : 0;

	if (*at || !value_is_width(container) || !bits || bits > container ||
	    shift > container - bits)
		return fail(error, "a bitfield is bWIDTH@OFFSET/CONTAINER, such as b4@8/32");
	*request->value = (struct value_description){
		.format = FORMAT_DECIMAL, .size = (uint32_t)container / 8, .bits = (uint32_t)bits};
	request->raw_shift = (unsigned)shift;
	return true;
}

static bool cast_element(struct value_request *request, const char *name, bool is_array)
{
	struct value_description *value = request->value;
	uint64_t own = is_array ? type_resolve(request->type.target).size : request->type.size;
	char *end;

	request->user_string = !strcmp(name, "ustring");
	if (request->user_string || !strcmp(name, "string")) {
		value->format = FORMAT_STRING;
	} else if (!strcmp(name, "char")) {
		*value = (struct value_description){.format = FORMAT_CHAR, .size = 1};
	} else if (!strcmp(name, "symbol") || !strcmp(name, "symstr")) {
		*value = (struct value_description){.format = FORMAT_SYMBOL,
						    .size = request->here->machine->word};
	} else {
		if (!*name || !strchr("usx", *name))
			return false;
		/* Without a width, as in perf probe, only the notation changes. */
		unsigned long bits = strtoul(name + 1, &end, 10);

		if (!name[1])
			bits = 8 * (value_is_width(8 * own) ? own : request->here->machine->word);
		*value = (struct value_description){.format = *name == 'x' ? FORMAT_HEX
									   : FORMAT_DECIMAL,
						    .is_signed = *name == 's',
						    .size = (uint32_t)bits / 8};
		return !*end && value_is_width(bits);
	}
	return true;
}

bool value_describe_by_cast(struct value_request *request, const char *cast, struct error *error)
{
	const char *bracket = strchr(cast, '[');
	char *name = xmemdup(cast, strcspn(cast, "["));
	bool known = cast_element(request, name, bracket);
	char *end;

	free(name);
	if (*cast == 'b' && isdigit((unsigned char)cast[1]))
		return cast_bitfield(request, cast, error);
	if (!known)
		return fail(
			error,
			"no type '%s'; there are u8 to u64, s8 to s64, x8 to x64, char, string, "
			"ustring, bytes[LENGTH], symbol, bWIDTH@OFFSET/CONTAINER and TYPE[COUNT]",
			cast);
	if (!bracket)
		return true;
	unsigned long count = strtoul(bracket + 1, &end, 0);

	if (strcmp(end, "]") != 0 || !count || count > ARRAY_LIMIT)
		return fail(error, "an array has 1 to %d elements, as in u8[16]", ARRAY_LIMIT);
	if (request->value->format == FORMAT_STRING)
		return fail(error, "fetch each string on its own, as in argv[1]");
	request->value->count = (uint32_t)count;
	return true;
}
