/* What a call's descriptors referred to, for -y and -P. */
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>

#include "model/descriptors_table.h"
#include "syscalls/view.h"
#include "tracker/descriptors_effects.h"

static bool is_descriptor(const struct item *item)
{
	return item->type == &as_fd || item->type == &as_dirfd;
}

static void pin(struct call *call, const struct descriptors *table, int fd, int argument)
{
	const struct slot *slot = descriptors_slot(table, fd);

	if (!slot || !slot->description)
		return;
	if (!call->descriptors)
		call->descriptors = xcalloc(1, sizeof(*call->descriptors));
	struct call_descriptors *pinned = call->descriptors;

	if (pinned->count == PINS_MAX)
		return;
	pinned->pins[pinned->count].fd = fd;
	pinned->pins[pinned->count].argument = argument;
	pinned->pins[pinned->count++].description = description_hold(slot->description);
}

void descriptors_enter(struct task *task, struct call *call)
{
	struct view view;
	struct form form;

	descriptors_unpin(call);
	if (!task->descriptors || !call->syscall)
		return;
	view_open(&view, &form, call);
	for (unsigned i = 0; i < form.count; i++) {
		const struct item *item = form.items[i];
		int fd = (int)view_argument(&view, item, i);

		if (is_descriptor(item) && (fd >= 0 || item->type == &as_dirfd))
			pin(call, task->descriptors, fd, (int)i);
	}
	if (syscall_row(call->syscall)->classes & FILES)
		pin(call, task->descriptors, AT_FDCWD, -1);
	descriptors_apply_entry(task->descriptors, call);
}

void descriptors_leave(struct task *task, struct call *call)
{
	if (task->descriptors && call->syscall && call->end == CALL_RETURNED)
		descriptors_apply_result(task->descriptors, call);
}

void descriptors_unpin(struct call *call)
{
	struct call_descriptors *pinned = call->descriptors;

	while (pinned && pinned->count)
		description_release(pinned->pins[--pinned->count].description);
}

void descriptors_free_call(struct call *call)
{
	descriptors_unpin(call);
	free(call->descriptors);
	call->descriptors = NULL;
}

struct description *descriptors_before(const struct call *call, int fd)
{
	const struct call_descriptors *pinned = call->descriptors;

	for (unsigned i = 0; pinned && i < pinned->count; i++)
		if (pinned->pins[i].fd == fd)
			return pinned->pins[i].description;
	const struct slot *slot = call->task ? descriptors_slot(call->task->descriptors, fd) : NULL;

	return slot && slot->since <= call->start ? slot->description : NULL;
}

const char *descriptors_argument_path(const struct call *call, unsigned index)
{
	const struct call_descriptors *pinned = call->descriptors;

	for (unsigned i = 0; pinned && i < pinned->count; i++)
		if (pinned->pins[i].argument == (int)index)
			return pinned->pins[i].description->name;
	return NULL;
}

/* Angle brackets are escaped too, so that a name cannot seem to end early. */
static void put_name(struct text *out, const char *name, enum escape_mode mode)
{
	if (mode == ESCAPE_HEX_ALL) {
		escape_bytes(out, name, strlen(name), mode);
		return;
	}
	for (;;) {
		size_t plain = strcspn(name, "<>");

		escape_bytes(out, name, plain, mode);
		name += plain;
		if (!*name)
			return;
		text_put(out, name[1] >= '0' && name[1] <= '7' ? "\\0" : "\\");
		text_put(out, *name++ == '<' ? "74" : "76");
	}
}

static void put_socket(struct text *out, const struct description *socket)
{
	text_put(out, socket->protocol);
	if (!socket->local && !socket->peer)
		return;
	text_put(out, ":[");
	text_put(out, socket->local ? socket->local : "?");
	if (socket->peer) {
		text_put(out, "->");
		text_put(out, socket->peer);
	}
	text_char(out, ']');
}

static const struct description *described(const struct call *call, int fd, enum memory_time time)
{
	if (time == MEMORY_BEFORE)
		return descriptors_before(call, fd);
	const struct slot *slot = call->task ? descriptors_slot(call->task->descriptors, fd) : NULL;

	return slot ? slot->description : NULL;
}

void descriptors_print(struct text *out, const struct call *call, int fd, enum memory_time time,
		       const struct style *style)
{
	const struct description *description = described(call, fd, time);

	if (!description)
		return;
	bool detailed = style->descriptors > 1;
	bool is_path = description->name[0] == '/';

	text_char(out, '<');
	if (detailed && description->protocol)
		put_socket(out, description);
	else if (detailed && description->detail && !is_path)
		text_put(out, description->detail);
	else
		put_name(out, description->name, style->escape);
	if (detailed && description->detail && is_path) {
		text_char(out, '<');
		text_put(out, description->detail);
		text_char(out, '>');
	}
	text_put(out, description->deleted ? ">(deleted)" : ">");
}

struct wanted {
	char *const *paths;
	size_t count;
};

static bool is_wanted(const struct wanted *wanted, const void *name, size_t size)
{
	for (size_t i = 0; i < wanted->count; i++)
		if (strlen(wanted->paths[i]) == size && !memcmp(wanted->paths[i], name, size))
			return true;
	return false;
}

static bool describes_wanted(const struct wanted *wanted, const struct description *description)
{
	return description && is_wanted(wanted, description->name, strlen(description->name));
}

/* Of a path that was cut, it is better to show a call too many than to hide the one asked for. */
static bool may_be_wanted(const struct wanted *wanted, struct span start)
{
	for (size_t i = 0; i < wanted->count; i++)
		if (!strncmp(wanted->paths[i], (const char *)start.data, start.size))
			return true;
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
	struct description *full =
		description_of_path(descriptors_before(call, directory), path, true);
	bool found = describes_wanted(wanted, full);

	description_release(full);
	return found;
}

static bool polls_wanted(const struct wanted *wanted, const struct call *call)
{
	struct pollfd entry;

	for (uint32_t i = 0; i < (uint32_t)call->args[1]; i++) {
		if (!memory_read(&call->memory, MEMORY_BEFORE, call->args[0] + i * sizeof(entry),
				 &entry, sizeof(entry)))
			break;
		if (entry.fd >= 0 && describes_wanted(wanted, descriptors_before(call, entry.fd)))
			return true;
	}
	return false;
}

static bool selects_wanted(const struct wanted *wanted, const struct call *call, uint64_t address)
{
	struct span set = memory_at(&call->memory, MEMORY_BEFORE, address);

	for (int fd = 0; fd < (int)call->args[0] && (size_t)fd / 8 < set.size; fd++)
		if (set.data[fd / 8] >> fd % 8 & 1 &&
		    describes_wanted(wanted, descriptors_before(call, fd)))
			return true;
	return false;
}

bool descriptors_call_touches(const struct call *call, char *const *paths, size_t count)
{
	struct wanted wanted = {paths, count};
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
		if ((is_descriptor(item) && (int)value >= 0 &&
		     describes_wanted(&wanted, descriptors_before(call, (int)value))) ||
		    (item->type == &as_path && path_is_wanted(&wanted, call, directory, value)) ||
		    (item->type == &as_poll_list && polls_wanted(&wanted, call)) ||
		    (item->type == &as_fd_set && selects_wanted(&wanted, call, value)))
			return true;
	}
	return false;
}
