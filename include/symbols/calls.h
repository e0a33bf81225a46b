/* Finds the stubs of an image's PLT, and who calls each function, stub or slot. */
#pragma once

#include "symbols/flow.h"
#include "symbols/linkage.h"

/* The jump through a slot with which a stub ends, or where that begins. */
struct stub {
	uint64_t address;
	uint64_t slot;
};

enum reference_kind {
	REFERENCE_CALL,
	REFERENCE_JUMP,
	REFERENCE_LOAD, /* of a slot's word, to be used as a pointer */
};

struct reference {
	enum reference_kind kind;
	uint32_t length;
	uint64_t address;
	uint64_t target; /* a stub's own address, by whichever instruction it is entered */
};

/* Starts as all zeros but for the image. Each part is read when it is first needed. */
struct call_index {
	struct image *image;
	bool has_linkage, has_references;
	struct linkage_slot *slots; /* but for plain pointers */
	size_t slot_count;
	struct stub *stubs;
	size_t stub_count;
	struct map slot_by_address, stub_by_entry;
	struct reference *references; /* by target */
	size_t reference_count;
};

/* Fills in the slots and the stubs. */
void calls_read_linkage(struct call_index *index);
/* These two give NULL if there is none. */
const struct linkage_slot *calls_slot(struct call_index *index, uint64_t address);
const struct stub *calls_stub(struct call_index *index, uint64_t entry);
/*
 * The instructions that lead to a function, a stub or a slot. They come from reading all the code
 * in one sweep, which data among it may mislead. Returns how many there are; the index owns *out.
 */
size_t calls_references(struct call_index *index, uint64_t target, const struct reference **out);
/*
 * Whether a reference is a real instruction. flow is the function around it. Where there is none,
 * it must lead to the very address of a stub or a slot, which data does not do by chance.
 */
bool call_is_known(struct call_index *index, const struct function_flow *flow,
		   const struct reference *reference);
void calls_free(struct call_index *index);
