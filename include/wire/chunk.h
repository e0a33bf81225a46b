/* What travels from the reader through the spool to the merge, and what a recording stores. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "wire/version.h"

/* The values are stored in recordings. */
enum chunk_kind {
	CHUNK_PAGE = 1, /* one ring page of CPU `id` as the kernel gave it, less its unused tail */
	CHUNK_NOTE = 2, /* a note of type `id` that takes effect at `time` */
	CHUNK_MARK = 3, /* every record and note before `time` has been sent */
	CHUNK_CAPTURE = 4, /* records of the BPF capture from CPU `id`; see wire/capture.h */
};

/* Followed by size bytes, then padding to a multiple of 8. */
struct chunk {
	uint16_t kind;
	uint16_t id;
	uint32_t size;
	uint64_t time;
};

STORED_SIZE(struct chunk, 16);

/* The room that a chunk with a payload of this size takes. */
#define CHUNK_SPAN(size) (sizeof(struct chunk) + (((size_t)(size) + 7) & ~(size_t)7))
