/* The bytes that -e read and -e write show in full. plan_dump() has them captured. */
#pragma once

#include "model/call.h"
#include "model/style.h"

struct plan;
struct syscall_set;

/* No more of one buffer is captured. */
#define DUMP_BYTES_MAX (2U << 20)

enum dump_part_kind {
	DUMP_PLAIN,   /* the call's one buffer */
	DUMP_VECTOR,  /* buffer number index of a list */
	DUMP_MESSAGE, /* no bytes: message number index of a batch begins, and has size buffers */
};

struct dump_part {
	enum dump_part_kind kind;
	uint64_t index;
	uint64_t size;
	struct span bytes; /* fewer than size if the rest was not captured */
};

typedef void dump_visitor(void *context, const struct dump_part *part);

static inline bool style_dumps(const struct style *style)
{
	return !descriptor_set_is_empty(&style->dumped_reads) ||
	       !descriptor_set_is_empty(&style->dumped_writes);
}

/* Adds the fetches for a call of this syscall on one of the descriptors that the style dumps. */
void plan_dump(struct plan *plan, const struct syscall *syscall);
/* Adds the calls that move bytes through a descriptor. */
void transfers_add_calls(struct syscall_set *set);
/* Whether one of those reads. */
bool transfer_reads(const struct syscall *syscall);
/* Visits in order the parts of a syscall, or a call of TLS, that has ended. Empty buffers are left
 * out. */
void dump_visit(const struct call *call, const struct style *style, dump_visitor *visit,
		void *context);
/* Visits the descriptors that came with the messages of a recvmsg or recvmmsg that succeeded. False
 * if a message has control data that was not captured. */
bool received_descriptors_visit(const struct call *call, const struct style *style,
				void (*visit)(void *context, int fd), void *context);
