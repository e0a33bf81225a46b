#include "syscalls/vocabulary.h"

#include <signal.h>
#include <stdlib.h>

#include "syscalls/ioctls.h"
#include "syscalls/net/sockaddr.h"

#define ERRNO_LAST 600
#define NESTING_MAX 8

/* The linker's bounds of the section that CONSTANTS() fills. */
extern const struct constants *const first_table[] __asm__("__start_constant_tables");
extern const struct constants *const end_of_tables[] __asm__("__stop_constant_tables");

/* What the decoders of addresses and messages print without a table. */
static const struct item *const socket_members = ITEMS(
	{.name = "sa_family"}, {.name = "sin_port"}, {.name = "sin_addr"}, {.name = "sin6_port"},
	{.name = "sun_path"}, {.name = "nl_pid"}, {.name = "nl_groups"}, {.name = "msg_name"},
	{.name = "msg_namelen"}, {.name = "msg_iovlen"}, {.name = "msg_flags"},
	{.name = "msg_controllen"}, {.name = "cmsg_level"}, {.name = "cmsg_type"},
	{.name = "nlmsg_type"}, {.name = "nlmsg_flags"});
static const struct item *const vector_members = ITEMS({.name = "iov_base"}, {.name = "iov_len"});
static const struct item *const poll_members =
	ITEMS({.name = "fd"}, {.name = "events"}, {.name = "revents"});

static const struct item *members_of(const struct item *item)
{
	const struct type *type = item->type;

	if (type == &as_iovecs)
		return vector_members;
	if (type == &as_poll_list)
		return poll_members;
	if (type == &as_pointer || type == &as_array || type == &as_struct ||
	    type == &as_elements || type == &as_sized || type == &as_self_sized)
		return item->object ? item->object->members : NULL;
	return NULL;
}

struct item_list {
	const struct item *items;
	unsigned depth; /* 0 for arguments */
};

void vocabulary_items(const struct syscall *syscall, item_visitor *visit, void *context)
{
	struct item_list *lists = NULL;
	size_t count = 0;

	ARRAY_PUSH(lists, count, (struct item_list){syscall_row(syscall)->args, 0});
	if (syscall_classes(syscall_counterpart(syscall)) & NETWORK) {
		ARRAY_PUSH(lists, count, (struct item_list){socket_members, 1});
		ARRAY_PUSH(lists, count, (struct item_list){vector_members, 1});
	}
	for (size_t i = 0; i < count; i++) {
		unsigned depth = lists[i].depth;

		for (const struct item *item = lists[i].items; item && item->name; item++) {
			const struct variants *choice = item->type ? NULL : item->variants;

			for (size_t j = 0; choice && j <= choice->count; j++)
				ARRAY_PUSH(lists, count,
					   (struct item_list){j < choice->count
								      ? choice->cases[j].args
								      : choice->otherwise,
							      depth});
			if (*item->name)
				visit(context, item, depth);
			if (members_of(item) && depth < NESTING_MAX)
				ARRAY_PUSH(lists, count,
					   (struct item_list){members_of(item), depth + 1});
		}
	}
	free(lists);
}

struct listener {
	void (*visit)(void *context, const char *name);
	void *context;
};

static void visit_names(const struct listener *listener, const char *names)
{
	char *copy = xstrdup(names);
	char *rest;

	for (char *name = strtok_r(copy, ", ", &rest); name; name = strtok_r(NULL, ", ", &rest))
		listener->visit(listener->context, name);
	free(copy);
}

/* A table that is written out as a struct is not in the section. */
static void visit_table_of(void *listener, const struct item *item, bool member)
{
	(void)member;
	if ((item->type != &as_flags && item->type != &as_choice && item->type != &as_named_int) ||
	    !item->constants)
		return;
	const struct constants *parts[] = {item->constants, item->constants->choice,
					   item->constants->flags};

	for (size_t i = 0; i < COUNT_OF(parts); i++)
		if (parts[i] && parts[i]->names)
			visit_names(listener, parts[i]->names);
}

void vocabulary_constants(void (*visit)(void *context, const char *name), void *context)
{
	struct listener listener = {visit, context};

	for (const struct constants *const *table = first_table; table < end_of_tables; table++)
		visit_names(&listener, (*table)->names);
	for (size_t i = 0; i < syscall_count(); i++)
		vocabulary_items(syscall_at(i), visit_table_of, &listener);
	for (size_t i = 0; ioctl_name_at(i); i++)
		visit(context, ioctl_name_at(i));
	for (int number = 1; number < ERRNO_LAST; number++) {
		visit_names(&listener, errno_name(number) ?: "");
		visit_names(&listener, signal_name(number) ?: "");
	}
	visit_names(&listener, "AT_FDCWD, RLIM_INFINITY, RLIM64_INFINITY, SIG_DFL, SIG_IGN");
}

bool constant_find(const struct constants *table, const char *name, uint64_t *value)
{
	const char *at = table->names;

	for (size_t i = 0; i < table->count; i++, at = strchrnul(at, ' ') + 1) {
		if (!strncmp(at, name, strlen(name)) && strcspn(at, ",") == strlen(name)) {
			*value = table->values[i];
			return true;
		}
	}
	return false;
}

bool constant_stands_alone(const struct constants *table, uint64_t value, bool of_flags)
{
	size_t count = 0;

	for (size_t i = 0; i < table->count; i++)
		count += of_flags ? (table->values[i] & value) != 0 : table->values[i] == value;
	return count == 1 && !table->shift && value <= INT32_MAX &&
	       !(of_flags && value & (value - 1));
}
