/* Deadlocks and the totals of locks as JSON objects. */
#pragma once

#include "output/reports/lock_totals.h"

/* An object that lacks its last member and its closing brace. */
void lock_json_deadlock(struct text *out, const struct deadlock *deadlock);
/* A line for each lock, and then one for each stack. */
void lock_json_totals(struct text *out, const struct lock_tables *tables, size_t limit);
