/* Modules return false or NULL and leave the cause here; only the top level prints it. */
#pragma once

#include <stdbool.h>

struct error {
	char text[2048]; /* what failed, why, and what to do; no program name, no final newline */
	int code;	 /* errno at the time of the failure */
};

/* Sets the message, in which %m is errno's text and error->text may be an argument. */
void error_set(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* `return fail(error, ...)` in a function that returns bool. */
#define fail(...) (error_set(__VA_ARGS__), false)
