#include "source/tracefs/probe_events.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/map.h"
#include "source/perf/probe_hits.h"

/* Calls that can be open at once in a kernel function, on the whole machine. Each takes memory. */
#define MAXACTIVE_FEW 4096
#define MAXACTIVE_MANY 512
#define FEW_SITES 32
#define NAME_STEM_LIMIT 24
#define TWIN_SUFFIX "_stack"
#define OUTPUT_SUFFIX "_out"

/*
 * The order in which events go on. Returns go first, so that no call is seen to begin that cannot
 * be seen to end. But a uprobe serves its newest user first, and one call ends before the next
 * begins.
 */
enum turn {
	TURN_OF_RETURNS,
	TURN_OF_ENTRIES,
	TURN_AFTER_CALLS,
	TURN_COUNT,
};

/* Sites whose records look alike share an event: the kernel is slow to turn each event off. */
struct group {
	char *shape;
	struct user_event event;
	char *filter;
	enum turn turn;
	bool is_defined;
	bool starts_lines;
	bool has_twin, has_outputs;
	uint32_t output_hit; /* what the program for outputs is told, or 0 */
	bool in_program;
	size_t line_count; /* in kprobe_profile */
	int id;
};

/* A site, and its group for each turn, plus 1. */
struct event_member {
	struct site_description *site;
	size_t groups[TURN_COUNT];
};

struct shared_exit {
	char *definition; /* but for its id */
	uint32_t id;
};

struct installer {
	struct user_events *events;
	struct instance *instance;
	uint32_t *serial;
	struct group *groups;
	size_t group_count;
	struct event_member *members;
	size_t member_count;
	struct map exits; /* by the hash of their definitions */
	unsigned maxactive;
	struct error *error;
};

bool probe_events_supported(const struct instance *instance, bool kernel, struct error *error)
{
	char *path = xasprintf("%s/%cprobe_events", instance_tracefs(instance), kernel ? 'k' : 'u');
	bool exists = file_allows(path, F_OK);

	free(path);
	if (exists || !kernel)
		return exists || fail(error, "this kernel cannot probe programs: it was built "
					     "without CONFIG_UPROBE_EVENTS");
	return fail(error, "this kernel cannot probe its own functions: it was built without "
			   "CONFIG_KPROBE_EVENTS; --event shows its tracepoints, and "
			   "BINARY:FUNCTION probes a program");
}

bool probe_events_have_symstr(const struct instance *instance)
{
	struct text help = {0};
	bool has = file_read(&help, "%s/README", instance_tracefs(instance)) &&
		   strstr(help.data, "symstr");

	text_free(&help);
	return has;
}

/* The names and types of the fields, without what they fetch. */
static char *shape_of(const char *fields, char kind, uint32_t output_hit, const char *filter)
{
	struct text shape = {0};

	text_printf(&shape, "%c%u %s", kind, output_hit, filter ? filter : "");
	for (const char *at = fields; *at;) {
		size_t len = 1 + strcspn(at + 1, " ");
		const char *type = memrchr(at, ':', len);

		text_add(&shape, at, strcspn(at, "="));
		text_add(&shape, type, (size_t)(at + len - type));
		at += len;
	}
	return text_string(&shape);
}

/* kprobe_profile leaves out the group, so the name itself must be ours alone. */
static char *event_name(struct installer *installer, const char *function, bool is_return)
{
	const char *owner = strchr(instance_name(installer->instance), '_');
	struct text name = {0};

	text_put(&name, isalpha((unsigned char)*function) ? "" : "p");
	for (; *function && name.len < NAME_STEM_LIMIT; function++)
		text_char(&name, isalnum((unsigned char)*function) ? *function : '_');
	text_printf(&name, "%s%s_%u", is_return ? "_ret" : "", owner ? owner : "",
		    ++*installer->serial);
	return text_string(&name);
}

static bool shows_entry(const struct planned_site *site)
{
	return site->entry.place && !(site->description.flags & SITE_QUIET_ENTRY);
}

static uint32_t output_hit_of(const struct site_description *site, enum turn turn)
{
	bool in_caller = turn == TURN_OF_ENTRIES ? site->call_length : turn == TURN_AFTER_CALLS;

	uint32_t depth = turn == TURN_OF_ENTRIES ? site->entry_depth : site->exit_depth;

	return site->recipe ? site->recipe | (turn == TURN_OF_ENTRIES ? 0 : OUTPUT_AT_RETURN) |
				      (in_caller ? OUTPUT_IN_CALLER : 0) |
				      depth / sizeof(uint64_t) << OUTPUT_DEPTH_SHIFT
			    : 0;
}

static size_t group_for(struct installer *installer, const struct planned_site *site,
			const struct planned_place *place, enum turn turn)
{
	bool is_return = turn != TURN_OF_ENTRIES;
	bool in_program = !(site->description.flags & SITE_KERNEL);
	const char *filter = !is_return || !site->entry.place ? site->filter
			     : site->description.exit_depth   ? INSET_FILTER
							      : NULL;
	uint32_t output_hit = output_hit_of(&site->description, turn);
	char *shape = shape_of(place->fields, (char)((in_program ? 'a' : 'k') + turn), output_hit,
			       filter);

	for (size_t i = 0; i < installer->group_count; i++) {
		if (!strcmp(installer->groups[i].shape, shape)) {
			free(shape);
			return i;
		}
	}
	ARRAY_PUSH(
		installer->groups, installer->group_count,
		(struct group){.shape = shape,
			       .event = {.system = xstrdup(instance_name(installer->instance)),
					 .name = event_name(installer, site->function, is_return)},
			       .filter = filter ? xstrdup(filter) : NULL,
			       .output_hit = output_hit,
			       .in_program = in_program,
			       .turn = turn});
	return installer->group_count - 1;
}

static bool define_twin(struct installer *installer, const struct group *group, const char *suffix,
			const struct planned_place *place, struct error *error)
{
	char *line = xasprintf("p:%s/%s%s %s", group->event.system, group->event.name, suffix,
			       place->place);
	bool ok = instance_define(installer->instance, line, error);

	free(line);
	return ok;
}

/* Only a kernel function has a return probe of the kernel's own kind. */
static bool define_one(struct installer *installer, struct group *group, const char *place,
		       uint32_t id, const char *fields, bool is_spare)
{
	const struct user_event *event = &group->event;
	bool counts_misses = !group->in_program && group->turn == TURN_OF_RETURNS;
	struct text line = {0};

	if (counts_misses)
		text_printf(&line, "r%u", installer->maxactive);
	text_printf(&line, "%s:%s/%s %s site=\\%u:u32%s", counts_misses ? "" : "p", event->system,
		    event->name, place, id, fields);
	bool ok = instance_define(installer->instance, text_string(&line), installer->error);

	text_free(&line);
	group->line_count += ok;
	if (ok && counts_misses)
		ARRAY_PUSH(group->event.returns, group->event.return_count,
			   (struct return_site){.id = is_spare ? 0 : id});
	return ok;
}

/* A spare must fire second. A kprobe serves its newest user first, and a return probe its oldest.
 */
static bool define(struct installer *installer, struct group *group,
		   const struct planned_place *place, uint32_t id, bool starts_lines)
{
	const char *spare = place->spare_fields;
	bool is_return = group->turn == TURN_OF_RETURNS;
	bool ok = (!spare || is_return ||
		   define_one(installer, group, place->place, id, spare, true)) &&
		  define_one(installer, group, place->place, id, place->fields, false) &&
		  (!spare || !is_return ||
		   define_one(installer, group, place->place, id, spare, true));

	if (ok && starts_lines && group->in_program && installer->events->stacks)
		group->has_twin |=
			define_twin(installer, group, TWIN_SUFFIX, place, &(struct error){0});
	/* At a jump, the call has not returned yet. A place that the twin has already is refused.
	 */
	if (ok && group->output_hit && place->kind != EXIT_JUMP)
		group->has_outputs |=
			define_twin(installer, group, OUTPUT_SUFFIX, place, &(struct error){0});
	group->starts_lines |= starts_lines;
	group->is_defined |= ok;
	return ok;
}

static void free_exit(void *item)
{
	free(((struct shared_exit *)item)->definition);
	free(item);
}

/* Many functions end by jumping to the same one, whose return then still makes one record. */
static uint32_t define_shared(struct installer *installer, struct group *group,
			      const struct planned_place *place, bool starts_lines)
{
	char *definition = xasprintf("%s %s%s %d", group->event.name, place->place, place->fields,
				     starts_lines);
	uint64_t key = hash_more(HASH_START, definition, strlen(definition));
	struct shared_exit *exit;

	while ((exit = map_get(&installer->exits, key)) &&
	       strcmp(exit->definition, definition) != 0)
		key++;
	if (exit) {
		free(definition);
		return exit->id;
	}
	exit = xmemdup(&(struct shared_exit){definition, ++*installer->serial}, sizeof(*exit));
	map_put(&installer->exits, key, exit);
	if (!define(installer, group, place, exit->id, starts_lines))
		exit->id = 0;
	return exit->id;
}

static bool define_exit(struct installer *installer, struct planned_site *site,
			const struct planned_place *place, struct event_member *member)
{
	struct site_description *description = &site->description;
	enum turn turn = place->kind >= EXIT_AFTER_CALL ? TURN_AFTER_CALLS : TURN_OF_RETURNS;
	bool starts_lines = !(description->flags & SITE_GOROUTINE) && !shows_entry(site);
	size_t index = group_for(installer, site, place, turn);
	struct group *group = &installer->groups[index];

	member->groups[turn] = index + 1;
	if (!group->in_program)
		return define(installer, group, place, description->id, starts_lines);
	uint32_t id = define_shared(installer, group, place, starts_lines);

	for (size_t i = 0; i < description->exit_count; i++)
		if (description->exits[i].id == id)
			return true;
	ARRAY_PUSH(description->exits, description->exit_count,
		   (struct site_exit){id, place->kind});
	return id;
}

static bool define_entry(struct installer *installer, const struct planned_site *site,
			 struct event_member *member)
{
	if (!site->entry.place)
		return true;
	size_t index = group_for(installer, site, &site->entry, TURN_OF_ENTRIES);

	member->groups[TURN_OF_ENTRIES] = index + 1;
	return define(installer, &installer->groups[index], &site->entry, site->description.id,
		      shows_entry(site) || site->description.flags & SITE_GOROUTINE);
}

/* Before 5.14, a fault in a fetch at the entry counts as a miss of each probe at that place. */
static void discount_faults(struct installer *installer, const struct event_member *member)
{
	const struct group *entries = &installer->groups[member->groups[TURN_OF_ENTRIES] - 1];
	struct user_event *event = &installer->groups[member->groups[TURN_OF_RETURNS] - 1].event;

	for (size_t i = event->return_count; i--;) {
		if (event->returns[i].id != member->site->id)
			continue;
		event->returns[i].entry_event = entries->event.name;
		event->returns[i].entry_line = entries->line_count - 1;
		return;
	}
}

/* A site that fails halfway leaves records that no note describes, and the decoder drops those. */
static bool define_site(struct installer *installer, struct planned_site *site)
{
	struct site_description *description = &site->description;
	struct capture *capture = installer->events->capture;
	struct event_member member = {.site = description};

	description->id = ++*installer->serial;
	description->exit_count = 0;
	if (description->flags & SITE_OUTPUTS &&
	    !(description->recipe = capture->outputs->learn(capture, &site->recipe)))
		return fail(installer->error, "a trace can read outputs in only %d ways",
			    OUTPUT_RECIPES_MAX - 1);
	/* A kprobe's newest user goes first, and so sees the stack before the return is diverted.
	 */
	bool entry_first = !(description->flags & SITE_KERNEL);

	if (entry_first && !define_entry(installer, site, &member))
		return false;
	for (size_t i = 0; i < site->exit_count; i++)
		if (!define_exit(installer, site, &site->exits[i], &member))
			return false;
	if (!entry_first && !define_entry(installer, site, &member))
		return false;
	if (site->entry.spare_fields && site->exit_count)
		discount_faults(installer, &member);
	ARRAY_PUSH(installer->members, installer->member_count, member);
	return true;
}

size_t installer_add(struct installer *installer, struct probe_plan *plan, uint32_t number,
		     struct text *remarks, struct error *error)
{
	struct text refused = {0};
	size_t defined = 0;

	installer->error = error;
	installer->maxactive =
		installer->member_count + plan->count <= FEW_SITES ? MAXACTIVE_FEW : MAXACTIVE_MANY;
	for (size_t i = 0; i < plan->count; i++) {
		plan->sites[i].description.number = number;
		if (define_site(installer, &plan->sites[i]))
			defined++;
		else if (!refused.len)
			escape_name(&refused, plan->sites[i].function);
	}
	if (!defined)
		error_set(error, "cannot probe %s: %s", text_string(&refused), error->text);
	else if (defined < plan->count)
		text_printf(
			remarks,
			"left out %zu of %zu places that the kernel refuses to probe, such as %s\n",
			plan->count - defined, plan->count, text_string(&refused));
	text_free(&refused);
	return defined;
}

static int stack_event_of(struct instance *instance, const struct group *group)
{
	if (!group->has_twin)
		return group->starts_lines ? group->id : 0;
	char *twin = xasprintf("%s" TWIN_SUFFIX, group->event.name);
	int id = event_announce(instance, group->event.system, twin, &(struct error){0});

	free(twin);
	return id;
}

static uint32_t event_of(const struct installer *installer, const struct event_member *member,
			 enum turn turn)
{
	return member->groups[turn] ? (uint32_t)installer->groups[member->groups[turn] - 1].id : 0;
}

static bool announce(struct installer *installer)
{
	struct instance *instance = installer->instance;

	for (size_t i = 0; i < installer->group_count; i++) {
		struct group *group = &installer->groups[i];
		const struct user_event *event = &group->event;

		if (!group->is_defined)
			continue;
		group->id = event_announce(instance, event->system, event->name, installer->error);
		if (group->id < 0 ||
		    (group->filter && !event_filter(instance, event->system, event->name,
						    group->filter, installer->error)))
			return false;
		group->event.is_probe = true;
		group->event.stack_event = stack_event_of(instance, group);
	}
	for (size_t i = 0; i < installer->member_count; i++) {
		const struct event_member *member = &installer->members[i];
		struct site_description *site = member->site;

		site->entry_event = event_of(installer, member, TURN_OF_ENTRIES);
		site->after_event = event_of(installer, member, TURN_AFTER_CALLS);
		site->return_event =
			event_of(installer, member, TURN_OF_RETURNS) ?: site->after_event;
		site_description_post(instance_notes(instance), site);
	}
	return true;
}

static int follow(const struct user_event *event, struct capture *capture)
{
	if (event->is_probe)
		return capture->stacks->follow_probe(capture, event->stack_event);
	/* The capture's rings have locks of their own. */
	return strcmp(event->system, "lock") != 0
		       ? capture->stacks->follow_tracepoint(capture, event->name)
		       : -1;
}

void user_event_take_stacks(struct user_events *events, const struct user_event *event,
			    struct text *remarks)
{
	if (!events->stacks || (event->is_probe && !event->stack_event))
		return;
	int fd = follow(event, events->stacks);

	if (fd >= 0)
		ARRAY_PUSH(events->hooks, events->hook_count, fd);
	else if (!events->lacks_stacks)
		text_printf(remarks, "no user stacks can be taken at %s:%s\n", event->system,
			    event->name);
	events->lacks_stacks |= fd < 0;
}

/* False if the instance has to take it, where every process pays for it. */
static bool enable_confined(struct user_events *events, struct group *group, struct text *remarks)
{
	struct capture *stacks = group->has_twin ? events->stacks : NULL;
	struct hit_event twin = {group->event.stack_event, NULL,
				 stacks ? stacks->stacks->follow_hits : NULL, stacks};
	struct error error;

	if (!events->hits || !group->in_program)
		return false;
	if ((!stacks || probe_hits_open(events->hits, &twin, &error)) &&
	    probe_hits_open(events->hits, &(struct hit_event){group->id, .filter = group->filter},
			    &error)) {
		group->event.perf_id = group->id;
		return true;
	}
	probe_hits_close(events->hits, twin.id);
	if (!strstr(text_string(remarks), error.text))
		text_printf(remarks, "%s; other processes that map the file will be slowed too\n",
			    error.text);
	return false;
}

struct output_hook {
	struct user_events *events;
	uint32_t hit;
	int id;
	int fd;
};

static void hook_outputs(void *context, int fd)
{
	struct output_hook *hook = context;
	struct user_events *events = hook->events;

	hook->fd = events->capture->outputs->follow(events->capture, fd, hook->id, hook->hit);
	if (hook->fd >= 0)
		ARRAY_PUSH(events->hooks, events->hook_count, hook->fd);
}

static bool enable_outputs(struct installer *installer, struct user_event *event, uint32_t hit)
{
	char *name = xasprintf("%s" OUTPUT_SUFFIX, event->name);
	struct output_hook hook = {
		installer->events, hit,
		event_announce(installer->instance, event->system, name, installer->error), -1};

	free(name);
	if (hook.id < 0)
		return false;
	if (!event->perf_id)
		hook_outputs(&hook, -1);
	else if (probe_hits_open(installer->events->hits,
				 &(struct hit_event){hook.id, NULL, hook_outputs, &hook},
				 installer->error))
		event->output_event = hook.id;
	else
		return false;
	return hook.fd >= 0 || fail(installer->error, "cannot have BPF read the outputs: %m");
}

static bool enable_group(struct installer *installer, struct user_events *events,
			 struct group *group, struct text *remarks)
{
	/* A uprobe serves its newest user first, so outputs come before the hit, and its stack
	 * after. */
	if (!enable_confined(events, group, remarks)) {
		user_event_take_stacks(events, &group->event, remarks);
		if (!event_enable(installer->instance, group->event.system, group->event.name,
				  installer->error))
			return false;
	}
	ARRAY_PUSH(events->items, events->count, group->event);
	group->event = (struct user_event){0};
	return !group->has_outputs ||
	       enable_outputs(installer, &events->items[events->count - 1], group->output_hit);
}

static bool enable(struct installer *installer, struct user_events *events, struct text *remarks)
{
	for (enum turn turn = 0; turn < TURN_COUNT; turn++) {
		for (size_t i = 0; i < installer->group_count; i++) {
			struct group *group = &installer->groups[i];

			if (group->is_defined && group->turn == turn &&
			    !enable_group(installer, events, group, remarks))
				return false;
		}
	}
	return true;
}

static void free_event(struct user_event *event)
{
	free(event->system);
	free(event->name);
	free(event->returns);
}

struct installer *installer_create(struct user_events *events, struct instance *instance,
				   uint32_t *serial)
{
	return xmemdup(&(struct installer){events, instance, .serial = serial},
		       sizeof(struct installer));
}

bool installer_enable(struct installer *installer, struct text *remarks, struct error *error)
{
	installer->error = error;
	return announce(installer) && enable(installer, installer->events, remarks);
}

void installer_destroy(struct installer *installer)
{
	for (size_t i = 0; i < installer->group_count; i++) {
		free_event(&installer->groups[i].event);
		free(installer->groups[i].shape);
		free(installer->groups[i].filter);
	}
	map_free(&installer->exits, free_exit);
	free(installer->groups);
	free(installer->members);
	free(installer);
}

/*
 * Each probe has a line "NAME HITS MISSES", and those of one event stand in the order defined.
 * Reads the event's next one from *at on; false if there is none.
 */
static bool next_misses(const char **at, const char *name, uint64_t *misses)
{
	size_t len = strlen(name);
	char *end;

	for (const char *from = *at; (*at = strstr(*at, name)); *at += len) {
		if (*at == from || (*at)[-1] != ' ' || (*at)[len] != ' ')
			continue;
		strtoull(*at + len, &end, 10);
		*misses = strtoull(end, &end, 10);
		*at = end;
		return true;
	}
	return false;
}

static uint64_t faults_at(const struct return_site *site, const char *profile)
{
	uint64_t faults = 0;

	for (size_t i = 0; site->entry_event && i <= site->entry_line; i++)
		if (!next_misses(&profile, site->entry_event, &faults))
			return 0;
	return faults;
}

static void count_misses(struct user_event *event, const struct notes *notes, const char *profile)
{
	const char *at = profile;
	uint64_t counted;

	for (struct return_site *site = event->returns;
	     site < event->returns + event->return_count && next_misses(&at, event->name, &counted);
	     site++) {
		if (!site->id || counted == site->counted)
			continue;
		uint64_t misses = counted - MIN(counted, faults_at(site, profile));

		if (misses > site->misses)
			probe_note_post(notes, PROBE_NOTE_MISSED, 0,
					(uint64_t[]){site->id, misses - site->misses}, 2, NULL, 0);
		site->counted = counted;
		site->misses = MAX(misses, site->misses);
	}
}

void probe_events_count_misses(struct user_events *events, struct instance *instance,
			       struct text *profile)
{
	for (size_t i = 0; i < events->count; i++)
		if (events->items[i].return_count &&
		    (profile->data ||
		     file_read(profile, "%s/kprobe_profile", instance_tracefs(instance))))
			count_misses(&events->items[i], instance_notes(instance), profile->data);
}

void user_events_disable(struct user_events *events, struct instance *instance)
{
	struct error ignored;

	for (size_t i = events->count; i--;) {
		const struct user_event *event = &events->items[i];

		if (event->perf_id) {
			probe_hits_close(events->hits, event->perf_id);
			probe_hits_close(events->hits, event->stack_event);
			probe_hits_close(events->hits, event->output_event);
		}
		event_disable(instance, event->system, event->name, &ignored);
		if (event->has_filter)
			event_filter(instance, event->system, event->name, NULL, &ignored);
	}
}

void user_events_free(struct user_events *events)
{
	for (size_t i = 0; i < events->count; i++)
		free_event(&events->items[i]);
	for (size_t i = 0; i < events->hook_count; i++)
		close(events->hooks[i]);
	free(events->hooks);
	free(events->items);
	*events = (struct user_events){0};
}
