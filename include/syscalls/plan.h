/* How a type asks for the memory that it will print: it adds nodes to a tree of fetches. */
#pragma once

#include "syscalls/fetch.h"
#include "syscalls/layout.h"

/* The most items of a call, once its command has chosen among the variants. */
#define FORM_ITEMS_MAX 8

struct plan {
	struct fetch_tree tree;
	const struct style *style;
	enum abi abi;
	struct dialect dialect;
	const struct item *items[FORM_ITEMS_MAX]; /* the row's, as far as they are known */
	uint8_t registers[6];			  /* the one that holds each argument of the row */
	const struct object *record; /* the struct whose member is being planned, or NULL */
	size_t record_start;	     /* where that lies in the struct that was fetched */
	bool is_operation;	     /* of io_uring */
	bool abbreviated;
	bool structs;	    /* -e verbose wants them decoded */
	bool whole_buffers; /* they are decoded, so -s does not cut them */
	struct fetch base;  /* the time, parent and address of the item being planned */
};

/* Adds a node, and returns the number by which its children name it. */
uint32_t plan_add(struct plan *plan, struct fetch fetch);
/* size bytes at the item's own address. */
uint32_t plan_bytes(struct plan *plan, size_t size);
/* As many elements of unit bytes there as count says, but no more than limit. */
uint32_t plan_elements(struct plan *plan, struct operand count, size_t unit, size_t limit);
/* An object there in the call's ABI, and what its members point at. */
uint32_t plan_object(struct plan *plan, const struct object *object);
/* As many of them as count says and an array shows. */
uint32_t plan_array(struct plan *plan, const struct object *object, struct operand count);
/* A struct that grows, of as many bytes as size says, for print_sized(). */
uint32_t plan_sized(struct plan *plan, const struct object *object, struct operand size);
/* What the members point at in an object that node fetches. The three above call this. */
void plan_members(struct plan *plan, const struct object *object, uint32_t node);
/* A C string there, of which at most length bytes will be shown. */
void plan_string(struct plan *plan, size_t length);
/* What -s shows of a buffer there. For an output, the call's result bounds the length too. */
void plan_buffer(struct plan *plan, struct operand length);
/* What this descriptor refers to, at the item's time. */
void plan_descriptor(struct plan *plan, struct operand fd);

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
/* How many elements of this size to fetch for what an array shows. */
size_t plan_array_limit(const struct plan *plan, size_t unit);

/* Argument number index of the row, whole or as an int; for LENGTH_RESULT, the result. */
struct operand operand_argument(const struct plan *plan, unsigned index);
struct operand operand_int(const struct plan *plan, unsigned index);
/* The int that argument number index points at. */
struct operand operand_pointed(const struct plan *plan, unsigned index);
/* The integer of size bytes at this offset in the parent's current element. */
struct operand operand_member(size_t offset, size_t size);
/* The same for the member that this build's struct has at offset, wherever the call's ABI has it.
 */
struct operand operand_field(const struct plan *plan, const struct object *object, size_t offset);
/* An item's length or count: the argument or the member that it names. */
struct operand operand_length(const struct plan *plan, const struct item *item);
/* An integer in the bytes that are about to be fetched. */
struct operand operand_own(size_t offset, size_t size);

/* The plans of as_pointer, as_array and as_string, for types that print the same memory otherwise.
 */
void plan_pointed_object(struct plan *plan, const struct item *item);
void plan_counted_array(struct plan *plan, const struct item *item);
void plan_limited_string(struct plan *plan, const struct item *item);

/* Of a struct that grows, no more is shown. */
#define SIZED_MAX 4096

/* The head of a type's plan function, few of which need the item. */
#define PLAN(name) \
	static void name(struct plan *plan, __attribute__((unused)) const struct item *item)
