#include "base/escape.h"

static bool is_printable(uint8_t c)
{
	return c >= ' ' && c <= '~';
}

static bool is_space(uint8_t c)
{
	return c >= '\t' && c <= '\r';
}

static bool is_text(const uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		if (!is_printable(bytes[i]) && !is_space(bytes[i]))
			return false;
	return true;
}

/* As short as it can be, unless an octal digit follows. */
static char *put_octal(char *at, uint8_t c, bool digit_follows)
{
	if (c >= 0100 || digit_follows)
		*at++ = (char)('0' + (c >> 6));
	if (c >= 010 || digit_follows)
		*at++ = (char)('0' + ((c >> 3) & 7));
	*at++ = (char)('0' + (c & 7));
	return at;
}

static char *put_hex(char *at, const uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		*at++ = '\\';
		*at++ = 'x';
		*at++ = "0123456789abcdef"[bytes[i] >> 4];
		*at++ = "0123456789abcdef"[bytes[i] & 15];
	}
	return at;
}

static char *put_escaped(char *at, const uint8_t *bytes, size_t size, bool hex)
{
	for (size_t i = 0; i < size; i++) {
		uint8_t c = bytes[i];

		if (!is_printable(c) || c == '"' || c == '\\')
			*at++ = '\\';
		if (is_printable(c))
			*at++ = (char)c;
		else if (is_space(c))
			*at++ = "tnvfr"[c - '\t'];
		else if (hex)
			at = put_hex(at - 1, &c, 1);
		else
			at = put_octal(at, c, i + 1 < size && (bytes[i + 1] & ~7) == '0');
	}
	return at;
}

void escape_bytes(struct text *out, const void *bytes, size_t size, enum escape_mode mode)
{
	bool hex = mode == ESCAPE_HEX_ALL || (mode == ESCAPE_HEX_MIXED && !is_text(bytes, size));
	char *start = text_reserve(out, size * 4);
	char *end = hex ? put_hex(start, bytes, size)
			: put_escaped(start, bytes, size, mode == ESCAPE_HEX_CHARS);

	out->len += (size_t)(end - start);
}

void escape_quoted(struct text *out, const void *bytes, size_t size, bool cut,
		   enum escape_mode mode)
{
	text_char(out, '"');
	escape_bytes(out, bytes, size, mode);
	text_char(out, '"');
	if (cut)
		text_put(out, "...");
}

void escape_name(struct text *out, const char *name)
{
	escape_bytes(out, name, strlen(name), ESCAPE_OCTAL);
}

void escape_bracketed(struct text *out, const char *name, enum escape_mode mode)
{
	if (mode == ESCAPE_HEX_ALL) {
		escape_bytes(out, name, strlen(name), mode);
		return;
	}
	for (;;) {
		size_t plain = strcspn(name, "<>");

		escape_bytes(out, name, plain, mode);
		name += plain;
		if (!*name)
			return;
		if (mode == ESCAPE_HEX_CHARS) {
			escape_bytes(out, name++, 1, ESCAPE_HEX_ALL);
			continue;
		}
		text_put(out, name[1] >= '0' && name[1] <= '7' ? "\\0" : "\\");
		text_put(out, *name++ == '<' ? "74" : "76");
	}
}
