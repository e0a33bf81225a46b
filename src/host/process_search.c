#include "host/process_search.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/map.h"

#define NAME_SIZE sizeof(((struct note_thread *)0)->comm)

static void free_ids(void *value)
{
	free(((struct ids *)value)->items);
	free(value);
}

/* The struct ids of each parent. Not every kernel has the file "children". */
static struct map read_families(void)
{
	struct map families = {0};
	struct ids all = {0};
	struct proc_stat stat;

	proc_list(&all, 0);
	for (size_t i = 0; i < all.count; i++) {
		if (all.items[i] == getpid() || !proc_thread_stat(all.items[i], &stat))
			continue;
		struct ids *children = map_get(&families, (uint32_t)stat.parent);

		if (!children)
			map_put(&families, (uint32_t)stat.parent,
				children = xcalloc(1, sizeof(*children)));
		ARRAY_PUSH(children->items, children->count, all.items[i]);
	}
	free(all.items);
	return families;
}

static void move_children(struct map *families, pid_t parent, struct ids *found)
{
	struct ids *children = map_remove(families, (uint32_t)parent);

	if (!children)
		return;
	for (size_t i = 0; i < children->count; i++)
		ARRAY_PUSH(found->items, found->count, children->items[i]);
	free_ids(children);
}

void processes_below(const struct ids *ancestors, struct ids *found)
{
	struct map families = ancestors->count ? read_families() : (struct map){0};
	size_t next = found->count;

	for (size_t i = 0; i < ancestors->count; i++)
		move_children(&families, ancestors->items[i], found);
	for (; next < found->count; next++)
		move_children(&families, found->items[next], found);
	map_free(&families, free_ids);
}

static bool is_whole_name(const char *glob, const char *cut, const char *path)
{
	const char *slash = strrchr(path, '/');
	const char *name = slash ? slash + 1 : path;

	return !strncmp(name, cut, strlen(cut)) && !fnmatch(glob, name, 0);
}

/* That of a script is among the words of its interpreter, after at most one option. */
static bool has_whole_name(const char *glob, pid_t pid, const char *cut)
{
	char *link = xasprintf("/proc/%d/exe", pid);
	char program[PATH_MAX] = "";
	struct text words = {0};
	bool found = readlink(link, program, sizeof(program) - 1) > 0 &&
		     is_whole_name(glob, cut, program);

	file_read(&words, "/proc/%d/cmdline", pid);
	for (size_t at = 0, i = 0; i < 3 && at < words.len; at += strlen(words.data + at) + 1, i++)
		found |= is_whole_name(glob, cut, words.data + at);
	text_free(&words);
	free(link);
	return found;
}

void processes_named(const char *glob, struct ids *found)
{
	struct ids all = {0};
	char name[NAME_SIZE];

	proc_list(&all, 0);
	for (size_t i = 0; i < all.count; i++)
		if (proc_name(all.items[i], name, sizeof(name)) &&
		    (!fnmatch(glob, name, 0) ||
		     (strlen(name) == NAME_SIZE - 1 && has_whole_name(glob, all.items[i], name))))
			ARRAY_PUSH(found->items, found->count, all.items[i]);
	free(all.items);
}

/* The length of the part of a glob that stands for one byte. */
static size_t part_length(const char *glob)
{
	if (*glob == '\\' && glob[1])
		return 2;
	if (*glob != '[')
		return 1;
	const char *at = glob + 1 + (glob[1] == '!' || glob[1] == '^');

	for (at += *at == ']'; *at && *at != ']'; at++) {
		const char *class_end = at[0] == '[' && at[1] == ':' ? strstr(at, ":]") : NULL;

		at = class_end ? class_end + 1 : at + (*at == '\\' && at[1]);
	}
	return *at ? (size_t)(at + 1 - glob) : 1;
}

bool name_selector_compile(struct name_selector *selector, const char *glob, struct error *error)
{
	*selector = (struct name_selector){.end = 1};
	for (const char *at = glob; *at; at += part_length(at)) {
		if (*at == '*') {
			selector->stars |= selector->end;
			continue;
		}
		if (selector->end >> NAME_SELECTOR_LENGTH_MAX)
			return fail(error, "a name can have at most %d characters",
				    NAME_SELECTOR_LENGTH_MAX);
		char *part = xmemdup(at, part_length(at));

		for (size_t byte = 1; byte < COUNT_OF(selector->steps); byte++)
			if (!fnmatch(part, (char[]){(char)byte, '\0'}, 0))
				selector->steps[byte] |= selector->end;
		selector->end <<= 1;
		free(part);
	}
	return true;
}
