/* The test behind -P and --trace-fds. */
#pragma once

#include "model/call.h"
#include "model/config.h"
#include "output/other_names.h"

static inline bool path_filter_is_on(const struct filter_config *config)
{
	return config->paths.count || config->by_descriptor;
}

/* Whether the call uses one of the descriptors, or one of the paths by name or by descriptor. */
bool path_filter_matches(const struct call *call, const struct filter_config *config,
			 struct other_names *others);

/*
 * A NOTE_KEPT_PATHS says that a recording obeyed these two options. It has strings with their NULs:
 * "literal" or nothing, the set of descriptors or nothing, and then each path.
 */
void path_filter_put_note(struct text *out, const struct filter_config *config);
/* Fills in those members of a config that is all zeros. Free it with path_filter_free(). */
void path_filter_read_note(struct filter_config *config, const uint8_t *payload, size_t size);
void path_filter_free(struct filter_config *config);
/* Whether this or any other filter may leave out a syscall. */
bool filter_hides_calls(const struct filter_config *filter);
