/* The kernel's events for one syscall, and filters on syscall numbers. */
#pragma once

#include "source/tracefs/instance.h"
#include "syscalls/set.h"

#define CALL_EVENT_NAME_SIZE 64

/* What syscalls/sys_enter_NAME says of its call. */
struct call_event {
	char entry[CALL_EVENT_NAME_SIZE];
	char exit[CALL_EVENT_NAME_SIZE];
	unsigned arg_count;
	struct {
		char name[32];
		bool is_string; /* filters treat it as one, and cannot compare it with a number */
		bool is_copied; /* the kernel puts what it points at into the record */
	} args[6];
};

/* Sets only the names. False if the kernel's own ABI lacks the call. */
bool call_event_name(struct call_event *event, const struct syscall *syscall);
/* Likewise, and false if this kernel has no events for the call. */
bool call_event_find(struct call_event *event, const struct instance *instance,
		     const struct syscall *syscall);
/* Also reads the arguments. */
bool call_event_read(struct call_event *event, const struct instance *instance,
		     const struct syscall *syscall);

/* Counts the entry events of the calls that have no row, and visits each unless visit is NULL. */
size_t call_events_without_rows(void (*visit)(void *context, const char *entry), void *context);

struct number_set {
	bool has[SYSCALL_NUMBERS_MAX];
};

/* Appends a filter that is true of the numbers in the set, with runs of them as ranges. */
void number_set_filter(struct text *out, const struct number_set *set, const char *field);
