#include "probes/expression.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "base/nearest.h"
#include "symbols/convention.h"

#define NESTING_LIMIT 8
#define ARGUMENT_NUMBER_LIMIT 64
#define LIST_LIMIT 900

struct expression_parser {
	struct point_context *here;
	const char *at;
	struct term *operand;
	struct error *error;
};

static void set_place(struct term *operand, struct place place)
{
	memset(operand->variable.pieces, 0, sizeof(operand->variable.pieces));
	operand->variable.element.index = NULL;
	operand->variable.pieces[0] = place;
	operand->variable.pieces[0].bits = 0;
	operand->bit_offset = 0;
}

static size_t name_length(const char *text)
{
	size_t len = 0;

	while (isalnum((unsigned char)text[len]) || text[len] == '_' ||
	       (unsigned char)text[len] >= 0x80 ||
	       (len && text[len] == ':' && text[len + 1] == ':' && ++len))
		len++;
	return len;
}

static bool take(struct expression_parser *parser, const char *token)
{
	bool found = !strncmp(parser->at, token, strlen(token));

	parser->at += found ? strlen(token) : 0;
	return found;
}

static bool take_number(struct expression_parser *parser, int64_t *value)
{
	char *end;

	errno = 0;
	*value = (int64_t)strtoull(parser->at, &end, 0);
	if (end == parser->at || errno)
		return fail(parser->error, "expected a number");
	parser->at = end;
	return true;
}

static bool wrong_type(struct expression_parser *parser, const char *wanted)
{
	struct text name = {0};

	type_name(&name, parser->operand->variable.type);
	if (parser->operand->is_raw)
		error_set(parser->error,
			  "no debug info gives this a type; write +OFFSET(...) instead");
	else
		error_set(parser->error, "this needs %s, not %s", wanted, text_string(&name));
	text_free(&name);
	return false;
}

void operand_follow(const struct point_context *here, struct term *operand, struct data_type target)
{
	uint64_t shift;
	struct place pointer =
		operand_place(here, operand, (uint64_t)8 * here->machine->word, &shift);

	if (pointer.kind == PLACE_MEMORY)
		pointer.offset =
			(int64_t)((uint64_t)pointer.offset + (uint64_t)((int64_t)shift / 8));
	else if (shift)
		pointer.kind = PLACE_UNREACHABLE;
	set_place(operand, point_context_follow(here, &pointer));
	operand->variable.type = target;
}

static void list_name(struct text *list, struct nearest *nearest, const char *name)
{
	nearest_offer(nearest, name);
	if (list->len >= LIST_LIMIT)
		return;
	text_put(list, list->len ? ", " : "");
	escape_name(list, name);
	text_put(list, list->len >= LIST_LIMIT ? ", ..." : "");
}

static bool no_member(struct expression_parser *parser, const char *name,
		      const struct member *members, size_t count)
{
	struct text type = {0};
	struct text list = {0};
	struct nearest nearest;

	nearest_init(&nearest, name);
	for (size_t i = 0; i < count; i++)
		list_name(&list, &nearest, members[i].name);
	type_name(&type, parser->operand->variable.type);
	if (count)
		error_set(parser->error, "%s has no member '%s'%s%s members are %s",
			  text_string(&type), name, nearest_hint(&nearest),
			  *nearest.best ? " Its" : "; its", text_string(&list));
	else
		error_set(parser->error, "the debug info lists no members of %s",
			  text_string(&type));
	text_free(&type);
	text_free(&list);
	return false;
}

/* Either of -> and . does for a pointer, a reference or a struct. */
static bool parse_member(struct expression_parser *parser)
{
	struct term *operand = parser->operand;
	struct type_info info = type_define(operand->variable.type);
	struct member *members;

	if (info.kind == TYPE_POINTER && type_resolve(info.target).kind == TYPE_STRUCT)
		operand_follow(parser->here, parser->operand, info.target);
	else if (info.kind == TYPE_ARRAY)
		operand->variable.type = info.target;
	info = type_define(operand->variable.type);
	if (info.kind != TYPE_STRUCT)
		return wrong_type(parser, "a struct or a pointer to one");
	char *name = xmemdup(parser->at, name_length(parser->at));
	size_t count = type_members(&info, &members);
	size_t i = 0;

	while (i < count && strcmp(members[i].name, name) != 0)
		i++;
	if (i < count) {
		operand->variable.type = members[i].type;
		operand->bit_offset += members[i].bit_offset;
		operand->bits = members[i].bits;
		parser->at += strlen(name);
	} else {
		no_member(parser, name, members, count);
	}
	free(members);
	free(name);
	return i < count;
}

static bool select_element(struct expression_parser *parser, int64_t index)
{
	struct term *operand = parser->operand;
	struct type_info info = type_resolve(operand->variable.type);
	uint64_t size = type_define(info.target).size;

	if ((info.kind != TYPE_POINTER && info.kind != TYPE_ARRAY) || !size)
		return wrong_type(parser, "an array or a pointer to data");
	if (info.kind == TYPE_ARRAY && info.count > 1 && (uint64_t)index >= info.count)
		return fail(parser->error, "this array has only %" PRIu64 " elements", info.count);
	if (index < INT32_MIN || index > INT32_MAX || size > INT32_MAX ||
	    labs(index * (int64_t)size) > INT32_MAX)
		return fail(parser->error, "this index is too large");
	if (info.kind == TYPE_POINTER)
		operand_follow(parser->here, parser->operand, info.target);
	operand->variable.type = info.target;
	operand->bit_offset += (uint64_t)index * size * 8;
	return true;
}

static bool parse_postfix(struct expression_parser *parser)
{
	for (int64_t index; *parser->at;) {
		parser->operand->is_result = false;
		if (take(parser, "->") || take(parser, ".")) {
			if (!parse_member(parser))
				return false;
		} else if (!take(parser, "[")) {
			return fail(parser->error, "expected ->, ., [ or the end of the argument");
		} else if (!take_number(parser, &index) ||
			   !(take(parser, "]") || fail(parser->error, "expected ]")) ||
			   !select_element(parser, index)) {
			return false;
		}
	}
	return true;
}

static bool no_variable(struct expression_parser *parser, const char *name, const char *more)
{
	struct point_context *here = parser->here;
	struct text elsewhere = {0};
	struct text list = {0};
	struct nearest nearest;

	nearest_init(&nearest, name);
	for (size_t i = 0; i < here->locals.count; i++)
		if (here->locals.items[i].name)
			list_name(&list, &nearest, here->locals.items[i].name);
	point_explain_variable(here->point, name, &elsewhere);
	if (!elsewhere.len && *nearest.best)
		text_put(&elsewhere, nearest_hint(&nearest));
	else if (!elsewhere.len && list.len)
		text_printf(&elsewhere, "; it has %s", text_string(&list));
	error_set(parser->error, "no variable '%s' here in %s%s%s%s", name, here->point->function,
		  text_string(&elsewhere), *more ? "\nOnly parameters are known: " : "", more);
	text_free(&elsewhere);
	text_free(&list);
	return false;
}

static bool find_variable(struct expression_parser *parser, const char *name)
{
	struct point_context *here = parser->here;
	const struct locals *locals = point_context_locals(here);
	const struct variable *local = locals ? locals_find(locals, name) : NULL;
	struct error missing = {0};

	parser->operand->is_local = local;
	if (local) {
		parser->operand->variable = *local;
		parser->operand->at_return = local->is_result;
		parser->operand->is_local = !local->is_result;
		return true;
	}
	point_load_source(here->points, here->point, &missing);
	if (here->point->image && source_load(here->point->image, NULL) &&
	    source_global(here->point->image, &here->point->source, name,
			  &parser->operand->variable))
		return true;
	if (!locals)
		return fail(parser->error, "cannot look up '%s': %s", name, here->failure.text);
	return no_variable(parser, name, missing.text);
}

static bool parse_numbered_argument(struct expression_parser *parser, unsigned long number,
				    bool typed)
{
	struct point_context *here = parser->here;
	const struct locals *locals = typed ? point_context_locals(here) : NULL;
	const struct image *program = here->points->program;

	if (!number || number > ARGUMENT_NUMBER_LIMIT)
		return fail(parser->error, "arguments are numbered from $arg1 to $arg%d",
			    ARGUMENT_NUMBER_LIMIT);
	parser->operand->is_local = true;
	locals = here->point->source.inlined || here->point->operands ? point_context_locals(here)
								      : locals;
	if (locals && number <= locals->count && locals->items[number - 1].is_parameter) {
		parser->operand->variable = locals->items[number - 1];
		parser->operand->is_raw = false;
		return true;
	}
	if (here->point->operands)
		return fail(parser->error, "%s has %zu arguments", here->point->function,
			    here->locals.count);
	if (!here->point->symbol ? !here->point->is_entry
				 : here->point->symbol->address != here->point->address)
		return fail(parser->error,
			    "$arg%lu is known only at a function's first instruction; "
			    "name a variable or a register",
			    number);
	struct place place =
		convention_argument(here->machine, program && program->is_go, (unsigned)number - 1);

	/* At a call, the return address is not on the stack yet. */
	if (place.kind == PLACE_MEMORY && here->point->route &&
	    here->point->route->kind == ROUTE_CALL)
		place.offset -= here->machine->pushed;
	set_place(parser->operand, place);
	return true;
}

static bool parse_dollar(struct expression_parser *parser, const char *word, bool typed)
{
	struct term *operand = parser->operand;
	const struct machine *machine = parser->here->machine;
	size_t letters = strcspn(word, "0123456789");
	char *end;
	unsigned long number = strtoul(word + letters, &end, 10);
	bool numbered = word[letters] && !*end && number <= UINT16_MAX;

	if (numbered && letters == 3 && !strncmp(word, "arg", letters))
		return parse_numbered_argument(parser, number, typed);
	if (numbered && letters == 5 && !strncmp(word, "stack", letters)) {
		char base[32];

		snprintf(base, sizeof(base), "+%lu(%s)", number * machine->word, machine->sp);
		set_place(operand, place_make(PLACE_VALUE, base, 0));
	} else if (!strcmp(word, "stack") || !strcmp(word, "comm")) {
		set_place(operand,
			  place_make(PLACE_VALUE, *word == 's' ? machine->sp : "$comm", 0));
	} else if (!strcmp(word, "retval")) {
		const struct locals *locals = point_context_locals(parser->here);

		set_place(operand, place_make(PLACE_VALUE, machine->result, 0));
		operand->at_return = operand->is_result = true;
		operand->is_raw = !locals;
		operand->variable.type = locals ? locals->result : (struct data_type){0};
		if (locals)
			convention_result(machine, locals->language, &operand->variable);
	} else {
		return fail(parser->error,
			    "expected $argN, $retval, $stack, $stackN, $comm, $params or $vars");
	}
	return true;
}

static bool parse_register(struct expression_parser *parser, const char *word)
{
	const struct machine *machine = parser->here->machine;
	struct text list = {0};

	for (size_t i = 0; i < COUNT_OF(machine->dwarf) + 2; i++) {
		const char *const others[] = {machine->ip, machine->pushed ? "%flags" : "%pstate"};
		const char *name = i < COUNT_OF(machine->dwarf)
					   ? machine->dwarf[i]
					   : others[i - COUNT_OF(machine->dwarf)];

		/* The kernel says %di for what a disassembler calls %rdi or %edi. */
		if (name && (!strcmp(name + 1, word) ||
			     (*word && strchr("re", *word) && !strcmp(name + 1, word + 1)))) {
			set_place(parser->operand, place_make(PLACE_VALUE, name, 0));
			text_free(&list);
			return true;
		}
		if (name)
			text_printf(&list, " %s", name);
	}
	error_set(parser->error, "no register %%%s; there are%s", word, text_string(&list));
	text_free(&list);
	return false;
}

static bool parse_symbol(struct expression_parser *parser, const char *word)
{
	const struct points *points = parser->here->points;
	const struct symbol *symbol = symbols_named(points->symbols, word, NULL, NULL);
	char *base = xasprintf("@%s", word);
	struct place place = place_make(PLACE_MEMORY, base, 0);

	free(base);
	if (points->program && !symbol)
		return fail(parser->error, "no symbol '%s' in %s", word, points->program->path);
	if (points->program)
		place = place_make(PLACE_STATIC, "", (int64_t)symbol->address);
	set_place(parser->operand, place);
	return true;
}

static bool parse_word(struct expression_parser *parser, bool nested)
{
	char sigil = strchr("$%@", *parser->at) ? *parser->at : '\0';
	const char *start = parser->at + (sigil != '\0');
	char *word = xmemdup(start, name_length(start));
	const char *end = start + strlen(word);
	bool ok;

	parser->operand->is_raw = sigil;
	if (!*word || isdigit((unsigned char)*word))
		ok = fail(parser->error, "expected a variable, or a fetch such as $arg1");
	else if (sigil == '$')
		ok = parse_dollar(parser, word, *end && !nested);
	else if (sigil)
		ok = sigil == '%' ? parse_register(parser, word) : parse_symbol(parser, word);
	else
		ok = find_variable(parser, word);
	free(word);
	parser->at = ok ? end : parser->at;
	return ok;
}

/* A register, a $word, a variable, @ADDRESS, @SYMBOL+OFFSET or \CONSTANT. */
static bool parse_base(struct expression_parser *parser, bool nested)
{
	struct place *place = parser->operand->variable.pieces;
	const char *start = parser->at;
	int64_t number;

	if (*start == '\\' ||
	    (*start == '@' && (isdigit((unsigned char)start[1]) || start[1] == '+'))) {
		parser->at += 1 + (start[1] == '+');
		parser->operand->is_raw = true;
		if (!take_number(parser, &number))
			return false;
		*place = place_make(PLACE_MEMORY, start[1] == '+' ? "@+" : "@", number);
		place->may_fault = true;
		if (*start == '\\') {
			*place = place_make(PLACE_VALUE, "", 0);
			snprintf(place->base, sizeof(place->base), "\\0x%" PRIx64,
				 (uint64_t)number);
		}
		return true;
	}
	if (!parse_word(parser, nested))
		return false;
	if (*start != '@' || (*parser->at != '+' && *parser->at != '-'))
		return true;
	if (!take_number(parser, &number))
		return false;
	place->offset = (int64_t)((uint64_t)place->offset + (uint64_t)number);
	return true;
}

/* +OFFSET(+OFFSET(BASE)): the offsets are read from the outside in, and applied the other way. */
static bool parse_dereferences(struct expression_parser *parser)
{
	int64_t offsets[NESTING_LIMIT];
	bool in_user[NESTING_LIMIT];
	size_t depth = 0;

	for (; *parser->at == '+' || *parser->at == '-'; depth++) {
		bool negative = *parser->at == '-';

		if (depth == NESTING_LIMIT)
			return fail(parser->error, "fetches nest at most %d deep", NESTING_LIMIT);
		parser->at++;
		in_user[depth] = take(parser, "u");
		if (!take_number(parser, &offsets[depth]))
			return false;
		if ((uint64_t)offsets[depth] > INT32_MAX)
			return fail(parser->error, "this offset is too large");
		if (!take(parser, "("))
			return fail(parser->error, "expected (, as in +8(%%di)");
		offsets[depth] *= negative ? -1 : 1;
	}
	if (!parse_base(parser, depth))
		return false;
	while (depth--) {
		if (!take(parser, ")"))
			return fail(parser->error, "expected )");
		operand_follow(parser->here, parser->operand, (struct data_type){0});
		parser->operand->variable.pieces->offset =
			(int64_t)((uint64_t)parser->operand->variable.pieces->offset +
				  (uint64_t)offsets[depth]);
		parser->operand->variable.pieces->in_user = in_user[depth];
		parser->operand->is_raw = true;
		parser->operand->is_result = false;
	}
	return true;
}

bool expression_evaluate(struct point_context *here, const char *text, struct term *out, size_t *at,
			 struct error *error)
{
	size_t stars = strspn(text, "*");
	struct expression_parser parser = {here, text + stars, out, error};

	*out = (struct term){0};
	bool ok = parse_dereferences(&parser) && parse_postfix(&parser);

	*at = ok ? 0 : (size_t)(parser.at - text);
	out->is_result &= !stars;
	while (ok && stars--)
		ok = select_element(&parser, 0);
	return ok;
}

struct place operand_place(const struct point_context *here, const struct term *operand,
			   uint64_t bits, uint64_t *shift)
{
	*shift = operand->bit_offset;
	for (size_t i = 0; i < VARIABLE_PIECES; i++) {
		const struct place *piece = &operand->variable.pieces[i];

		if (!piece->bits || *shift + bits <= piece->bits)
			return point_context_relocate(here, *piece);
		if (*shift < piece->bits)
			return (struct place){.kind = PLACE_UNREACHABLE};
		*shift -= piece->bits;
	}
	return (struct place){0};
}
