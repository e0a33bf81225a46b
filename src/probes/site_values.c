#include "probes/site_values.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "probes/event_fields.h"

/* The kernel takes 128 fields, of which a value seldom needs more than three. */
#define VALUE_LIMIT 41
/* The kernel allows 3 KiB of fields, or through perf 2 KiB if it is too old for symstr. */
#define RECORD_ROOM 3000
#define OLD_RECORD_ROOM 1900
#define GUARD_ROOM 24
/* Two guards of a copy in the kernel may each name a long symbol. */
#define SYMBOL_ROOM 160
#define FIELD_LIMIT 124
/* A replay may be asked for more than the recording run showed. */
#define COPY_MIN 64
/* Of a string that a glob may match anywhere. */
#define COPY_FOR_GLOB 2048

struct builder {
	struct site_values *values;
	struct point_context *here;
	const struct spec *spec;
	bool has_entry, has_return;
	bool explain; /* spend time on a better message */
	struct error *error;
};

static struct value_fetch *find_named(const struct site_values *values, const char *name)
{
	for (size_t i = 0; i < values->count; i++)
		if (!strcmp(values->items[i].description.name, name))
			return &values->items[i];
	return NULL;
}

/* Names are the keys of JSON objects, so no two may be the same. */
static void add(struct site_values *values, struct value_fetch fetch, const char *name,
		enum value_role role)
{
	char *unique = xstrdup(name);

	for (unsigned n = 2; find_named(values, unique); n++) {
		free(unique);
		unique = xasprintf("%s_%u", name, n);
	}
	fetch.description.name = unique;
	fetch.description.role = role;
	ARRAY_PUSH(values->items, values->count, fetch);
}

static const char *name_of(const struct spec_argument *argument)
{
	if (argument->name)
		return argument->name;
	return argument->expression + (*argument->expression == '$');
}

static bool explain_absent(struct builder *builder, const struct spec_argument *argument,
			   const struct term *operand, const char *remark)
{
	struct text more = {0};

	if (strchr("{[", *remark)) {
		type_name(&more, operand->variable.type);
		error_set(builder->error, "%s is a whole %s; name one of its %s",
			  argument->expression, text_string(&more),
			  *remark == '{' ? "members" : "elements");
	} else {
		if (builder->explain && operand->is_local && operand->variable.name &&
		    !variable_is_present(&operand->variable))
			point_explain_variable(builder->here->point, operand->variable.name, &more);
		error_set(builder->error, "%s is %s%s", argument->expression,
			  strstr(remark, "optimised") ? "optimised out here"
						      : "out of a probe's reach here, in a "
							"floating-point register or computed",
			  text_string(&more));
	}
	text_free(&more);
	return spec_blame(builder->error, builder->spec->text, argument->expression_at);
}

static bool check_timing(struct builder *builder, const struct term *operand)
{
	if (operand->at_return && !builder->has_return)
		return fail(builder->error,
			    "$retval needs a return probe, and this point has none");
	if (operand->is_local && !builder->has_entry)
		return fail(builder->error,
			    "arguments are known only at the entry; leave out %%return, and write "
			    "ARG%%return for what one points at then");
	return true;
}

/* Has the fetch read what an argument points at when the function returns. */
static bool make_output(struct builder *builder, struct value_fetch *fetch)
{
	if (!builder->has_entry || !builder->has_return)
		return fail(builder->error,
			    "reading an argument at the return needs a probe on both "
			    "the entry and the return of a function");
	return output_reads_possible(builder->here, builder->error) &&
	       output_reads_add(&builder->values->recipe, fetch, builder->here, builder->error);
}

static void add_output(struct site_values *values, struct value_fetch fetch, const char *name)
{
	char *marked = xasprintf("%s%s", name, SPEC_RETURN);

	add(values, fetch, marked, ROLE_OUTPUT);
	free(marked);
}

/* Always adds a value, and returns whether that can be read. */
static bool add_argument(struct builder *builder, const struct spec_argument *argument, bool hidden)
{
	const char *text = builder->spec->text;
	struct value_fetch fetch = {0};
	struct term operand;
	size_t at;
	bool ok = (expression_evaluate(builder->here, argument->expression, &operand, &at,
				       builder->error) &&
		   check_timing(builder, &operand)) ||
		  spec_blame(builder->error, text, argument->expression_at + at);

	ok = ok &&
	     (value_fetch_make(&fetch, builder->here, &operand, argument->type, builder->error) ||
	      spec_blame(builder->error, text, argument->type_at));
	if (ok && fetch.description.format != FORMAT_ABSENT &&
	    (fetch.length_is_late || (argument->at_return && !operand.at_return))) {
		if (hidden ? fail(builder->error,
				  "a filter cannot compare what is read at the return")
			   : make_output(builder, &fetch)) {
			add_output(builder->values, fetch, name_of(argument));
			return true;
		}
		ok = spec_blame(builder->error, text, argument->expression_at);
	}
	if (!ok) {
		value_fetch_free(&fetch);
		fetch = value_fetch_absent("<none>");
	} else if (fetch.description.format == FORMAT_ABSENT) {
		ok = explain_absent(builder, argument, &operand, fetch.description.remark);
	}
	enum value_role role =
		operand.at_return || !builder->has_entry ? ROLE_LATE_ARGUMENT : ROLE_ARGUMENT;

	if (operand.is_result)
		role = ROLE_RESULT;
	if (operand.at_return && !builder->has_return)
		role = ROLE_HIDDEN;
	if (hidden && operand.at_return && builder->has_entry)
		role = ROLE_LATE_ARGUMENT;
	else if (hidden)
		role = ROLE_HIDDEN;
	add(builder->values, fetch, name_of(argument), role);
	return ok;
}

/* The kernel's char * before a size is a buffer, often the user's, with no NUL to end it. */
static bool is_buffer(const struct point_context *here, size_t index)
{
	const struct locals *locals = &here->locals;
	struct type_info type = type_resolve(locals->items[index].type);
	const char *next = index + 1 < locals->count ? locals->items[index + 1].name : NULL;

	return !here->points->program && type.kind == TYPE_POINTER &&
	       type_resolve(type.target).is_text && next &&
	       (strstr(next, "len") || strstr(next, "siz") || strstr(next, "count") ||
		strstr(next, "bytes") || !strcmp(next, "n") || !strcmp(next, "nr"));
}

/* False if the trace cannot read outputs, and the parameter is to show as a pointer. */
static bool add_known_output(struct builder *builder, const struct term *operand)
{
	struct value_fetch fetch;
	bool ok = value_fetch_make(&fetch, builder->here, operand, operand->variable.cast,
				   builder->error) &&
		  make_output(builder, &fetch);

	if (ok)
		add_output(builder->values, fetch, operand->variable.name);
	else
		value_fetch_free(&fetch);
	return ok;
}

static void add_variables(struct builder *builder, bool with_locals)
{
	const struct locals *locals = point_context_locals(builder->here);

	for (size_t i = 0;
	     locals && i < locals->count && builder->values->count < SPEC_ARGUMENT_LIMIT; i++) {
		struct term operand = {.variable = locals->items[i], .is_local = true};
		bool buffer = is_buffer(builder->here, i);
		struct value_fetch fetch;
		char name[32];

		if (operand.variable.is_result ? !builder->has_return
					       : !operand.variable.is_parameter && !with_locals)
			continue;
		snprintf(name, sizeof(name), "arg%zu", i + 1);
		if (operand.variable.is_output && add_known_output(builder, &operand))
			continue;
		if (operand.variable.is_output)
			operand.variable.cast = NULL;
		value_fetch_make(&fetch, builder->here, &operand,
				 buffer ? "x64" : operand.variable.cast, builder->error);
		if (buffer && fetch.value)
			fetch.description.format = FORMAT_KERNEL_POINTER;
		add(builder->values, fetch, operand.variable.name ? operand.variable.name : name,
		    operand.variable.is_result ? ROLE_LATE_ARGUMENT : ROLE_ARGUMENT);
	}
}

static bool add_spec_argument(struct builder *builder, const struct spec_argument *argument)
{
	bool all = !strcmp(argument->expression, "$vars");

	if (!all && strcmp(argument->expression, "$params") != 0)
		return add_argument(builder, argument, false);
	if (!point_context_locals(builder->here))
		*builder->error = builder->here->failure;
	else if (check_timing(builder, &(struct term){.is_local = true}))
		return add_variables(builder, all), true;
	return spec_blame(builder->error, builder->spec->text, argument->expression_at);
}

static struct value_fetch *find_result(const struct site_values *values)
{
	for (size_t i = 0; i < values->count; i++)
		if (values->items[i].description.role == ROLE_RESULT)
			return &values->items[i];
	return NULL;
}

/* NULL, with the cause and its position, if the subject cannot be read. */
static struct value_fetch *find_subject(struct builder *builder,
					const struct comparison *comparison)
{
	struct site_values *values = builder->values;
	const char *subject = comparison->subject;
	struct value_fetch *fetch = find_named(values, subject + (*subject == '$'));

	if (!fetch && (!strcmp(subject, "ret") || !strcmp(subject, "$retval")))
		fetch = find_result(values);
	if (fetch && (fetch->value || value_fetch_is_copy(fetch)))
		return fetch;
	struct spec_argument argument = spec_argument_split(
		subject, strlen(subject), builder->spec->filter_at + comparison->subject_at);
	bool ok = add_argument(builder, &argument, true);

	spec_argument_free(&argument);
	return ok ? &values->items[values->count - 1] : NULL;
}

static char *compare_text(struct builder *builder, struct value_fetch *fetch,
			  const struct comparison *comparison, const char *field)
{
	size_t len = strlen(comparison->word);
	bool anywhere =
		comparison->relation == COMPARE_GLOB && strcspn(comparison->word, "*") + 1 < len;

	if (value_fetch_is_copy(fetch)) {
		value_fetch_resize(
			fetch, MAX(fetch->description.count, anywhere ? COPY_FOR_GLOB : len + 1));
		builder->values->filters_late = true;
	}
	/* The kernel would test a spare without its strings. */
	builder->values->filters_late |=
		!builder->here->points->program && !builder->here->points->scope->has_symstr;
	return comparison_for_string(comparison, field, builder->error);
}

static char *translate(struct builder *builder, struct comparison comparison)
{
	size_t at = builder->spec->filter_at + comparison.subject_at;
	struct value_fetch *fetch = NULL;
	char *text = NULL;
	char field[24];

	if (!comparison_is_common(&comparison) && !(fetch = find_subject(builder, &comparison)))
		return NULL;
	if (!fetch) {
		text = comparison_for_common(&comparison, builder->error);
	} else if (builder->has_entry && fetch->description.role != ROLE_ARGUMENT &&
		   fetch->description.role != ROLE_HIDDEN) {
		error_set(builder->error, "a filter on the result needs %%return");
	} else if (!fetch->is_exact) {
		error_set(builder->error, "the kernel cannot compare %s as it is stored here",
			  comparison.subject);
	} else {
		builder->values->filters_twice |=
			fetch->guard || fetch->word ||
			(fetch->description.format == FORMAT_STRING && fetch->pointer);
		snprintf(field, sizeof(field), "v%td", fetch - builder->values->items);
		comparison_resolve(&comparison, &fetch->description);
		at = builder->spec->filter_at + comparison.word_at;
		if (fetch->description.format != FORMAT_STRING && !value_fetch_is_copy(fetch))
			text = comparison_for_number(&comparison, field,
						     fetch->description.is_signed, builder->error);
		else if (comparison.quoted || !comparison.is_number || !fetch->pointer)
			text = compare_text(builder, fetch, &comparison, field);
		else
			text = (*field = 'p',
				comparison_for_number(&comparison, field, false, builder->error));
	}
	if (!text)
		spec_blame(builder->error, builder->spec->text, at);
	return text;
}

static bool has_negation(const char *filter)
{
	while ((filter = strchr(filter, '!')) && filter[1] == '=')
		filter++;
	return filter;
}

static bool add_filter(struct builder *builder)
{
	const struct probe_filter *filter = &builder->spec->filter;
	char **parts = xcalloc(filter->count, sizeof(*parts));
	struct text text = {0};
	size_t done = 0;

	while (done < filter->count &&
	       (parts[done] = translate(builder, filter->comparisons[done])))
		done++;
	if (done == filter->count) {
		probe_filter_write(filter, parts, &text);
		builder->values->filter = text_string(&text);
		/* Without one, the kernel's guess at such a value can only let too much through. */
		builder->values->filters_late |=
			builder->values->filters_twice && has_negation(text.data);
	}
	while (done)
		free(parts[--done]);
	free(parts);
	return builder->values->filter;
}

/* The room that is left for copies. Where they go byte by byte, the number of fields limits it. */
static size_t room_for_copies(const struct site_values *values, const struct point_context *here)
{
	size_t bytes = 0;
	size_t fields = 0;

	for (size_t i = 0; i < values->count; i++) {
		const struct value_fetch *fetch = &values->items[i];
		size_t guards = !!fetch->guard + !!fetch->copy_guard + !!fetch->length_guard +
				fetch->guards_end;
		size_t words = 1 + !!fetch->pointer + !!fetch->length + !!fetch->word;

		fields += guards + words;
		bytes += guards * GUARD_ROOM + words * sizeof(uint64_t);
		bytes += fetch->guards_end ? SYMBOL_ROOM : 0;
		if (!value_fetch_is_copy(fetch))
			bytes += (size_t)fetch->description.size * fetch->description.count;
	}
	size_t room = here->points->scope->has_symstr ? RECORD_ROOM : OLD_RECORD_ROOM;

	room -= MIN(room, bytes);
	return here->machine->pushed ? room
				     : MIN(room, (FIELD_LIMIT - MIN(fields, FIELD_LIMIT)) * 64);
}

/* Each copy gets what it wants, up to the largest size at which all fit the record. */
static void size_copies(struct site_values *values, const struct point_context *here)
{
	size_t shown = MIN(here->points->scope->string_limit, RECORD_ROOM) + 1;
	size_t room = room_for_copies(values, here);

	for (size_t cap = RECORD_ROOM, total = SIZE_MAX; total > room && cap > sizeof(uint64_t);
	     cap -= sizeof(uint64_t)) {
		total = 0;
		for (size_t i = 0; i < values->count; i++) {
			struct value_fetch *fetch = &values->items[i];
			size_t wanted = MAX(MAX(shown * MAX(fetch->description.size, 1),
						fetch->description.addend ? fetch->copy_limit : 0),
					    MAX(fetch->description.count, COPY_MIN));

			if (!value_fetch_is_copy(fetch))
				continue;
			value_fetch_resize(fetch, MIN(wanted, cap));
			total += fetch->description.count;
		}
	}
}

bool site_values_make(struct site_values *values, struct point_context *here, bool has_entry,
		      bool has_return, struct error *error)
{
	const struct spec *spec = here->points->spec;
	struct builder builder = {values, here, spec, has_entry, has_return, false, error};
	bool is_whole =
		spec->kind == POINT_FUNCTION || spec->kind == POINT_MARKER || here->point->is_entry;

	*values = (struct site_values){0};
	for (size_t i = 0; i < spec->argument_count; i++)
		values->present[i] = add_spec_argument(&builder, &spec->arguments[i]);
	if (!spec->argument_count && has_entry && is_whole)
		add_variables(&builder, false);
	if (has_return && !find_result(values))
		add_argument(&builder, &(struct spec_argument){.expression = "$retval"}, false);
	builder.explain = here->points->count == 1;
	if (spec->filter.count && !add_filter(&builder))
		return false;
	size_copies(values, here);
	return values->count <= VALUE_LIMIT ||
	       fail(error, "this probe would fetch %zu values, and the limit is %d", values->count,
		    VALUE_LIMIT);
}

bool site_values_explain(struct point_context *here, size_t index, bool has_entry, bool has_return,
			 struct error *error)
{
	const struct spec *spec = here->points->spec;
	struct site_values values = {0};
	struct builder builder = {&values, here, spec, has_entry, has_return, true, error};

	add_spec_argument(&builder, &spec->arguments[index]);
	site_values_free(&values);
	return false;
}

void site_values_free(struct site_values *values)
{
	for (size_t i = 0; i < values->count; i++)
		value_fetch_free(&values->items[i]);
	free(values->items);
	free(values->filter);
	*values = (struct site_values){0};
}
