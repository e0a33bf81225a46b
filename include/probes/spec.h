/*
 * Parses a spec, the text that describes a probe to --probe or at the prompt:
 * [ALIAS=][BINARY:]POINT[%entry|%return][%force] [[NAME=]ARG[:TYPE]...] [if FILTER]. This is syntax
 * only, and looks nothing up.
 */
#pragma once

#include "probes/filter.h"

#define SPEC_ARGUMENT_LIMIT 32
#define SPEC_CALLS "@plt"
#define SPEC_RETURN "%return"

enum point_kind {
	POINT_FUNCTION, /* or a glob */
	POINT_OFFSET,
	POINT_ADDRESS,
	POINT_FUNCTION_LINE,
	POINT_FILE_LINE,
	POINT_MARKER, /* %PROVIDER:NAME */
	POINT_CALLS,  /* GLOB@plt */
};

enum spec_suffix {
	SUFFIX_NONE,
	SUFFIX_ENTRY,
	SUFFIX_RETURN,
};

/* Each member named ..._at is an offset in the spec's text. */
struct spec_argument {
	char *name; /* NULL if none was given, like type */
	char *expression;
	char *type;
	bool at_return; /* it had that suffix */
	size_t expression_at;
	size_t type_at;
};

struct spec {
	char *text;
	char *alias;  /* or NULL */
	char *binary; /* NULL for the kernel */
	char *target; /* the function, glob or source file */
	enum point_kind kind;
	uint64_t number; /* the offset, address or line */
	enum spec_suffix suffix;
	bool insists; /* on a place that cannot be checked, or may do harm */
	struct spec_argument *arguments;
	size_t argument_count;
	struct probe_filter filter;
	size_t binary_at, target_at, filter_at;
};

/* Parses text into spec, which keeps copies. On failure there is nothing to free. */
bool spec_parse(struct spec *spec, const char *text, struct error *error);
void spec_free(struct spec *spec);

/*
 * Splits the len bytes of a word [NAME=]ARG[:TYPE] into copies of its parts. at is the word's
 * offset in the spec.
 */
struct spec_argument spec_argument_split(const char *word, size_t len, size_t at);
void spec_argument_free(struct spec_argument *argument);
/* Appends a function's name so that a spec reads it back: escaped, and in quotes if it needs them.
 */
void spec_put_name(struct text *out, const char *name);
/* The length of the first word, in which quotes and C++'s brackets may hold spaces. */
size_t spec_point_length(const char *text);
/* The first colon that is not half of a "::", or NULL. */
const char *spec_separator(const char *text);
/* The length of NAME if text starts with NAME=, else 0. */
size_t spec_label_length(const char *text);
/* Whether a name ends as that of a source file does, in .c or .rs for example. */
bool spec_is_source_file(const char *name);
/* Adds text to the error's message, with a caret under offset at. Always returns false. */
bool spec_blame(struct error *error, const char *text, size_t at);
