/* Looks on this machine for what made a syscall fail. */
#pragma once

#include "host/standing.h"
#include "model/call.h"

/* Appends the cause in printable ASCII, or returns false if none is found. */
bool diagnose(const struct call *call, const struct standing *who, struct text *out);
