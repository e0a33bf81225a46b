/* How a live run is done. It follows from the options and the kernel, and then never changes. */
#pragma once

#include "model/config.h"

struct kernel_abilities {
	bool has_bpf;	      /* or may have it, until the program has been tried */
	bool bpf_keeps_calls; /* as a source, it loses none that tracefs has */
	bool has_unnamed_calls;
	bool in_pid_namespace;
};

struct run_plan {
	enum source_choice source;   /* of every thread that no name or cgroup selects */
	enum capture_choice capture; /* neither is BEST here */
	bool loads_bpf;
	bool selects; /* the program looks out for names and cgroups */
	bool sifts;   /* it applies the filters on results and durations */
	bool counts;  /* and only counts the calls that pass */
	bool may_probe;
	bool only_samples; /* so no syscall may be slowed */
	bool has_instance;
};

/* Asks the running kernel, as far as these options need. It takes BPF to work. */
struct kernel_abilities kernel_abilities_guess(const struct config *config);
struct run_plan plan_make(const struct config *config, struct kernel_abilities kernel);
