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

void nearest_init(struct nearest *nearest, const char *word);
void nearest_offer(struct nearest *nearest, const char *candidate);
/* "; did you mean NAME?", or "" when nothing was close. */
const char *nearest_hint(struct nearest *nearest);
