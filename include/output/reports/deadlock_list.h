/* The deadlocks that a trace has found, and whether they came undone after all. */
#pragma once

#include "model/lock.h"
#include "output/reports/table.h"

/* Starts as all zeros. */
struct deadlock_list {
	struct table deadlocks;
	struct map by_thread;
	bool json; /* objects in place of paragraphs */
};

/* Keeps what it needs of the deadlock. One that is found again stays one. */
void deadlock_list_add(struct deadlock_list *list, const struct deadlock *deadlock);
/*
 * A thread was woken from a wait for this address. Some programs use a mutex as a semaphore, which
 * one thread locks twice and another unlocks, so a deadlock of that thread alone is dropped.
 */
void deadlock_list_woken(struct deadlock_list *list, int32_t tid, uint64_t address);
/* A paragraph for each, in the order found. */
void deadlock_list_print(const struct deadlock_list *list, struct text *out);
void deadlock_list_free(struct deadlock_list *list);
