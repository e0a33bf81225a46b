#include "symbols/declaration.h"

#include "base/alloc.h"

static const struct plain {
	const char *name;
	enum type_kind kind;
	char letter;
	uint8_t size; /* 0 for a word */
	bool is_signed;
} plains[] = {
	{"void", TYPE_VOID, 'v', 0, false},	    {"char", TYPE_INTEGER, 'c', 1, true},
	{"int8_t", TYPE_INTEGER, 'b', 1, true},	    {"uint8_t", TYPE_INTEGER, 'B', 1, false},
	{"int16_t", TYPE_INTEGER, 'h', 2, true},    {"uint16_t", TYPE_INTEGER, 'H', 2, false},
	{"int", TYPE_INTEGER, 'i', 4, true},	    {"unsigned int", TYPE_INTEGER, 'u', 4, false},
	{"int64_t", TYPE_INTEGER, 'q', 8, true},    {"uint64_t", TYPE_INTEGER, 'Q', 8, false},
	{"long", TYPE_INTEGER, 'l', 0, true},	    {"size_t", TYPE_INTEGER, 'z', 0, false},
	{"uintptr_t", TYPE_INTEGER, 'w', 0, false}, {"float", TYPE_FLOAT, 'f', 4, true},
	{"double", TYPE_FLOAT, 'd', 8, true},	    {NULL, TYPE_POINTER, 'p', 0, false},
	{NULL, TYPE_POINTER, 's', 0, false},
};

static void describe(struct data_type type, struct type_info *out)
{
	const struct machine *machine = type.owner;
	const struct plain *plain = &plains[type.id];

	out->kind = plain->kind;
	out->name = plain->name;
	out->keyword = plain->kind == TYPE_POINTER ? "*" : NULL;
	out->size = plain->size || plain->kind == TYPE_VOID ? plain->size : machine->word;
	out->is_signed = plain->is_signed;
	out->is_vague = plain->letter == 'w';
	if (plain->letter == 's')
		out->target = plain_type(machine, 'c');
}

struct data_type plain_type(const struct machine *machine, char letter)
{
	static const struct type_ops ops = {.describe = describe};
	uint32_t id = COUNT_OF(plains) - 1;

	while (id && plains[id].letter != letter)
		id--;
	return (struct data_type){.ops = &ops, .owner = (void *)machine, .id = id};
}

void declaration_read(const struct machine *machine, char *text, struct locals *out)
{
	for (char *word; (word = strsep(&text, " ")) && *word;) {
		struct variable parameter = {.type = plain_type(machine, *strsep(&word, ":")),
					     .is_parameter = true};

		parameter.name = strsep(&word, ":");
		parameter.cast = word;
		parameter.is_output = word && strstr(word, "$retval");
		ARRAY_PUSH(out->items, out->count, parameter);
	}
	out->known = true;
}
