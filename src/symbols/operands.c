#include "symbols/operands.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "symbols/declaration.h"

/* The whole register of which this is the lowest part, such as %di for edi; or NULL. */
static const char *find_register(const struct machine *machine, const char *name, size_t len)
{
	char whole[8] = "";

	if (len < 2 || len > 4)
		return NULL;
	if (!machine->pushed)
		snprintf(whole, sizeof(whole), "%c%.*s", *name == 'w' ? 'x' : *name, (int)len - 1,
			 name + 1);
	else if (*name == 'r' && isdigit((unsigned char)name[1]))
		snprintf(whole, sizeof(whole), "%.*s", 2 + !!isdigit((unsigned char)name[2]), name);
	else if (len == 2 && name[1] == 'l')
		snprintf(whole, sizeof(whole), "%cx", *name);
	else if (len < 4)
		snprintf(whole, sizeof(whole), "%.2s", name + (len == 3 && strchr("re", *name)));
	for (size_t i = 0; i < COUNT_OF(machine->dwarf); i++)
		if (machine->dwarf[i] && !strcmp(machine->dwarf[i] + 1, whole))
			return machine->dwarf[i];
	return NULL;
}

static struct place constant(const char *text)
{
	struct place place = place_make(PLACE_VALUE, "", 0);
	char *end;

	snprintf(place.base, sizeof(place.base), "\\0x%" PRIx64, (uint64_t)strtoull(text, &end, 0));
	if (*end || end == text)
		place.kind = PLACE_UNREACHABLE;
	return place;
}

/* Adds up the numbers and the one symbol before end. False if that symbol is not known. */
static bool read_sum(struct image *image, const char *at, const char *end, uint64_t *sum,
		     bool *has_symbol)
{
	while (at < end) {
		char *next;

		*sum += (uint64_t)strtoll(at, &next, 0);
		if (next > at) {
			at = next;
			continue;
		}
		at += *at == '+';
		char *name = xmemdup(at, strcspn(at, "+-("));
		size_t namesakes;
		const struct symbol *symbol =
			symbols_named(image_symbols(image), name, NULL, &namesakes);

		at += strlen(name);
		free(name);
		if (namesakes != 1 || *has_symbol)
			return false;
		*sum += symbol->address;
		*has_symbol = true;
	}
	return true;
}

/* %REGISTER, $CONSTANT, OFFSET(%REGISTER) or SYMBOL+OFFSET(%rip). */
static struct place read_x86(struct image *image, const char *text)
{
	const char *open = text + strcspn(text, "(");
	bool has_symbol = false;
	uint64_t sum = 0;

	if (*text == '%')
		return place_make(PLACE_VALUE,
				  find_register(image->machine, text + 1, strlen(text + 1)), 0);
	if (*text == '$')
		return constant(text + 1);
	bool is_known = read_sum(image, text, open, &sum, &has_symbol);

	if (is_known && has_symbol && (!*open || !strcmp(open, "(%rip)")))
		return place_make(PLACE_STATIC, "", (int64_t)sum);
	return place_make(PLACE_MEMORY,
			  is_known && !has_symbol && !strncmp(open, "(%", 2)
				  ? find_register(image->machine, open + 2, strcspn(open + 2, ")"))
				  : NULL,
			  (int64_t)sum);
}

/* REGISTER, CONSTANT or [REGISTER, OFFSET]. */
static struct place read_arm(const struct machine *machine, const char *text)
{
	if (isalpha((unsigned char)*text) && text[1] != 'z')
		return place_make(PLACE_VALUE, find_register(machine, text, strlen(text)), 0);
	if (*text != '[')
		return constant(*text && text[1] == 'z' ? "0" : text + (*text == '#'));
	size_t len = strcspn(++text, ",]");
	char *end;
	int64_t offset = strtoll(text + len + strspn(text + len, ", #"), &end, 0);

	return place_make(PLACE_MEMORY, *end == ']' ? find_register(machine, text, len) : NULL,
			  offset);
}

/* OFFSET(%BASE,%INDEX,SCALE), or [BASE, INDEX, lsl SHIFT]. */
static struct element read_element(struct image *image, const char *text)
{
	bool is_x86 = image->machine->pushed;
	const char *comma = strchr(text, ',');

	if (!comma)
		return (struct element){0};
	const char *index = comma + strspn(comma, ", %");
	size_t len = strcspn(index, ",)]");
	uint32_t scale =
		(uint32_t)strtoul(index + len + strcspn(index + len, "0123456789"), NULL, 10);
	int kept = (int)(comma - text) - (comma > text && comma[-1] == '(');
	char *array = xasprintf("%.*s%s", kept, text, text[kept] == '(' ? "" : is_x86 ? ")" : "]");
	struct element element = {is_x86 ? read_x86(image, array) : read_arm(image->machine, array),
				  *index == 'w' ? NULL : find_register(image->machine, index, len),
				  is_x86 ? scale ?: 1 : 1U << (scale & 3)};

	free(array);
	return element;
}

static char type_letter(long size, bool is_float)
{
	switch (labs(size)) {
	case 1:
		return size < 0 ? 'b' : 'B';
	case 2:
		return size < 0 ? 'h' : 'H';
	case 4:
		return is_float ? 'f' : size < 0 ? 'i' : 'u';
	default:
		return is_float ? 'd' : size < 0 ? 'q' : 'Q';
	}
}

bool operand_read(struct image *image, const char **text, struct variable *out)
{
	const struct machine *machine = image->machine;
	const char *start = *text + strspn(*text, " ");
	size_t len = strcspn(start, " [");

	len += start[len] == '[' ? strcspn(start + len, "]") : 0;
	len += strcspn(start + len, " ");
	*text = start + len;
	if (!len)
		return false;
	char *word = xmemdup(start, len);
	const char *sign = strchr(word, '@');
	long size = sign ? strtol(word, NULL, 10) : (long)machine->word;
	bool is_float = sign && sign > word && sign[-1] == 'f';
	const char *operand = sign ? sign + 1 : word;

	*out = (struct variable){
		.type = plain_type(machine, size == machine->word && !is_float
						    ? 'w'
						    : type_letter(size, is_float)),
		.is_parameter = true,
		.pieces = {machine->pushed ? read_x86(image, operand) : read_arm(machine, operand)},
		.element = read_element(image, operand),
	};
	if (labs(size) > (long)sizeof(uint64_t))
		out->pieces->kind = out->element.array.kind = PLACE_UNREACHABLE;
	free(word);
	return true;
}
