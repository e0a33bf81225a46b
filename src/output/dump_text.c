#include "output/dump_text.h"

#include <inttypes.h>
#include <sys/param.h>

#include "syscalls/transferred.h"

#define ROW_BYTES 16
#define OFFSET_DIGITS_LEAST 5

static void put_row(struct text *out, const uint8_t *bytes, size_t count)
{
	static const char digits[] = "0123456789abcdef";

	for (size_t i = 0; i < ROW_BYTES; i++) {
		text_put(out, i % (ROW_BYTES / 2) ? " " : "  ");
		text_char(out, (char)(i < count ? digits[bytes[i] >> 4] : ' '));
		text_char(out, (char)(i < count ? digits[bytes[i] & 15] : ' '));
	}
	text_put(out, "  ");
	for (size_t i = 0; i < count; i++)
		text_char(out, (char)(bytes[i] >= ' ' && bytes[i] <= '~' ? bytes[i] : '.'));
	text_repeat(out, ' ', ROW_BYTES - count);
	text_put(out, " |\n");
}

static void put_bytes(struct text *out, const struct dump_part *part)
{
	int width = OFFSET_DIGITS_LEAST;

	while (width < 16 && (part->size - 1) >> 4 * width)
		width++;
	for (size_t at = 0; at < part->bytes.size; at += ROW_BYTES) {
		text_printf(out, " | %0*zx", width, at);
		put_row(out, part->bytes.data + at, MIN(part->bytes.size - at, ROW_BYTES));
	}
	if (part->bytes.size < part->size)
		text_printf(out, " | <%" PRIu64 " of %" PRIu64 " bytes not captured>\n",
			    part->size - part->bytes.size, part->size);
}

static void put_part(void *out, const struct dump_part *part)
{
	if (part->kind == DUMP_MESSAGE)
		text_printf(out, " = %" PRIu64 " buffers in vector %" PRIu64 "\n", part->size,
			    part->index);
	if (part->kind == DUMP_VECTOR)
		text_printf(out, " * %" PRIu64 " bytes in buffer %" PRIu64 "\n", part->size,
			    part->index);
	if (part->kind != DUMP_MESSAGE)
		put_bytes(out, part);
}

void dump_text(struct text *out, const struct call *call, const struct style *style)
{
	dump_visit(call, style, put_part, out);
}
