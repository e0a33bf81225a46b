/* Waits added up by lock, by holder and by stack. */
#pragma once

#include "model/call.h"
#include "model/lock.h"
#include "output/reports/table.h"

/* The first member of each kind of row. */
struct wait_totals {
	struct table_row row;
	enum lock_kind kind; /* the first in the enum that any of them had */
	uint64_t count;
	uint64_t unfinished;
	uint64_t total_ns;
	uint64_t longest_ns;
};

struct lock_key {
	uint64_t address;
	const char *name;
	int32_t pid;	/* 0 in the kernel */
	int32_t holder; /* 0 in the row for the whole lock */
};

struct lock_row {
	struct wait_totals waits;
	const struct lock_row *whole;
	struct lock lock;
	const char *taken_in; /* a kernel function that has waited for it, or NULL */
};

/* The frames follow. */
struct stack_key {
	uint32_t cut;
	uint32_t broken;
};

struct stack_row {
	struct wait_totals waits;
	const struct lock_row *lock;
	bool other_locks;
};

/* Starts as all zeros. */
struct lock_tables {
	struct table locks;
	struct table stacks;
	struct text key;
};

void lock_totals_add(struct lock_tables *tables, const struct lock_wait *wait);
/* Each lock's row and then its holders', the longest first, in a NULL-ended array to free(). */
void **lock_totals_locks(const struct lock_tables *tables);
/* The same for the stacks. */
void **lock_totals_stacks(const struct lock_tables *tables);
/* A call that has only the frames of the row. */
struct call lock_totals_stack(const struct stack_row *row);
void lock_totals_free(struct lock_tables *tables);

/* "mutex", "spinlock" and so on. */
const char *lock_kind_name(enum lock_kind kind);
