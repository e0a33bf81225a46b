/*
 * A payload is a run of bytes that comes with its length: the data of a control message, or a
 * netlink attribute. Tables say how each kind is decoded. The length is the target's word, so it
 * may be anything.
 */
#pragma once

#include "syscalls/net/values.h"

/* The size of the largest struct that a payload can hold. */
#define PAYLOAD_STRUCT_MAX 256

/* Where a payload lies in the target. */
struct region {
	uint64_t address;
	uint64_t size;
	/* For netlink attributes: their message's fixed part, and the first of their own list. */
	const uint8_t *header;
	uint64_t first_sibling;
	unsigned depth; /* how many lists it lies in */
};

struct payload;

/*
 * Prints the region, or its address if that was not captured. Returns false, having printed
 * nothing, if its size does not suit.
 */
typedef bool payload_printer(struct view *view, const struct payload *payload, struct region where);

struct payload {
	payload_printer *print; /* NULL for bytes that are not decoded */
	struct item item;	/* the value, or each element */
	const void *table;	/* whatever else print needs */
	uint16_t least;		/* of a struct that may end early, the least size; else 0 */
};

#define PAYLOAD(name) \
	static bool name(struct view *view, __attribute__((unused)) const struct payload *payload, \
			 struct region where)

payload_printer payload_value, payload_number, payload_struct, payload_struct_and_rest,
	payload_array, payload_indexed, payload_string, payload_c_string;

/* These fill in a struct payload. A value or a struct ignores any bytes after it. */
#define AS_VALUE(type_, size_, ...) \
	.print = payload_value, .item = {.type = &(type_), .size = (size_), __VA_ARGS__}
/* Suits no more than 8 bytes. With a size of 0 it is as wide as the payload. */
#define AS_NUMBER(type_, size_, ...) \
	.print = payload_number, .item = {.type = &(type_), .size = (size_), __VA_ARGS__}
#define AS_CHOICE(size, table) AS_NUMBER(as_choice, size, .constants = &(table))
#define AS_FLAGS(size, table) AS_NUMBER(as_flags, size, .constants = &(table))
#define AS_STRUCT(object_) .print = payload_struct, .item.object = &(object_)
/* A struct, and then any further bytes in hex. */
#define AS_STRUCT_AND_REST(object_) .print = payload_struct_and_rest, .item.object = &(object_)
#define AS_ARRAY(object_) .print = payload_array, .item.object = &(object_)
/* An array whose indexes have names. The first name may stand for 1. */
#define AS_INDEXED(object_, names) \
	.print = payload_indexed, .item.object = &(object_), .table = &(names)
/* A string that should end in a NUL, and counts as cut if it does not. */
#define AS_STRING .print = payload_string
/* The same, but it ends at its first NUL. */
#define AS_C_STRING .print = payload_c_string

/* The region less its first bytes; empty if it has no more than those. */
struct region region_after(struct region where, uint64_t skipped);
/* The region cut to at most size bytes. */
struct region region_within(struct region where, uint64_t size);

/* Decodes the payload, which may be NULL. What it does not suit is printed by print_region(). */
void print_payload(struct view *view, const struct payload *payload, struct region where);
/* The bytes as a string all in hex, up to -s. */
void print_region(struct view *view, struct region where);
/* The same as any other string. */
void print_region_text(struct view *view, struct region where);
/* The members that lie in a struct's first size bytes. One that is cut shows its bytes. */
void print_struct_start(struct view *view, const struct object *object, const void *bytes,
			size_t size);
/* A comma and a member that is the whole region: an address of this family, as print_host(). */
void print_trailing_host(struct view *view, const char *member, int family, struct region where);
/* "[NAME]=" before an element of an array whose indexes have names. */
void print_index(struct view *view, const struct constants *names, uint64_t index);
/* Ends a list at an element that was not captured. */
void print_missing_element(struct view *view, uint64_t address);
