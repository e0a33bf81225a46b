/* Finds the instructions by which a program calls the functions of other files. */
#pragma once

#include "symbols/linkage.h"

enum route_kind {
	ROUTE_STUB,    /* a jump through the slot, as in the PLT: the call has been made by then */
	ROUTE_CALL,    /* a call through the slot, as -fno-plt makes */
	ROUTE_POINTER, /* the function's address is taken, and calls through that cannot be seen */
};

struct call_route {
	const char *name; /* belongs to the image */
	enum route_kind kind;
	uint64_t address;
	uint64_t *returns; /* the instructions after the calls that go this way */
	size_t return_count;
};

/* Finds the routes to these imports, and returns how many there are. */
size_t calls_find(struct image *image, const struct import *imports, size_t count,
		  struct call_route **out);
void calls_free(struct call_route *routes, size_t count);
