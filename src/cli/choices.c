#include "cli/choices.h"

#include <string.h>

#include "base/text.h"

static bool choose(const struct choice *choices, const char *word, size_t len, unsigned *value,
		   struct error *error)
{
	struct text all = {0};

	for (const struct choice *choice = choices; choice->word; choice++) {
		if (strlen(choice->word) == len && !strncasecmp(choice->word, word, len)) {
			*value = choice->value;
			return true;
		}
	}
	for (const struct choice *choice = choices; choice->word; choice++)
		text_printf(&all, "%s%s", all.len ? ", " : "", choice->word);
	error_set(error, "'%.*s' is not one of %s", (int)len, word, text_string(&all));
	text_free(&all);
	return false;
}

bool choose_one(const struct choice *choices, const char *word, unsigned *value,
		struct error *error)
{
	return choose(choices, word, strlen(word), value, error);
}

bool choose_many(const struct choice *choices, const char *list, unsigned all, unsigned *flags,
		 struct error *error)
{
	size_t nots = strspn(list, "!");
	const char *at = list + nots;

	*flags = 0;
	do {
		unsigned flag;

		at += strspn(at, ",");
		if (!choose(choices, at, strcspn(at, ","), &flag, error))
			return false;
		*flags |= flag;
		at += strcspn(at, ",");
	} while (at[strspn(at, ",")]);
	*flags ^= nots % 2 ? all : 0;
	return true;
}
