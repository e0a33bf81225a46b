#include "tracker/probes/probe_sites.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "model/call_frames.h"
#include "tracker/nesting.h"
#include "tracker/tls/tls_print.h"
#include "wire/outputs.h"

struct kept_outputs {
	uint64_t time;
	struct text pieces;
};

static struct field find_field(struct tep_event *event, const char *name)
{
	return event ? field_find(event, name) : (struct field){0};
}

static void show_role(struct site *site, enum value_role role, struct tep_event *event)
{
	for (size_t i = 0; i < site->description.value_count; i++) {
		if (site->description.values[i].role != role)
			continue;
		if (role == ROLE_RESULT)
			site->shown.result = probe_values_locate(&site->description, i, event);
		else
			ARRAY_PUSH(site->shown.arguments, site->shown.count,
				   probe_values_locate(&site->description, i, event));
	}
}

static void free_site(void *item)
{
	struct site *site = item;

	site_description_free(&site->description);
	record_filter_clear(&site->filter);
	free(site->shown.arguments);
	free(site);
}

static void find_fields(struct site *site, struct tracker *tracker)
{
	const struct site_description *description = &site->description;
	struct tep_event *entry = tracker_event(tracker, (int)description->entry_event);
	struct tep_event *leave = tracker_event(tracker, (int)description->return_event);

	site->shown.tracker = tracker;
	site->entry_sp = find_field(entry, "sp");
	site->return_address = find_field(entry, "ra");
	site->caller = find_field(entry, "by");
	site->at = find_field(entry, description->call_length ? "ra" : "at");
	site->return_sp = find_field(leave, "sp");
	site->back = find_field(leave, "back");
	site->tail = find_field(leave, "tail");
	for (int i = 0; i < 2; i++) {
		site->goroutine[i] = find_field(i ? leave : entry, "goroutine");
		site->top[i] = find_field(i ? leave : entry, "top");
	}
	record_filter_set(&site->filter, description->filter,
			  entry && !(description->flags & SITE_QUIET_ENTRY) ? entry : leave,
			  description);
	show_role(site, ROLE_ARGUMENT, entry);
	show_role(site, ROLE_OUTPUT, NULL);
	show_role(site, ROLE_LATE_ARGUMENT, leave);
	show_role(site, ROLE_RESULT, leave);
}

static void add_user(struct probe_sites *sites, struct site *site, struct site_exit exit)
{
	struct exit_users *users = map_get(&sites->exits, exit.id);

	if (!users)
		map_put(&sites->exits, exit.id, users = xcalloc(1, sizeof(*users)));
	ARRAY_PUSH(users->items, users->count, (struct exit_user){site, exit.kind});
}

/* The length of the name less this ending, if the site is a single point that has it; else 0. */
static size_t stem_length(const struct site *site, const char *ending)
{
	const struct site_description *description = &site->description;
	size_t length = strlen(description->name);

	if (description->return_event || description->flags & (SITE_EXITS | SITE_KERNEL) ||
	    length <= strlen(ending))
		return 0;
	length -= strlen(ending);
	return strcmp(description->name + length, ending) ? 0 : length;
}

bool site_is_ended_by(const struct site *start, const struct site *done)
{
	size_t length = stem_length(start, "__start");

	return length && length == stem_length(done, "__done") &&
	       !strncmp(start->description.name, done->description.name, length);
}

static void pair_markers(const struct probe_sites *sites, struct site *site)
{
	size_t cursor = 0;

	if (!stem_length(site, "__start") && !stem_length(site, "__done"))
		return;
	for (struct site *other; (other = map_next(&sites->by_id, &cursor));) {
		struct site *start = site_is_ended_by(site, other) ? site : other;
		struct site *done = start == site ? other : site;

		if (!other->removed && site_is_ended_by(start, done)) {
			start->end = done;
			done->ends_calls = true;
		}
	}
}

struct site *probe_sites_add(struct probe_sites *sites, struct tracker *tracker,
			     const struct record *note)
{
	struct site *site = xcalloc(1, sizeof(*site));

	if (!site_description_read(&site->description, note) ||
	    map_get(&sites->by_id, site->description.id)) {
		free_site(site);
		return NULL;
	}
	site->all = sites;
	find_fields(site, tracker);
	for (size_t i = 0; i < site->description.exit_count; i++)
		add_user(sites, site, site->description.exits[i]);
	pair_markers(sites, site);
	map_put(&sites->by_id, site->description.id, site);
	return site;
}

static void free_users(void *item)
{
	free(((struct exit_users *)item)->items);
	free(item);
}

static void free_outputs(void *item)
{
	if (item)
		text_free(&((struct kept_outputs *)item)->pieces);
	free(item);
}

static uint64_t outputs_key(const struct task *task, uint32_t recipe)
{
	return task->serial * OUTPUT_RECIPES_MAX + recipe % OUTPUT_RECIPES_MAX;
}

void probe_sites_keep_outputs(struct probe_sites *sites, const struct thread *thread,
			      const struct capture_record *head, struct span pieces)
{
	uint64_t key = outputs_key(&thread->task, (uint32_t)head->value);
	struct kept_outputs *kept = map_get(&sites->outputs, key);

	if (!kept)
		map_put(&sites->outputs, key, kept = xcalloc(1, sizeof(*kept)));
	kept->time = head->time;
	kept->pieces.len = 0;
	text_add(&kept->pieces, pieces.data, pieces.size);
}

void probe_sites_forget_outputs(struct probe_sites *sites, const struct thread *thread)
{
	for (uint32_t recipe = 0; sites->outputs.count && recipe < OUTPUT_RECIPES_MAX; recipe++)
		free_outputs(map_remove(&sites->outputs, outputs_key(&thread->task, recipe)));
}

void site_give_return(struct site *site, struct call *call, const struct record *record)
{
	uint32_t recipe = site->description.recipe;
	struct kept_outputs *kept =
		recipe ? map_get(&site->all->outputs, outputs_key(call->task, recipe)) : NULL;

	text_add(&call->return_record, record->data, record->size);
	if (!kept || !kept->pieces.len || kept->time < call->start)
		return;
	text_add(&call->outputs, kept->pieces.data, kept->pieces.len);
	kept->pieces.len = 0;
}

void probe_sites_free(struct probe_sites *sites)
{
	map_free(&sites->outputs, free_outputs);
	map_free(&sites->by_id, free_site);
	map_free(&sites->exits, free_users);
}

bool site_knows_caller(const struct site *site, const struct record *entry)
{
	uint64_t caller = field_number(site->caller, entry);

	for (size_t i = 0; i < site->description.caller_count; i++)
		if (site->description.call_length || site->description.callers[i] == caller)
			return true;
	return false;
}

/* One layer of TLS may lie on another, and a library may call itself. */
static bool is_inner_tls(const struct call *call, uint32_t flags)
{
	while ((call = call->parent))
		if (call_site_flags(call) & flags & (SITE_TLS_READS | SITE_TLS_WRITES))
			return true;
	return false;
}

struct call *site_push_call(struct site *site, struct thread *thread, const struct record *record)
{
	struct call *call = tracker_push(site->shown.tracker, thread, CALL_PROBE, record);
	uint32_t flags = site->description.flags;

	call->name = site->description.name;
	call->printer = flags & SITE_TLS ? &tls_printer : &probe_values_printer;
	call->site = site;
	call->tls.is_hidden =
		flags & SITE_TLS && (!(flags & SITE_OUTPUTS) || is_inner_tls(call, flags));
	memset(call->args, 0, sizeof(call->args));
	return call;
}

void site_show_return(struct site *site, struct thread *thread, const struct record *record)
{
	site->hits++;
	held_call_show(&(struct held_call){site, record->time, .cpu = record->cpu}, thread,
		       CALL_RETURNED, record->time, record);
}

void held_call_show(const struct held_call *held, struct thread *thread, enum call_end end,
		    uint64_t time, const struct record *leave)
{
	struct site *site = held->site;
	struct call *call = site_push_call(site, thread,
					   &(struct record){.time = held->start, .cpu = held->cpu});

	call->overlaps = true;
	if (held->stack)
		call_frames_copy(call, held->stack);
	if (held->record.len)
		text_add(&call->entry_record, held->record.data, held->record.len);
	if (leave)
		site_give_return(site, call, leave);
	tracker_enter(site->shown.tracker, call);
	call->error = leave ? probe_values_error(call) : 0;
	tracker_leave(site->shown.tracker, thread, call, site->removed ? CALL_DETACHED : end, time);
}
