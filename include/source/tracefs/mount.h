/* Finds tracefs, and explains why it cannot be used. */
#pragma once

#include "base/error.h"

/* Where tracefs is mounted, if need be for us alone. NULL if it is missing or closed to us. */
const char *tracefs_locate(struct error *error);
/* The descriptor that this path leads through, which a child must keep to use it; or -1. */
int tracefs_own_mount(void);
/* Adds the cause and the fix for errno to what failed, and returns false. */
bool tracefs_refused(struct error *error, const char *what);
/* "integrity" or "confidentiality" under kernel lockdown, else NULL. */
const char *tracefs_lockdown(void);
