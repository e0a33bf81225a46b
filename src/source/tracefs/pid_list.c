#include "source/tracefs/pid_list.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <tracefs.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/map.h"
#include "base/units.h"
#include "host/proc.h"
#include "source/tracefs/mount.h"

/*
 * The kernel's PID_MAX_LIMIT, which no thread ever has. It stays in the list, because a list that
 * runs empty no longer holds back events that are created later.
 */
#define NOBODY "4194304"

/* What the translator has recorded since the last time, as text. */
static char *take_trace(struct pid_list *list)
{
	struct text trace = {0};

	for (ssize_t got;
	     (got = read(list->translator_pipe, text_reserve(&trace, 4096), 4096)) > 0;)
		trace.len += (size_t)got;
	return text_string(&trace);
}

/* A line starts "NAME-ID [CPU]", and the name may hold anything. */
int32_t pid_list_marker_author(const char *trace)
{
	const char *mark = strstr(trace, "tracing_mark_write");
	const char *at = mark ? memrchr(trace, '-', (size_t)(mark - trace)) : NULL;

	while (at && strspn(at + 1, "0123456789") == 0)
		at = memrchr(trace, '-', (size_t)(at - trace));
	return at ? (int32_t)strtol(at + 1, NULL, 10) : 0;
}

/* Records hold global ids even in a container. A second, tiny instance tells ours and others'. */
static bool open_translator(struct pid_list *list, struct error *error)
{
	char *name = xasprintf("%s_ids", instance_name(list->instance));
	char self[16];

	list->translator = tracefs_instance_create(name);
	free(name);
	if (list->translator)
		list->translator_pipe = tracefs_instance_file_open(
			list->translator, "trace_pipe", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (!list->translator || list->translator_pipe < 0 ||
	    tracefs_instance_file_write(list->translator, "trace_options", "markers") < 0 ||
	    tracefs_instance_file_write(list->translator, "trace_marker", "self") < 0)
		return tracefs_refused(error,
				       "cannot learn the kernel's ids for this pid namespace");
	char *trace = take_trace(list);
	int32_t id = pid_list_marker_author(trace);

	free(trace);
	snprintf(self, sizeof(self), "%d", id);
	if (id <= 0 || tracefs_instance_file_write(list->translator, "set_event_pid", self) < 0 ||
	    tracefs_event_file_write(list->translator, "sched", "sched_process_wait", "enable",
				     "1") < 0)
		return tracefs_refused(error,
				       "cannot learn the kernel's ids for this pid namespace");
	return true;
}

bool pid_list_open(struct pid_list *list, struct instance *instance, bool follow,
		   struct error *error)
{
	*list = (struct pid_list){.instance = instance, .namespaced = proc_in_pid_namespace()};
	return instance_write(instance, "options/event-fork", follow ? "1" : "0", error) &&
	       (!list->namespaced || open_translator(list, error));
}

void pid_list_close(struct pid_list *list)
{
	if (list->translator && list->translator_pipe >= 0)
		close(list->translator_pipe);
	tracefs_instance_free(list->translator);
	free(list->excluded.items);
	*list = (struct pid_list){0};
}

int32_t pid_list_translate(struct pid_list *list, pid_t tid)
{
	siginfo_t ignored;
	int32_t id = 0;

	if (!list->namespaced)
		return tid;
	/* The wait is recorded with the global id, whether or not the thread is our child. */
	waitid(P_PID, (id_t)tid, &ignored, WEXITED | WNOHANG | WNOWAIT);
	char *trace = take_trace(list);

	for (const char *at = trace; (at = strstr(at, " pid=")); at++)
		id = (int32_t)strtol(at + strlen(" pid="), NULL, 10);
	free(trace);
	return id;
}

static bool append_ids(struct pid_list *list, const char *file, const char *first,
		       const struct kernel_ids *ids, struct error *error)
{
	struct text words = {0};

	text_put(&words, first);
	/* 0 is what a thread that has gone translates to, and would mean the idle task. */
	for (size_t i = 0; i < ids->count; i++)
		if (ids->items[i] > 0)
			text_printf(&words, " %d", ids->items[i]);
	/* One write for all: each waits for the kernel to retire the old list. */
	bool ok = !words.len || instance_append(list->instance, file, text_string(&words), error);

	text_free(&words);
	return ok;
}

static bool contains(const struct kernel_ids *ids, int32_t id)
{
	for (size_t i = 0; i < ids->count; i++)
		if (ids->items[i] == id)
			return true;
	return false;
}

static struct kernel_ids read_ids(const struct pid_list *list, const char *file)
{
	struct kernel_ids ids = {0};
	struct text words = {0};

	instance_read(list->instance, file, &words);
	for (char *at = words.data, *end;; at = end) {
		int32_t id = (int32_t)strtol(at, &end, 10);

		if (end == at)
			break;
		ARRAY_PUSH(ids.items, ids.count, id);
	}
	text_free(&words);
	return ids;
}

static struct kernel_ids difference(const struct kernel_ids *ids, const struct kernel_ids *others)
{
	struct kernel_ids rest = {0};
	struct map unwanted = {0};

	for (size_t i = 0; i < others->count; i++)
		map_put(&unwanted, (uint32_t)others->items[i], &others->items[i]);
	for (size_t i = 0; i < ids->count; i++)
		if (ids->items[i] > 0 && !map_get(&unwanted, (uint32_t)ids->items[i]))
			ARRAY_PUSH(rest.items, rest.count, ids->items[i]);
	map_free(&unwanted, NULL);
	return rest;
}

struct kernel_ids pid_list_traced(const struct pid_list *list)
{
	struct kernel_ids listed = read_ids(list, "set_event_pid");
	struct kernel_ids excluded = read_ids(list, "set_event_notrace_pid");

	ARRAY_PUSH(excluded.items, excluded.count, (int32_t)strtol(NOBODY, NULL, 10));
	struct kernel_ids traced = difference(&listed, &excluded);

	free(listed.items);
	free(excluded.items);
	return traced;
}

/* The others on the list are traced for a moment, but the tracker no longer knows them. */
static bool readmit(struct pid_list *list, const struct kernel_ids *ids, struct error *error)
{
	struct kernel_ids *excluded = &list->excluded;
	bool any = false;

	for (size_t i = 0; i < excluded->count && !any; i++)
		any = contains(ids, excluded->items[i]);
	if (!any)
		return true;
	/* The kernel has added the children of the excluded. */
	struct kernel_ids now = read_ids(list, "set_event_notrace_pid");

	free(excluded->items);
	*excluded = difference(&now, ids);
	free(now.items);
	return instance_write(list->instance, "set_event_notrace_pid", " ", error) &&
	       append_ids(list, "set_event_notrace_pid", "", excluded, error);
}

static bool append_listed(struct pid_list *list, const char *first, const struct kernel_ids *ids,
			  struct error *error)
{
	bool ok = append_ids(list, "set_event_pid", first, ids, error);

	list->changed_at = monotonic_ns();
	return ok;
}

static bool append_missing(struct pid_list *list, const struct kernel_ids *ids, struct error *error)
{
	struct kernel_ids listed = read_ids(list, "set_event_pid");
	struct kernel_ids missing = difference(ids, &listed);
	bool ok = !missing.count || append_listed(list, "", &missing, error);

	free(missing.items);
	free(listed.items);
	return ok;
}

bool pid_list_add(struct pid_list *list, const struct kernel_ids *ids, struct error *error)
{
	if (!list->written) {
		/* Before 5.16 the list takes no id above pid_max. */
		list->written = append_listed(list, NOBODY, ids, error);
		if (list->written || !ids->count)
			return list->written;
	}
	list->written = true;
	return readmit(list, ids, error) && append_missing(list, ids, error);
}

/* An id cannot be taken off set_event_pid without emptying it, which would trace everything. */
bool pid_list_exclude(struct pid_list *list, const struct kernel_ids *ids, struct error *error)
{
	for (size_t i = 0; i < ids->count; i++)
		ARRAY_PUSH(list->excluded.items, list->excluded.count, ids->items[i]);
	return append_ids(list, "set_event_notrace_pid", "", ids, error);
}
