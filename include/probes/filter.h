/* The FILTER of a probe or an event: comparisons joined by &&, || and !, as the kernel has them. */
#pragma once

#include "base/error.h"
#include "base/text.h"

enum relation {
	COMPARE_EQUAL,
	COMPARE_UNEQUAL,
	COMPARE_AT_MOST,
	COMPARE_AT_LEAST,
	COMPARE_LESS,
	COMPARE_GREATER,
	COMPARE_BITS,
	COMPARE_GLOB,
};

struct comparison {
	char *subject; /* a field, an argument's name, or an argument */
	enum relation relation;
	char *word; /* the other side, less its quotes */
	bool quoted;
	bool is_number;
	uint64_t number;
	size_t subject_at; /* offsets in the filter's text */
	size_t word_at;
};

/* Starts as all zeros, which is no filter. */
struct probe_filter {
	struct comparison *comparisons;
	size_t count;
	char *shape; /* of the expression: ( ) ! & |, and c for each comparison */
};

/* On failure, *at is the offset of the mistake and there is nothing to free. */
bool probe_filter_parse(struct probe_filter *filter, const char *text, size_t *at,
			struct error *error);
void probe_filter_free(struct probe_filter *filter);

/* Appends the expression in the kernel's syntax, given each comparison in it. */
void probe_filter_write(const struct probe_filter *filter, char *const *comparisons,
			struct text *out);
/* Its value, given that of each comparison. */
bool probe_filter_holds(const struct probe_filter *filter,
			bool (*test)(void *context, size_t index), void *context);

/* A comparison in the kernel's syntax; NULL, with the cause, if it does not suit such a field. */
char *comparison_for_string(const struct comparison *comparison, const char *field,
			    struct error *error);
char *comparison_for_number(const struct comparison *comparison, const char *field, bool is_signed,
			    struct error *error);
bool comparison_test_number(const struct comparison *comparison, uint64_t value, bool is_signed);
bool comparison_test_string(const struct comparison *comparison, const char *value);
/* Whether the kernel knows this name in the filter of every event. */
bool comparison_is_common(const struct comparison *comparison);
/* The same as comparison_for_...() for those names. */
char *comparison_for_common(const struct comparison *comparison, struct error *error);
