/* What the records mean: threads, and their syscalls, probed calls and events. Sinks read these. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "model/arch.h"
#include "model/memory.h"
#include "wire/capture.h"

struct call;
struct call_descriptors;
struct descriptors;
struct network_names;
struct lock;
struct pid_directory;
struct style;
struct syscall;
struct uring_call;

/* A thread, with ids as systrail's pid namespace sees them. */
struct task {
	int32_t tid;
	int32_t pid;
	int32_t parent_pid; /* 0 if unknown */
	uint64_t serial;    /* never reused, unlike the ids */
	char comm[16];	    /* the target's bytes, NUL-terminated */
	enum abi abi;
	int32_t last_nr;		 /* of the last syscall that was seen to begin */
	bool has_called, is_exiting;	 /* there was one; and it was an exit */
	const char *container;		 /* its name or short id, where that is sought; or NULL */
	struct descriptors *descriptors; /* NULL unless descriptors are tracked */
	struct pid_directory *pids;	 /* NULL unless ids are to be explained */
};

enum call_kind {
	CALL_SYSCALL,
	CALL_PROBE,
	CALL_EVENT,
	CALL_SAMPLE, /* a point at which the thread was found running; see sink_ops.sample */
};

enum call_end {
	CALL_OPEN,	/* still running */
	CALL_RETURNED,	/* has a result */
	CALL_POINT,	/* an event or a single-point probe: no result, no duration */
	CALL_NO_RETURN, /* the thread exited or replaced its program inside it */
	CALL_UNWOUND,	/* left by longjmp or an exception, or its return was missed */
	CALL_LOST,	/* its end may be among lost records */
	CALL_DETACHED,	/* the trace or the probe ended first */
	CALL_SILENT,	/* an io_uring operation that had no completion entry, as it asked */
	CALL_JUMPED,	/* it went on in other code, whose return cannot be seen */
	CALL_SUSPENDED, /* its thread went to another stack; it comes again, whole, when it ends */
};

/* How a value is held in struct value's text. */
enum value_kind {
	VALUE_NONE,    /* not shown, such as the mode of an open without O_CREAT */
	VALUE_NUMBER,  /* a decimal integer */
	VALUE_POINTER, /* 0x and hex digits */
	VALUE_STRING,  /* the target's own bytes, not yet escaped */
	VALUE_TEXT,    /* decoded as in the text output: printable ASCII */
};

/* One argument, for sinks that need them apart. The caller owns text and may reuse it. */
struct value {
	const char *name;
	enum value_kind kind;
	bool cut; /* a string that went on */
	struct text text;
};

/* How a kind of call shows its arguments and result. */
struct call_printer {
	/*
	 * Appends arguments from index first on, as they stand between the parentheses. While the
	 * call is open it stops, for a syscall after any ", ", at the first that only the end can
	 * give. Returns where to go on.
	 */
	unsigned (*arguments)(struct text *out, const struct call *call, unsigned first,
			      const struct style *style);
	/* Appends what follows "= " for a call that returned; nothing for a void function. */
	void (*result)(struct text *out, const struct call *call, const struct style *style);
	/* Fills in argument index of a call that has ended; false past the last. */
	bool (*argument)(struct value *out, const struct call *call, unsigned index,
			 const struct style *style);
	/* The result as one value: the number -1 for a failed syscall. */
	void (*result_value)(struct value *out, const struct call *call, const struct style *style);
};

/* The strings are not yet escaped, and live as long as the tracker. */
struct frame {
	uint64_t address;     /* in the object, when that is known */
	uint64_t offset;      /* from the start of the function */
	const char *function; /* demangled; NULL if unknown */
	const char *object;   /* the file or module; NULL if unknown */
	const char *file;     /* NULL if unknown */
	uint32_t line;
	bool kernel;
	bool inlined;	  /* the function's code lies inside that of the next frame */
	bool interpreted; /* of Python: address is that of its bytecode, and line may be 0 */
	bool awaits_name; /* compiled at run time; it may have a function when the stream ends */
};

/* Where a call's duration went. */
struct wait_split {
	bool known;
	uint64_t running_ns;
	uint64_t blocked_ns;
	uint64_t runnable_ns;
	uint64_t unseen_ns; /* in which it got a CPU again, at a moment that was not recorded */
	/* Of the longest sleep: */
	uint64_t longest_ns;
	const char *blocked_in; /* a kernel function, or NULL */
	int32_t waker_tid;	/* 0 for an interrupt, -1 if unknown */
	char waker_comm[16];
};

/* Of a call that sends or receives. */
struct netlink_socket {
	bool known; /* its socket is known to be a netlink one */
	uint8_t protocol;
};

/* Of a probed call into a TLS library. Its plain text is the call's memory, at args[1]. */
struct tls_call {
	bool is_known; /* it is one, and has ended */
	bool reads;
	bool has_result; /* ret is the number of bytes, or else the library's own code */
	bool is_hidden;	 /* it has no plain text, or that of the call around it */
	int fd;		 /* of its socket, or -1 if that is not known */
	uint64_t session;
};

/* Valid from a sink's enter() to the end of its leave(). */
struct call {
	enum call_kind kind;
	enum call_end end;
	const struct task *task;
	struct call *parent; /* the open call around this one */
	const struct call_printer *printer;
	const char *name; /* printable ASCII; lives as long as the tracker, so it can be a key */
	uint32_t slot;	  /* a small number that no other open call has */
	uint16_t cpu;
	bool timed; /* finish - start is its true duration */
	uint64_t start;
	uint64_t finish;
	uint64_t nested_ns; /* time in the timed calls directly inside it */
	int error;	    /* the errno of a failed call, or 0 */

	/* Syscalls. */
	const struct syscall *syscall;	 /* NULL for a number with no row */
	const struct syscall *inner;	 /* what a 32-bit program calls through it, or NULL */
	const struct syscall *restarted; /* what restart_syscall resumes, if known */
	enum abi abi;
	int32_t nr;
	uint8_t arg_count;  /* of a call with no row */
	bool lacks_entry;   /* only its exit was seen */
	bool args_unknown;  /* and that has not brought them */
	bool entry_lost;    /* and records were lost, which may be why */
	bool new_program;   /* an exec that has replaced the memory */
	bool settled;	    /* still open, but nothing more will be captured before its end */
	bool has_unsure;    /* some of its memory is a PIECE_UNSURE */
	bool has_late;	    /* or a PIECE_LATE */
	bool shares_memory; /* the capture saw that other threads do, as the call returned */
	struct netlink_socket netlink;
	char file_name[9]; /* how that of its descriptor begins, where the decoding depends on it */
	uint64_t args[6];
	int64_t ret;
	struct memory memory;
	uint64_t new_stack;			   /* the stack pointer after an execve, or 0 */
	uint64_t instruction;			   /* where the call returns to, or 0 */
	struct captured_namespaces namespaces;	   /* that it has led into */
	struct call_descriptors *descriptors;	   /* see model/descriptors.h */
	const struct network_names *network_names; /* may be NULL */
	const struct lock *lock; /* of a futex wait, where locks are followed; else NULL */
	/* Of an io_uring operation, which has a row but no parent; nr is its opcode. Else NULL. */
	const struct uring_call *uring;

	/* Probes and events: the decoder's own description, and copies of the records. */
	const void *site;
	uint64_t stack_pointer;
	bool overlaps; /* its thread began and ended other calls meanwhile, which are not inside it
			*/
	struct text entry_record;
	struct text return_record;
	struct tls_call tls;
	struct text outputs; /* the pieces of a CAPTURED_OUTPUTS */

	/* The stack at entry, innermost first: the kernel's frames, then the user's. */
	const struct frame **frames;
	uint32_t frame_count;
	uint32_t frame_capacity;
	bool frames_cut;    /* the user stack went on past its limit */
	bool frames_broken; /* it could not be followed to its end */
	bool found_blocked; /* it is of a call that was in progress at the attach */
	uint64_t period_ns; /* the CPU time that a sample stands for */
	struct wait_split wait;
	const char *cause;   /* of a failure, under --why-failed: printable ASCII, or NULL */
	bool cause_is_later; /* it was looked up after the call */
};
