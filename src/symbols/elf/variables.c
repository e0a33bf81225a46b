/* The variables that are in scope at a point. */
#include <stdlib.h>

#include "base/alloc.h"
#include "symbols/convention.h"
#include "symbols/elf/debug.h"
#include "symbols/names.h"

struct gathering {
	struct frame_view view;
	struct locals *locals;
	bool frame_is_kept;	  /* a parameter has a home in the frame, as in unoptimised code */
	struct variable *results; /* of Go */
	size_t result_count;
	bool has_doubts; /* it may have a hidden parameter that is not listed */
};

static bool origin_of(Dwarf_Die *die, Dwarf_Die *origin)
{
	Dwarf_Attribute storage;

	return dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &storage), origin);
}

static void add_variable(struct gathering *gathering, Dwarf_Die *die)
{
	struct variable variable = {
		.name = dwarf_diename(die),
		.type = die_type(gathering->view.image->debug->dwarf, die),
		.is_parameter = dwarf_tag(die) == DW_TAG_formal_parameter,
	};

	/* Go lists results among the parameters, and some of them twice. */
	if (variable.is_parameter && die_flag(die, DW_AT_variable_parameter)) {
		variable.is_parameter = false;
		variable.is_result = true;
		if (!variable.name ||
		    !locals_find(&(struct locals){.items = gathering->results,
						  .count = gathering->result_count},
				 variable.name))
			ARRAY_PUSH(gathering->results, gathering->result_count, variable);
		return;
	}
	/* The compiler adds such as __func__. */
	if (!variable.is_parameter && (!variable.name || die_flag(die, DW_AT_artificial) ||
				       dwarf_hasattr(die, DW_AT_declaration)))
		return;
	if (gathering->view.at_entry && location_ignores_prologue(die))
		gathering->frame_is_kept |= variable.is_parameter;
	else
		location_read(&gathering->view, die, &variable);
	ARRAY_PUSH(gathering->locals->items, gathering->locals->count, variable);
}

/* The entry in one copy of a scope for an entry of its original; the original if there is none. */
static Dwarf_Die counterpart(Dwarf_Die *scope, Dwarf_Die *original)
{
	Dwarf_Die origin;
	Dwarf_Die die;

	FOR_EACH_CHILD(die, scope)
	{
		if (origin_of(&die, &origin) && origin.addr == original->addr)
			return die;
	}
	return *original;
}

/*
 * gcc describes one constructor or destructor with every hidden parameter, and each variant that it
 * compiles takes only some. Those have a location in that variant.
 */
static bool is_not_passed(struct gathering *gathering, Dwarf_Die *die)
{
	const char *name = dwarf_diename(die);
	bool is_table = name && !strcmp(name, "__vtt_parm");

	if (!(is_table || (name && !strcmp(name, "__in_chrg"))) ||
	    dwarf_hasattr(die, DW_AT_location))
		return false;
	gathering->has_doubts |= is_table;
	return true;
}

/* A copy may leave out what was optimised away, and list the rest in any order. */
static void add_tagged(struct gathering *gathering, Dwarf_Die *scope, int tag)
{
	Dwarf_Die original;
	Dwarf_Die die;
	bool is_copy = origin_of(scope, &original);

	if (is_copy) {
		FOR_EACH_CHILD(die, &original)
		{
			Dwarf_Die own = dwarf_tag(&die) == tag ? counterpart(scope, &die) : die;

			if (dwarf_tag(&die) == tag && !is_not_passed(gathering, &own))
				add_variable(gathering, &own);
		}
	}
	FOR_EACH_CHILD(die, scope)
	{
		Dwarf_Die inner;

		if (dwarf_tag(&die) == tag &&
		    (!is_copy || !dwarf_hasattr(&die, DW_AT_abstract_origin)))
			add_variable(gathering, &die);
		if (dwarf_tag(&die) != DW_TAG_GNU_formal_parameter_pack ||
		    tag != DW_TAG_formal_parameter)
			continue;
		for (int more = dwarf_child(&die, &inner); !more;
		     more = dwarf_siblingof(&inner, &inner))
			add_variable(gathering, &inner);
	}
}

static bool find_block(Dwarf_Die *scope, uint64_t pc)
{
	Dwarf_Die die;

	FOR_EACH_CHILD(die, scope)
	{
		if (dwarf_tag(&die) == DW_TAG_lexical_block && dwarf_haspc(&die, pc) > 0) {
			*scope = die;
			return true;
		}
	}
	return false;
}

static bool follows_convention(const struct gathering *gathering, const struct symbol *symbol)
{
	Dwarf_Die *function = gathering->view.function;
	Dwarf_Word convention;

	return !gathering->view.image->is_go && !name_is_clone(symbol->name) &&
	       !(die_number(function, DW_AT_calling_convention, &convention) &&
		 convention != DW_CC_normal) &&
	       (gathering->frame_is_kept ||
		(die_flag(function, DW_AT_external) && !gathering->has_doubts));
}

/* Until the prologue has stored them, parameters are where the caller put them. */
static void place_by_convention(struct gathering *gathering)
{
	struct locals *locals = gathering->locals;

	if (!locals->count)
		return;
	struct variable *placed = xmemdup(locals->items, locals->count * sizeof(*placed));

	convention_place(gathering->view.image->machine, placed, locals->count, locals->result,
			 locals->language);
	for (size_t i = 0; i < locals->count; i++)
		if (!variable_is_present(&locals->items[i]) ||
		    (locals->items[i].pieces->bits && variable_is_present(&placed[i])))
			locals->items[i] = placed[i];
	free(placed);
}

static bool is_assembly(Dwarf_Die *function)
{
	const char *file = die_file(function, DW_AT_decl_file);
	const char *dot = file ? strrchr(file, '.') : NULL;

	return dot && !strcmp(dot, ".s");
}

/* Assembly and -g1 describe a function without its types, which would look like void f(void). */
static bool has_types(Dwarf_Die *function)
{
	Dwarf_Attribute name;
	Dwarf_Die unit;
	Dwarf_Die die;

	if (!dwarf_attr_integrate(function, DW_AT_name, &name) ||
	    !dwarf_cu_die(name.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL))
		return true;
	if (dwarf_srclang(&unit) == DW_LANG_Mips_Assembler)
		return false;
	if (dwarf_srclang(&unit) == DW_LANG_Go)
		return !is_assembly(function);
	if (dwarf_hasattr_integrate(function, DW_AT_type) || die_flag(function, DW_AT_prototyped))
		return true;
	FOR_EACH_CHILD(die, function)
	{
		if (dwarf_hasattr_integrate(&die, DW_AT_type) &&
		    dwarf_tag(&die) != DW_TAG_inlined_subroutine)
			return true;
	}
	FOR_EACH_CHILD(die, &unit)
	{
		if (dwarf_tag(&die) == DW_TAG_base_type || dwarf_tag(&die) == DW_TAG_imported_unit)
			return true;
	}
	return false;
}

/* The first is the function's result, and the others are variables. */
static void add_go_results(struct gathering *gathering)
{
	const struct image *image = gathering->view.image;
	struct locals *locals = gathering->locals;

	if (!gathering->result_count || !image->has_goroutine_register || !gathering->view.at_entry)
		return;
	convention_go_results(image->machine, gathering->results, gathering->result_count);
	locals->result = gathering->results->type;
	for (size_t i = 1; i < gathering->result_count; i++)
		ARRAY_PUSH(locals->items, locals->count, gathering->results[i]);
}

static enum language language_of(Dwarf_Die *function)
{
	Dwarf_Die unit;
	int code = dwarf_srclang(dwarf_diecu(function, &unit, NULL, NULL));

	if (code == DW_LANG_Go)
		return LANGUAGE_GO;
	return code == DW_LANG_Rust ? LANGUAGE_RUST : LANGUAGE_C;
}

void source_locals(struct image *image, const struct source_point *point, struct locals *out)
{
	const struct symbol *symbol = symbols_at(image_symbols(image), point->address);
	Dwarf *dwarf = image->debug->dwarf;
	Dwarf_Word convention;
	Dwarf_Die function;
	Dwarf_Die scope;

	*out = (struct locals){0};
	if (!dwarf_die_addr_die(dwarf, point->copy, &scope) ||
	    !dwarf_die_addr_die(dwarf, point->frame, &function) || !has_types(&scope))
		return;
	bool at_entry =
		symbol && symbol->address == point->address && !strstr(symbol->name, ".cold");
	struct gathering gathering = {
		{image, &function, point->address - image->debug->bias, at_entry}, .locals = out};

	out->known = true;
	out->language = language_of(&function);
	out->result = die_type(dwarf, &scope);
	add_tagged(&gathering, &scope, DW_TAG_formal_parameter);
	if (at_entry && !point->inlined && follows_convention(&gathering, symbol))
		place_by_convention(&gathering);
	add_go_results(&gathering);
	free(gathering.results);
	/* A function whose prototype the compiler changed may no longer return anything. */
	out->result_is_doubtful = (symbol && strstr(symbol->name, ".isra.")) ||
				  (die_number(&function, DW_AT_calling_convention, &convention) &&
				   convention == DW_CC_nocall);
	for (int depth = 0; depth < DIE_DEPTH_LIMIT; depth++) {
		add_tagged(&gathering, &scope, DW_TAG_variable);
		if (!find_block(&scope, gathering.view.pc))
			break;
	}
}

/* Stops at the first global with a value for which visit returns true. */
/* NOLINTNEXTLINE(misc-no-recursion): the depth is bounded */
static bool walk_globals(Dwarf_Die *scope, bool (*visit)(void *context, Dwarf_Die *die),
			 void *context, int depth)
{
	Dwarf_Die die;

	FOR_EACH_CHILD(die, scope)
	{
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_variable && !dwarf_hasattr(&die, DW_AT_declaration) &&
		    dwarf_diename(&die) && visit(context, &die))
			return true;
		if (tag == DW_TAG_namespace && depth < DIE_DEPTH_LIMIT &&
		    walk_globals(&die, visit, context, depth + 1))
			return true;
	}
	return false;
}

struct global_search {
	struct frame_view view;
	struct name_pattern name;
	struct variable *found;
};

static bool take_global(void *context, Dwarf_Die *die)
{
	struct global_search *search = context;

	if (strcmp(dwarf_diename(die), search->name.text) != 0 &&
	    !name_matches(&search->name, die_symbol_name(die)))
		return false;
	*search->found = (struct variable){.name = dwarf_diename(die),
					   .type = die_type(search->view.image->debug->dwarf, die)};
	location_read(&search->view, die, search->found);
	return true;
}

static bool unit_of(struct image *image, const struct source_point *point, Dwarf_Die *unit)
{
	Dwarf_Die die;

	return point->copy && dwarf_die_addr_die(image->debug->dwarf, point->copy, &die) &&
	       dwarf_diecu(&die, unit, NULL, NULL);
}

bool source_global(struct image *image, const struct source_point *point, const char *name,
		   struct variable *out)
{
	struct global_search search = {{.image = image}, name_pattern(name), out};
	const struct symbols *symbols = image_symbols(image);
	bool exists = false;
	Dwarf_Die unit;

	if (unit_of(image, point, &unit) && walk_globals(&unit, take_global, &search, 0))
		return true;
	/* Reading every unit is slow, so only a name that the linker knows is worth it. */
	for (size_t i = 0; !exists && i < symbols->count; i++)
		exists = !symbols->items[i].is_function &&
			 name_matches(&search.name, symbols->items[i].name);
	for (Dwarf_CU *cursor = NULL; exists && debug_next_unit(image->debug, &cursor, &unit);)
		if (walk_globals(&unit, take_global, &search, 0) && variable_is_present(out))
			return true;
	return false;
}

struct global_listing {
	void (*visit)(void *context, const char *name);
	void *context;
};

static bool list_global(void *context, Dwarf_Die *die)
{
	const struct global_listing *listing = context;

	listing->visit(listing->context, dwarf_diename(die));
	return false;
}

void source_list_globals(struct image *image, const struct source_point *point,
			 void (*visit)(void *context, const char *name), void *context)
{
	Dwarf_Die unit;

	if (unit_of(image, point, &unit))
		walk_globals(&unit, list_global, &(struct global_listing){visit, context}, 0);
}
