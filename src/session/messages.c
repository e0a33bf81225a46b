#include <unistd.h>

#include "base/file.h"
#include "session/run.h"

/* A message may quote a name of the target's. Letters of any language pass; controls do not. */
static void put_printable(struct text *out, const uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		bool c1 = bytes[i] == 0xc2 && i + 1 < size && bytes[i + 1] >= 0x80 &&
			  bytes[i + 1] < 0xa0;

		if (c1 || bytes[i] < ' ' || bytes[i] == 0x7f)
			escape_bytes(out, bytes + i, 1U + c1, ESCAPE_OCTAL);
		else
			text_char(out, (char)bytes[i]);
		i += c1;
	}
}

void run_word(struct text *out, const struct config *config, const char *lines)
{
	while (*lines) {
		size_t len = strcspn(lines, "\n");

		/* An indented line belongs to the one before, and may point into it. */
		if (*lines != ' ')
			text_printf(out, "%s: ", config->program);
		put_printable(out, (const uint8_t *)lines, len);
		text_char(out, '\n');
		lines += len + (lines[len] == '\n');
	}
}

void run_say(const struct config *config, const char *lines)
{
	struct text text = {0};

	run_word(&text, config, lines);
	file_write_all(STDERR_FILENO, text.data, text.len);
	text_free(&text);
}
