/* The target's bytes as printable ASCII, in C's notation. */
#pragma once

#include <stdbool.h>

#include "base/text.h"

enum escape_mode {
	ESCAPE_OCTAL,	  /* the default: \n, \33 */
	ESCAPE_HEX_MIXED, /* -x: the whole string in hex if any byte is not ASCII text */
	ESCAPE_HEX_ALL,	  /* -xx */
	ESCAPE_HEX_CHARS, /* as the default, but \x1b for \33 */
};

/* Appends the bytes, with an escape for each that is not printable, and for " and \. */
void escape_bytes(struct text *out, const void *bytes, size_t size, enum escape_mode mode);
/* The same in double quotes, followed by "..." when cut. */
void escape_quoted(struct text *out, const void *bytes, size_t size, bool cut,
		   enum escape_mode mode);
/* A process, symbol or file name outside quotes. */
void escape_name(struct text *out, const char *name);
/* A name between angle brackets. Those are escaped too, so that it cannot seem to end early. */
void escape_bracketed(struct text *out, const char *name, enum escape_mode mode);
