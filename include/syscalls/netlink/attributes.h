/*
 * The parts that netlink messages are made of. A message has a header, then mostly a fixed struct,
 * and then attributes: each a length, a type and a payload, which may hold attributes in its turn.
 */
#pragma once

#include "syscalls/net/payload.h"

/* Errors and paths can hold their own kind. What is nested deeper than this prints as bytes. */
#define NETLINK_DEPTH_MAX 16

struct attribute {
	uint16_t type;
	const char *name;
	struct payload payload;
};

struct attribute_table {
	const struct attribute *items;
	size_t count;
	const char *unknown;	       /* the comment on a type with no name, or NULL */
	const struct constants *names; /* if not NULL, it names the types that items lacks */
	const struct attribute_table *namesake; /* and so does this */
};

#define ATTRIBUTE_LIST(...) \
	.items = (const struct attribute[]){__VA_ARGS__}, \
	.count = sizeof((const struct attribute[]){__VA_ARGS__}) / sizeof(struct attribute)
#define ATTRIBUTES(name, prefix, ...) \
	const struct attribute_table name = {ATTRIBUTE_LIST(__VA_ARGS__), .unknown = prefix "???"}

/* Rows of such a table. ATTR takes one of the AS_ macros. */
/* clang-format off */
#define ATTR(type, ...) {(type), #type, {__VA_ARGS__}}
#define RAW(type) {(type), #type, {0}}
#define U8(type) {(type), #type, {AS_VALUE(as_unsigned, 1)}}
#define U16(type) {(type), #type, {AS_VALUE(as_unsigned, 2)}}
#define U32(type) {(type), #type, {AS_VALUE(as_unsigned, 4)}}
#define U64(type) {(type), #type, {AS_VALUE(as_unsigned, 8)}}
#define S32(type) {(type), #type, {AS_VALUE(as_signed, 4)}}
#define X16(type) {(type), #type, {AS_VALUE(as_hex, 2)}}
#define X32(type) {(type), #type, {AS_VALUE(as_hex, 4)}}
#define TEXT(type) {(type), #type, {AS_STRING}}
#define TICKS(type) {(type), #type, {AS_NUMBER(as_clock_ticks, 0)}}
#define INTERFACE(type) {(type), #type, {AS_VALUE(as_ifindex, 4)}}
#define HARDWARE(type) {(type), #type, {.print = payload_hardware_address}}
/* An address of the family that the message's first byte gives. */
#define HOST(type) {(type), #type, {.print = payload_host}}
#define NEST(type, attributes) {(type), #type, {AS_ATTRIBUTES(attributes)}}
/* clang-format on */

payload_printer payload_attributes, payload_struct_and_attributes, payload_body, payload_host,
	payload_hardware_address;

#define AS_ATTRIBUTES(attributes) .print = payload_attributes, .table = &(attributes)
#define AS_STRUCT_AND_ATTRIBUTES(object_, attributes) \
	.print = payload_struct_and_attributes, .item.object = &(object_), .table = &(attributes)
/*
 * What follows a message's header: a struct that begins with an address family, and then
 * attributes, if a table is given.
 */
#define AS_BODY(object_, attributes) \
	.print = payload_body, .item.object = &(object_), .table = (attributes)

/* A kind of list whose elements each begin with their own length: messages, or attributes. */
struct framing {
	size_t header_size;
	size_t length_size;
	bool uncut; /* -s does not limit the number of elements */
	/* Prints one element, whose header was captured. */
	void (*print)(struct view *view, const void *context, struct region element);
};

/* Prints such a list: in brackets, unless it has only one element. */
void print_framed(struct view *view, const struct framing *framing, const void *context,
		  struct region where);
void print_attributes(struct view *view, const struct attribute_table *table, struct region where);
/* A comma and the attributes that follow a struct of this size, if there are any. */
void print_attributes_after(struct view *view, const struct attribute_table *table,
			    struct region where, size_t size);
/* The payload of the last attribute of this type before the one at where; empty if there is none.
 */
struct region earlier_attribute(struct view *view, struct region where, uint16_t type);
