/* execve, whose arguments are gone by the time that it has succeeded. */
#include <linux/fcntl.h>
#include <sys/param.h>

#include "syscalls/families.h"
#include "syscalls/newest.h"

/* Strings that the fixed fetches take at entry. The new stack gives the rest. */
#define STRINGS_AT_ENTRY 16
#define UNKNOWN SIZE_MAX

static CONSTANTS(exec_flags, "AT_", AT_SYMLINK_NOFOLLOW, AT_REMOVEDIR, AT_SYMLINK_FOLLOW,
		 AT_NO_AUTOMOUNT, AT_EMPTY_PATH, AT_RECURSIVE, AT_EXECVE_CHECK);

/* A NULL-terminated array of pointers, as far as it was captured. */
struct vector {
	const uint8_t *pointers;
	size_t word;
	size_t count;
	bool whole;
};

static uint64_t pointer_at(const struct vector *vector, size_t index)
{
	uint64_t pointer = 0;

	memcpy(&pointer, vector->pointers + index * vector->word, vector->word);
	return pointer;
}

static struct vector read_vector(struct view *view, enum memory_time time, uint64_t address,
				 size_t word)
{
	struct span span = memory_at(&view->call->memory, time, address);
	struct vector vector = {.pointers = span.data, .word = word};

	if (!address || !view_decodes(view))
		return (struct vector){0};
	while (!vector.whole && vector.count < span.size / word) {
		vector.whole = !pointer_at(&vector, vector.count);
		vector.count += !vector.whole;
	}
	view->missing = view->missing || !vector.whole;
	return vector;
}

/* The new program's stack starts with argc, then argv, then envp. */
static struct vector new_vector(struct view *view, bool environment)
{
	uint64_t stack = view->call->new_stack;

	/* The new program may have another ABI. Read in words of the wrong size, argc disagrees. */
	for (size_t word = sizeof(uint64_t); view_succeeded(view) && word >= sizeof(uint32_t);
	     word /= 2) {
		struct vector argv = read_vector(view, MEMORY_AFTER, stack + word, word);
		uint64_t argc = 0;

		if (!view_peek(view, MEMORY_AFTER, stack, &argc, word) || !argv.whole ||
		    argv.count != argc)
			continue;
		return environment
			       ? read_vector(view, MEMORY_AFTER, stack + (argc + 2) * word, word)
			       : argv;
	}
	return (struct vector){0};
}

/* An interpreter, as for a #! script, puts its own words in place of the first. */
static size_t new_index(const struct vector *old, const struct vector *new, size_t index)
{
	if (!old->whole || !new->whole || new->count < old->count)
		return UNKNOWN;
	return index || new->count == old->count ? index + new->count - old->count : UNKNOWN;
}

static void print_word(struct view *view, const struct vector *old, const struct vector *new,
		       size_t index)
{
	const struct memory *memory = &view->call->memory;
	uint64_t address = pointer_at(old, index);
	size_t moved = new_index(old, new, index);
	bool cut;

	if (!memory_string(memory, MEMORY_BEFORE, address, &cut).data && moved != UNKNOWN &&
	    memory_string(memory, MEMORY_AFTER, pointer_at(new, moved), &cut).data) {
		address = pointer_at(new, moved);
		view->time = MEMORY_AFTER;
	}
	print_string(view, address, view->style->string_limit);
	view->time = MEMORY_BEFORE;
}

static void print_words(struct view *view, uint64_t address, bool environment)
{
	struct vector old = read_vector(view, MEMORY_BEFORE, address, view_word(view));
	struct vector new = new_vector(view, environment);
	size_t shown = old.count;

	if (!old.count && !old.whole) {
		print_address(view, address);
		return;
	}
	if (view_abbreviated(view) && shown > view->style->string_limit)
		shown = view->style->string_limit;
	put(view, "[");
	for (size_t i = 0; i < shown; i++) {
		print_word(view, &old, &new, i);
		put(view, i + 1 < old.count || !old.whole ? ", " : "");
	}
	put(view, shown < old.count || !old.whole ? "..." : "");
	if (shown == old.count && !old.whole)
		print_gap(view, address + shown * old.word);
	put(view, "]");
}

SHOW(show_argv)
{
	print_words(view, value, false);
}

SHOW(show_envp)
{
	if (!view_abbreviated(view)) {
		print_words(view, value, true);
		return;
	}
	struct vector variables = read_vector(view, MEMORY_BEFORE, value, view_word(view));
	bool runs_off = !variables.whole && variables.count && view->call->error &&
			(value + variables.count * variables.word) % SMALLEST_PAGE == 0;

	if (value && !variables.whole && !runs_off)
		variables = new_vector(view, true);
	print_address(view, value);
	if (variables.whole || runs_off) {
		print_uint(view, " /* ", variables.count);
		put(view, variables.count == 1 ? " var" : " vars");
		put(view, runs_off ? ", unterminated */" : " */");
	}
}

/* A vector, and unless only its length is shown, its strings. */
static void plan_words(struct plan *plan, bool shown)
{
	struct fetch vector = plan->base;

	vector.shape = FETCH_VECTOR;
	vector.unit = plan_word(plan);
	vector.limit = plan->abbreviated ? MIN(plan->style->string_limit, FETCH_VECTORS_MAX)
					 : FETCH_VECTORS_MAX;
	vector.unrolled = STRINGS_AT_ENTRY;
	uint32_t node = plan_add(plan, vector);

	plan->base = plan_follow(plan, node, 0);
	if (shown)
		plan_string(plan, plan->style->string_limit);
}

static void start_on_new_stack(struct plan *plan, enum operand_base base, uint32_t offset)
{
	plan->base = (struct fetch){.when = FETCH_NEW_STACK,
				    .address = {.base = base, .offset = offset}};
}

PLAN(plan_argv)
{
	plan_words(plan, true);
	start_on_new_stack(plan, OPERAND_STACK, 0);
	plan_bytes(plan, plan_word(plan));
	start_on_new_stack(plan, OPERAND_STACK, plan_word(plan));
	plan_words(plan, true);
}

PLAN(plan_envp)
{
	plan_words(plan, !plan->abbreviated);
	start_on_new_stack(plan, OPERAND_VECTOR_END, 0);
	plan_words(plan, !plan->abbreviated);
}

static POINTER_TYPE(as_argv, show_argv, plan_argv);
static POINTER_TYPE(as_envp, show_envp, plan_envp);

static const struct row rows[] = {
	CALL(execve, FILES | PROCESS, RET_INT, PATH(path), ARG(argv, as_argv), ARG(envp, as_envp)),
	CALL(execveat, FILES | DESC | PROCESS, RET_INT, DIRFD(dirfd), PATH(path),
	     ARG(argv, as_argv), ARG(envp, as_envp), FLAGS(flags, exec_flags)),
};

FAMILY(exec_family, rows);
