/* More notation for the members of structs, for the families that are mostly tables of them. */
#pragma once

#include "syscalls/view.h"

extern const struct type as_id, as_uuid, as_bytes, as_error, as_kernel_version, as_bounded_string,
	as_detailed_array, as_decimal_choice, as_list, as_bare_elements;
extern const struct object a_byte, a_ushort, an_i64, a_hex_byte, a_hex_short, a_hex_int, a_hex_u64;

#define HEXED(field, ...) MEMBER_AT(#field, field, as_hex, __VA_ARGS__)
#define ADDRESS(field, ...) MEMBER_AT(#field, field, as_address, __VA_ARGS__)
#define DESCRIPTOR(field, ...) MEMBER_AT(#field, field, as_fd, __VA_ARGS__)
#define CHARS(field, ...) MEMBER_AT(#field, field, as_chars, __VA_ARGS__)
#define NUMBERED(field, table, ...) \
	MEMBER_AT(#field, field, as_decimal_choice, .constants = &(table), __VA_ARGS__)
/* As ELEMENTS, but -s cuts it short. With LENGTH_IN, only so many are in use. */
#define LISTED(field, object_, ...) \
	MEMBER_AT(#field, field, as_list, .object = &(object_), __VA_ARGS__)
/* What lies past the end of the struct, as a pointer of this type to that place would print. */
#define TRAILING(field, type_, ...) \
	{ \
		.name = #field, .type = &(type_), .offset = offsetof(RECORD, field), __VA_ARGS__ \
	}
#define TRAILING_ARRAY(field, object_, count, ...) \
	TRAILING(field, as_array, .object = &(object_), LENGTH_IN(count), __VA_ARGS__)
/* The size bytes after a member. Newer headers rename what is reserved, so it goes by its place. */
#define FOLLOWING(name_, field, size_, type_, ...) \
	{ \
		.name = #name_, .type = &(type_), .size = (size_), \
		.offset = offsetof(RECORD, field) + sizeof(FIELD_OF(field)), __VA_ARGS__ \
	}
/* One number, and a list of them, that are shown only if a program failed to clear them. */
#define RESERVED(name, field, size, ...) FOLLOWING(name, field, size, as_hex, OPTIONAL, __VA_ARGS__)
#define RESERVED_LIST(name, field, count, element, ...) \
	FOLLOWING(name, field, (count) * sizeof(element), as_elements, OPTIONAL, \
		  .object = sizeof(element) == 8   ? &a_hex_u64 \
			    : sizeof(element) == 4 ? &a_hex_int \
						   : &a_hex_byte, \
		  __VA_ARGS__)

/* Defines a function for IF(), in which `record` points at the struct. */
#define CONDITION(name, test) \
	static bool name(const void *bytes) \
	{ \
		const RECORD *record = bytes; \
\
		return (test); \
	}
#define IF(condition) .shown = (condition)
#define LATER .later = true

/* An argument that points at so many bytes, as one of these types shows them. */
extern const struct type as_fixed_buffer, as_fixed_binary;
#define BYTES(name, type, count, ...) \
	ARG(name, type, .object = &(const struct object){.size = (count)}, __VA_ARGS__)

/* An array that is the whole of what a pointer points at. */
#define LIST(name, element, type, count) \
	const struct object name = { \
		.size = sizeof(type) * (count), \
		.bare = true, \
		.members = ITEMS(ARG(value, as_bare_elements, .object = &(element), \
				     .size = sizeof(type) * (count)))}

/*
 * How much of a struct that grows to show, when the call has size bytes of it: each version is
 * shown whole once it has begun. LATER marks where they begin.
 */
size_t version_size(const struct object *object, uint64_t size);
/* The C string in a buffer of room bytes, up to -s. One that fills the buffer counts as cut. */
void print_bounded_string(struct view *view, uint64_t address, uint64_t room);
/* The plan of as_detailed_array, which asks for nothing without -v. */
void plan_detailed_array(struct plan *plan, const struct item *item);
/* A comment with the name of value, if the table has one and -X wants names. */
void print_name_comment(struct view *view, const struct constants *table, uint64_t value);
