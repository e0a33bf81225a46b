#include "tracker/probes/probe_sites.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "tracker/probes/nesting.h"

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

struct site *probe_sites_add(struct probe_sites *sites, struct tracker *tracker,
			     const struct record *note)
{
	struct site *site = xcalloc(1, sizeof(*site));

	if (!site_description_read(&site->description, note) ||
	    map_get(&sites->by_id, site->description.id)) {
		free_site(site);
		return NULL;
	}
	find_fields(site, tracker);
	for (size_t i = 0; i < site->description.exit_count; i++)
		add_user(sites, site, site->description.exits[i]);
	map_put(&sites->by_id, site->description.id, site);
	return site;
}

static void free_users(void *item)
{
	free(((struct exit_users *)item)->items);
	free(item);
}

void probe_sites_free(struct probe_sites *sites)
{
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

struct call *site_push_call(struct site *site, struct thread *thread, const struct record *record)
{
	struct call *call = tracker_push(site->shown.tracker, thread, CALL_PROBE, record);

	call->name = site->description.name;
	call->printer = &probe_values_printer;
	call->site = site;
	memset(call->args, 0, sizeof(call->args));
	return call;
}

void site_show_return(struct site *site, struct thread *thread, const struct record *record)
{
	site->hits++;
	held_call_show(&(struct held_call){site, record->time, record->cpu, {0}}, thread,
		       CALL_RETURNED, record->time, record);
}

void held_call_show(const struct held_call *held, struct thread *thread, enum call_end end,
		    uint64_t time, const struct record *leave)
{
	struct site *site = held->site;
	struct call *call = site_push_call(site, thread,
					   &(struct record){.time = held->start, .cpu = held->cpu});

	call->overlaps = true;
	if (held->record.len)
		text_add(&call->entry_record, held->record.data, held->record.len);
	if (leave)
		text_add(&call->return_record, leave->data, leave->size);
	tracker_enter(site->shown.tracker, call);
	call->error = leave ? probe_values_error(call) : 0;
	tracker_leave(site->shown.tracker, thread, call, site->removed ? CALL_DETACHED : end, time);
}
