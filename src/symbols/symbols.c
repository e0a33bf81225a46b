#include "symbols/symbols.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/alloc.h"

/* The kernel gives no sizes. Further than this from a symbol lies generated code. */
#define KERNEL_FUNCTION_REACH 65536

static int compare(const void *left, const void *right)
{
	const struct symbol *a = left;
	const struct symbol *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	if (!a->size != !b->size)
		return a->size ? -1 : 1;
	if (a->is_global != b->is_global)
		return a->is_global ? -1 : 1;
	if (strspn(a->name, "_") != strspn(b->name, "_"))
		return strspn(a->name, "_") < strspn(b->name, "_") ? -1 : 1;
	if (strlen(a->name) != strlen(b->name))
		return strlen(a->name) < strlen(b->name) ? -1 : 1;
	return strcmp(a->name, b->name);
}

void symbols_sort(struct symbols *symbols)
{
	if (symbols->count)
		qsort(symbols->items, symbols->count, sizeof(*symbols->items), compare);
}

const struct symbol *symbols_at(const struct symbols *symbols, uint64_t address)
{
	size_t low = 0;

	for (size_t high = symbols->count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (symbols->items[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low || !symbols->items[low - 1].address)
		return NULL;
	const struct symbol *symbol = &symbols->items[low - 1];

	while (symbol > symbols->items && symbol[-1].address == symbol->address)
		symbol--;
	return address == symbol->address || address - symbol->address < symbol->size ? symbol
										      : NULL;
}

bool symbol_in_module(const struct symbol *symbol, const char *module)
{
	return symbol->module && module ? !strcmp(symbol->module, module)
					: symbol->module == module;
}

const struct symbol *symbols_named(const struct symbols *symbols, const char *name,
				   const char *module, size_t *count)
{
	const struct symbol *first = NULL;
	size_t seen = 0;

	for (size_t i = 0; i < symbols->count && (count || !first); i++) {
		const struct symbol *symbol = &symbols->items[i];

		if (*symbol->name != *name || strcmp(symbol->name, name) != 0)
			continue;
		seen++;
		if (!first && symbol_in_module(symbol, module))
			first = symbol;
	}
	if (count)
		*count = seen;
	return first;
}

void symbols_free(struct symbols *symbols)
{
	free(symbols->items);
	text_free(&symbols->names);
	*symbols = (struct symbols){0};
}

/* ADDRESS TYPE NAME[<tab>[MODULE]] */
static bool parse_line(char *line, struct symbol *symbol)
{
	*symbol = (struct symbol){.address = strtoull(line, &line, 16)};
	if (strnlen(line, 4) < 4)
		return false;
	symbol->is_function = strchr("tTwW", line[1]);
	symbol->is_global = isupper((unsigned char)line[1]);
	line += 3;
	symbol->name = strsep(&line, "\t");
	if (line && *line++ == '[')
		symbol->module = strsep(&line, "]");
	return true;
}

void symbols_parse_kernel(struct symbols *symbols)
{
	char *rest = text_string(&symbols->names);
	struct symbol symbol;

	for (char *line; (line = strsep(&rest, "\n"));)
		if (parse_line(line, &symbol))
			ARRAY_PUSH(symbols->items, symbols->count, symbol);
	symbols_sort(symbols);
	uint64_t next = 0;

	for (size_t i = symbols->count; i--;) {
		struct symbol *item = &symbols->items[i];

		if (i + 1 < symbols->count && item[1].address != item->address)
			next = item[1].address;
		item->size = next - item->address <= KERNEL_FUNCTION_REACH ? next - item->address
									   : KERNEL_FUNCTION_REACH;
	}
}
