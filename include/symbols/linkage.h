/* What an image asks of other files and offers to them, and the markers that it has for tracers. */
#pragma once

#include "symbols/image.h"

enum slot_kind {
	SLOT_IMPORT,   /* a function of another file */
	SLOT_EXPORT,   /* one of this file, which another file may replace */
	SLOT_INDIRECT, /* the function that the IFUNC at value picks */
	SLOT_POINTER,  /* value, wherever the file is loaded */
};

/* A word in which the loader puts an address. The strings here belong to the image. */
struct linkage_slot {
	enum slot_kind kind;
	uint64_t address;
	const char *name; /* of an import or export */
	uint64_t value;	  /* of an import, its stub if pointers to the function lead there; or 0 */
};

/* A static marker (USDT). One name may stand at many addresses. */
struct marker {
	const char *provider;
	const char *name;
	const char *arguments; /* in the assembler's notation, as "-4@%esi 8@16(%rbx)" */
	uint64_t address;
	uint64_t semaphore; /* the address of a count of its users, or 0 */
};

/* These two return how many there are; the caller frees *out. */
size_t image_slots(struct image *image, struct linkage_slot **out);
size_t image_markers(struct image *image, struct marker **out);
/*
 * The address of an exported symbol, in this version or with NULL in any; 0 if there is none.
 * Unless versions is NULL, those that the symbol has are appended to it.
 */
uint64_t image_export(struct image *image, const char *name, const char *version,
		      struct text *versions);
/* Whether the image asks another file for this function. */
bool image_imports(struct image *image, const char *name);
/* The section with this index, counted from 1, as a segment. False past the last. */
bool image_section(struct image *image, size_t index, const char **name, struct segment *out);
