/* The symbols of a file or of the kernel, ordered by address. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/text.h"

struct symbol {
	uint64_t address; /* 0 if the kernel hides it */
	uint64_t size;	  /* 0 if unknown */
	const char *name;
	const char *module; /* of the kernel, or NULL */
	bool is_function;
	bool is_global;
	bool is_indirect; /* an IFUNC: the address is that of code that picks the function */
};

/* Starts as all zeros. */
struct symbols {
	struct symbol *items;
	size_t count;
	struct text names; /* which the items point into */
};

/* Of those at one address, the name that people know best comes first. */
void symbols_sort(struct symbols *symbols);
/* The symbol that covers an address, or NULL. */
const struct symbol *symbols_at(const struct symbols *symbols, uint64_t address);
/* The first with this name in this module; *count, unless NULL, is how many any module has. */
const struct symbol *symbols_named(const struct symbols *symbols, const char *name,
				   const char *module, size_t *count);
bool symbol_in_module(const struct symbol *symbol, const char *module);
void symbols_free(struct symbols *symbols);

/* Takes the text of /proc/kallsyms from symbols->names. */
void symbols_parse_kernel(struct symbols *symbols);
