/* Symbol names as people write them: demangled, and without the compiler's suffixes. */
#pragma once

#include <stdbool.h>

/* Each returns a string to free. */
char *name_shown(const char *symbol);
char *name_with_parameters(const char *symbol);

bool name_is_mangled(const char *symbol);
/* A copy of a function that the compiler changed, such as f.isra.0: its parameters may differ. */
bool name_is_clone(const char *symbol);
/* A piece that the compiler moved out of a function, or padding before one. */
bool name_is_fragment(const char *symbol);
bool name_is_glob(const char *pattern);

/* A function's name, its signature or a glob, ready to be tried on many symbols. */
struct name_pattern {
	const char *text;
	bool is_glob;
	char needle[64]; /* what any matching mangled name must contain */
};

struct name_pattern name_pattern(const char *text);
bool name_matches(const struct name_pattern *pattern, const char *symbol);
