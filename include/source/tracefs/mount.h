/* Finds tracefs, and explains why it cannot be used. */
#pragma once

#include "base/error.h"

/* Where tracefs is mounted, mounting it if need be. NULL if it is missing or closed to us. */
const char *tracefs_locate(struct error *error);
/* Adds the cause and the fix for errno to what failed, and returns false. */
bool tracefs_refused(struct error *error, const char *what);
/* "integrity" or "confidentiality" under kernel lockdown, else NULL. */
const char *tracefs_lockdown(void);
