/* Which threads the instance traces, by the ids that the kernel itself uses. */
#pragma once

#include "source/tracefs/instance.h"

struct kernel_ids {
	int32_t *items;
	size_t count;
};

struct pid_list {
	struct instance *instance;
	struct tracefs_instance *translator; /* only inside a pid namespace */
	int translator_pipe;
	bool namespaced;
	bool written;
	/*
	 * The kernel adds to the list by swapping in a copy, which lacks a child that is born just
	 * then. This is when that last may have happened.
	 */
	uint64_t changed_at;
	struct kernel_ids excluded;
};

/* With follow, the kernel adds each child and drops each thread that ends. */
bool pid_list_open(struct pid_list *list, struct instance *instance, bool follow,
		   struct error *error);
void pid_list_close(struct pid_list *list);

/* The kernel's id for the thread that wrote the first marker in a trace's text, or 0. */
int32_t pid_list_marker_author(const char *trace);
/* The kernel's id for one of our namespace; 0 if there is no such thread. */
int32_t pid_list_translate(struct pid_list *list, pid_t tid);
/*
 * Until the first of these, even with no ids, events would trace the whole machine. If all the ids
 * are listed already, the list is left alone.
 */
bool pid_list_add(struct pid_list *list, const struct kernel_ids *ids, struct error *error);
bool pid_list_exclude(struct pid_list *list, const struct kernel_ids *ids, struct error *error);
/* Those that the kernel has listed now, and not excluded. The items are to be freed. */
struct kernel_ids pid_list_traced(const struct pid_list *list);
