#include "source/tracefs/probe_set.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "base/file.h"
#include "base/nearest.h"
#include "host/maps.h"
#include "probes/locate.h"
#include "probes/probe_file.h"
#include "probes/tls_table.h"
#include "source/perf/probe_hits.h"
#include "source/tracefs/probe_events.h"
#include "source/tracefs/write_guards.h"
#include "symbols/debuginfod.h"
#include "symbols/names.h"
#include "tracker/probes/events.h"
#include "tracker/probes/probe_calls.h"

/*
 * The kernel takes a tenth of a second to turn an event off, so the probes that a trace starts with
 * share their events. Where they may be removed one by one, so many have their own.
 */
#define SEPARATE_PROBES 6

struct added_probe {
	uint32_t number;
	bool is_event;
	bool is_tls; /* its spec only names its file */
	char *spec;
	char **names; /* that it can be removed by; the first is the one to offer */
	size_t name_count;
	struct user_events events;
	struct probe_plan shared; /* has sites if it uses the set's shared events */
	size_t site_count;
	/* Of a probe in a program: */
	char *binary;	  /* as the spec has it */
	char *path;	  /* of the file that was found first, or NULL */
	uint64_t *inodes; /* of the files that it was meant for */
	size_t inode_count;
	const struct image **files; /* that it is set in */
	size_t file_count;
	const struct image *written; /* the file that it was taken out for, while that is open */
	bool was_mapped;
};

struct probe_set {
	struct probe_set_options options;
	struct instance *instance;
	struct capture *stacks; /* NULL unless it copies them */
	struct resolver *resolver;
	struct resolver *tls_resolver; /* asks no server, as the user has named no file */
	struct added_probe *entries;
	size_t count;
	uint32_t last_number;
	uint32_t serial;
	struct write_guards guards;
	const struct image **left; /* files that a probe has left, still to be unguarded */
	size_t left_count;
	struct user_events shared;
	struct installer *sharing; /* of those events, until the start is over */
	bool wants_mappings, is_fixed, knows_kernel, has_symstr, has_said_unconfined;
	struct source *hits; /* NULL unless it can confine uprobes */
};

struct probe_set *probe_set_create(const struct probe_set_options *options)
{
	struct probe_set *set = xcalloc(1, sizeof(*set));

	set->options = *options;
	set->instance = options->instance;
	set->stacks = options->capture->stacks ? options->capture : NULL;
	set->resolver = resolver_create();
	set->tls_resolver = resolver_create();
	set->shared = (struct user_events){.stacks = set->stacks, .capture = set->options.capture};
	set->sharing = installer_create(&set->shared, set->instance, &set->serial);
	return set;
}

static void free_entry(struct added_probe *entry)
{
	for (size_t i = 0; i < entry->name_count; i++)
		free(entry->names[i]);
	user_events_free(&entry->events);
	probe_plan_free(&entry->shared);
	free(entry->names);
	free(entry->spec);
	free(entry->binary);
	free(entry->path);
	free(entry->inodes);
	free(entry->files);
}

void probe_set_destroy(struct probe_set *set)
{
	for (size_t i = 0; i < set->count; i++)
		free_entry(&set->entries[i]);
	if (set->sharing)
		installer_destroy(set->sharing);
	user_events_free(&set->shared);
	write_guards_free(&set->guards);
	free(set->left);
	resolver_destroy(set->resolver);
	resolver_destroy(set->tls_resolver);
	free(set->entries);
	free(set);
}

void probe_set_fix(struct probe_set *set)
{
	set->is_fixed = true;
}

size_t probe_set_count(const struct probe_set *set)
{
	return set->count;
}

struct resolver *probe_set_resolver(struct probe_set *set)
{
	return set->resolver;
}

static void post_removal(struct probe_set *set, uint32_t number)
{
	probe_note_post(instance_notes(set->instance), PROBE_NOTE_REMOVED, 0, (uint64_t[]){number},
			1, NULL, 0);
}

/* Its files stay guarded until the shared events have been renewed too. */
static void take_out(struct probe_set *set, struct added_probe *entry)
{
	/* The note goes first: while the events go off one by one, calls would be seen in part. */
	post_removal(set, entry->number);
	user_events_disable(&entry->events, set->instance);
	while (entry->file_count)
		ARRAY_PUSH(set->left, set->left_count, entry->files[--entry->file_count]);
}

static void unguard_left_files(struct probe_set *set)
{
	while (set->left_count)
		write_guards_remove(&set->guards, set->left[--set->left_count]);
}

static void retire(struct probe_set *set, struct added_probe *entry)
{
	take_out(set, entry);
	free_entry(entry);
}

static bool keep_if(struct probe_set *set, struct added_probe *entry, bool ok)
{
	if (!ok) {
		retire(set, entry);
		return false;
	}
	set->last_number = entry->number;
	ARRAY_PUSH(set->entries, set->count, *entry);
	return true;
}

static void add_name(struct added_probe *entry, const char *name, size_t len)
{
	ARRAY_PUSH(entry->names, entry->name_count, xmemdup(name, len));
}

static void name_probe(struct added_probe *entry, const struct spec *spec,
		       const struct probe_plan *plan)
{
	const char *point = spec->text + (spec->binary ? spec->binary_at : spec->target_at);
	const char *target = spec->text + spec->target_at;

	if (spec->alias)
		add_name(entry, spec->alias, strlen(spec->alias));
	add_name(entry, target, spec_point_length(target));
	add_name(entry, point, spec_point_length(point));
	add_name(entry, spec->target, strlen(spec->target));
	add_name(entry, spec->text, strlen(spec->text));
	for (size_t i = 0; !name_is_glob(spec->target) && i < plan->count; i++)
		add_name(entry, plan->sites[i].description.name,
			 strlen(plan->sites[i].description.name));
}

static bool guard_files(struct probe_set *set, struct added_probe *entry,
			const struct probe_plan *plan, struct error *error)
{
	for (size_t i = 0; i < plan->file_count; i++) {
		write_guards_add(&set->guards, plan->files[i]);
		ARRAY_PUSH(entry->files, entry->file_count, plan->files[i]);
		if (image_has_changed(plan->files[i]))
			return fail(error, "%s changed while it was read", plan->files[i]->path);
	}
	return true;
}

static bool shares_events(const struct probe_set *set)
{
	return set->sharing && (set->is_fixed || set->count >= SEPARATE_PROBES);
}

/* Sets the plan's probes, or has them wait for the shared events. */
static bool set_plan(struct probe_set *set, struct added_probe *entry, struct probe_plan *plan,
		     struct text *remarks, struct error *error)
{
	if (!guard_files(set, entry, plan, error))
		return false;
	bool shares = shares_events(set);
	struct installer *own =
		shares ? NULL : installer_create(&entry->events, set->instance, &set->serial);
	size_t defined = installer_add(own ?: set->sharing, plan, entry->number, remarks, error);
	bool ok = defined && (shares || installer_enable(own, remarks, error));

	entry->site_count += defined;
	if (own)
		installer_destroy(own);
	if (ok && plan->file && set->options.hits && !set->hits && !set->has_said_unconfined) {
		text_put(remarks, "every process that maps ");
		escape_name(remarks, plan->file->path);
		text_put(remarks,
			 " is slowed by its probes; before Linux 6.12, they can be kept to "
			 "the targets only if no children are followed\n");
		set->has_said_unconfined = true;
	}
	return ok;
}

static bool is_new(const struct probe_set *set, const char *spec, struct error *error)
{
	for (size_t i = 0; i < set->count; i++)
		if (!set->entries[i].is_event && !strcmp(set->entries[i].spec, spec))
			return fail(error, "that is already probe %" PRIu32,
				    set->entries[i].number);
	return true;
}

/* A spec that fails may need debug info that a server has yet to send. */
static bool make_plan(struct probe_set *set, struct probe_plan *plan, const struct spec *spec,
		      const struct probe_scope *scope, struct text *remarks, struct error *error)
{
	size_t said = remarks->len;

	while (!probe_plan_make(plan, set->resolver, spec, scope, remarks, error)) {
		if (!debuginfod_await(resolver_servers(set->resolver)))
			return false;
		probe_plan_free(plan);
		*plan = (struct probe_plan){0};
		remarks->len = said;
	}
	return true;
}

static struct probe_scope with_abilities(const struct probe_set *set,
					 const struct probe_scope *scope)
{
	struct probe_scope able = *scope;

	able.has_outputs = set->options.capture->outputs;
	able.has_symstr = set->has_symstr;
	able.is_one_of_many = shares_events(set) && set->count;
	return able;
}

static void keep_plan(const struct probe_set *set, struct added_probe *entry,
		      struct probe_plan *plan)
{
	if (shares_events(set))
		entry->shared = *plan;
	else
		probe_plan_free(plan);
}

static bool install(struct probe_set *set, struct added_probe *entry, const struct spec *spec,
		    const struct probe_scope *scope, struct text *remarks, struct error *error)
{
	struct probe_scope able = with_abilities(set, scope);
	struct probe_plan plan = {0};
	bool ok = make_plan(set, &plan, spec, &able, remarks, error) &&
		  set_plan(set, entry, &plan, remarks, error);

	if (ok && !entry->name_count)
		name_probe(entry, spec, &plan);
	if (ok && plan.file) {
		ARRAY_PUSH(entry->inodes, entry->inode_count, plan.file->status.st_ino);
		entry->path = entry->path ? entry->path : xstrdup(plan.file->path);
		/* For an imported function, the spec names another file than the one that is
		 * probed. */
		if (!entry->binary)
			entry->binary = xstrdup(plan.is_imported ? plan.file->path : spec->binary);
	}
	keep_plan(set, entry, &plan);
	return ok;
}

static void ask_kernel(struct probe_set *set)
{
	struct source *hits = set->options.hits;

	if (set->knows_kernel)
		return;
	set->knows_kernel = true;
	set->has_symstr = probe_events_have_symstr(set->instance);
	set->hits = hits && probe_hits_can_confine(hits) ? hits : NULL;
}

static bool install_or_await(struct probe_set *set, struct added_probe *entry,
			     const struct spec *spec, const struct probe_scope *scope,
			     struct text *remarks, struct error *error)
{
	const struct probe_set_options *options = &set->options;
	bool in_kernel = !spec->binary || resolver_is_module(spec->binary, scope);
	bool follows = !in_kernel && options->follow_mappings;

	if (!probe_events_supported(set->instance, in_kernel, error))
		return false;
	ask_kernel(set);
	entry->events.hits = set->hits;
	entry->events.capture = options->capture;
	if (follows &&
	    locate_may_come(spec->binary, scope, resolver_program(set->resolver, scope))) {
		entry->binary = xstrdup(spec->binary);
		name_probe(entry, spec, &(struct probe_plan){0});
		text_printf(remarks, "found no %s '%s' yet; it is probed once it is loaded%s\n",
			    scope->is_inside ? "file" : "library", spec->binary,
			    scope->is_inside ? ""
					     : ", but only its path lets the first calls show");
	} else if (!install(set, entry, spec, scope, remarks, error)) {
		return false;
	}
	if (follows && !set->sharing)
		options->follow_mappings(options->context);
	set->wants_mappings |= follows && set->sharing;
	entry->was_mapped |= !follows;
	return true;
}

/* A name with no binary is the kernel's, which is seldom meant if the target has that function. */
static void point_to_program(struct probe_set *set, const struct spec *spec,
			     const struct probe_scope *scope, struct error *error)
{
	struct image *program =
		spec->binary || !spec->target ? NULL : resolver_program(set->resolver, scope);
	const struct symbol *symbol =
		program ? symbols_named(image_symbols(program), spec->target, NULL, NULL) : NULL;

	if (!symbol || !symbol->is_function)
		return;
	const struct symbols *kernel = resolver_kernel_symbols(set->resolver, &(struct error){0});
	size_t namesakes = 0;

	if (kernel)
		symbols_named(kernel, spec->target, NULL, &namesakes);
	if (!namesakes)
		error_set(error,
			  "a name with no binary is the kernel's, and %s is the target's; write "
			  "%s:%s",
			  spec->target, program->path, spec->target);
}

bool probe_set_add(struct probe_set *set, const char *text, const struct probe_scope *scope,
		   struct text *remarks, struct error *error)
{
	struct added_probe entry = {.number = set->last_number + 1, .events.stacks = set->stacks};
	struct spec spec;
	bool ok = true;

	if (!spec_parse(&spec, text, error))
		return false;
	if (is_new(set, spec.text, error)) {
		entry.spec = xstrdup(spec.text);
		ok = keep_if(set, &entry,
			     install_or_await(set, &entry, &spec, scope, remarks, error));
		if (!ok)
			point_to_program(set, &spec, scope, error);
	} else {
		text_printf(remarks, "%s\n", error->text);
	}
	spec_free(&spec);
	return ok;
}

bool probe_set_add_calls(struct probe_set *set, const char *glob, const struct probe_scope *scope,
			 struct text *remarks, struct error *error)
{
	size_t before = set->count;
	bool ok =
		scope->command || scope->pid_count ||
		fail(error, "library calls are those of a command or a process, and there is none; "
			    "name the program with the probe 'BINARY:*" SPEC_CALLS "'");

	for (size_t i = !scope->command; ok && i <= scope->pid_count; i++) {
		struct probe_scope one = *scope;

		one.command = i ? NULL : scope->command;
		one.pids += i ? i - 1 : 0;
		one.pid_count = i != 0;
		const struct image *program = resolver_program(set->resolver, &one);
		const char *quote = program && strpbrk(program->path, " :(<#") ? "'" : "";
		char *spec = xasprintf("%s%s%s:%s" SPEC_CALLS, quote, program ? program->path : "",
				       quote, glob && *glob ? glob : "*");

		ok = program ? (i && !is_new(set, spec, error)) ||
				       probe_set_add(set, spec, &one, remarks, error)
			     : fail(error, "cannot read the program to find its library calls");
		free(spec);
	}
	while (!ok && set->count > before)
		retire(set, &set->entries[--set->count]);
	return ok;
}

static bool has_tls_in(const struct probe_set *set, const struct image *file)
{
	for (const struct added_probe *entry = set->entries; entry < set->entries + set->count;
	     entry++)
		if (entry->is_tls && entry->file_count && entry->files[0] == file)
			return true;
	return false;
}

bool probe_set_add_tls(struct probe_set *set, const char *binary, const struct probe_scope *scope,
		       uint32_t limit, struct text *remarks, struct error *error)
{
	const struct image *file = resolver_binary(set->tls_resolver, binary, scope, error);
	struct text spec = {0};
	struct probe_plan plan = {0};

	if (!file || has_tls_in(set, file))
		return file;
	if (!probe_events_supported(set->instance, false, error))
		return false;
	ask_kernel(set);
	text_put(&spec, PROBE_SET_TLS " in ");
	escape_name(&spec, file->path);
	struct added_probe entry = {
		set->last_number + 1, .is_tls = true, .spec = text_string(&spec),
		.events = {
			.stacks = set->stacks, .hits = set->hits, .capture = set->options.capture}};
	struct probe_scope able = with_abilities(set, scope);
	bool ok = tls_table_plan(&plan, set->tls_resolver, binary, &able, limit, remarks, error) &&
		  set_plan(set, &entry, &plan, remarks, error);

	add_name(&entry, PROBE_SET_TLS, strlen(PROBE_SET_TLS));
	keep_plan(set, &entry, &plan);
	return keep_if(set, &entry, ok);
}

bool probe_set_start(struct probe_set *set, struct text *remarks, struct error *error)
{
	if (set->wants_mappings)
		set->options.follow_mappings(set->options.context);
	set->wants_mappings = false;
	set->shared.hits = set->hits;
	bool ok = installer_enable(set->sharing, remarks, error);

	installer_destroy(set->sharing);
	set->sharing = NULL;
	return ok;
}

/* No probe can be taken out of an event that is on, so those that stay get new events. */
static void renew_shared(struct probe_set *set, struct text *remarks)
{
	struct error error;
	size_t count = 0;

	for (size_t i = 0; i < set->count; i++)
		if (set->entries[i].shared.count)
			post_removal(set, set->entries[i].number);
	user_events_disable(&set->shared, set->instance);
	user_events_free(&set->shared);
	set->shared = (struct user_events){.stacks = set->stacks, .capture = set->options.capture};
	set->sharing = installer_create(&set->shared, set->instance, &set->serial);
	for (struct added_probe *entry = set->entries; entry < set->entries + set->count; entry++)
		if (entry->shared.count)
			count += !!installer_add(set->sharing, &entry->shared, entry->number,
						 remarks, &error);
	if (!probe_set_start(set, remarks, &error))
		text_printf(remarks, "cannot set the other probes again: %s\n", error.text);
	else if (count)
		text_printf(remarks,
			    "%zu other probes shared its events, and were off for a moment\n",
			    count);
}

static bool has_inode(const struct added_probe *entry, uint64_t inode)
{
	for (size_t i = 0; i < entry->inode_count; i++)
		if (entry->inodes[i] == inode)
			return true;
	return false;
}

static void install_late(struct probe_set *set, struct added_probe *entry, const char *path,
			 const struct probe_scope *scope, struct text *remarks)
{
	struct error error = {.text = "the trace ended first"};
	struct spec spec = {0};
	bool ok = scope && spec_parse(&spec, entry->spec, &error);

	if (ok) {
		free(spec.binary);
		spec.binary = xstrdup(path);
		ok = install(set, entry, &spec, scope, remarks, &error);
	}
	spec_free(&spec);
	text_printf(remarks, "probe %" PRIu32 " %s ", entry->number,
		    ok ? "is now set in" : "has missed");
	escape_name(remarks, path);
	if (ok)
		text_put(remarks,
			 ", whose first calls may be missing; give its path to see them\n");
	else
		text_printf(remarks, ": %.*s\n", (int)strcspn(error.text, "\n"), error.text);
}

void probe_set_see_mapping(struct probe_set *set, const struct maps_entry *mapping,
			   const struct probe_scope *scope, struct text *remarks)
{
	for (size_t i = 0; mapping->inode && i < set->count; i++) {
		struct added_probe *entry = &set->entries[i];

		if (!entry->binary || (entry->written && file_has_writer(entry->written)))
			continue;
		if (has_inode(entry, mapping->inode)) {
			entry->was_mapped = true;
		} else if (locate_means(entry->binary, mapping->path) ||
			   (entry->path && !strcmp(entry->path, mapping->path))) {
			ARRAY_PUSH(entry->inodes, entry->inode_count, mapping->inode);
			install_late(set, entry, mapping->path, scope, remarks);
			entry->was_mapped = true;
		}
	}
}

bool probe_set_name_unmapped(const struct probe_set *set, const struct tracker *tracker,
			     struct text *out)
{
	bool found_all = true;

	for (size_t i = 0; i < set->count; i++) {
		const struct added_probe *entry = &set->entries[i];

		if (!entry->binary || entry->was_mapped ||
		    probe_calls_counts(tracker, entry->number).hits)
			continue;
		text_printf(out, "probe %" PRIu32 " could not fire, as no traced process mapped ",
			    entry->number);
		escape_name(out, entry->path ? entry->path : entry->binary);
		text_printf(out, ": %s\n", entry->spec);
		found_all &= entry->path != NULL;
	}
	return found_all;
}

static bool has_tracepoint(void *context, const char *system, const char *name)
{
	const struct probe_set *set = context;

	for (size_t i = 0; i < set->count; i++) {
		const struct user_events *events = &set->entries[i].events;

		for (size_t j = 0; j < events->count; j++)
			if (!strcmp(events->items[j].name, name) &&
			    !strcmp(events->items[j].system, system))
				return true;
	}
	return false;
}

bool probe_set_add_event(struct probe_set *set, const char *spec, struct text *remarks,
			 struct error *error)
{
	while (isspace((unsigned char)*spec))
		spec++;
	struct added_probe entry = {
		.number = set->last_number + 1,
		.is_event = true,
		.spec = xstrdup(spec),
		.events.stacks = set->stacks,
	};
	size_t len = strcspn(spec, " \t\r\n");
	const char *colon = memchr(spec, ':', len);

	for (char *c = entry.spec; *c; c++)
		*c = isspace((unsigned char)*c) ? ' ' : *c;
	add_name(&entry, spec, len);
	if (colon)
		add_name(&entry, colon + 1, len - (size_t)(colon + 1 - spec));
	bool ok = tracepoints_install(&entry.events, set->instance, entry.spec, entry.number,
				      has_tracepoint, set, remarks, error);

	entry.site_count = entry.events.site_count;
	return keep_if(set, &entry, ok);
}

struct file_context {
	struct probe_set *set;
	const struct probe_scope *scope;
	struct text *remarks;
	struct error *error;
};

static bool add_line(void *context, const char *spec, bool is_event)
{
	const struct file_context *file = context;

	return is_event ? probe_set_add_event(file->set, spec, file->remarks, file->error)
			: probe_set_add(file->set, spec, file->scope, file->remarks, file->error);
}

bool probe_set_add_file(struct probe_set *set, const char *path, const struct probe_scope *scope,
			struct text *remarks, struct error *error)
{
	size_t before = set->count;

	if (probe_file_read(path, add_line, &(struct file_context){set, scope, remarks, error},
			    error))
		return true;
	while (set->count > before)
		retire(set, &set->entries[--set->count]);
	return false;
}

static bool is_meant(const struct added_probe *entry, const char *which)
{
	char *end;

	if (strtoul(which, &end, 10) == entry->number && !*end)
		return true;
	for (size_t i = 0; i < entry->name_count; i++)
		if (!strcmp(which, entry->names[i]) || fnmatch(which, entry->names[i], 0) == 0)
			return true;
	return false;
}

static void put_title(const struct added_probe *entry, struct text *out)
{
	text_printf(out, "%s %" PRIu32 ": ", entry->is_event ? "event" : "probe", entry->number);
	text_put(out, entry->spec);
}

bool probe_set_remove(struct probe_set *set, const char *which, struct text *remarks,
		      struct error *error)
{
	struct nearest nearest;
	size_t kept = 0;
	bool was_shared = false;

	probe_set_poll(set);
	nearest_init(&nearest, which);
	for (size_t i = 0; i < set->count; i++) {
		struct added_probe *entry = &set->entries[i];

		if (!is_meant(entry, which)) {
			nearest_offer(&nearest, entry->names[0]);
			set->entries[kept++] = *entry;
			continue;
		}
		text_put(remarks, "removed ");
		put_title(entry, remarks);
		text_char(remarks, '\n');
		was_shared |= entry->shared.count > 0;
		retire(set, entry);
	}
	if (kept == set->count)
		return fail(error, "no probe or event '%s'%s", which,
			    *nearest.best ? nearest_hint(&nearest) : "; 'probes' lists them");
	set->count = kept;
	if (was_shared)
		renew_shared(set, remarks);
	return true;
}

/* Most probes are in the same file, which is then asked about once. */
static const struct image *wanted_file(const struct probe_set *set, const struct added_probe *entry,
				       const struct image **unwanted)
{
	for (size_t i = 0; i < entry->file_count; i++) {
		if (entry->files[i] != *unwanted &&
		    write_guards_is_wanted(&set->guards, entry->files[i]))
			return entry->files[i];
		*unwanted = entry->files[i];
	}
	return NULL;
}

static void yield_to_writers(struct probe_set *set, struct text *remarks)
{
	const struct image *unwanted = NULL;
	bool was_shared = false;

	for (struct added_probe *entry = set->entries; entry < set->entries + set->count; entry++) {
		const struct image *file = wanted_file(set, entry, &unwanted);

		if (!file)
			continue;
		take_out(set, entry);
		user_events_free(&entry->events);
		entry->events = (struct user_events){
			.stacks = set->stacks, .hits = set->hits, .capture = set->options.capture};
		was_shared |= entry->shared.count > 0;
		probe_plan_free(&entry->shared);
		entry->inode_count = entry->site_count = 0;
		entry->written = file;
		text_printf(remarks,
			    "probe %" PRIu32 " is taken out while its file is written to: %s\n",
			    entry->number, entry->spec);
	}
	if (was_shared)
		renew_shared(set, remarks);
}

bool probe_set_check_files(struct probe_set *set, struct text *remarks)
{
	bool may_return = false;

	yield_to_writers(set, remarks);
	unguard_left_files(set);
	for (struct added_probe *entry = set->entries; entry < set->entries + set->count; entry++) {
		if (entry->written && !file_has_writer(entry->written)) {
			entry->written = NULL;
			may_return = true;
		}
	}
	if (may_return && set->options.follow_mappings)
		set->options.follow_mappings(set->options.context);
	return may_return;
}

void probe_set_poll(struct probe_set *set)
{
	struct text profile = {0};

	for (size_t i = 0; i < set->count; i++)
		probe_events_count_misses(&set->entries[i].events, set->instance, &profile);
	probe_events_count_misses(&set->shared, set->instance, &profile);
	text_free(&profile);
}

bool probe_set_save(const struct probe_set *set, const char *path, struct error *error)
{
	struct text lines = {0};

	text_put(&lines, "# Probes for systrail --probe-file\n");
	for (const struct added_probe *entry = set->entries; entry < set->entries + set->count;
	     entry++)
		if (!entry->is_tls)
			text_printf(&lines, "%s%s\n", entry->is_event ? PROBE_FILE_EVENT : "",
				    entry->spec);
	bool ok = file_replace(path, lines.data, lines.len) ||
		  fail(error, "cannot write %s: %m", path);

	text_free(&lines);
	return ok;
}

void probe_set_describe_newest(const struct probe_set *set, struct text *out)
{
	if (!set->count)
		return;
	const struct added_probe *entry = &set->entries[set->count - 1];

	put_title(entry, out);
	if (entry->site_count > 1)
		text_printf(out, " (%zu %s)", entry->site_count,
			    entry->is_event ? "events" : "places");
	text_char(out, '\n');
}

void probe_set_table(const struct probe_set *set, const struct tracker *tracker, struct text *out)
{
	text_put(out, set->count ? "  #       hits   misses  places  spec\n" : "no probes\n");
	for (size_t i = 0; i < set->count; i++) {
		const struct added_probe *entry = &set->entries[i];
		struct probe_counts counts = probe_calls_counts(tracker, entry->number);

		if (entry->is_event)
			counts.hits = events_hits(tracker, entry->number);
		text_printf(out, "%3" PRIu32 " %10" PRIu64 " %8" PRIu64 " %7zu  %s%s\n",
			    entry->number, counts.hits, counts.misses, entry->site_count,
			    entry->is_event ? PROBE_FILE_EVENT : "", entry->spec);
	}
}

void probe_set_complete(const struct probe_set *set, const char *typed, struct completions *out)
{
	for (size_t i = 0; i < set->count; i++)
		completions_offer(out, typed, set->entries[i].names[0]);
}
