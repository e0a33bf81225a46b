#include "base/units.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct unit {
	const char *suffix;
	uint64_t scale;
};

static bool parse_scaled(const char *word, const struct unit *units, uint64_t *value)
{
	size_t digits = strspn(word, "0123456789.");
	char *end;
	double number = strtod(word, &end);

	if (!digits || end != word + digits)
		return false;
	end += strspn(end, " ");
	for (; units->suffix; units++) {
		double scaled = number * (double)units->scale + 0.5;

		if (!strcasecmp(end, units->suffix) && scaled < 0x1p62) {
			*value = (uint64_t)scaled;
			return true;
		}
	}
	return false;
}

bool parse_duration(const char *word, uint64_t *ns, struct error *error)
{
	static const struct unit units[] = {
		{"ns", 1},	   {"us", NS_PER_US},	   {"ms", NS_PER_MS},
		{"s", NS_PER_SEC}, {"m", 60 * NS_PER_SEC}, {"h", 3600 * NS_PER_SEC},
		{NULL, 0},
	};

	if (parse_scaled(strcmp(word, "0") ? word : "0s", units, ns))
		return true;
	return fail(error,
		    "'%s' is not a duration; give a number and ns, us, ms, s, m or h, as in 5ms",
		    word);
}

bool parse_size(const char *word, uint64_t *bytes, struct error *error)
{
	static const struct unit units[] = {
		{"", 1},	  {"K", 1 << 10},   {"M", 1 << 20},  {"G", 1 << 30},
		{"KB", 1 << 10},  {"MB", 1 << 20},  {"GB", 1 << 30}, {"KiB", 1 << 10},
		{"MiB", 1 << 20}, {"GiB", 1 << 30}, {NULL, 0},
	};

	if (parse_scaled(word, units, bytes))
		return true;
	return fail(error, "'%s' is not a size; give a number and K, M or G, as in 8M", word);
}

bool parse_number(const char *word, uint64_t min, uint64_t max, uint64_t *value,
		  struct error *error)
{
	char *end;

	errno = 0;
	*value = strtoull(word, &end, 10);
	if (isdigit((unsigned char)*word) && !*end && !errno && *value >= min && *value <= max)
		return true;
	return fail(error, "'%s' is not a number from %" PRIu64 " to %" PRIu64, word, min, max);
}
