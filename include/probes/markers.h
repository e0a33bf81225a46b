/* Static markers (USDT): the places that a program's authors have named for tracers. */
#pragma once

#include "probes/point.h"

/* Adds a point for each marker that the spec's PROVIDER:NAME stands for. Finding none is a failure.
 */
bool markers_find(struct points *points, struct error *error);
/* The arguments at such a point. The caller frees out->items. */
void marker_locals(struct point *point, struct locals *out);
