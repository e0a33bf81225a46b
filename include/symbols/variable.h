/*
 * Where the variables are at one point of a program. A place is a register or memory, written as
 * the kernel's probes want it ("fetch notation"), such as %di or +8(%sp).
 */
#pragma once

#include "symbols/machine.h"
#include "symbols/type.h"

#define PLACE_BASE_SIZE 128
#define VARIABLE_PIECES 6

enum place_kind {
	PLACE_GONE,	   /* optimised out */
	PLACE_UNREACHABLE, /* in a register or an expression that probes cannot read */
	PLACE_VALUE,	   /* it is base + offset */
	PLACE_MEMORY,	   /* it lies at base + offset */
	PLACE_ADDRESS,	   /* it is the address offset of the file */
	PLACE_STATIC,	   /* it lies at that address */
};

struct place {
	enum place_kind kind;
	char base[PLACE_BASE_SIZE]; /* in the kernel's fetch notation */
	int64_t offset;
	uint64_t bits; /* how much of the variable is here; 0 for all */
	bool may_fault;
	bool in_user; /* +uOFFSET() */
};

struct variable {
	const char *name; /* NULL for a parameter that has none */
	struct data_type type;
	bool is_parameter;
	bool is_result;	  /* one of Go's, after the first; it is there only at the return */
	bool is_output;	  /* the function writes what it points at, and the cast is for that */
	const char *cast; /* the TYPE to show it as if a spec names none, or NULL */
	struct place pieces[VARIABLE_PIECES];
	/* A probe cannot add two registers, so an element of an array has no piece, but this. */
	struct element {
		struct place array;
		const char *index; /* a register, or NULL if it is no element */
		uint32_t stride;
	} element;
};

/* Whose rules say where parameters and results are passed. */
enum language {
	LANGUAGE_C, /* and C++ */
	LANGUAGE_RUST,
	LANGUAGE_GO,
};

/* Starts as all zeros, which means that nothing is known. Free the items with free(). */
struct locals {
	bool known;
	enum language language;
	struct variable *items; /* the parameters in order, then inner variables after outer ones */
	size_t count;
	struct data_type result;
	bool result_is_doubtful; /* the compiler may have dropped it */
};

/* A place at base + offset. It is PLACE_UNREACHABLE if base is NULL or too long. */
struct place place_make(enum place_kind kind, const char *base, int64_t offset);
/*
 * Appends the place in fetch notation: for a PLACE_MEMORY its contents from skip bytes on, and for
 * a PLACE_VALUE its base.
 */
void place_write(struct text *out, const struct place *place, int64_t skip);
/* The memory that a pointer in this place points at. */
struct place place_follow(const struct place *place, const struct machine *machine);

/* Whether a probe can read any part of the variable. */
bool variable_is_present(const struct variable *variable);
/* The variable of this name in the innermost scope that has one, or NULL. */
const struct variable *locals_find(const struct locals *locals, const char *name);
