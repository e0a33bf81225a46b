/* A table of symbols, of a file or of the kernel, to look up by address or by name. */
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

/*
 * Orders the table by address, as symbols_at() needs. Of several names for one address, the one
 * that people know best comes first.
 */
void symbols_sort(struct symbols *symbols);
/* The symbol that covers an address, or NULL. */
const struct symbol *symbols_at(const struct symbols *symbols, uint64_t address);
/*
 * The first symbol with this name in this module, which is NULL outside the kernel's modules; or
 * NULL if there is none. Unless count is NULL, it gets the number of such symbols in all modules.
 */
const struct symbol *symbols_named(const struct symbols *symbols, const char *name,
				   const char *module, size_t *count);
/* Whether the symbol is of this module. NULL means of none. */
bool symbol_in_module(const struct symbol *symbol, const char *module);
/* Frees the symbols and their names. */
void symbols_free(struct symbols *symbols);

/* Fills the table from the text of /proc/kallsyms, which the caller has put in symbols->names. */
void symbols_parse_kernel(struct symbols *symbols);
