#include "syscalls/constants.h"

#include <string.h>

#include "model/arch.h"

/* Headers give some 32-bit constants as negative ints. */
static uint64_t value_at(const struct constants *table, size_t index)
{
	uint64_t value = table->values[index];

	if (table->shift)
		return UINT64_C(1) << value;
	return (int64_t)value < 0 && (int64_t)value >= INT32_MIN ? (uint32_t)value : value;
}

static const char *skip_names(const char *names, size_t count)
{
	while (count--)
		names = strchrnul(names, ' ') + 1;
	return names;
}

static void put_first_name(struct text *out, const struct constants *table, const char *names)
{
	if (table->shift)
		text_put(out, table->shift);
	text_add(out, names, (size_t)(strchrnul(names, ',') - names));
}

static void put_unknown(struct text *out, const struct constants *table, uint64_t value)
{
	text_hex(out, value);
	if (!table->unknown)
		return;
	text_put(out, " /* ");
	text_put(out, table->unknown);
	text_put(out, " */");
}

const struct constants *constants_for(const struct constants *table, enum abi abi)
{
	return table->on_arm && abi_is_arm(abi) ? table->on_arm : table;
}

bool constant_put_name(struct text *out, const struct constants *table, uint64_t value)
{
	for (size_t i = 0; i < table->count; i++) {
		if (value_at(table, i) == value) {
			put_first_name(out, table, skip_names(table->names, i));
			return true;
		}
	}
	return false;
}

uint64_t constant_put_flags(struct text *out, size_t start, const struct constants *table,
			    uint64_t value)
{
	const char *names = table->names;
	size_t named = 0;

	for (size_t i = 0; value && i < table->count; i++) {
		uint64_t bits = value_at(table, i);

		if (!bits || (value & bits) != bits)
			continue;
		if (out->len > start)
			text_char(out, '|');
		names = skip_names(names, i - named);
		named = i;
		put_first_name(out, table, names);
		value &= ~bits;
	}
	return value;
}

void constant_put_decimal(struct text *out, uint64_t value)
{
	text_int(out, (int64_t)value);
}

void constant_restyle(struct text *out, size_t start, enum constant_style style, int64_t value,
		      void (*put_number)(struct text *out, uint64_t value))
{
	size_t name_size = out->len - start;

	if (style == CONSTANTS_NAMED)
		return;
	if (style == CONSTANTS_RAW) {
		out->len = start;
		put_number(out, (uint64_t)value);
		return;
	}
	put_number(out, (uint64_t)value);
	text_put(out, " /* ");
	/* The name is now in front: copy it to the end, and close the gap. */
	char *end = text_reserve(out, name_size);

	memcpy(end, out->data + start, name_size);
	memmove(out->data + start, out->data + start + name_size, out->len - start);
	text_put(out, " */");
}

void constant_print(struct text *out, enum constant_style style, const struct constants *table,
		    uint64_t value)
{
	size_t start = out->len;

	if (style == CONSTANTS_RAW)
		text_hex(out, value);
	else if (constant_put_name(out, table, value))
		constant_restyle(out, start, style, (int64_t)value, text_hex);
	else
		put_unknown(out, table, value);
}

void constant_print_decimal(struct text *out, enum constant_style style,
			    const struct constants *table, int64_t value)
{
	size_t start = out->len;

	if (!constant_put_name(out, table, (uint32_t)value)) {
		text_put(out, table->unknown);
		style = style == CONSTANTS_RAW ? style : CONSTANTS_VERBOSE;
	}
	constant_restyle(out, start, style, value, constant_put_decimal);
}

void constant_print_int(struct text *out, enum constant_style style, const struct constants *table,
			uint64_t value)
{
	size_t start = out->len;

	if (constant_put_name(out, table, value)) {
		constant_restyle(out, start, style, (int32_t)value, constant_put_decimal);
		return;
	}
	text_int(out, (int32_t)value);
	if (style != CONSTANTS_RAW)
		text_printf(out, " /* %s */", table->unknown);
}

static void print_joined(struct text *out, enum constant_style style, const struct constants *table,
			 uint64_t value)
{
	size_t start = out->len;

	if (style == CONSTANTS_RAW) {
		text_hex(out, value);
		return;
	}
	if (table->choice) {
		constant_print(out, CONSTANTS_NAMED, table->choice, value & table->choice_mask);
	} else if (!value && !constant_put_name(out, table, 0)) {
		text_char(out, '0');
		return;
	}
	uint64_t rest = constant_put_flags(out, start, table->flags ? table->flags : table,
					   value & ~table->choice_mask);

	if (out->len == start) {
		put_unknown(out, table, value);
		return;
	}
	if (rest) {
		text_char(out, '|');
		text_hex(out, rest);
	}
	constant_restyle(out, start, style, (int64_t)value, text_hex);
}

void constant_print_flags(struct text *out, enum constant_style style,
			  const struct constants *table, uint64_t value)
{
	uint64_t flags = value & ~table->choice_mask;

	if (!table->apart && (flags || !table->choice)) {
		print_joined(out, style, table, value);
		return;
	}
	constant_print(out, style, table->choice, value & table->choice_mask);
	if (flags) {
		text_char(out, '|');
		print_joined(out, style, table->flags, flags);
	}
}
