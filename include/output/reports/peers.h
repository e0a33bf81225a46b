/* Names that put the sockets of one peer together, so that a server's report has few rows. */
#pragma once

#include "model/call.h"

/*
 * What the descriptor in this argument referred to, or NULL. A socket whose peer is known is like
 * "TCP to 10.0.0.2:5432", or "TCP from 10.0.0.3" for a client. That is built in scratch.
 */
const char *peers_argument_name(const struct call *call, unsigned index, struct text *scratch);
