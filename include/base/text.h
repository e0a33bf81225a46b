/* A growable byte buffer with the number formats of the per-record path, which avoids printf. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Starts as all zeros. The bytes are not NUL-terminated until text_string(). */
struct text {
	char *data;
	size_t len;
	size_t capacity;
};

/* For text_reserve(): enlarges the buffer so that extra more bytes and a NUL fit. */
void text_grow(struct text *text, size_t extra);
/* Frees the buffer, and leaves the text empty and fit for use. */
void text_free(struct text *text);
/* The contents as a C string, valid until the next change. */
char *text_string(struct text *text);

/* From here on, each function appends to the text. These two write decimal. */
void text_int(struct text *text, int64_t value);
void text_uint(struct text *text, uint64_t value);
/* As printf's %#x and %#03o: zero is "0" and "000". */
void text_hex(struct text *text, uint64_t value);
void text_octal(struct text *text, uint64_t value);
/* Decimal, filled on the left to at least width characters. */
void text_padded(struct text *text, uint64_t value, unsigned width, char fill);
/* Nanoseconds as seconds, cut to 0 to 9 decimals. */
void text_seconds(struct text *text, uint64_t ns, unsigned decimals);
/* The character, count times. */
void text_repeat(struct text *text, char c, size_t count);
/* As printf(). It is slow, so keep it off the path that each record takes. */
void text_printf(struct text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Room for extra more bytes; the caller writes them and adds to len. */
static inline char *text_reserve(struct text *text, size_t extra)
{
	if (__builtin_expect(text->capacity - text->len <= extra, 0))
		text_grow(text, extra);
	return text->data + text->len;
}

/* Any bytes, NULs included. */
static inline void text_add(struct text *text, const void *bytes, size_t size)
{
	if (size)
		memcpy(text_reserve(text, size), bytes, size);
	text->len += size;
}

static inline void text_char(struct text *text, char c)
{
	*text_reserve(text, 1) = c;
	text->len++;
}

/* A C string, without its NUL. */
static inline void text_put(struct text *text, const char *string)
{
	text_add(text, string, strlen(string));
}
