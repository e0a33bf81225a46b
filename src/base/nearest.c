#include "base/nearest.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

static bool same(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Edits from a to b, where swapping two neighbours counts as one. */
static size_t distance(const char *a, size_t a_len, const char *b, size_t b_len)
{
	size_t rows[3][NEAREST_MAX] = {{0}};

	for (size_t j = 0; j <= b_len; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= a_len; i++) {
		size_t *row = rows[i % 3];
		const size_t *above = rows[(i + 2) % 3];

		row[0] = i;
		for (size_t j = 1; j <= b_len; j++) {
			size_t gap = MIN(above[j], row[j - 1]) + 1;

			row[j] = MIN(gap, above[j - 1] + !same(a[i - 1], b[j - 1]));
			if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1]))
				row[j] = MIN(row[j], rows[(i + 1) % 3][j - 2] + 1);
		}
	}
	return rows[a_len % 3][b_len];
}

void nearest_init(struct nearest *nearest, const char *word)
{
	/* More edits than this make a different word, not a slip. */
	*nearest = (struct nearest){.word = word, .distance = MIN(strlen(word) / 3 + 2, 5)};
}

void nearest_offer(struct nearest *nearest, const char *candidate)
{
	size_t word_len = strlen(nearest->word);
	size_t len = strlen(candidate);

	if (len >= NEAREST_MAX || MAX(len, word_len) - MIN(len, word_len) >= nearest->distance)
		return;
	size_t edits = distance(nearest->word, word_len, candidate, len);

	if (edits < nearest->distance) {
		nearest->distance = edits;
		memcpy(nearest->best, candidate, len + 1);
	}
}

const char *nearest_hint(struct nearest *nearest)
{
	if (!nearest->best[0])
		return "";
	snprintf(nearest->hint, sizeof(nearest->hint), "; did you mean %.*s?", NEAREST_MAX - 1,
		 nearest->best);
	return nearest->hint;
}
