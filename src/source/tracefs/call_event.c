#include "source/tracefs/call_event.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <tracefs.h>

#include "base/alloc.h"
#include "wire/per_call.h"

bool call_event_name(struct call_event *event, const struct syscall *syscall)
{
	*event = (struct call_event){0};
	snprintf(event->entry, sizeof(event->entry), "sys_enter_%s", syscall_event_name(syscall));
	snprintf(event->exit, sizeof(event->exit), "sys_exit_%s", syscall_event_name(syscall));
	return syscall_number(syscall, host_arch.native) >= 0;
}

bool call_event_find(struct call_event *event, const struct instance *instance,
		     const struct syscall *syscall)
{
	return call_event_name(event, syscall) && event_exists(instance, "syscalls", event->entry);
}

/* A declaration runs from "field:" to the semicolon, and its last word is the name. */
static void add_field(struct call_event *event, const char *format, const char *declaration)
{
	const char *end = declaration + strcspn(declaration, ";");
	const char *name = end;
	char copy[48];

	while (name > declaration && name[-1] != ' ')
		name--;
	if (event->arg_count == COUNT_OF(event->args) || !strncmp(declaration, "__data_loc", 10))
		return;
	__auto_type arg = &event->args[event->arg_count++];

	snprintf(arg->name, sizeof(arg->name), "%.*s", (int)(end - name), name);
	snprintf(copy, sizeof(copy), " __%s_val;", arg->name);
	arg->is_string =
		!strncmp(declaration, "char * ", 7) || !strncmp(declaration, "const char * ", 13);
	arg->is_copied = strstr(format, copy);
}

bool call_event_read(struct call_event *event, const struct instance *instance,
		     const struct syscall *syscall)
{
	char file[CALL_EVENT_NAME_SIZE + 32];
	struct text format = {0};

	if (!call_event_name(event, syscall))
		return false;
	snprintf(file, sizeof(file), "events/syscalls/%s/format", event->entry);
	bool found = instance_read(instance, file, &format);
	const char *at = strstr(format.data, "__syscall_nr;");

	while (at && (at = strstr(at, "\tfield:"))) {
		at += strlen("\tfield:");
		add_field(event, format.data, at);
	}
	text_free(&format);
	return found;
}

size_t call_events_without_rows(void (*visit)(void *context, const char *entry), void *context)
{
	char *path = xasprintf("%s/events/syscalls", tracefs_tracing_dir());
	DIR *folder = opendir(path);
	size_t count = 0;

	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		if (strncmp(entry->d_name, PER_CALL_ENTRY, strlen(PER_CALL_ENTRY)) != 0 ||
		    syscall_by_event(entry->d_name + strlen(PER_CALL_ENTRY)))
			continue;
		if (visit)
			visit(context, entry->d_name);
		count++;
	}
	if (folder)
		closedir(folder);
	free(path);
	return count;
}

void number_set_filter(struct text *out, const struct number_set *set, const char *field)
{
	const char *separator = "";

	text_char(out, '(');
	for (int first = 0; first < SYSCALL_NUMBERS_MAX; first++) {
		int last = first;

		if (!set->has[first])
			continue;
		while (last + 1 < SYSCALL_NUMBERS_MAX && set->has[last + 1])
			last++;
		if (last > first)
			text_printf(out, "%s%s>=%d&&%s<=%d", separator, field, first, field, last);
		else
			text_printf(out, "%s%s==%d", separator, field, first);
		separator = "||";
		first = last;
	}
	if (!*separator)
		text_printf(out, "%s==%d", field, INT32_MIN + 1);
	text_char(out, ')');
}
