#include "probes/event_fields.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/escape.h"

static char *printable(const char *name)
{
	struct text text = {0};

	escape_name(&text, name ? name : "");
	return text_string(&text);
}

static bool is_field(const struct tep_print_arg *argument, const char *name)
{
	while (argument && argument->type == TEP_PRINT_TYPE)
		argument = argument->typecast.item;
	return argument && argument->type == TEP_PRINT_FIELD && argument->field.name &&
	       !strcmp(argument->field.name, name);
}

/* Flags are often named from `field & mask`. The bits outside the mask then show in hex. */
static bool is_masked_field(const struct tep_print_arg *argument, const char *name)
{
	if (argument && argument->type == TEP_PRINT_OP && argument->op.op &&
	    !strcmp(argument->op.op, "&"))
		argument = argument->op.left;
	return is_field(argument, name);
}

static void take_names(struct value_description *value, const struct tep_print_flag_sym *names,
		       enum value_format format)
{
	for (; names && !value->count; names = names->next) {
		/* Some are left as the names of C constants, whose values are not known here. */
		if (!names->value ||
		    !(isdigit((unsigned char)*names->value) || *names->value == '-'))
			continue;
		value->format = format;
		ARRAY_PUSH(value->enumerators, value->enumerator_count,
			   (struct enumerator){printable(names->str),
					       strtoull(names->value, NULL, 0)});
	}
}

static void take_conversion(struct value_description *value, const char *conversion)
{
	if (*conversion == 'x' || *conversion == 'X')
		value->format = FORMAT_HEX;
	else if (!strncmp(conversion, "pI4", 3) || !strncmp(conversion, "pI6", 3))
		value->format = FORMAT_IP_ADDRESS;
	else if (*conversion == 'p' && conversion[1] && strchr("sSfF", conversion[1]))
		value->format = FORMAT_SYMBOL;
}

static void take_argument(struct value_description *value, const char *field,
			  const struct tep_print_arg *argument, const char *conversion)
{
	/* The idiom for flags is `flags ? __print_flags(...) : "none"`. */
	if (argument->type == TEP_PRINT_OP && argument->op.op && !strcmp(argument->op.op, "?") &&
	    argument->op.right && argument->op.right->type == TEP_PRINT_OP)
		argument = argument->op.right->op.left;
	while (argument && argument->type == TEP_PRINT_TYPE)
		argument = argument->typecast.item;
	if (!argument || value->enumerator_count)
		return;
	if (argument->type == TEP_PRINT_SYMBOL && is_field(argument->symbol.field, field))
		take_names(value, argument->symbol.symbols, FORMAT_ENUM);
	else if (argument->type == TEP_PRINT_FLAGS && is_masked_field(argument->flags.field, field))
		take_names(value, argument->flags.flags, FORMAT_FLAGS);
	else if (is_field(argument, field))
		take_conversion(value, conversion);
}

/* Walks the conversions of the event's printf format alongside its arguments. */
static void take_print_format(struct value_description *value, const struct tep_event *event,
			      const char *field)
{
	const struct tep_print_arg *argument = event->print_fmt.args;
	const char *at = event->flags & TEP_EVENT_FL_FAILED ? NULL : event->print_fmt.format;

	while (argument && at && (at = strchr(at, '%'))) {
		size_t len = 1 + strspn(at + 1, "#0123456789-+ .*lhzLt");

		if (memchr(at, '*', len))
			argument = argument->next;
		at += len;
		if (*at == '%') {
			at++;
		} else if (argument) {
			take_argument(value, field, argument, at);
			argument = argument->next;
		}
	}
}

struct value_description event_field_describe(struct tep_event *event,
					      const struct tep_format_field *field)
{
	bool is_array = field->flags & TEP_FIELD_IS_ARRAY;
	unsigned size = is_array ? field->elementsize : (unsigned)field->size;
	const char *type = field->type ? field->type : "";
	struct value_description value = {
		.name = printable(field->name),
		.format = FORMAT_DECIMAL,
		.is_signed = field->flags & TEP_FIELD_IS_SIGNED,
		.size = size,
		.count = is_array,
	};

	if (size != 1 && size != 2 && size != 4 && size != 8) {
		value.size = value.count = 1;
		value.format = FORMAT_HEX;
	}
	if (field->flags & TEP_FIELD_IS_STRING && strstr(type, "char") &&
	    !strstr(type, "unsigned")) {
		value.format = FORMAT_STRING;
		value.count = 0;
		return value;
	}
	/* Syscall events widen every argument to a long, and print all in hex. */
	if (event->system && !strcmp(event->system, "syscalls") && !strcmp(type, "int")) {
		value.size = sizeof(int);
		value.is_signed = true;
	} else if (!event->system || strcmp(event->system, "syscalls") != 0) {
		take_print_format(&value, event, field->name);
	}
	if (field->flags & TEP_FIELD_IS_POINTER && value.format != FORMAT_SYMBOL)
		value.format = FORMAT_KERNEL_POINTER;
	else if (!strcmp(type, "bool"))
		value.format = FORMAT_BOOL;
	return value;
}

void comparison_resolve(struct comparison *comparison, const struct value_description *value)
{
	const struct enumerator words[] = {{"NULL", 0}, {"false", 0}, {"true", 1}};

	if (comparison->quoted && value->format == FORMAT_CHAR && strlen(comparison->word) == 1) {
		comparison->number = (unsigned char)*comparison->word;
		comparison->is_number = true;
	}
	for (size_t i = 0; !comparison->is_number && i < value->enumerator_count + COUNT_OF(words);
	     i++) {
		const struct enumerator *constant = i < value->enumerator_count
							    ? &value->enumerators[i]
							    : &words[i - value->enumerator_count];

		if (!strcmp(constant->name, comparison->word)) {
			comparison->number = constant->value;
			comparison->is_number = true;
		}
	}
}
