/*
 * Where a struct's members lie in another ABI than this build's, and how its bytes become the
 * struct that this build's headers describe. So a decoder knows one layout, and serves them all.
 *
 * The layout is derived from the object's members. A struct that has no long and no pointer in it
 * is the same everywhere, unless it is marked realigned. In any other, longs and pointers shrink
 * to 4 bytes and each member is aligned afresh, so its table must list every member but arrays of
 * padding; use HIDDEN for those that are not shown. What cannot be derived, object.layout gives.
 *
 * The C library's uint64_t is a long. Take structs from the kernel's headers, write __u64 in your
 * own, or mark the member FIXED.
 */
#pragma once

#include "syscalls/row.h"

/* The largest struct that may differ between ABIs. */
#define LAYOUT_SIZE_MAX 4608

struct extent {
	uint16_t offset;
	uint16_t size;
};

/* Whether the object's bytes in this dialect are not already this build's struct. */
bool layout_differs(const struct object *object, struct dialect dialect);
/* The object's size in the target's memory. */
size_t layout_size(const struct object *object, struct dialect dialect);
/* Where the member that this build has at offset lies in the target's struct. */
struct extent layout_member(const struct object *object, struct dialect dialect, size_t offset);
/*
 * Turns layout_size() of the target's bytes into object->size bytes at out. A member that grows
 * keeps its sign if its type is signed.
 */
void layout_convert(const struct object *object, struct dialect dialect, const void *bytes,
		    void *out);

/* The number that one of the variants' commands has in this ABI. */
uint32_t layout_command(const struct variants *variants, size_t index, enum abi abi);

/*
 * Sets the first register of each of a call's six arguments, of which the first count are these
 * items. In a 32-bit ABI an item of 8 bytes takes two. 6 or more stands for none.
 */
void layout_registers(enum abi abi, const struct item *const *items, unsigned count,
		      uint8_t registers[6]);
