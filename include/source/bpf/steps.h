/*
 * What user space and the BPF program share. The program knows no syscall. It runs a list of steps,
 * which source/bpf/compile.h makes from the trees of fetches.
 */
#pragma once

#include <stdint.h>

#include "model/sieve.h"
#include "symbols/python_cursor.h"
#include "wire/uring.h"

#define STEP_CALL_NUMBERS 1024
#define STEP_OPCODES 256
#define STEP_LEVELS 4
/* CPUs beyond this many share rings. */
#define CAPTURE_RINGS_MAX 64
/* The most that one record takes. A call that needs more gets several. */
#define CAPTURE_RECORD_MAX 16384

/* The numbers that steps work with. */
enum step_slot {
	SLOT_ARGUMENT, /* the first of six */
	SLOT_RESULT = 6,
	SLOT_STACK,
	SLOT_INSTRUCTION,
	SLOT_UNBOUNDED, /* all ones */
	SLOT_OWN,	/* the address of the current step */
	SLOT_VECTOR_END,
	SLOT_TOTAL,
	SLOT_COMMAND,
	SLOT_ZERO,
	SLOT_ELEMENT = 16, /* the first of STEP_LEVELS */
	SLOT_COUNT = 32,   /* a power of two, so that a mask keeps an index in bounds */
};

/* slot + offset, or the integer of load bytes that is stored there; then shifted and masked. */
struct step_operand {
	uint64_t mask;
	uint32_t offset;
	uint8_t slot;
	uint8_t load;
	uint8_t shift;
};

/* Each goes on at next unless it says otherwise, and at other if an operand cannot be read. */
enum step_action {
	/* These five are the shapes of the same names in syscalls/fetch.h. */
	STEP_BYTES,
	STEP_STRING,
	STEP_VECTOR,
	STEP_ARGUMENTS,
	STEP_DESCRIPTOR,
	STEP_NETLINK, /* a piece with the socket's protocol; goes to other if it is no netlink one
		       */
	STEP_REPEAT,  /* moves to the level's next element; after the last, goes to other */
	STEP_SET,     /* stores address in the slot numbered limit */
	STEP_COMPARE, /* the command with limit: to next if equal, other if below, else above */
	STEP_MARK,    /* a piece with address and no bytes */
	STEP_SHARERS, /* the same, with the number of threads that share the memory */
	STEP_MEMBERS, /* STEP_DESCRIPTOR for each of the first count bits at address that is set */
	STEP_NAMESPACES, /* a piece with the thread's own, or if address is not 0 its new child's */
	STEP_FILE_NAME,	 /* a piece with the first 8 bytes of a descriptor's own name */
};

enum step_flag {
	STEP_HAS_CHILDREN = 1 << 0, /* next is the first; with no element it goes to other */
	STEP_SHARES_TOTAL = 1 << 1,
	STEP_IS_PLAIN =
		1 << 2, /* bytes or a string, with neither of those, and no operand that loads */
	/* Its elements are messages, which begin with their size. They are counted in bytes. */
	STEP_HAS_MESSAGES = 1 << 3,
};

/* Steps name one another by their place in the list. Place 0 is the end. */
struct step {
	struct step_operand address;
	struct step_operand count;
	struct step_operand bound;
	uint32_t limit;
	uint32_t unit;
	uint32_t extra;
	uint32_t next;
	uint32_t other;
	uint32_t above;
	uint8_t action;
	uint8_t flags;
	uint8_t level;
	uint8_t piece; /* enum capture_piece_kind; 0 if only its children copy anything */
};

enum stack_need {
	STACK_UNWANTED,
	STACK_IF_SHOWN, /* at exit, if the table has conditions; else at entry */
	STACK_AT_ENTRY, /* it is gone by the exit */
};

/* The first step for each moment of one call. */
struct call_steps {
	uint32_t entry;
	uint32_t late; /* at exit, if a page was absent at entry */
	uint32_t success;
	uint32_t failure;
};

enum sifting_way {
	SIFT_IGNORE,
	SIFT_DECIDE, /* at its exit */
	SIFT_SEND,   /* its entry at once, as systrail needs it, shown or not */
};

/* What the program needs to decide on calls itself. */
struct sifting_table {
	uint8_t ways[2][STEP_CALL_NUMBERS]; /* each an enum sifting_way */
	uint8_t unknown_way;
	uint8_t is_on;
	uint8_t shows_failed;
	uint8_t shows_successful;
	uint32_t launched; /* a thread that runs systrail's own code until its exec, or 0 */
	uint64_t least_ns;
	uint64_t overhead_ns;			/* taken off each duration that is counted */
	uint8_t sieve_of[2][STEP_CALL_NUMBERS]; /* 0 for none */
	struct sieve sieves[SIEVES_MAX];
};

/* Of one call on one CPU. */
struct call_totals {
	uint64_t calls, errors;
	uint64_t total_ns, min_ns, max_ns;
};

/* For one opcode of io_uring. */
struct operation_steps {
	struct call_steps calls[2];
	struct uring_field fields[URING_ARGUMENTS];
	uint8_t repeats; /* it can have completions that name no request */
	uint8_t is_wide; /* its entry has 128 bytes */
};

/* For the native ABI, and then the 32-bit one. */
struct step_table {
	struct call_steps calls[2][STEP_CALL_NUMBERS];
	struct call_steps unknown; /* for any other number: no steps */
	/* Each is an enum stack_need. */
	uint8_t stacks[2][STEP_CALL_NUMBERS];
	uint32_t unknown_stack;
	uint32_t hits_get_stacks;
	uint32_t stacks_need_failure;
	uint64_t stacks_need_ns;
	uint64_t signals_get_stacks; /* bit 0 is for signal 1 */
	uint32_t new_stack[2];	     /* in place of late, after an exec that succeeded */
	struct operation_steps operations[STEP_OPCODES];
	struct sifting_table sifting;
};

/* The kernel's PID_MAX_LIMIT, which no header exports. */
#define THREAD_IDS (4 * 1024 * 1024)
#define THREADS_PER_BLOCK 2048

enum thread_listing {
	THREAD_UNLISTED,
	THREAD_EXCLUDED, /* even when all others are traced */
	THREAD_CAPTURED, /* its source is tracefs, for whose records the program sends pieces */
	THREAD_SOURCED,	 /* the program is its source */
	THREAD_ARRIVING, /* likewise, but the ring had no room to tell of it yet */
};

/* As thread_entry.state. */
enum {
	INPUT_WAS_ABSENT = 1 << 0, /* in the open call */
	HAS_NEW_PROGRAM = 1 << 1,
	LAST_CALL_WAS_COMPAT = 1 << 2,
	ENTRY_WAS_SENT = 1 << 3,
	ENTRY_WAS_LOST = 1 << 4,
	/* For the programs that make up for a skipped run; see source/bpf/hooks.h. */
	SPARE_RAN_LAST = 1 << 5,
	FIRST_TWIN_RAN = 1 << 6,
	BETWEEN_CALLS = 1 << 7, /* an exit in this state is of a call that had no entry */
};

/* Only the thread itself writes its state. */
struct thread_entry {
	uint8_t listing;
	uint8_t state;
};

struct thread_block {
	struct thread_entry threads[THREADS_PER_BLOCK];
};

/* Threads with neighbouring ids run at once, so their entries lie in different cache lines. */
static inline __attribute__((always_inline)) uint32_t place_in_block(uint32_t tid)
{
	return (tid % 64) * (THREADS_PER_BLOCK / 64) + tid % THREADS_PER_BLOCK / 64;
}

/* The call whose entry waits on one CPU, to be sent whole at its exit. A cache line each. */
struct holding {
	uint64_t start;
	int32_t kernel_tid; /* 0 if there is none */
	uint32_t is_busy;   /* a program is in the middle of taking it */
	uint64_t padding[6];
};

struct ring_alarm {
	int64_t bytes_left; /* 0 or less while the reader needs no waking */
	uint64_t padding[7];
};

/* No kernel has a helper of this number. See source/bpf/direct_reads.h. */
#define CAST_PLACEHOLDER 0x5ca57
