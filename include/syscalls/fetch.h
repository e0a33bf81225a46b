/*
 * What memory a syscall's arguments need, as a tree of fetches that the arguments' types build.
 * A capture follows the tree for each call; it knows nothing else about any syscall.
 */
#pragma once

#include "model/style.h"
#include "syscalls/set.h"

/* The most bytes of one buffer or string, and the most elements of one list of pointers. */
#define FETCH_BYTES_MAX 65536
#define FETCH_VECTORS_MAX 1024
/* How many fetches that have children may stand above one another. */
#define FETCH_DEPTH_MAX 4

enum fetch_when {
	FETCH_IN,    /* at entry; if the page was absent then, at exit. Stored as MEMORY_BEFORE */
	FETCH_ENTRY, /* at entry only, for what the call overwrites. MEMORY_BEFORE */
	FETCH_OUT,   /* at an exit with success. MEMORY_AFTER */
	FETCH_OUT_ERROR, /* at an exit with an error, such as the rest of a sleep. MEMORY_AFTER */
	/* From the new stack of an exec that succeeded, if an input was absent. MEMORY_AFTER */
	FETCH_NEW_STACK,
};

enum operand_base {
	OPERAND_NONE,
	OPERAND_ZERO,	    /* for a constant */
	OPERAND_ARGUMENT,   /* the register numbered arg, cut to the ABI's word */
	OPERAND_RESULT,	    /* only at exit */
	OPERAND_STACK,	    /* the stack pointer, which is then also stored in call->new_stack */
	OPERAND_PARENT,	    /* the address of the current element of the nearest fetch above */
	OPERAND_OWN,	    /* the address of this fetch, for a struct that holds its own size */
	OPERAND_VECTOR_END, /* the address after the NULL of the last FETCH_VECTOR */
};

/*
 * A number that is known only during the call. It is base + offset; or, if load is set, the
 * unsigned integer of that many bytes that is stored there. Then it is shifted and masked.
 */
struct operand {
	uint8_t base; /* enum operand_base */
	uint8_t arg;
	uint8_t load;
	uint8_t shift; /* to the right */
	uint32_t offset;
	uint32_t mask; /* 0 keeps all 64 bits */
};

enum fetch_shape {
	/*
	 * Elements of unit bytes each, then extra bytes. Children run once for each element, or
	 * if unit is 1, once in all or for each message.
	 */
	FETCH_BYTES,
	FETCH_STRING, /* a C string, up to limit bytes with its NUL */
	/* Pointers of unit bytes up to a NULL. Children run for the first limit of them. */
	FETCH_VECTOR,
	/* limit words of unit bytes, which the children see as the call's arguments. */
	FETCH_ARGUMENTS,
	/* What address, a descriptor or AT_FDCWD, refers to. With a count, those in an fd_set. */
	FETCH_DESCRIPTOR,
	FETCH_INSTRUCTION, /* no memory: where the call returns to, for call->instruction */
	FETCH_NAMESPACES,  /* no memory: the thread's, or if address is not 0 its new child's */
	FETCH_FILE_NAME,   /* no memory: the first bytes of the name of the descriptor in address */
	FETCH_NETLINK,	   /* address is a descriptor; the children run if it is a netlink socket */
	FETCH_CHOICE,	   /* address is a command; the one child that matches it runs */
	FETCH_CASE,	   /* a child of a choice, for the command in value */
	FETCH_OTHERWISE,   /* a child of a choice, for all other commands */
};

/* A node of the tree. A NULL address fetches nothing, and its children do not run. */
struct fetch {
	enum fetch_shape shape;
	enum fetch_when when;
	uint32_t parent; /* as plan_add() returned it; 0 at the top */
	struct operand address;
	/* The number of elements is the least of these three. Either operand may be left out. */
	struct operand count;
	struct operand bound;
	uint32_t limit;
	uint32_t unit;
	uint32_t extra;
	uint32_t value;
	/* Bytes that the descendants marked shares_total may take between them, as in readv. */
	struct operand total;
	bool shares_total;
	/* If not 0, the bytes are messages that begin with their size, in a word of this width. */
	uint8_t message_word;
	bool only_leads; /* to its children: its own bytes are not copied */
	/* For how many elements the children are among the fixed fetches; see fixed_fetch.h. */
	uint8_t unrolled;
	/* If not 0, the fixed fetches take no more than this many elements. */
	uint16_t usual;
};

/* Node N, counted from 1, is fetches[N - 1]. A parent stands before its children. */
struct fetch_tree {
	struct fetch *fetches;
	size_t count;
};

/* Builds the tree for calls made in this ABI. -e raw leaves out the arguments. Free tree.fetches.
 */
struct fetch_tree syscall_fetch_tree(const struct syscall *syscall, enum abi abi,
				     const struct style *style);
