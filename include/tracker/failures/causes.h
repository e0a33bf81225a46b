/* --why-failed: gives each failed call that is shown its cause, and recordings a note of it. */
#pragma once

#include "model/sink.h"

#define SETTING_WHY_FAILED "why-failed"

/*
 * The sink goes behind the filter and ahead of all others, so that only what is shown is looked
 * into. standings is NULL in a replay. notes may be filled in later.
 */
struct sink *causes_create(struct sink *standings, const struct notes *notes);
/* Whether causes were looked for when the stream was made. */
bool causes_were_sought(const struct sink *causes);
