/* How a type asks for the memory that it will print: it adds nodes to a tree of fetches. */
#pragma once

#include "syscalls/row.h"

struct plan {
	struct fetch_tree tree;
	const struct style *style;
	enum abi abi;
	uint8_t registers[6]; /* the one that holds each argument of the row */
	bool abbreviated;
	bool structs;	   /* -e verbose wants them decoded */
	struct fetch base; /* the time, parent and address of the item being planned */
};

/* Adds a node, and returns the number by which its children name it. */
uint32_t plan_add(struct plan *plan, struct fetch fetch);
/* size bytes at the item's own address. */
uint32_t plan_bytes(struct plan *plan, size_t size);
/* As many elements of unit bytes there as count says, but no more than limit. */
uint32_t plan_elements(struct plan *plan, struct operand count, size_t unit, size_t limit);
/* A C string there, of which at most length bytes will be shown. */
void plan_string(struct plan *plan, size_t length);
/* What -s shows of a buffer there. For an output, the call's result bounds the length too. */
void plan_buffer(struct plan *plan, struct operand length);
/* Plans each item with memory, as arguments from place on, up to and through any BY_COMMAND. */
void plan_items(struct plan *plan, const struct item *items, unsigned place);

/* A new base, at the same time, for what the pointer at this offset in node parent points at. */
struct fetch plan_follow(const struct plan *plan, uint32_t parent, size_t offset);
/* Starts a choice on a command, whose cases are added by plan_case() and plan_otherwise(). */
uint32_t plan_choice(struct plan *plan, struct operand command);
/* Each makes its new node the parent in plan->base, so that what is added next depends on it. */
void plan_case(struct plan *plan, uint32_t choice, uint32_t command);
void plan_otherwise(struct plan *plan, uint32_t choice);

/* The size of a pointer or a long in the call's ABI. */
unsigned plan_word(const struct plan *plan);
/* How much of a buffer -s shows. */
size_t plan_buffer_size(const struct plan *plan);
/* How many elements of this size an array shows. */
size_t plan_array_limit(const struct plan *plan, size_t unit);

/* Argument number index of the row, whole or as an int; for LENGTH_RESULT, the result. */
struct operand operand_argument(const struct plan *plan, unsigned index);
struct operand operand_int(const struct plan *plan, unsigned index);
/* The int that argument number index points at. */
struct operand operand_pointed(const struct plan *plan, unsigned index);
/* The integer of size bytes at this offset in the parent's current element. */
struct operand operand_member(size_t offset, size_t size);
/* The same in the bytes that are about to be fetched. */
struct operand operand_own(size_t offset, size_t size);

/* The head of a type's plan function, few of which need the item. */
#define PLAN(name) \
	static void name(struct plan *plan, __attribute__((unused)) const struct item *item)
