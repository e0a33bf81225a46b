#include "probes/returns.h"

#include "base/alloc.h"
#include "probes/libc_table.h"
#include "symbols/names.h"

/* Each takes the kernel time to set and to remove. */
#define AFTER_CALL_LIMIT 2000

/* These return twice, return elsewhere, or read their own return address. */
static bool handles_its_return(const char *name)
{
	static const char *const names[] = {
		"setjmp",	 "sigsetjmp", "vfork",		 "getcontext", "swapcontext",
		"setcontext",	 "clone",     "clone3",		 "dlopen",     "dlmopen",
		"dlsym",	 "dlvsym",    "mcount",		 "fentry__",   "restore_rt",
		"start_context", "backtrace", "dl_iterate_phdr", "cxa_throw",  "cxa_rethrow",
		"libc_vfork",
	};
	static const char *const prefixes[] = {"Unwind_",	   "dl_runtime_",
					       "x86.get_pc_thunk", "x86_indirect_",
					       "x86_return_thunk", "morestack"};

	name += strspn(name, "_");
	name += strncmp(name, "GI_", 3) ? 0 : 2 + strspn(name + 2, "_");
	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (!strcmp(name, names[i]))
			return true;
	for (size_t i = 0; i < COUNT_OF(prefixes); i++)
		if (!strncmp(name, prefixes[i], strlen(prefixes[i])))
			return true;
	return false;
}

static enum hazard find_hazard(const struct points *points)
{
	static const char *const throwing[] = {"__gxx_personality_v0", "__cxa_throw",
					       "rust_eh_personality", "_Unwind_RaiseException",
					       NULL};
	static const char *const switching[] = {"sigaltstack", "swapcontext", "jump_fcontext",
						NULL};
	struct image *program = resolver_program(points->resolver, points->scope);

	if (image_mentions(points->program, throwing))
		return HAZARD_LIKELY;
	if (program && (program->is_go || image_mentions(program, throwing) ||
			image_mentions(program, switching)))
		return HAZARD_POSSIBLE;
	return HAZARD_NONE;
}

static const char *choose_in_go(const struct point *point, struct returns *returns)
{
	returns->by_trampoline = false;
	if (!point->image->has_goroutine_register)
		return "Go moves its stacks, and before Go 1.18 or in 32 bits its calls cannot be "
		       "paired";
	if (!point->symbol || !code_find_exits(point->image, point->symbol, false, &returns->exits))
		return "its returns cannot be found, and a return probe would crash it";
	return returns->exits.count ? NULL : "it never returns";
}

/* What follows a call of one of these is reached in some other way. */
static bool never_returns(const char *name)
{
	return strstr(name, "longjmp") || strstr(name, "__throw_") ||
	       !strcmp(name, "__cxa_throw") || !strcmp(name, "__cxa_rethrow") ||
	       !strcmp(name, "_Unwind_Resume");
}

static const char *choose_for_call(struct return_choices *choices, const struct point *point,
				   struct returns *returns)
{
	const struct call_route *route = point->route;
	bool may_throw = choices->hazard == HAZARD_LIKELY || name_is_mangled(route->name);
	bool is_safe = !point->image->is_go && !handles_its_return(route->name) &&
		       (!may_throw || (libc_declaration(route->name, false) &&
				       strncmp(route->name, "_Zn", 3) != 0));
	struct instruction next;

	if (route->kind == ROUTE_STUB && is_safe)
		return NULL;
	returns->by_trampoline = false;
	returns->after_calls = true;
	if (route->kind == ROUTE_STUB &&
	    choices->after_calls + route->return_count > AFTER_CALL_LIMIT)
		return "it is called from too many places, and a return probe would crash it on an "
		       "exception";
	choices->after_calls += route->return_count;
	for (size_t i = 0; i < route->return_count; i++) {
		uint64_t delay = code_entry_delay(point->image, route->returns[i]);

		if (code_decode(point->image, route->returns[i] + delay, &next) &&
		    !next.unprobeable)
			ARRAY_PUSH(returns->exits.items, returns->exits.count,
				   (struct code_exit){route->returns[i] + delay,
						      never_returns(route->name)});
	}
	if (returns->exits.count)
		return NULL;
	return never_returns(route->name) ? "it never returns"
					  : "no place that it returns to can be probed";
}

static const char *choose_by_hazard(enum hazard hazard, const struct point *point, bool lone,
				    struct returns *returns)
{
	const char *name = point->symbol ? point->symbol->name : "";

	if (point->address == point->image->entry || handles_its_return(name))
		return "it does not return as a function does, and a return probe would crash it";
	if (hazard == HAZARD_NONE && !name_is_mangled(name))
		return NULL;
	bool may_throw = hazard == HAZARD_LIKELY || name_is_mangled(name);
	bool found = point->symbol && point->symbol->address == point->address &&
		     code_find_exits(point->image, point->symbol, !lone, &returns->exits);

	if (!found)
		return may_throw ? "its returns cannot be found, and a return probe would crash it "
				   "on an exception"
				 : NULL;
	/* Where trouble is only possible, seeing every return counts for more. */
	returns->by_trampoline = !returns->exits.calls && (may_throw || point->symbol->size == 1);
	returns->by_trampoline |= (!may_throw && returns->exits.incomplete);
	returns->is_partial = !returns->by_trampoline && lone && returns->exits.incomplete;
	return returns->by_trampoline || returns->exits.count ? NULL : "it never returns";
}

const char *returns_choose(struct return_choices *choices, const struct points *points,
			   const struct point *point, struct returns *returns)
{
	if (!choices->hazard)
		choices->hazard = find_hazard(points);
	if (point->route)
		return choose_for_call(choices, point, returns);
	if (point->image->is_go)
		return choose_in_go(point, returns);
	return choose_by_hazard(choices->hazard, point, points->spec->suffix == SUFFIX_RETURN,
				returns);
}
