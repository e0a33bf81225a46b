#include "probes/watch_spec.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/nearest.h"
#include "symbols/names.h"
#include "symbols/source.h"

#define FORM "[BINARY:]VARIABLE[+OFFSET] or 0xADDRESS, then [/BYTES][:w|:rw]"

static bool cut_suffix(char *text, const char *suffix)
{
	size_t length = strlen(text);

	if (length <= strlen(suffix) || strcmp(text + length - strlen(suffix), suffix) != 0)
		return false;
	text[length - strlen(suffix)] = '\0';
	return true;
}

/* Takes a number that follows this sign off the end. */
static bool cut_number(char *text, char sign, uint64_t *number)
{
	char *at = strrchr(text, sign);
	char *end;

	if (!at || at[1] < '0' || at[1] > '9')
		return false;
	uint64_t value = strtoull(at + 1, &end, 0);

	if (*end)
		return false;
	*at = '\0';
	*number = value;
	return true;
}

/* The colon after BINARY; those of C++ names come in pairs. */
static char *find_colon(char *text)
{
	char *colon = strchr(text, ':');

	return colon && colon[1] != ':' ? colon : NULL;
}

static const struct symbol *find_variable(struct image *image, const char *name,
					  struct error *error)
{
	const struct symbols *symbols = image_symbols(image);
	const struct symbol *found = NULL;
	struct nearest nearest;

	nearest_init(&nearest, name);
	for (const struct symbol *symbol = symbols->items; symbol < symbols->items + symbols->count;
	     symbol++) {
		if (symbol->is_function)
			continue;
		char *shown = name_shown(symbol->name);
		bool same = !strcmp(shown, name) || !strcmp(symbol->name, name);

		nearest_offer(&nearest, shown);
		free(shown);
		if (same && found && found->address != symbol->address) {
			error_set(error,
				  "%s has several variables named '%s'; watch one by its address",
				  image->path, name);
			return NULL;
		}
		found = same ? symbol : found;
	}
	if (!found)
		error_set(error, "%s has no global variable '%s'%s", image->path, name,
			  nearest_hint(&nearest));
	return found;
}

/* Without debug info nothing says what the bytes mean. */
static enum watch_format format_of(struct image *image, const char *name, uint64_t size)
{
	struct variable variable;

	if (!source_load(image, NULL) ||
	    !source_global(image, &(struct source_point){0}, name, &variable))
		return WATCH_HEX;
	struct type_info type = type_resolve(variable.type);

	if (type.size != size)
		return WATCH_HEX;
	if (type.kind == TYPE_FLOAT)
		return WATCH_FLOAT;
	if (type.kind != TYPE_INTEGER && type.kind != TYPE_BOOL && type.kind != TYPE_ENUM)
		return WATCH_HEX;
	return type.is_signed ? WATCH_SIGNED : WATCH_UNSIGNED;
}

static bool read_variable(struct watch_spec *spec, char *text, uint64_t *size,
			  struct resolver *resolver, const struct probe_scope *scope,
			  struct error *error)
{
	char *colon = find_colon(text);
	char *name = colon ? colon + 1 : text;
	struct image *program = resolver_program(resolver, scope);
	uint64_t offset = 0;

	spec->name = xstrdup(name);
	cut_number(name, '+', &offset);
	if (colon)
		*colon = '\0';
	else if (!program)
		return fail(error, "cannot read the traced program; name the file as in BINARY:%s",
			    name);
	struct image *image = colon ? resolver_binary(resolver, text, scope, error) : program;
	const struct symbol *symbol = image ? find_variable(image, name, error) : NULL;

	if (!symbol)
		return false;
	const struct symbol *copy =
		program && image != program && symbol->is_global
			? find_variable(program, symbol->name, &(struct error){0})
			: NULL;

	/* A program that uses a library's variable gets a copy, which the library then uses too. */
	if (copy && copy->is_global) {
		image = program;
		symbol = copy;
	}
	*size = *size ? *size : symbol->size;
	if (offset > symbol->size || *size > symbol->size - offset)
		return fail(error, "that goes beyond the %" PRIu64 " bytes of '%s'", symbol->size,
			    name);
	spec->address = symbol->address + offset;
	spec->format = format_of(image, name, *size);
	spec->inode = image->status.st_ino;
	for (size_t i = image->segment_count; i--;)
		if (image->segments[i].executable)
			spec->code = image->segments[i];
	return true;
}

static bool read_address(struct watch_spec *spec, const char *text, uint64_t *size,
			 struct error *error)
{
	char *end;

	errno = 0;
	spec->name = xstrdup(text);
	spec->address = strtoull(text, &end, 16);
	*size = *size ? *size : 1;
	return (!*end && !errno && (int64_t)spec->address > 0) ||
	       fail(error, "that is no address of a program; expected " FORM);
}

static bool check_size(const struct watch_spec *spec, uint64_t size, struct error *error)
{
	if (size != 1 && size != 2 && size != 4 && size != 8)
		return fail(error,
			    "a watchpoint covers 1, 2, 4 or 8 bytes, not %" PRIu64
			    "; choose a part with +OFFSET and /BYTES",
			    size);
	return !(spec->address % size) ||
	       fail(error,
		    "%" PRIu64 " bytes must be aligned at a multiple of %" PRIu64 ", and %#" PRIx64
		    " is not; watch fewer with /BYTES",
		    size, size, spec->address);
}

static bool read_spec(struct watch_spec *spec, const char *text, struct resolver *resolver,
		      const struct probe_scope *scope, struct error *error)
{
	char *copy = xstrdup(text);
	uint64_t size = 0;
	bool ok;

	*spec = (struct watch_spec){.reads = cut_suffix(copy, ":rw")};
	if (!spec->reads)
		cut_suffix(copy, ":w");
	if (cut_suffix(copy, ":r"))
		ok = fail(error, "reads cannot be watched alone; use :rw");
	else if (cut_number(copy, '/', &size) && !size)
		ok = check_size(spec, size, error);
	else if (!strncmp(copy, "0x", 2))
		ok = read_address(spec, copy, &size, error) && check_size(spec, size, error);
	else
		ok = read_variable(spec, copy, &size, resolver, scope, error) &&
		     check_size(spec, size, error);
	spec->size = (uint32_t)size;
	free(copy);
	if (ok)
		return true;
	free(spec->name);
	return fail(error, "cannot watch '%s': %s", text, error->text);
}

bool watch_spec_read(struct watch_spec *spec, const char *text, struct resolver *resolver,
		     const struct probe_scope *scope, struct error *error)
{
	do {
		resolver_refresh(resolver);
		if (read_spec(spec, text, resolver, scope, error))
			return true;
	} while (debuginfod_await(resolver_servers(resolver)));
	return false;
}
