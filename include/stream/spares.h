/* Drops the spare record of a probe's hit where the whole one has come; see wire/probe_notes.h. */
#pragma once

#include "base/map.h"
#include "wire/field.h"

/* Starts as all zeros. */
struct spares {
	struct map events;     /* those that have spares, by id */
	struct map whole_hits; /* by CPU, the event whose last record there was a whole one */
};

void spares_see_note(struct spares *spares, const struct record *note);
/* Sees each record of tracefs. */
bool spares_is_needless(struct spares *spares, const struct record *record);
void spares_free(struct spares *spares);
