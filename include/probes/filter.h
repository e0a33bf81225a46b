/*
 * The FILTER of a probe or an event: comparisons joined by &&, || and !. This parses it, writes it
 * as the kernel wants it, and evaluates it where the kernel cannot.
 */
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

/*
 * Parses text into filter. On failure *at is the offset of the mistake, and there is nothing to
 * free.
 */
bool probe_filter_parse(struct probe_filter *filter, const char *text, size_t *at,
			struct error *error);
void probe_filter_free(struct probe_filter *filter);

/*
 * Appends the whole filter in the kernel's syntax. comparisons has the text of each one, in order,
 * as the functions below make it.
 */
void probe_filter_write(const struct probe_filter *filter, char *const *comparisons,
			struct text *out);
/* Evaluates the filter. test says whether the comparison with an index holds. */
bool probe_filter_holds(const struct probe_filter *filter,
			bool (*test)(void *context, size_t index), void *context);

/*
 * Each writes a comparison on a field of that kind in the kernel's syntax, for the caller to free.
 * They return NULL, with the cause, if the relation or the word does not suit such a field.
 */
char *comparison_for_string(const struct comparison *comparison, const char *field,
			    struct error *error);
char *comparison_for_number(const struct comparison *comparison, const char *field, bool is_signed,
			    struct error *error);
/* Each says whether the comparison holds for a value. */
bool comparison_test_number(const struct comparison *comparison, uint64_t value, bool is_signed);
bool comparison_test_string(const struct comparison *comparison, const char *value);
/* For the start of a string that was cut: whether the answer may lie in the rest. */
bool comparison_needs_rest(const struct comparison *comparison, const char *start);
/* Whether the subject is one that the kernel knows in the filter of every event, such as comm. */
bool comparison_is_common(const struct comparison *comparison);
/* As comparison_for_string(), for such a subject. */
char *comparison_for_common(const struct comparison *comparison, struct error *error);
