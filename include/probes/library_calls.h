/* The points of a spec BINARY:GLOB@plt: the program's own calls into shared libraries. */
#pragma once

#include "probes/point.h"

/* Adds a point for each way in which the program calls such a function. Finding none is a failure.
 */
bool library_calls_find(struct points *points, struct error *error);
/* The parameters and the result at such a point, if libc_declaration() knows them. */
bool library_call_locals(struct point *point, struct locals *out, struct error *error);
