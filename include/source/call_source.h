/* The BPF program as a source of calls. Each thread has it or tracefs, for its whole life. */
#pragma once

#include "model/selectors.h"
#include "model/sieve.h"
#include "model/syscall_set.h"
#include "source/source.h"
#include "wire/abi.h"

#include <stdbool.h>

struct syscall;

/* Which calls systrail is to get. */
struct call_choice {
	struct syscall_set shown;  /* if they also meet the conditions below */
	struct syscall_set needed; /* to be sent whatever becomes of them */
	bool failed, successful;
	uint64_t least_ns;
	uint64_t overhead_ns; /* as -O, where calls are only counted */
	/* If set, gives a further test for each syscall that is shown. */
	struct sieve (*sieve)(void *context, const struct syscall *syscall, enum abi abi);
	void *context;
};

struct call_source;

struct call_source_ops {
	void (*choose)(struct call_source *source, const struct call_choice *choice);
	/* Starts or stops the events, as tracing_on does. A signal handler may call it. */
	void (*run)(struct call_source *source, bool on);
	/* Whether it is that thread's source, or will be once the thread has been added. */
	bool (*takes)(struct call_source *source, int32_t kernel_tid, bool is_selected);
	/* Appends the threads that it traces, but has had no room to tell of. */
	void (*list_untold)(struct call_source *source, struct source_threads *threads);
	/* It becomes the source of each thread that comes to match. Keep within model/selectors.h.
	 */
	void (*want_name)(struct call_source *source, const struct name_selector *name);
	void (*want_cgroup)(struct call_source *source, const struct cgroup_selector *cgroup);
};

struct call_source {
	const struct call_source_ops *ops;
};
