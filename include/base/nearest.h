/* Finds the name that a mistyped word most likely meant. */
#pragma once

#include <stddef.h>

#define NEAREST_MAX 128

struct nearest {
	const char *word;
	size_t distance;
	char best[NEAREST_MAX]; /* empty while nothing is close */
	char hint[NEAREST_MAX + 24];
};

/* Begins a search for word, which must outlive it. */
void nearest_init(struct nearest *nearest, const char *word);
/* Keeps a copy of the candidate if it is close to the word, and closer than any before it. */
void nearest_offer(struct nearest *nearest, const char *candidate);
/* "; did you mean NAME?", or "" when nothing was close. */
const char *nearest_hint(struct nearest *nearest);
