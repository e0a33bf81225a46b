#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/units.h"

void text_grow(struct text *text, size_t extra)
{
	size_t capacity = text->capacity ? text->capacity : 64;

	while (capacity - text->len <= extra)
		capacity *= 2;
	text->data = xrealloc(text->data, capacity, 1);
	text->capacity = capacity;
}

void text_free(struct text *text)
{
	free(text->data);
	*text = (struct text){0};
}

char *text_string(struct text *text)
{
	*text_reserve(text, 1) = '\0';
	return text->data;
}

static unsigned decimal_digits(uint64_t value)
{
	unsigned digits = 1;

	for (; value >= 10; value /= 10)
		digits++;
	return digits;
}

/* Writes exactly the low `digits` digits. */
static void put_digits(struct text *text, uint64_t value, unsigned digits)
{
	char *at = text_reserve(text, digits) + digits;

	text->len += digits;
	while (digits--) {
		*--at = (char)('0' + value % 10);
		value /= 10;
	}
}

void text_uint(struct text *text, uint64_t value)
{
	if (value < 10)
		text_char(text, (char)('0' + value));
	else
		put_digits(text, value, decimal_digits(value));
}

void text_int(struct text *text, int64_t value)
{
	if (value < 0)
		text_char(text, '-');
	text_uint(text, value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

void text_hex(struct text *text, uint64_t value)
{
	if (!value) {
		text_char(text, '0');
		return;
	}
	size_t size = 2 + (size_t)(67 - __builtin_clzll(value)) / 4;
	char *at = text_reserve(text, size);

	at[0] = '0';
	at[1] = 'x';
	for (at += size; value; value >>= 4)
		*--at = "0123456789abcdef"[value & 15];
	text->len += size;
}

void text_octal(struct text *text, uint64_t value)
{
	char digits[24];
	char *end = digits + sizeof(digits);
	char *at = end;

	for (; value || end - at < 2; value >>= 3)
		*--at = (char)('0' + (value & 7));
	*--at = '0';
	text_add(text, at, (size_t)(end - at));
}

void text_padded(struct text *text, uint64_t value, unsigned width, char fill)
{
	unsigned digits = decimal_digits(value);

	if (width > digits)
		text_repeat(text, fill, width - digits);
	put_digits(text, value, digits);
}

void text_seconds(struct text *text, uint64_t ns, unsigned decimals)
{
	static const uint32_t units[] = {1000000000, 100000000, 10000000, 1000000, 100000,
					 10000,	     1000,	100,	  10,	   1};

	text_uint(text, ns / NS_PER_SEC);
	if (!decimals)
		return;
	text_char(text, '.');
	put_digits(text, (uint32_t)(ns % NS_PER_SEC) / units[decimals], decimals);
}

void text_repeat(struct text *text, char c, size_t count)
{
	memset(text_reserve(text, count), c, count);
	text->len += count;
}

void text_printf(struct text *text, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	int size = vsnprintf(NULL, 0, format, args);
	va_end(args);
	if (size <= 0)
		return;
	va_start(args, format);
	vsnprintf(text_reserve(text, (size_t)size + 1), (size_t)size + 1, format, args);
	va_end(args);
	text->len += (size_t)size;
}
