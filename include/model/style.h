/* How arguments and results are to be printed. style_init() in syscalls/print.h has the defaults.
 */
#pragma once

#include "base/escape.h"
#include "model/descriptor_set.h"
#include "model/syscall_set.h"

enum constant_style {
	CONSTANTS_NAMED,   /* -X abbrev */
	CONSTANTS_RAW,	   /* -X raw */
	CONSTANTS_VERBOSE, /* -X verbose */
};

/* What is shown after a descriptor. */
enum descriptor_detail {
	DETAIL_PATH = 1 << 0, /* -y */
	DETAIL_SOCKET = 1 << 1,
	DETAIL_DEVICE = 1 << 2,
	DETAIL_PIDFD = 1 << 3,
	DETAIL_ALL = (1 << 4) - 1, /* -yy */
	/* These two are shown only when they are named. */
	DETAIL_EVENTFD = 1 << 4,
	DETAIL_SIGNALFD = 1 << 5,
};

/* What is shown after a process id. */
enum pid_detail {
	PID_COMM = 1 << 0,	  /* -Y */
	PID_TRANSLATION = 1 << 1, /* --pidns-translation */
	PID_ALL = (1 << 2) - 1,
};

#define STRING_LIMIT_MAX (INT32_MAX / 2)

struct style {
	uint32_t string_limit; /* -s */
	enum escape_mode escape;
	enum constant_style constants;
	unsigned descriptors; /* enum descriptor_detail */
	unsigned pids;	      /* enum pid_detail */
	bool argument_names;
	bool mutexes; /* a futex wait also needs the mutex around its word, which is not printed */
	bool whole_lists; /* a filter or a report needs the elements of arrays that -s cuts off */
	bool namespaces;  /* --namespace=new */
	bool instruction_pointers;	     /* -i */
	struct descriptor_set dumped_reads;  /* -e read */
	struct descriptor_set dumped_writes; /* -e write */
	struct syscall_set raw;		     /* -e raw: numbers only */
	struct syscall_set abbreviated;	     /* -e abbrev; -v empties it */
	struct syscall_set verbose;	     /* -e verbose: structs are decoded */
	int32_t utc_offset_s;		     /* of the traced machine, for dates in comments */
};
