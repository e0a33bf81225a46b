/*
 * Symbol names as people write them: demangled, and without the suffixes that the compiler adds.
 * This turns a symbol into such a name, and matches what a user typed against symbols.
 */
#pragma once

#include "symbols/symbols.h"

/* The name to print for a symbol, without parameters. The caller frees it. */
char *name_shown(const char *symbol);
/* The same with the parameter types, which tell overloads apart. The caller frees it. */
char *name_with_parameters(const char *symbol);

/* Whether a symbol is in the encoded form of C++ or Rust. */
bool name_is_mangled(const char *symbol);
/*
 * Whether it is a copy of a function that the compiler changed, such as f.isra.0. Its parameters
 * may differ from those in the source.
 */
bool name_is_clone(const char *symbol);
/* Whether it is a piece that the compiler moved out of a function, or padding before one. */
bool name_is_fragment(const char *symbol);
/* Whether what the user typed has wildcards, and so may stand for many functions. */
bool name_is_glob(const char *pattern);

/* A function's name, its signature or a glob, ready to be tried on many symbols. */
struct name_pattern {
	const char *text;
	bool is_glob;
	char needle[64]; /* what any matching mangled name must contain */
};

/* Prepares a pattern. It keeps the pointer to text, and there is nothing to free. */
struct name_pattern name_pattern(const char *text);
/* The same, for these symbols. It is slower if it has a word that only demangling makes. */
struct name_pattern name_pattern_for(const char *text, const struct symbols *symbols);
/* Whether the pattern stands for this symbol. A fragment matches only its own exact name. */
bool name_matches(const struct name_pattern *pattern, const char *symbol);
