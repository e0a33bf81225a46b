#include "prompt/choices.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"

#define ROWS_MAX ((size_t)16)

/* A file or a symbol may be named with bytes that would act on the terminal. */
static bool is_typable(const char *offer)
{
	for (const unsigned char *c = (const unsigned char *)offer; *c; c++)
		if (*c < ' ' || *c == 0x7f)
			return false;
	return true;
}

static int compare(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static void sort(struct choices *choices)
{
	size_t kept = 1;

	if (!choices->count)
		return;
	qsort(choices->items, choices->count, sizeof(*choices->items), compare);
	for (size_t i = 1; i < choices->count; i++) {
		if (strcmp(choices->items[i], choices->items[kept - 1]) != 0)
			choices->items[kept++] = choices->items[i];
		else
			free(choices->items[i]);
	}
	choices->count = kept;
}

struct choices choices_from(const struct completions *completions, const char *line, size_t word)
{
	struct choices choices = {0};

	for (size_t i = 0; i < completions->count; i++) {
		char *whole =
			xasprintf("%.*s%s", (int)completions->start, line, completions->items[i]);

		if (strlen(whole) > word && is_typable(whole + word))
			ARRAY_PUSH(choices.items, choices.count, xstrdup(whole + word));
		free(whole);
	}
	sort(&choices);
	return choices;
}

void choices_free(struct choices *choices)
{
	for (size_t i = 0; i < choices->count; i++)
		free(choices->items[i]);
	free(choices->items);
	*choices = (struct choices){0};
}

size_t choices_common_length(const struct choices *choices)
{
	const char *first = choices->items[0];
	const char *last = choices->items[choices->count - 1];
	size_t length = 0;

	while (first[length] && first[length] == last[length])
		length++;
	return length;
}

/* How much to leave off each: the binary, folder, list or struct that they all start with. */
static size_t shared_stem(const struct choices *choices)
{
	const char *first = choices->items[0];
	size_t stem = MIN(choices_common_length(choices), strlen(first) - 1);

	while (stem && !strchr(":/,>=", first[stem - 1]))
		stem--;
	return stem;
}

void choices_format(const struct choices *choices, unsigned width, struct text *out)
{
	size_t stem = shared_stem(choices);
	size_t shown = 0, column = 1;

	for (; shown < choices->count; shown++) {
		size_t needed = MAX(column, strlen(choices->items[shown]) - stem + 2);

		if (shown >= ROWS_MAX * MAX(width / needed, 1))
			break;
		column = needed;
	}

	size_t columns = MAX(width / column, 1);
	size_t rows = (shown + columns - 1) / columns;

	for (size_t row = 0; row < rows; row++) {
		for (size_t i = row; i < shown; i += rows)
			text_printf(out, "%-*s", i + rows < shown ? (int)column : 0,
				    choices->items[i] + stem);
		text_char(out, '\n');
	}
	if (shown < choices->count)
		text_printf(out, "... and %zu more\n", choices->count - shown);
}

bool choice_goes_on(const char *choice)
{
	return *choice && strchr(":/,>.=", choice[strlen(choice) - 1]);
}
