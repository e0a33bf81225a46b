#include "output/path_filter.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <poll.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "model/descriptors.h"
#include "syscalls/view.h"

struct wanted {
	char *const *paths;
	size_t count;
	const struct descriptor_set *descriptors;
	bool literal;
	const struct call *call;
	struct other_names *others;
};

static bool matches_glob(const char *glob, const void *name, size_t size)
{
	char *string = xmemdup(name, size);
	bool matches = !fnmatch(glob, string, 0);

	free(string);
	return matches;
}

/* The length of its start that stands for itself. */
static size_t plain_length(const struct wanted *wanted, const char *path)
{
	return wanted->literal ? strlen(path) : strcspn(path, PATH_GLOB_MARKS);
}

static bool is_wanted(const struct wanted *wanted, const void *name, size_t size)
{
	for (size_t i = 0; i < wanted->count; i++) {
		const char *path = wanted->paths[i];

		if ((strlen(path) == size && !memcmp(path, name, size)) ||
		    (path[plain_length(wanted, path)] && matches_glob(path, name, size)))
			return true;
	}
	return false;
}

static bool describes_wanted(const struct wanted *wanted, const struct description *description)
{
	if (!description || !wanted->count)
		return false;
	if (is_wanted(wanted, description->name, strlen(description->name)))
		return true;
	const char *real = other_names_find(wanted->others, wanted->call, description->name,
					    description->inode);

	return real && is_wanted(wanted, real, strlen(real));
}

static bool is_wanted_descriptor(const struct wanted *wanted, const struct call *call, int fd)
{
	return descriptor_set_has(wanted->descriptors, fd) ||
	       describes_wanted(wanted, descriptors_before(call, fd));
}

/* Of a path that was cut, it is better to show a call too many than to hide the one asked for. */
static bool may_be_wanted(const struct wanted *wanted, struct span start)
{
	for (size_t i = 0; i < wanted->count; i++) {
		const char *path = wanted->paths[i];
		size_t plain = plain_length(wanted, path);

		if (!strncmp(path, (const char *)start.data,
			     path[plain] && plain < start.size ? plain : start.size))
			return true;
	}
	return false;
}

static bool path_is_wanted(const struct wanted *wanted, const struct call *call, int directory,
			   uint64_t address)
{
	bool cut;
	struct span path = memory_string(&call->memory, MEMORY_BEFORE, address, &cut);

	if (!path.data || !path.size)
		return false;
	if (cut)
		return may_be_wanted(wanted, path);
	if (is_wanted(wanted, path.data, path.size))
		return true;
	if (wanted->literal)
		return false;
	struct description *full =
		description_of_path(descriptors_before(call, directory), path, true);
	bool found = describes_wanted(wanted, full);

	description_release(full);
	return found;
}

/* The list is taken again at the end, and then in full even by a run that had no -P. */
static bool polls_wanted(const struct wanted *wanted, const struct call *call)
{
	struct pollfd entry;

	for (uint32_t i = 0; i < (uint32_t)call->args[1]; i++) {
		uint64_t address = call->args[0] + i * sizeof(entry);

		if (!memory_read(&call->memory, MEMORY_BEFORE, address, &entry, sizeof(entry)) &&
		    !memory_read(&call->memory, MEMORY_AFTER, address, &entry, sizeof(entry)))
			break;
		if (entry.fd >= 0 && is_wanted_descriptor(wanted, call, entry.fd))
			return true;
	}
	return false;
}

static bool selects_wanted(const struct wanted *wanted, const struct call *call, uint64_t address)
{
	struct span set = memory_at(&call->memory, MEMORY_BEFORE, address);

	for (int fd = 0; fd < (int)call->args[0] && (size_t)fd / 8 < set.size; fd++)
		if (set.data[fd / 8] >> fd % 8 & 1 && is_wanted_descriptor(wanted, call, fd))
			return true;
	return false;
}

/* Whatever name led there. */
static bool opens_wanted(const struct wanted *wanted, const struct call *call)
{
	if (wanted->literal || call->end != CALL_RETURNED || call->error || !call->task ||
	    syscall_row(call->syscall)->result != RET_FD)
		return false;
	const struct slot *slot = descriptors_slot(call->task->descriptors, (int)call->ret);

	return slot && describes_wanted(wanted, slot->description);
}

bool path_filter_matches(const struct call *call, const struct filter_config *config,
			 struct other_names *others)
{
	struct wanted wanted = {config->paths.items,
				config->paths.count,
				&config->descriptors,
				config->literal_paths,
				call,
				others};
	int directory = AT_FDCWD;
	struct view view;
	struct form form;

	if (call->kind != CALL_SYSCALL || !call->syscall)
		return false;
	view_open(&view, &form, call);
	for (unsigned i = 0; i < form.count; i++) {
		const struct item *item = form.items[i];
		uint64_t value = view_argument(&view, item, i);

		if (item->type == &as_dirfd)
			directory = (int)value;
		if (((item->type == &as_fd || item->type == &as_dirfd) && (int)value >= 0 &&
		     is_wanted_descriptor(&wanted, call, (int)value)) ||
		    (item->type == &as_path && path_is_wanted(&wanted, call, directory, value)) ||
		    (item->type == &as_poll_list && polls_wanted(&wanted, call)) ||
		    (item->type == &as_fd_set && selects_wanted(&wanted, call, value)))
			return true;
	}
	return opens_wanted(&wanted, call);
}

void path_filter_put_note(struct text *out, const struct filter_config *config)
{
	const struct descriptor_set *set = &config->descriptors;

	text_put(out, config->literal_paths ? "literal" : "");
	text_char(out, '\0');
	if (config->by_descriptor)
		text_printf(out, "%s%s", set->inverted ? "!" : "", set->count ? "" : "none");
	for (size_t i = 0; i < set->count; i++)
		text_printf(out, "%s%d", i ? "," : "", set->items[i]);
	text_char(out, '\0');
	for (size_t i = 0; i < config->paths.count; i++)
		text_add(out, config->paths.items[i], strlen(config->paths.items[i]) + 1);
}

void path_filter_read_note(struct filter_config *config, const uint8_t *payload, size_t size)
{
	char *strings = xmemdup(payload, size);
	size_t index = 0;

	for (const char *at = strings; at < strings + size; at += strlen(at) + 1, index++)
		if (index == 0)
			config->literal_paths = *at;
		else if (index == 1)
			config->by_descriptor = *at && descriptor_set_parse(&config->descriptors,
									    at, &(struct error){0});
		else
			ARRAY_PUSH(config->paths.items, config->paths.count, xstrdup(at));
	free(strings);
}

void path_filter_free(struct filter_config *config)
{
	for (size_t i = 0; i < config->paths.count; i++)
		free(config->paths.items[i]);
	free(config->paths.items);
	descriptor_set_free(&config->descriptors);
}

bool filter_hides_calls(const struct filter_config *filter)
{
	return (filter->syscalls_text && strcmp(filter->syscalls_text, "all") != 0) ||
	       filter->status != STATUS_ALL || filter->slower_than_ns || filter->where ||
	       path_filter_is_on(filter);
}
