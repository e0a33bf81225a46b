#include "tracker/probes/probe_numbers.h"

#include <stdlib.h>

#include "syscalls/print.h"
#include "syscalls/syscall.h"
#include "tracker/stacks/frames.h"

#define ERRNO_LIMIT 4095

static uint64_t truncated(uint64_t raw, unsigned bits, bool is_signed)
{
	if (!bits || bits >= 64)
		return raw;
	uint64_t sign = UINT64_C(1) << (bits - 1);

	raw &= (sign << 1) - 1;
	return is_signed ? (raw ^ sign) - sign : raw;
}

static uint64_t typed(const struct value_description *type, uint64_t raw)
{
	return truncated(raw + type->addend, type->bits ? type->bits : type->size * 8,
			 type->is_signed);
}

int probe_pointer_error(uint64_t value)
{
	return -value <= ERRNO_LIMIT ? (int)-value : 0;
}

static enum value_kind put_decimal(struct text *out, uint64_t value, bool is_signed)
{
	if (is_signed)
		text_int(out, (int64_t)value);
	else
		text_uint(out, value);
	return VALUE_NUMBER;
}

enum value_kind probe_pointer_put(struct text *out, uint64_t value)
{
	const char *error =
		probe_pointer_error(value) ? errno_name(probe_pointer_error(value)) : NULL;

	if (!error) {
		text_hex(out, value);
		return VALUE_POINTER;
	}
	text_char(out, '-');
	text_put(out, error);
	return VALUE_TEXT;
}

static enum value_kind put_char(struct text *out, uint64_t value, const struct style *style)
{
	uint8_t byte = (uint8_t)value;

	text_char(out, '\'');
	if (byte == '\'')
		text_put(out, "\\'");
	else
		escape_bytes(out, &byte, 1, style->escape);
	text_char(out, '\'');
	return VALUE_TEXT;
}

/* The fewest digits that read back as the same number. */
static enum value_kind put_float(struct text *out, uint64_t raw, unsigned size)
{
	uint32_t low = (uint32_t)raw;
	size_t start = out->len;
	double value;
	float single;

	memcpy(&value, &raw, sizeof(value));
	memcpy(&single, &low, sizeof(single));
	bool is_single = size == sizeof(single);

	text_printf(out, "%.*g", is_single ? 6 : 15, is_single ? single : value);
	double back = strtod(text_string(out) + start, NULL);

	if (is_single ? (float)back != single : back != value) {
		out->len = start;
		text_printf(out, "%.*g", is_single ? 9 : 17, is_single ? single : value);
	}
	return VALUE_TEXT;
}

static enum value_kind put_enum(struct text *out, const struct value_description *type,
				uint64_t value)
{
	unsigned bits = type->size * 8;

	for (size_t i = 0; i < type->enumerator_count; i++) {
		if (!truncated(type->enumerators[i].value ^ value, bits, false)) {
			text_put(out, type->enumerators[i].name);
			return VALUE_TEXT;
		}
	}
	return put_decimal(out, value, type->is_signed);
}

static enum value_kind put_flags(struct text *out, const struct value_description *type,
				 uint64_t value)
{
	size_t start = out->len;

	value = truncated(value, type->size * 8, false);
	for (size_t i = 0; i < type->enumerator_count; i++) {
		uint64_t mask = type->enumerators[i].value;

		if (!mask || (value & mask) != mask)
			continue;
		if (out->len > start)
			text_char(out, '|');
		text_put(out, type->enumerators[i].name);
		value &= ~mask;
	}
	if (value && out->len > start)
		text_char(out, '|');
	if (value || out->len == start)
		text_hex(out, value);
	return VALUE_TEXT;
}

static enum value_kind put_symbol(struct text *out, struct tracker *tracker, uint64_t address)
{
	const struct frame *frame = frames_kernel(tracker, address, false);

	if (!frame->function)
		return probe_pointer_put(out, address);
	escape_name(out, frame->function);
	if (frame->offset) {
		text_char(out, '+');
		text_hex(out, frame->offset);
	}
	return VALUE_TEXT;
}

enum value_kind probe_number_put(struct text *out, const struct value_description *type,
				 uint64_t raw, const struct style *style, struct tracker *tracker)
{
	uint64_t value = typed(type, raw);
	bool named = style->constants != CONSTANTS_RAW;

	switch (type->format) {
	case FORMAT_GUESS:
		if (value <= INT32_MAX || probe_pointer_error(value))
			return put_decimal(out, value, true);
		break;
	case FORMAT_DECIMAL:
		return put_decimal(out, value, type->is_signed);
	case FORMAT_KERNEL_POINTER:
		return probe_pointer_put(out, value);
	case FORMAT_CHAR:
		return put_char(out, value, style);
	case FORMAT_BOOL:
		if (value > 1)
			return put_decimal(out, value, false);
		text_put(out, value ? "true" : "false");
		return VALUE_TEXT;
	case FORMAT_FLOAT:
		return put_float(out, value, type->size);
	case FORMAT_ENUM:
		return named ? put_enum(out, type, value)
			     : put_decimal(out, value, type->is_signed);
	case FORMAT_FLAGS:
		if (named)
			return put_flags(out, type, value);
		break;
	case FORMAT_SYMBOL:
		return put_symbol(out, tracker, value);
	default:
		break;
	}
	text_hex(out, truncated(value, type->size * 8, false));
	return VALUE_POINTER;
}
