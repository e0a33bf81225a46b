#include "probes/tracepoint_names.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/nearest.h"
#include "wire/owner.h"

static int compare(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static const char *part_for(const char *pattern, const char *name)
{
	const char *colon = strchr(name, ':');

	return colon && !strchr(pattern, ':') ? colon + 1 : name;
}

static bool name_fits(const char *pattern, const char *name)
{
	return fnmatch(pattern, part_for(pattern, name), 0) == 0 || fnmatch(pattern, name, 0) == 0;
}

bool tracepoint_names_find(struct tracepoint_names *names, const char *tracefs, const char *pattern,
			   struct error *error)
{
	struct nearest nearest;

	if (!file_read(&names->storage, "%s/available_events", tracefs))
		return fail(error, "cannot read %s/available_events: %m", tracefs);
	nearest_init(&nearest, pattern);
	for (char *rest = names->storage.data, *line; (line = strsep(&rest, "\n"));) {
		if (!strchr(line, ':') || !strncmp(line, OWNER_PREFIX, strlen(OWNER_PREFIX)))
			continue;
		if (name_fits(pattern, line))
			ARRAY_PUSH(names->items, names->count, line);
		else if (!names->count)
			nearest_offer(&nearest, part_for(pattern, line));
	}
	if (!names->count)
		return fail(error, "no tracepoint '%s'%s", pattern,
			    *nearest.best ? nearest_hint(&nearest) : "; --list events shows them");
	qsort(names->items, names->count, sizeof(*names->items), compare);
	return true;
}

void tracepoint_names_free(struct tracepoint_names *names)
{
	free(names->items);
	text_free(&names->storage);
}
