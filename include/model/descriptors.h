/*
 * What the descriptors of one call refer to, for -y, -P and the reports. Another thread may close
 * one while the call is open, so each is pinned to the call as it begins.
 */
#pragma once

#include "model/descriptors_table.h"
#include "model/style.h"

#define PINS_MAX 8

struct call_descriptors {
	unsigned count;
	struct {
		int fd;
		int argument; /* -1 for a working directory that no argument names */
		struct description *description;
	} pins[PINS_MAX];
	struct text seen; /* belongs to tracker/descriptors/captured_files.h */
};

/* The call's own, which is made at the first need. */
struct call_descriptors *descriptors_of_call(struct call *call);

/* Has the call hold on to what fd now refers to, if that is known. */
void descriptors_pin(struct call *call, const struct descriptors *table, int fd, int argument);
/* Lets go of all that. The storage stays with the call until descriptors_free_call(). */
void descriptors_unpin(struct call *call);
void descriptors_free_call(struct call *call);

/* What fd referred to when the call began, or NULL. */
struct description *descriptors_before(const struct call *call, int fd);
/* What argument index referred to at entry, unescaped: a path, or a name like "pipe"; or NULL. */
const char *descriptors_argument_path(const struct call *call, unsigned index);
/* For -y and -yy: appends <what fd referred to> on that side of the call, if that is known. */
void descriptors_print(struct text *out, const struct call *call, int fd, enum memory_time time,
		       const struct style *style);
