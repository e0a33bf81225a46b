#include "probes/probe_file.h"

#include <ctype.h>
#include <iconv.h>
#include <stdio.h>

#define SIZE_LIMIT ((size_t)1 << 20)
#define BOM "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

/* Some Windows editors save UTF-16, which always has a byte order mark. */
static void convert_utf16(struct text *text)
{
	if (text->len < 2 ||
	    (memcmp(text->data, "\xff\xfe", 2) != 0 && memcmp(text->data, "\xfe\xff", 2) != 0))
		return;
	iconv_t converter = iconv_open("UTF-8", "UTF-16");

	/* The C library loads its converters, which a static binary may not find. */
	if ((intptr_t)converter == -1)
		return;
	struct text plain = {0};
	size_t room = text->len * 2;
	char *from = text->data;
	char *to = text_reserve(&plain, room);

	iconv(converter, &from, &(size_t){text->len}, &to, &room);
	iconv_close(converter);
	plain.len = (size_t)(to - plain.data);
	text_free(text);
	*text = plain;
}

static bool load(const char *path, struct text *text, struct error *error)
{
	FILE *file = fopen(path, "re");

	if (!file)
		return fail(error, "cannot read %s: %m", path);
	text->len = fread(text_reserve(text, SIZE_LIMIT + 1), 1, SIZE_LIMIT + 1, file);
	bool ok = !ferror(file) || fail(error, "cannot read %s: %m", path);

	fclose(file);
	if (text->len > SIZE_LIMIT)
		return fail(error, "%s is larger than 1 MiB, the limit for a probe file", path);
	convert_utf16(text);
	return ok && (!memchr(text_string(text), '\0', text->len) ||
		      fail(error, "%s is not text; a probe file has one spec a line", path));
}

/* Drops a comment and the spaces around what is left. A # within a word or quotes is no comment. */
static char *trim(char *line)
{
	char quote = '\0';
	char *end = line;

	for (; *end && (quote || *end != '#' || (end > line && !isspace((unsigned char)end[-1])));
	     end++) {
		if (!quote && !strncmp(end, BOM, strlen(BOM)))
			memset(end, ' ', strlen(BOM));
		else if (!quote && !strncmp(end, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)))
			memset(end, ' ', strlen(NO_BREAK_SPACE));
		else if (*end == quote)
			quote = '\0';
		else if (!quote && (*end == '"' || *end == '\''))
			quote = *end;
	}
	while (end > line && isspace((unsigned char)end[-1]))
		end--;
	*end = '\0';
	return line + strspn(line, " \t\v\f");
}

bool probe_file_read(const char *path, bool (*add)(void *context, const char *spec, bool is_event),
		     void *context, struct error *error)
{
	size_t keyword = strlen(PROBE_FILE_EVENT) - 1;
	struct text text = {0};
	bool ok = load(path, &text, error);
	char *next = text.data;

	for (size_t number = 1; ok && *next; number++) {
		char *line = next;
		char *end = line + strcspn(line, "\r\n");

		next = end + (*end != '\0') + !strncmp(end, "\r\n", 2);
		*end = '\0';
		line = trim(line);
		bool is_event = !strncmp(line, PROBE_FILE_EVENT, keyword) &&
				isspace((unsigned char)line[keyword]);

		ok = !*line || add(context, is_event ? line + keyword : line, is_event) ||
		     fail(error, "%s:%zu: %s", path, number, error->text);
	}
	text_free(&text);
	return ok;
}
