#include "probes/site_plan.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "probes/field_slots.h"
#include "probes/returns.h"
#include "symbols/code.h"
#include "symbols/names.h"

#define ENTRY_WORDS 8
/* The kernel refuses to read there without taking a fault. */
#define NO_ADDRESS "\\0x8000000000000000"
#define BY_OFFSET "@+"

static char *kernel_place(const struct points *points, const struct point *point)
{
	const struct symbol *symbol = point->symbol;
	size_t namesakes;

	symbols_named(points->symbols, symbol->name, symbol->module, &namesakes);
	if (namesakes > 1 && symbol->address)
		return xasprintf("0x%" PRIx64, point->address);
	return xasprintf("%s%s%s+%" PRIu64, symbol->module ? symbol->module : "",
			 symbol->module ? ":" : "", symbol->name, point->address - symbol->address);
}

/* A marker's semaphore tells the program that it is watched. The kernel finds it by its offset. */
static void put_semaphore(struct text *place, const struct point *point)
{
	for (size_t i = 0; point->semaphore && i < point->image->segment_count; i++) {
		const struct segment *segment = &point->image->segments[i];

		if (point->semaphore - segment->address < segment->size)
			text_printf(place, "(0x%" PRIx64 ")",
				    point->semaphore - segment->address + segment->offset);
	}
}

static uint64_t offset_of(const struct image *image, uint64_t address)
{
	const struct segment *code = code_segment(image, address);

	return address - code->address + code->offset;
}

/* Through the descriptor, the path holds no space and means the very file that was read. */
static char *program_place(const struct image *image, uint64_t address, const struct point *marker)
{
	struct text place = {0};

	text_printf(&place, "/proc/self/fd/%d:0x%" PRIx64, image->fd, offset_of(image, address));
	if (marker)
		put_semaphore(&place, marker);
	return text_string(&place);
}

static char *site_name(const struct spec *spec, const struct point *point)
{
	uint64_t offset = point->symbol ? point->address - point->symbol->address : 0;

	if (spec->alias)
		return xstrdup(spec->alias);
	if (spec->kind == POINT_FILE_LINE)
		return xasprintf("%s:%" PRIu64, spec->target, spec->number);
	if (spec->kind == POINT_FUNCTION_LINE)
		return xasprintf("%s:%" PRIu64, point->function, spec->number);
	if (spec->kind != POINT_FUNCTION && spec->kind != POINT_MARKER && offset)
		return xasprintf("%s+%#" PRIx64, point->function, offset);
	return xstrdup(point->function);
}

void site_plan_put_values(struct text *out, const struct point_context *here,
			  const struct site_values *values, bool at_entry)
{
	bool has_entry = here->points->spec->suffix != SUFFIX_RETURN;

	for (size_t i = 0; i < values->count; i++) {
		const struct value_fetch *fetch = &values->items[i];
		enum value_role role = fetch->description.role;

		if (at_entry == (role == ROLE_ARGUMENT || (role == ROLE_HIDDEN && has_entry)))
			value_fetch_write(fetch, i, here->machine, out);
	}
}

bool site_plan_reads_globals(const struct point_context *here, const struct site_values *values)
{
	struct text fields = {0};

	site_plan_put_values(&fields, here, values, false);
	bool does = strstr(text_string(&fields), BY_OFFSET);

	text_free(&fields);
	return does;
}

static void put_frame(struct text *out, const struct machine *machine, uint32_t flags)
{
	text_printf(out, " sp=%s:x%u", machine->sp, machine->word * 8);
	/* The second word of a goroutine is the top of its stack. */
	if (flags & SITE_GOROUTINE)
		text_printf(out, " goroutine=%s:x64 top=+8(%s):x64", machine->goroutine,
			    machine->goroutine);
}

static char *entry_fields(const struct point_context *here, const struct site_values *values,
			  const struct site_description *site)
{
	const struct machine *machine = here->machine;
	const struct point *point = here->point;
	bool is_top =
		point->is_entry || (point->symbol && point->symbol->address == point->address &&
				    !name_is_fragment(point->symbol->name));
	struct text out = {0};

	put_frame(&out, machine, site->flags);
	if (point->depth)
		text_printf(&out, " ra=+%u(%s):x64", point->depth, machine->sp);
	else if (is_top && !point->operands)
		text_printf(&out, " ra=%s:x%u",
			    site->call_length ? machine->ip : machine->return_address,
			    machine->word * 8);
	else if (!(site->flags & SITE_KERNEL))
		text_printf(&out, " at=%s:x%u", machine->ip, machine->word * 8);
	if (site->flags & SITE_EXITS)
		text_printf(&out, " by=%s:x32",
			    site->caller_count && !site->call_length ? machine->call_bytes : "\\0");
	site_plan_put_values(&out, here, values, true);
	return text_string(&out);
}

/* A global goes by its distance from each exit. Linux 5.10 misreads it by its offset. */
static char *exit_fields(const char *common, const struct exit_place *exit, uint32_t depth)
{
	const struct machine *machine = exit->image->machine;
	const char *back =
		exit->kind < EXIT_AFTER_CALL ? machine->return_address : machine->returned_to;
	struct text out = {0};
	char *rest;

	if (exit->is_jumped_to)
		back = machine->ip;
	if (depth)
		text_printf(&out, " back=+%u(%s):x64 " INSET_FIELD "=%%flags:x32", depth,
			    machine->sp);
	else
		text_printf(&out, " back=%s:x%u", back && exit->kind != EXIT_UNWOUND ? back : "\\0",
			    machine->word * 8);
	for (const char *global; (global = strstr(common, BY_OFFSET)); common = rest) {
		uint64_t offset = strtoull(global + strlen(BY_OFFSET), &rest, 0);

		text_printf(&out, "%.*s%+" PRId64 "(%s)", (int)(global - common), common,
			    (int64_t)(offset - offset_of(exit->image, exit->address)), machine->ip);
	}
	text_put(&out, common);
	return text_string(&out);
}

static void add_exits(struct planned_site *site, const struct point_context *here,
		      const struct site_values *values, const struct exits *exits,
		      struct text *slots)
{
	const struct points *points = here->points;
	bool is_filtered =
		site->description.flags & SITE_FILTERED && points->spec->suffix == SUFFIX_RETURN;
	struct text out = {0};

	put_frame(&out, here->machine, site->description.flags);
	site_plan_put_values(&out, here, values, false);
	char *fields = text_string(&out);

	if (!points->program) {
		ARRAY_PUSH(
			site->exits, site->exit_count,
			(struct planned_place){.place = kernel_place(points, here->point), fields});
		return;
	}
	if (!is_filtered)
		field_slots_apply(&fields, 1, here->machine->result, slots);
	for (const struct exit_place *exit = exits->items; exit < exits->items + exits->count;
	     exit++)
		ARRAY_PUSH(site->exits, site->exit_count,
			   (struct planned_place){program_place(exit->image, exit->address, NULL),
						  exit_fields(fields, exit, exits->depth),
						  .kind = exit->kind});
	free(fields);
}

static uint32_t flags_of(const struct point_context *here, const struct exits *exits)
{
	bool has_entry = here->points->spec->suffix != SUFFIX_RETURN;
	uint32_t flags = SITE_EXITS;

	if (!here->points->program)
		return SITE_KERNEL | (exits ? SITE_TRAMPOLINE : 0);
	if (!exits)
		return 0;
	if (point_is_go(here->point))
		return flags | (has_entry ? SITE_GOROUTINE : 0);
	for (size_t i = 0; !has_entry && i < exits->count; i++)
		flags |= exits->items[i].kind == EXIT_OWN_RETURN ? 0 : SITE_QUIET_ENTRY;
	return flags | exits->flags;
}

static struct site_description describe(const struct point_context *here, const struct exits *exits)
{
	const struct call_route *route = here->point->route;
	struct site_description site = {
		.name = site_name(here->points->spec, here->point),
		.flags = flags_of(here, exits),
		.rise_min = here->machine->pushed,
		.rise_max = here->machine->popped_max,
		.entry_depth = here->point->depth,
		.exit_depth = exits ? exits->depth : 0,
		.call_length =
			exits && route && route->kind == ROUTE_CALL ? route->reference.length : 0,
	};

	for (size_t i = 0; exits && i < exits->caller_count; i++)
		ARRAY_PUSH(site.callers, site.caller_count, exits->callers[i]);
	return site;
}

/* The thread's name is short, and so stays. */
static void add_spare(struct planned_place *place)
{
	struct text spare = {0};
	bool is_needed = false;

	for (const char *at = place->fields; at && *at;) {
		size_t len = 1 + strcspn(at + 1, " ");
		const char *fetch = at + strcspn(at, "=") + 1;
		const char *type = memrchr(at, ':', len);
		bool is_string =
			memmem(type, (size_t)(at + len - type), "string", strlen("string"));

		if (is_string && strncmp(fetch, "$comm", strlen("$comm")) != 0) {
			text_printf(&spare, "%.*s" NO_ADDRESS "%.*s", (int)(fetch - at), at,
				    (int)(at + len - type), type);
			is_needed = true;
		} else {
			text_add(&spare, at, len);
		}
		at += len;
	}
	if (is_needed) {
		char *whole = xasprintf("%s " SPARE_FIELD "=\\0:u8", place->fields);

		free(place->fields);
		place->fields = whole;
		place->spare_fields = xasprintf("%s " SPARE_FIELD "=\\1:u8", text_string(&spare));
	}
	text_free(&spare);
}

struct planned_site site_plan_make(const struct point_context *here, struct site_values *values,
				   const struct exits *exits)
{
	const struct points *points = here->points;
	const struct point *point = here->point;
	struct planned_site site = {describe(here, exits), .function = xstrdup(point->function)};
	struct site_description *description = &site.description;
	bool is_quiet = description->flags & SITE_QUIET_ENTRY;
	struct text slots = {0};

	site.recipe = values->recipe;
	description->flags |= values->recipe.count ? SITE_OUTPUTS : 0;
	description->flags |= values->filter ? SITE_FILTERED : 0;
	*(values->filters_late || is_quiet ? &description->filter : &site.filter) = values->filter;
	if (values->filters_twice && site.filter)
		description->filter = xstrdup(site.filter);
	values->filter = NULL;
	if (points->spec->suffix != SUFFIX_RETURN || is_quiet)
		site.entry = (struct planned_place){
			.place = points->program
					 ? program_place(points->program,
							 point->address + point->delay, point)
					 : kernel_place(points, point),
			entry_fields(here, values, description)};
	if (site.entry.fields && points->program && !(description->flags & SITE_FILTERED) &&
	    (points->count > 1 || points->scope->is_one_of_many))
		field_slots_apply(&site.entry.fields, ENTRY_WORDS, "\\0", &slots);
	if (exits)
		add_exits(&site, here, values, exits, &slots);
	if (!points->program && !points->scope->has_symstr) {
		add_spare(&site.entry);
		for (size_t i = 0; i < site.exit_count; i++)
			add_spare(&site.exits[i]);
	}
	description->slots = text_string(&slots);
	for (size_t i = 0; i < values->count; i++) {
		ARRAY_PUSH(description->values, description->value_count,
			   values->items[i].description);
		values->items[i].description = (struct value_description){0};
	}
	return site;
}

static void free_place(struct planned_place *place)
{
	free(place->place);
	free(place->fields);
	free(place->spare_fields);
}

void site_plan_free(struct planned_site *site)
{
	for (size_t i = 0; i < site->exit_count; i++)
		free_place(&site->exits[i]);
	free_place(&site->entry);
	site_description_free(&site->description);
	free(site->exits);
	free(site->function);
	free(site->filter);
}
