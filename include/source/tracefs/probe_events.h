/* The tracefs events behind the user's probes and --event. */
#pragma once

#include "probes/plan.h"
#include "source/capture.h"
#include "source/tracefs/instance.h"

struct user_event {
	char *system;
	char *name;
	bool has_filter;
	bool is_probe;
	int perf_id; /* its id if it is read through perf, else 0 */
	/*
	 * For a probe that starts lines, the event at which its stack can be copied; else 0. A
	 * uprobe serves either tracefs or perf, so for one that is a twin with the same places.
	 */
	int stack_event;
	int output_event; /* a twin at which outputs are copied, if it is read through perf; else 0
			   */
	/* For a kernel return probe, by the lines of kprobe_profile: */
	struct return_site {
		uint32_t id;
		uint64_t misses;
		uint64_t counted;	 /* by the kernel, which may include faults */
		const char *entry_event; /* whose line tells of those; or NULL */
		size_t entry_line;
	} * returns;
	size_t return_count;
};

struct user_events {
	struct user_event *items;
	size_t count;
	size_t site_count; /* of tracepoints */
	struct capture
		*stacks;     /* what copies their stacks, or NULL; set before they are installed */
	struct source *hits; /* what confines uprobes, or NULL; likewise */
	struct capture *capture; /* likewise */
	bool lacks_stacks;
	int *hooks; /* descriptors that hold BPF programs on the events */
	size_t hook_count;
};

/* Whether this kernel has kprobes, or uprobes. The error names the config option. */
bool probe_events_supported(const struct instance *instance, bool kernel, struct error *error);
bool probe_events_have_symstr(const struct instance *instance);

/* Plans on their way into the kernel. They share events wherever their records look alike. */
struct installer;

/* *serial numbers sites, exits and events, and only ever grows. */
struct installer *installer_create(struct user_events *events, struct instance *instance,
				   uint32_t *serial);
/*
 * Defines the plan's probes, and gives its sites their ids. The array of sites must last until the
 * installer is enabled. Returns how many the kernel took, and fails with 0.
 */
size_t installer_add(struct installer *installer, struct probe_plan *plan, uint32_t number,
		     struct text *remarks, struct error *error);
/* Announces and turns on all that was added. */
bool installer_enable(struct installer *installer, struct text *remarks, struct error *error);
void installer_destroy(struct installer *installer);

/* Posts the returns missed since the last time. It reads kprobe_profile into profile if need be. */
void probe_events_count_misses(struct user_events *events, struct instance *instance,
			       struct text *profile);

/* Turns on the tracepoints of 'SYSTEM:NAME [if FILTER]', but for those that skip() returns true
 * for. */
bool tracepoints_install(struct user_events *events, struct instance *instance, const char *spec,
			 uint32_t number,
			 bool (*skip)(void *context, const char *system, const char *name),
			 void *context, struct text *remarks, struct error *error);

/* Has the capture copy a user stack at each hit. Says in remarks where it cannot. */
void user_event_take_stacks(struct user_events *events, const struct user_event *event,
			    struct text *remarks);
/* Turns them off. Deleting a probe would wipe the ring, so that waits for the end of the trace. */
void user_events_disable(struct user_events *events, struct instance *instance);
void user_events_free(struct user_events *events);
