/* Moves a function's breakpoints to its insets, wherever its values are the same there. */
#pragma once

#include "probes/exits.h"
#include "probes/site_values.h"

/* Sets the point's delay and depth, and the places and the depth of the exits, which may be NULL.
 */
void cheap_places_take(const struct point_context *here, struct point *point,
		       const struct site_values *values, struct exits *exits);
