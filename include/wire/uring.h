/*
 * What the BPF capture tells of io_uring. A CAPTURED_SUBMISSION or a CAPTURED_COMPLETION begins
 * with a CAPTURED_REQUEST piece, and goes on with pieces as for a syscall. Its thread is the one
 * that the operation belongs to, wherever it ran. Its number is the opcode, or -1 if that is not
 * known, and the value of a completion is the result.
 */
#pragma once

#include <stdint.h>

#include "wire/version.h"

/* A submission queue entry: struct io_uring_sqe, whose members older headers lack. */
struct uring_entry {
	uint8_t opcode;
	uint8_t flags;
	uint16_t ioprio;
	int32_t fd;
	uint64_t off; /* or addr2 */
	uint64_t addr;
	uint32_t len;
	uint32_t op_flags;
	uint64_t user_data;
	uint16_t buf_index; /* or buf_group */
	uint16_t personality;
	uint32_t file_index; /* or splice_fd_in, or addr_len */
	uint64_t addr3;
	uint64_t rest;
};

enum request_fact {
	REQUEST_HAS_ENTRY = 1 << 0, /* in a completion: the entry that the kernel took last */
	REQUEST_WAITS = 1 << 1,	    /* it starts only when others have ended */
	REQUEST_UNNAMED = 1 << 2,   /* a completion that may be any request's, but names none */
};

struct captured_request {
	uint64_t ring;	  /* the kernel's addresses, which it uses again */
	uint64_t request; /* 0 if the kernel does not say */
	uint64_t user_data;
	uint32_t losses;   /* changes whenever a record of io_uring is lost */
	uint32_t position; /* how many entries the ring has taken */
	uint32_t completion_flags;
	uint32_t facts;		  /* enum request_fact */
	struct uring_entry entry; /* the piece ends before it, unless REQUEST_HAS_ENTRY */
};

STORED_SIZE(struct uring_entry, 64);
STORED_SIZE(struct captured_request, 104);

/* No descriptor is this high. From here on, an argument stands for a slot of registered files. */
#define URING_FIXED_FILE (1 << 30)
#define URING_ARGUMENTS 6

/* The kernel's IOSQE_FIXED_FILE and SPLICE_F_FD_IN_FIXED; the BPF program has no header for them.
 */
#define ENTRY_HAS_FIXED_FILE 1U
#define SPLICE_HAS_FIXED_INPUT (1U << 31)

enum uring_field_role {
	FIELD_PLAIN,
	FIELD_FILE,	   /* a descriptor or a slot, as the entry's flags say */
	FIELD_INPUT_FILE,  /* likewise, by the flags of a splice */
	FIELD_CLOSED_FILE, /* likewise, by file_index */
	FIELD_SLOT,
};

/* Where in an entry one argument lies. A size of 0 gives 0. */
struct uring_field {
	uint8_t offset;
	uint8_t size;
	uint8_t role;
};

static inline __attribute__((always_inline)) uint64_t
uring_argument(const struct uring_entry *entry, struct uring_field field)
{
	uint64_t word = ((const uint64_t *)(const void *)entry)[field.offset / 8 % 8];
	uint64_t mask = field.size < 8 ? (UINT64_C(1) << field.size * 8) - 1 : UINT64_MAX;
	uint64_t value = word >> field.offset % 8 * 8 & mask;

	if (field.role == FIELD_CLOSED_FILE && entry->file_index)
		return (entry->file_index - 1) | URING_FIXED_FILE;
	if (field.role == FIELD_SLOT ||
	    (field.role == FIELD_FILE && entry->flags & ENTRY_HAS_FIXED_FILE) ||
	    (field.role == FIELD_INPUT_FILE && entry->op_flags & SPLICE_HAS_FIXED_INPUT))
		return value | URING_FIXED_FILE;
	return value;
}
