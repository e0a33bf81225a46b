/*
 * The io_uring operations that are in flight, and which of them a completion belongs to. The kernel
 * names the request where it can. Elsewhere there is only the ring and the user_data, which any
 * number of operations may share.
 */
#pragma once

#include <sys/queue.h>

#include "base/map.h"
#include "model/call.h"
#include "model/uring.h"

struct thread;
struct uring_operation;

struct submission {
	struct uring_call uring;
	struct call *call;
	struct thread *thread;
	const struct uring_operation *operation;
	uint64_t ring;
	uint64_t request;      /* 0 if no completion will name it */
	uint32_t input_pieces; /* how much of the call's memory came with the submission */
	size_t input_bytes;
	bool waited; /* it started only when others had ended */
	bool shown;  /* the sinks have seen it begin */
	struct namesakes *namesakes;
	TAILQ_ENTRY(submission) by_data, by_age;
};

TAILQ_HEAD(submission_list, submission);

/* The operations of one ring that have the same user_data. */
struct namesakes {
	struct submission_list submissions;
	uint64_t key;
	/* Those that were given up, as a completion could have been any one's, and have not ended.
	 */
	uint64_t given_up;
	int opcode; /* that all of those have, or URING_UNKNOWN */
};

/* Starts as all zeros. */
struct submissions {
	struct map by_request;
	struct map by_data;
};

void submissions_add(struct submissions *submissions, struct submission *submission);
void submissions_remove(struct submissions *submissions, struct submission *submission);
/* Each returns NULL if there is none. */
struct submission *submissions_of_request(const struct submissions *submissions, uint64_t request);
struct namesakes *submissions_of_data(const struct submissions *submissions, uint64_t ring,
				      uint64_t user_data);
/* The only one of them that a completion with these flags can belong to; else NULL. */
struct submission *namesakes_choose(const struct namesakes *namesakes, uint32_t completion_flags);
/* One of those that were given up has ended. It may free namesakes. */
void namesakes_count_off(struct submissions *submissions, struct namesakes *namesakes);
/* Once every submission has been removed. It leaves submissions empty and fit for use. */
void submissions_free(struct submissions *submissions);
