/* Places at which an instruction begins, and where a breakpoint would do harm all the same. */
#pragma once

#include "host/proc.h"
#include "probes/point.h"

/* The running targets that a debugger holds. Free the items. */
struct ids hazards_debugged(const struct probe_scope *scope);
/* Why no breakpoint may go at an address, or NULL. */
const char *hazard_at(const struct points *points, const struct ids *debugged, struct image *image,
		      uint64_t address);
/* Has a breakpoint at this address be known as systrail's own. */
void hazards_note_probe(const struct points *points, struct image *image, uint64_t address);
