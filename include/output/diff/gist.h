/* What a call asked and what came of it, without all that differs from run to run by accident. */
#pragma once

#include "model/style.h"
#include "model/syscall_set.h"
#include "output/diff/accidents.h"

struct gist {
	struct text request; /* "openat(...)" */
	struct text outcome; /* "= -1 ENOENT" */
	bool is_counted;     /* how often it is made does not depend on timing */

	const struct accidents *accidents;
	uint8_t habits[SYSCALL_ROWS_MAX];
	struct style style;
	struct value value;
	struct text scratch;
};

void gist_init(struct gist *gist, const struct accidents *accidents);
/* Fills in the first three members. False for a call that says nothing of the way that a run took.
 */
bool gist_take(struct gist *gist, const struct call *call);
void gist_free(struct gist *gist);
